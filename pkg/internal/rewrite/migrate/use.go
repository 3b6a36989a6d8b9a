package migrate

import (
	"regexp"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

var xValidation = regexp.MustCompile(`^\+kubebuilder:validation:(items:)?XValidation\b`)

// use is an XValidation marker at one place in a schema.
type use struct {
	*lower.Check
	version *schema.Version
	trial   *resolve.Trial
	// decl holds the marker, and start is its node. For items:XValidation that is the list.
	decl  *schema.Decl
	start *rule.Node
}

// usesOf returns the uses of each stock marker that writes a rule, by its position. One that does not reach each place
// that a +cel: marker would, such as the keys of a map, has a use with no Check there.
func usesOf(crds []pipeline.Result) map[diag.Position][]use {
	uses, compiler := map[diag.Position][]use{}, &compile.Compiler{}
	for _, crd := range crds {
		for _, v := range crd.Versions {
			trial, checks := resolve.NewTrial(v.Version, v.Floor, compiler), map[*rule.Node][]*lower.Check{}
			for _, entry := range v.Entries {
				checks[entry.Check.Subject] = append(checks[entry.Check.Subject], entry.Check)
			}
			add := func(holder, decl *schema.Decl, start, subject *rule.Node) {
				for _, source := range holder.Validations {
					u := use{version: v.Version, trial: trial, decl: decl, start: start}
					if i := slices.IndexFunc(checks[subject], func(c *lower.Check) bool { return c.Source == source.Span }); i >= 0 {
						u.Check = checks[subject][i]
					}
					uses[source.Pos] = append(uses[source.Pos], u)
				}
			}
			for n := range v.Nodes() {
				for _, decl := range v.Origin(n).Decls {
					isForItems := func(outer *schema.Decl) bool { return outer.Items == decl }
					if i := slices.IndexFunc(v.Origin(n.Parent).Decls, isForItems); i >= 0 {
						add(decl, v.Origin(n.Parent).Decls[i], n.Parent, n)
					} else {
						add(decl, decl, n, n)
					}
				}
				for _, decl := range v.Origin(n).Keys {
					add(decl, decl, n, nil)
				}
			}
		}
	}
	return uses
}

func (u use) isTransition() bool { return u.Holds == nil }

// readsBytes reports whether the rule fails on some valid values of a []byte. A marker would accept those.
func (u use) readsBytes() bool {
	inputs := celexpr.On(u.Subject).Inputs(u.Written)
	return schema.Any(u.Subject, func(n *rule.Node) bool { return n.Kind == rule.Bytes && inputs.Reach(n, celexpr.Tested) })
}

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
	return u.Predicate(u.home())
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

func (u use) client() roundtrip.Client { return roundtrip.ClientOf(u.version) }
