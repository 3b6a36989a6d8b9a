package celexpr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Clause says what a condition on a node tests, for a message: "kind is Service and group is not set". What it has no
// words for, it gives as CEL.
func Clause(self *rule.Node, condition ast.Expr) string {
	return speaker{On(self), self}.clause(condition, true)
}

// When is Clause with the word that leads up to it: "when mode is A", or "unless mode is A".
func When(self *rule.Node, condition ast.Expr) string {
	s := speaker{On(self), self}
	if name := Function(condition); name == operators.LogicalNot || name == operators.NotEquals {
		if opposite, known := s.words(condition, false); known {
			return "unless " + opposite
		}
	}
	return "when " + s.clause(condition, true)
}

// speaker puts expressions into words. It names fields from one node on.
type speaker struct {
	scope Scope
	from  *rule.Node
}

func (s speaker) clause(e ast.Expr, truth bool) string {
	if words, known := s.words(e, truth); known {
		return words
	}
	return Text(e)
}

// words says that an expression is true, or that it is false.
func (s speaker) words(e ast.Expr, truth bool) (string, bool) {
	switch name, args := Function(e), Children(e); name {
	case operators.LogicalNot:
		return s.words(args[0], !truth)
	case operators.LogicalAnd, operators.LogicalOr:
		return s.junction(e, truth)
	case operators.NotEquals:
		return s.comparison(args[0], operators.Equals, args[1], !truth)
	case operators.Has, "hasValue":
		subject, known := s.name(args[0])
		return subject + either(truth, " is set", " is not set"), known
	case "exists":
		return s.someItem(e, truth)
	default:
		if verbs[name] != [2]string{} && len(args) == 2 {
			return s.comparison(args[0], name, args[1], truth)
		}
	}
	subject, known := s.name(e)
	return subject + either(truth, " is true", " is not true"), known
}

func either(truth bool, yes, no string) string {
	if truth {
		return yes
	}
	return no
}

// junction has no words for a mix of and and or, which would read in two ways.
func (s speaker) junction(e ast.Expr, truth bool) (string, bool) {
	isAnd := Function(e) == operators.LogicalAnd
	word, other := either(isAnd == truth, " and ", " or "), either(isAnd == truth, " or ", " and ")
	terms := operands(e, Function(e))
	if subject, values := alternatives(terms); !isAnd && subject != nil {
		return s.comparison(subject, operators.In, factory.NewList(0, values, nil), truth)
	}
	var clauses []string
	mixed := false
	for i, term := range terms {
		if isAnd && s.guards(term, terms[i+1:]) {
			continue
		}
		clause, known := s.words(term, truth)
		if !known {
			return "", false
		}
		subject, _ := alternatives(operands(term, operators.LogicalOr))
		mixed = mixed || subject == nil && Anywhere(term, isJunction) && strings.Contains(clause, other)
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, word), !mixed || len(clauses) == 1
}

func isJunction(e ast.Expr) bool {
	return Function(e) == operators.LogicalAnd || Function(e) == operators.LogicalOr
}

// alternatives returns what all terms compare with ==, and the values that they compare it with, or else nil.
func alternatives(terms []ast.Expr) (subject ast.Expr, values []ast.Expr) {
	for _, term := range terms {
		args := Children(term)
		if Function(term) != operators.Equals || subject != nil && !Same(subject, args[0]) {
			return nil, nil
		}
		subject, values = args[0], append(values, args[1])
	}
	return subject, values
}

// guards reports whether a term only tests the presence of a field that later terms read, which goes without saying.
func (s speaker) guards(term ast.Expr, later []ast.Expr) bool {
	if Function(term) != operators.Has {
		return false
	}
	field := s.scope.Node(Children(term)[0])
	return field != nil && slices.ContainsFunc(later, func(e ast.Expr) bool {
		negated := Function(e) == operators.LogicalNot || Function(e) == operators.NotEquals
		return !negated && s.scope.Inputs(e).Reach(field, Tested)
	})
}

// verbs say that a comparison holds, and that it does not.
var verbs = map[string][2]string{
	operators.Equals: {"is", "is not"}, operators.In: {"is", "is not"},
	operators.Less: {"is less than", "is at least"}, operators.GreaterEquals: {"is at least", "is less than"},
	operators.Greater: {"is greater than", "is at most"}, operators.LessEquals: {"is at most", "is greater than"},
	"startsWith": {"starts with", "does not start with"}, "endsWith": {"ends with", "does not end with"},
	"contains": {"contains", "does not contain"}, "matches": {"matches", "does not match"},
}

func (s speaker) comparison(left ast.Expr, operator string, right ast.Expr, truth bool) (string, bool) {
	if Function(left) == "size" && right.AsLiteral() == types.IntZero && (operator == operators.Equals || operator == operators.Greater) {
		subject, known := s.name(Children(left)[0])
		return subject + either(truth == (operator == operators.Equals), " is empty", " is not empty"), known
	}
	verb := either(truth, verbs[operator][0], verbs[operator][1])
	if operator == operators.In && right.Kind() != ast.ListKind {
		verb += " in"
	}
	subject, knownLeft := s.operand(left)
	object, knownRight := s.operand(right)
	switch args := Children(left); {
	case Function(left) != "orValue":
	case verbs[operator] != verbs[operators.Equals]:
		return "", false // Whether an unset field passes would take arithmetic.
	case Anywhere(right, func(e ast.Expr) bool { return Same(e, args[1]) }):
		verb += " unset or"
	}
	return subject + " " + verb + " " + object, knownLeft && knownRight
}

func (s speaker) someItem(e ast.Expr, truth bool) (string, bool) {
	variables, bodies := Macro(e)
	list := s.scope.Node(e.AsCall().Target())
	if len(variables) != 1 || list == nil || list.Kind != rule.List {
		return "", false
	}
	subject, knownList := s.name(e.AsCall().Target())
	clause, knownBody := speaker{s.scope.Body(e), list.Elem}.words(bodies[0], true)
	return subject + either(truth, " has an item where ", " has no item where ") + clause, knownList && knownBody
}

// operand names a field, its length, a literal, or a list of those.
func (s speaker) operand(e ast.Expr) (string, bool) {
	switch {
	case e.Kind() == ast.ListKind:
		var items []string
		for _, item := range Children(e) {
			words, known := s.operand(item)
			if items = append(items, words); !known {
				return "", false
			}
		}
		return rule.Words(items, "or"), len(items) > 0
	case Function(e) == "size":
		subject, known := s.name(Children(e)[0])
		return "the length of " + subject, known
	case e.Kind() != ast.LiteralKind:
		return s.name(e)
	}
	switch value := e.AsLiteral().(type) {
	case types.String:
		if text := string(value); text != "" && !strings.ContainsAny(text, ", ") && strconv.CanBackquote(text) {
			return text, true
		}
		return strconv.Quote(string(value)), true
	case types.Int, types.Uint, types.Double, types.Bool:
		return fmt.Sprint(value.Value()), true
	}
	return "", false
}

// name names the node that an expression selects.
func (s speaker) name(e ast.Expr) (string, bool) {
	if Function(e) == "orValue" && Children(e)[1].AsLiteral() != types.True {
		e = Children(e)[0]
	}
	n := s.scope.Node(e)
	switch {
	case n == nil || !schema.Contains(s.from, n) || slices.ContainsFunc(n.Below(s.from), func(step *rule.Node) bool { return !step.IsField() }):
		return "", false
	case n != s.from:
		return n.PathFrom(s.from), true
	}
	return either(schema.IsKey(n), "the key", "the value"), true
}
