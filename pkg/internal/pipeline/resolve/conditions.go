package resolve

import (
	"errors"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// filters are a site's conditions.
type filters struct {
	// steps go into the path of each check, in this order where they share a node.
	steps []filter
	// counted is the where= of a marker that counts entries. The marker applies that one itself.
	counted *markers.Filter
	written []celexpr.Rule
	// release is the oldest, from the floor upward, that compiles them all.
	release kube.Release
}

type filter struct {
	schema.Step
	modifier string
}

// filtersOf reads a site's where=, when= and if=. It returns false if the marker never applies, or after
// reporting a condition that is not valid.
func (r *resolver) filtersOf(s *site) (filters, bool) {
	f := filters{release: r.Floor.Release}
	if s.modifiers.Has("where") && !r.addWhere(s, &f) {
		return f, false
	}
	if s.modifiers.Has("when") {
		switch step, err := r.whenFilter(s); {
		case errors.Is(err, rule.ErrRemoved):
			// The field is never set, so the marker applies always or never.
			if !s.modifiers.Has("isNot") {
				return f, false
			}
		case err != nil:
			r.refuse(s.marker, err, r.meantIf(s))
			return f, false
		default:
			f.add("when", step.Node, *step.Condition)
		}
	}
	if s.modifiers.Has("if") {
		tree := r.compileCondition(s, "if", s.home, &f)
		if tree == nil {
			return f, false
		}
		f.add("if", s.home, schema.Condition{Holds: testOf(tree), Words: celexpr.When(s.home, tree)})
	}
	return f, true
}

func (f *filters) add(modifier string, n *rule.Node, condition schema.Condition) {
	f.steps = append(f.steps, filter{schema.Step{Kind: schema.Filter, Node: n, Condition: &condition}, modifier})
}

// testOf returns a condition as a test of a value, which fails one that is not set.
func testOf(condition *syntax.Expr) func(rule.Value) rule.Expr {
	return func(v rule.Value) rule.Expr { return rule.And(v.Set, celexpr.Written(condition, v.Expr)) }
}

func (r *resolver) addWhere(s *site, f *filters) bool {
	entry, counts := s.node.Elem, s.marker.Has(markers.CountsEntries) && s.node.Elem != nil
	if !counts {
		entry = lastEntry(s.origin, s.node)
	}
	if entry == nil {
		r.refuse(s.marker, errors.New("where= picks items, keys or values, and the marker is about none"),
			"add a prefix such as items:, or use if= for a condition on the struct")
		return false
	}
	tree := r.compileCondition(s, "where", entry, f)
	switch {
	case tree == nil:
		return false
	case counts:
		f.counted = &markers.Filter{Holds: testOf(tree), Words: celexpr.Clause(entry, tree)}
	case slices.Contains(s.some, entry.Parent):
		f.add("where", entry, schema.Condition{Holds: testOf(tree), Words: "where " + celexpr.Clause(entry, tree), Narrows: true})
	default:
		f.add("where", entry, schema.Condition{Holds: testOf(tree), Words: celexpr.When(entry, tree)})
	}
	return true
}

// lastEntry returns the last item, key or value on the way down from one node to another, or nil.
func lastEntry(from, to *rule.Node) *rule.Node {
	for ; to != from; to = to.Parent {
		if !to.IsField() {
			return to
		}
	}
	return nil
}

// compileCondition returns the syntax tree of a modifier whose self is n, or nil after reporting why it has none.
func (r *resolver) compileCondition(s *site, modifier string, n *rule.Node, f *filters) *syntax.Expr {
	text := s.modifiers.Text(modifier)
	w := written{ValidationRule: apiextensionsv1.ValidationRule{Rule: text}, name: modifier + "=", self: n, source: s.marker.Span}
	tree, release := r.compile(w)
	switch {
	case tree == nil:
		return nil
	case tree.Mentions("oldSelf"):
		r.problems.Errorf(s.marker.Pos, diag.CodeInvalidMarker, "%s cannot read oldSelf; on an update marker, self is the stored object", w.name)
		return nil
	}
	f.written, f.release = append(f.written, celexpr.Rule{Node: n, Text: text, Tree: tree}), max(f.release, release)
	return tree
}
