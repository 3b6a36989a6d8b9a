package example

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// keywordFault weighs more than a rule's fault, because the server runs no rules after most.
const keywordFault = 8

// faultsOf is blame for what the accepting CRD says of an object.
func (f *Finder) faultsOf(ctx context.Context, obj *admission.Object) (faults int, suspects []*rule.Node) {
	faults, suspects = f.blame(admission.Causes(Refusal(ctx, f.server, obj)))
	if len(f.parts) == 0 {
		return faults, suspects
	}
	defaulted, err := f.server.Read(obj)
	if err != nil {
		return f.blame(admission.Causes(err))
	}
	for _, p := range f.parts {
		more, others := p.blame(ctx, f, defaulted)
		faults, suspects = faults+more, append(suspects, others...)
	}
	return faults, suspects
}

// blame returns how far a refusal is from acceptance, and the nodes at which an edit may mend it.
func (f *Finder) blame(causes []admission.Cause) (faults int, suspects []*rule.Node) {
	for _, cause := range causes {
		if r, isRule := f.numbered.RuleOf(cause); isRule && r.Tree != nil {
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

// nodeAt returns the node that a field path leads to, or the last one on its way.
func (f *Finder) nodeAt(path string) (innermost *rule.Node) {
	for innermost = range schema.Along(f.version.Root, path) {
		break
	}
	return innermost
}
