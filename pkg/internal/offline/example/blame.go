package example

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// withNumberedRules returns a copy of a CRD in which each rule of a version has its number as its message.
func withNumberedRules(crd *apiextensionsv1.CustomResourceDefinition, version string) *schema.CRD {
	numbered, count := schema.NewCRD(crd.DeepCopy()), 0
	for n := range numbered.Version(version).Nodes() {
		// A node shares its list of rules with the definition.
		for i := range n.Schema.XValidations {
			r := &n.Schema.XValidations[i]
			r.Message, r.MessageExpression = "rule number "+strconv.Itoa(count), ""
			count++
		}
	}
	return numbered
}

var ruleNumber = regexp.MustCompile(`rule number (\d+)$`)

// keywordFault weighs more than a rule's fault, because the server runs no rules after most.
const keywordFault = 8

// faultsOf is blame for what the accepting CRD says of an object.
func (f *Finder) faultsOf(ctx context.Context, obj *admission.Object) (faults int, suspects []*rule.Node) {
	faults, suspects = f.blame(Refusal(ctx, f.server, obj))
	if len(f.parts) == 0 {
		return faults, suspects
	}
	defaulted, err := f.server.Read(obj)
	if err != nil {
		return f.blame(err)
	}
	for _, p := range f.parts {
		more, others := p.blame(ctx, f, defaulted)
		faults, suspects = faults+more, append(suspects, others...)
	}
	return faults, suspects
}

// blame returns how far a refusal is from acceptance, and the nodes at which an edit may mend it.
func (f *Finder) blame(refusal error) (faults int, suspects []*rule.Node) {
	for _, cause := range admission.Causes(refusal) {
		if r, isRule := f.ruleOf(cause); isRule {
			faults, suspects = faults+1, append(suspects, readBy(r)...)
			continue
		}
		n := f.nodeAt(cause.Field)
		faults, suspects = faults+keywordFault, append(suspects, n)
		// Duplicates and junctors are about what lies just below.
		if n.Elem != nil {
			n = n.Elem
		}
		suspects = append(append(suspects, n), n.Fields...)
	}
	return faults, slices.DeleteFunc(suspects, func(n *rule.Node) bool { return !isEditable(n) })
}

func (f *Finder) ruleOf(cause admission.Cause) (celexpr.Rule, bool) {
	if found := ruleNumber.FindStringSubmatch(cause.Message); found != nil {
		if i, err := strconv.Atoi(found[1]); err == nil && i < len(f.rules) && f.rules[i].Tree != nil {
			return f.rules[i], true
		}
	}
	return celexpr.Rule{}, false
}

// readBy returns the nodes on whose values a rule depends, in the order of the tree.
func readBy(r celexpr.Rule) []*rule.Node {
	var nodes []*rule.Node
	var visit func(n *rule.Node, whole bool)
	inputs := r.Inputs()
	visit = func(n *rule.Node, whole bool) {
		if whole || inputs[n] > celexpr.Crossed {
			nodes = append(nodes, n)
		}
		for _, child := range append(slices.Clip(n.Fields), n.Elem) {
			if child != nil && (inputs[child] != celexpr.Unread || inputs[n] == celexpr.Whole) {
				visit(child, inputs[n] == celexpr.Whole)
			}
		}
	}
	visit(r.Node, false)
	return nodes
}

// nodeAt returns the node that a path such as spec.rules[0].name leads to, or as far as it can be followed.
func (f *Finder) nodeAt(path string) *rule.Node {
	n := f.version.Root
	for _, step := range strings.FieldsFunc(path, func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
		next := cmp.Or(n.Elem, n.Field(step))
		if next == nil {
			break
		}
		n = next
	}
	return n
}
