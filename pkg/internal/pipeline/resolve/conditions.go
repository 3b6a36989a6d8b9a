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
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// filters are a site's conditions.
type filters struct {
	// steps go into the path of each check, in this order where they share a node.
	steps []filter
	// counted is the where= of a marker that counts entries. The marker applies that one itself.
	counted *rule.Condition
	// neverHold says that the marker never applies, or that a condition is not valid. That has been reported.
	neverHold bool
}

type filter struct {
	*schema.Condition
	modifier string
}

// compiledCondition is the CEL of an if= or where=, with the oldest release from the floor upward that compiles it.
type compiledCondition struct {
	celexpr.Rule
	release kube.Release
}

// conditionKey is the node and the text of a compiledCondition.
type conditionKey struct {
	on   *rule.Node
	text string
}

// filtersOf reads a site's where=, when= and if=, once.
func (r *resolver) filtersOf(s *site) *filters {
	if s.filters == nil {
		s.filters = &filters{}
		s.filters.neverHold = s.modifiers.Has("where") && !r.addWhere(s) || s.modifiers.Has("when") && !r.addWhen(s) ||
			s.modifiers.Has("if") && !r.addIf(s)
	}
	return s.filters
}

func (f *filters) add(modifier string, condition schema.Condition) {
	f.steps = append(f.steps, filter{&condition, modifier})
}

func (r *resolver) addWhen(s *site) bool {
	switch condition, err := r.whenCondition(s); {
	case errors.Is(err, rule.ErrRemoved):
		return s.modifiers.Has("isNot") // The field is never set, so the marker applies always or never.
	case err != nil:
		r.refuse(s.marker, err, r.meantIf(s))
		return false
	default:
		s.filters.add("when", schema.Condition{Condition: condition})
		return true
	}
}

func (r *resolver) addIf(s *site) bool {
	condition, isValid := r.writtenCondition(s, "if", s.home)
	s.filters.add("if", schema.Condition{Condition: condition})
	return isValid
}

func (r *resolver) addWhere(s *site) bool {
	entry, counts := s.node.Elem, s.marker.Has(markers.CountsEntries) && s.node.Elem != nil
	if !counts {
		entry = lastEntry(s.origin, s.node)
	}
	if entry == nil {
		r.refuse(s.marker, errors.New("where= picks items, keys or values, and the marker is about none"),
			"add a prefix such as items:, or use if= for a condition on the struct")
		return false
	}
	condition, isValid := r.writtenCondition(s, "where", entry)
	if counts {
		s.filters.counted = &condition
	} else {
		s.filters.add("where", schema.Condition{Condition: condition, Narrows: slices.Contains(s.some, entry.Parent)})
	}
	return isValid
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

// writtenCondition reads a modifier whose self is n. It reports one that is not valid.
func (r *resolver) writtenCondition(s *site, modifier string, n *rule.Node) (condition rule.Condition, isValid bool) {
	text := s.modifiers.Text(modifier)
	w := written{ValidationRule: apiextensionsv1.ValidationRule{Rule: text}, name: modifier + "=", self: n, source: s.marker.Span}
	tree, release := r.compile(w)
	switch {
	case tree == nil:
		return condition, false
	case tree.Mentions("oldSelf"):
		r.problems.Errorf(s.marker.Pos, diag.CodeInvalidMarker, "%s cannot read oldSelf; on an update marker, self is the stored object", w.name)
		return condition, false
	}
	compiled := compiledCondition{celexpr.Rule{Node: n, Text: text, Tree: tree}, release}
	r.conditions[conditionKey{n, text}] = compiled
	// The condition of an update marker reads the stored object.
	if s.marker.Use.Marker.Role != markers.OnUpdate {
		r.checkComparedValues(s.place(), compiled.Rule)
	}
	condition, test := celexpr.Describe(n, tree), r.withZerosUnset(n, tree)
	condition.Written, condition.Holds = text, func(v rule.Value) rule.Expr { return rule.And(v.Set, celexpr.Written(test, v.Expr)) }
	return condition, true
}

// withZerosUnset returns a condition in which has() is false for a zero that is one value with absence. A struct into which
// the condition looks is left alone, because its fields are dealt with.
func (r *resolver) withZerosUnset(self *rule.Node, condition *syntax.Expr) *syntax.Expr {
	inputs, guardsOnly := celexpr.On(self).Inputs(condition), map[*syntax.Expr]bool{}
	return celexpr.On(self).Rewrite(condition, func(e *syntax.Expr, scope celexpr.Scope) *syntax.Expr {
		terms := e.Conjuncts()
		for _, term := range terms {
			field := scope.TestedField(term)
			rulesOutZero := func(other *syntax.Expr) bool { return field != nil && isNonZeroTest(other, scope, field) }
			guardsOnly[term] = guardsOnly[term] || slices.ContainsFunc(terms, rulesOutZero)
		}
		v, isTest := scope.TestedValue(e)
		if !isTest || guardsOnly[e] || v.Node.Kind == rule.Struct && !inputs.OnlyTest(v.Node) {
			return nil
		}
		return celexpr.TreeOf(equality.IsSet(r.Version, v))
	})
}

// isNonZeroTest reports whether an expression is a bool field, or compares a field with a text that is not empty.
func isNonZeroTest(e *syntax.Expr, scope celexpr.Scope, field *rule.Node) bool {
	if e.Function() == syntax.Equals && field.Kind == rule.String {
		text, _ := e.Operands[1].Value.(string)
		return scope.Node(e.Operands[0]) == field && text != ""
	}
	return scope.Node(e) == field
}

// noteWritten adds to a check what it must know of a condition that a person wrote.
func (r *resolver) noteWritten(c *Check, condition rule.Condition) {
	if compiled, isWritten := r.conditions[conditionKey{condition.On, condition.Written}]; isWritten {
		c.Conditions, c.Release = append(c.Conditions, compiled.Rule), max(c.Release, compiled.release)
	}
}
