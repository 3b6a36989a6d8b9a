package migrate

import (
	"regexp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

var xValidation = regexp.MustCompile(`^\+kubebuilder:validation:(items:)?XValidation\b`)

// use is an XValidation marker at one place in a schema.
type use struct {
	*resolve.Check
	version *schema.Version
	trial   *resolve.Trial
	// decl holds the marker, and start is its node. For items:XValidation that is the list.
	decl  *schema.Decl
	start *rule.Node
}

// usesOf returns the uses of each stock marker that writes a rule.
func usesOf(crds []pipeline.Result) map[*schema.Span][]use {
	uses, compiler := map[*schema.Span][]use{}, &compile.Compiler{}
	for _, crd := range crds {
		for _, v := range crd.Versions {
			trial := resolve.NewTrial(v.Version, v.Floor, compiler)
			for _, entry := range v.Entries {
				c := entry.Check
				holds := func(d *schema.Decl) bool {
					return d != nil && slices.ContainsFunc(d.Validations, func(source *schema.Validation) bool { return source.Span == c.Source })
				}
				for _, n := range []*rule.Node{c.Subject.Parent, c.Subject} {
					decls := v.Origin(n).Decls
					if i := slices.IndexFunc(decls, func(d *schema.Decl) bool { return n == c.Subject && holds(d) || n != c.Subject && holds(d.Items) }); i >= 0 {
						uses[c.Source] = append(uses[c.Source], use{c, v.Version, trial, decls[i], n})
						break
					}
				}
			}
		}
	}
	return uses
}

func (u use) isTransition() bool { return u.Holds == nil }

// isOnField reports whether the marker stands on a field that is not inlined.
func (u use) isOnField() bool {
	_, inlined := u.version.Origin(u.start).Inlined[u.decl]
	return u.decl.Owner != nil && !inlined
}

// home returns the struct where the marker is written. On a type that is no struct it returns that type's node, since
// nothing above that is the same at each use.
func (u use) home() *rule.Node {
	if u.isOnField() {
		return u.start.Parent
	}
	return u.start
}

// written returns the rule on the node where markers are compared with it.
func (u use) written() celexpr.Rule {
	if u.isTransition() {
		return celexpr.RuleOn(u.Subject, u.CEL.Rule)
	}
	return celexpr.RuleOn(u.home(), plan.Holds(u.Check, u.home()).String())
}

// ownField returns the declaration of a field of the struct type that holds the marker, if a marker can be added there.
func (u use) ownField(n *rule.Node) *schema.Decl {
	if n == nil || n.Parent != u.start || !n.IsField() || schema.IsMetadata(n) {
		return nil
	}
	own := u.version.Decl(n)
	sharesLine := func(other *rule.Node) bool {
		return other != n && u.version.Decl(other).Pos.Line == own.Pos.Line && u.version.Decl(other).Owner == u.decl
	}
	if own.Owner != u.decl || own.Pos.Line == u.decl.Pos.Line || slices.ContainsFunc(u.start.Fields, sharesLine) {
		return nil
	}
	return own
}
