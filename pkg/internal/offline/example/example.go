// Package example searches for an object that one CRD accepts and another refuses.
//
// The search walks from valid object to valid object. Each step edits what the refusing CRD constrains, and then mends
// what the accepting one objects to. It has a fixed seed and a bound on its work, so finding nothing proves nothing.
package example

import (
	"cmp"
	"context"
	"iter"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Finder searches among the objects that one version of a CRD accepts. It is safe for concurrent use.
type Finder struct {
	version *schema.Version
	// server and parts together judge as the CRD does, but name the rule that refuses.
	server   *admission.Resource
	parts    []*part
	numbered admission.Numbered
	clues    clues
	// The searches for the findings of one version try much the same values.
	memory *memory
}

// NewFinder prepares a version of the accepting CRD.
func NewFinder(crd *schema.CRD, version *schema.Version) (*Finder, error) {
	f := &Finder{version: version, numbered: admission.NumberRules(crd), clues: cluesOf(version), memory: &memory{}}
	f.parts = takeParts(f.numbered.Version(version.Name))
	var err error
	f.server, err = admission.New(f.numbered.Definition, version.Name)
	return f, err
}

// mostWork bounds one search. It counts the verdicts, and more for those on large objects.
const mostWork = 4000

// RefusedBy returns a small object that the same version of another CRD refuses, or nil if it finds none. A field that
// the other does not know is no reason for a refusal.
func (f *Finder) RefusedBy(ctx context.Context, other *apiextensionsv1.CustomResourceDefinition) (*admission.Object, error) {
	refusing, err := admission.New(other, f.version.Name)
	if err != nil {
		return nil, err
	}
	refusing.Lenient = true
	tree := schema.NewCRD(other).Version(f.version.Name)
	s := &search{Finder: f, refusing: refusing, editor: newEditor(f.version, f.memory, f.clues, cluesOf(tree))}
	for n := range constrained(tree) {
		if own := s.counterpart(n); own != nil && isEditable(own) {
			s.focus = append(s.focus, own)
		}
	}
	s.approach = approachTo(s.focus)
	found := s.guess(ctx)
	if found == nil {
		found = s.walk(ctx)
	}
	if found == nil {
		return nil, ctx.Err()
	}
	return s.object(s.shrink(ctx, found)), ctx.Err()
}

// Refusal returns why a server does not store an object as it is, or nil. A status is written after the rest.
func Refusal(ctx context.Context, server *admission.Resource, obj *admission.Object) error {
	created, err := server.Create(ctx, obj)
	if err == nil && server.HasStatus && obj.Object["status"] != nil {
		_, err = server.UpdateStatus(ctx, created, obj)
	}
	return err
}

// constrained visits the nodes whose values can get an object refused.
func constrained(v *schema.Version) iter.Seq[*rule.Node] {
	read := celexpr.Inputs{}
	for n := range v.Nodes() {
		for _, r := range celexpr.RulesOf(n) {
			if r.Tree != nil {
				read.Add(r.Inputs())
				read[n] = max(read[n], celexpr.Tested)
			}
		}
	}
	return func(yield func(*rule.Node) bool) {
		for n := range v.Nodes() {
			s := n.Schema
			limited := n.Elem == nil && len(n.Fields) == 0 || n.Required || read[n] > celexpr.Crossed || s.XListType != nil ||
				cmp.Or(s.MinItems, s.MaxItems, s.MinProperties, s.MaxProperties) != nil
			if (limited || len(s.Required) > 0) && !yield(n) {
				return
			}
		}
	}
}

// isEditable leaves out what makes an object one of its kind.
func isEditable(n *rule.Node) bool {
	steps := n.Below(nil)[1:]
	return len(steps) > 0 && (!schema.IsBuiltIn(steps[0].Name) || len(steps) == 2 && n.Name == "name")
}
