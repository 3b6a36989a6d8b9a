package celexpr

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Describe puts a condition on a node into words, such as "kind is Service and group is not set". What it has no words for,
// it gives as CEL. The result has no Holds yet.
func Describe(self *rule.Node, condition *syntax.Expr) rule.Condition {
	s, described := speaker{On(self), self}, rule.Condition{On: self}
	var known bool
	if described.Words, known = s.words(condition, true); !known {
		described.Words = condition.String()
	}
	if described.Opposite, known = s.words(condition, false); !known {
		described.Opposite = syntax.NewCall(syntax.Not, condition).String()
	}
	described.IsNegative = known && (condition.Function() == syntax.Not || condition.Function() == syntax.NotEquals)
	return described
}

// speaker puts expressions into words. It names fields from one node on.
type speaker struct {
	scope Scope
	from  *rule.Node
}

// words says that an expression is true, or that it is false.
func (s speaker) words(e *syntax.Expr, truth bool) (string, bool) {
	switch name, args := e.Function(), e.Operands; name {
	case syntax.Not:
		return s.words(args[0], !truth)
	case syntax.And, syntax.Or:
		return s.junction(e, truth)
	case syntax.NotEquals:
		return s.comparison(args[0], syntax.Equals, args[1], !truth)
	case syntax.Has, "hasValue":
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
func (s speaker) junction(e *syntax.Expr, truth bool) (string, bool) {
	isAnd := e.Function() == syntax.And
	word, other := either(isAnd == truth, " and ", " or "), either(isAnd == truth, " or ", " and ")
	terms := e.Chain(e.Name)
	if subject, values := alternatives(terms); !isAnd && subject != nil {
		return s.comparison(subject, syntax.In, syntax.NewList(values...), truth)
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
		subject, _ := alternatives(term.Disjuncts())
		mixed = mixed || subject == nil && term.Anywhere((*syntax.Expr).IsJunction) && strings.Contains(clause, other)
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, word), !mixed || len(clauses) == 1
}

// alternatives returns what all terms compare with ==, and the values that they compare it with, or else nil.
func alternatives(terms []*syntax.Expr) (subject *syntax.Expr, values []*syntax.Expr) {
	for _, term := range terms {
		args := term.Operands
		if term.Function() != syntax.Equals || subject != nil && !subject.Is(args[0]) {
			return nil, nil
		}
		subject, values = args[0], append(values, args[1])
	}
	return subject, values
}

// guards reports whether a term only tests the presence of a field that later terms read, which goes without saying.
func (s speaker) guards(term *syntax.Expr, later []*syntax.Expr) bool {
	if term.Function() != syntax.Has {
		return false
	}
	field := s.scope.Node(term.Operands[0])
	return field != nil && slices.ContainsFunc(later, func(e *syntax.Expr) bool {
		negated := e.Function() == syntax.Not || e.Function() == syntax.NotEquals
		return !negated && s.scope.Inputs(e).Reach(field, Tested)
	})
}

// verbs say that a comparison holds, and that it does not.
var verbs = map[string][2]string{
	syntax.Equals: {"is", "is not"}, syntax.In: {"is", "is not"},
	syntax.Less: {"is less than", "is at least"}, syntax.GreaterEquals: {"is at least", "is less than"},
	syntax.Greater: {"is greater than", "is at most"}, syntax.LessEquals: {"is at most", "is greater than"},
	"startsWith": {"starts with", "does not start with"}, "endsWith": {"ends with", "does not end with"},
	"contains": {"contains", "does not contain"}, "matches": {"matches", "does not match"},
}

func (s speaker) comparison(left *syntax.Expr, operator string, right *syntax.Expr, truth bool) (string, bool) {
	if left.Function() == "size" && right.Value == int64(0) && (operator == syntax.Equals || operator == syntax.Greater) {
		subject, known := s.name(left.Operands[0])
		return subject + either(truth == (operator == syntax.Equals), " is empty", " is not empty"), known
	}
	verb := either(truth, verbs[operator][0], verbs[operator][1])
	if operator == syntax.In && right.Kind != syntax.List {
		verb += " in"
	}
	subject, knownLeft := s.operand(left)
	object, knownRight := s.operand(right)
	switch args := left.Operands; {
	case left.Function() != "orValue":
	case verbs[operator] != verbs[syntax.Equals]:
		return "", false // Whether an unset field passes would take arithmetic.
	case right.Anywhere(func(e *syntax.Expr) bool { return e.Is(args[1]) }):
		verb += " unset or"
	}
	return subject + " " + verb + " " + object, knownLeft && knownRight
}

func (s speaker) someItem(e *syntax.Expr, truth bool) (string, bool) {
	variables, bodies := e.Macro()
	list := s.scope.Node(e.Operands[0])
	if len(variables) != 1 || list == nil || list.Kind != rule.List {
		return "", false
	}
	subject, knownList := s.name(e.Operands[0])
	clause, knownBody := speaker{s.scope.Body(e), list.Elem}.words(bodies[0], true)
	return subject + either(truth, " has an item where ", " has no item where ") + clause, knownList && knownBody
}

// operand names a field, its length, a literal, or a list of those.
func (s speaker) operand(e *syntax.Expr) (string, bool) {
	switch {
	case e.Kind == syntax.List:
		var items []string
		for _, item := range e.Operands {
			words, known := s.operand(item)
			if items = append(items, words); !known {
				return "", false
			}
		}
		return rule.Words(items, "or"), len(items) > 0
	case e.Function() == "size":
		subject, known := s.name(e.Operands[0])
		return "the length of " + subject, known
	case e.Kind != syntax.Literal:
		return s.name(e)
	}
	switch value := e.Value.(type) {
	case string:
		if text := value; text != "" && !strings.ContainsAny(text, ", ") && strconv.CanBackquote(text) {
			return text, true
		}
		return strconv.Quote(value), true
	case int64, uint64, float64, bool:
		return fmt.Sprint(value), true
	}
	return "", false
}

// name names the node that an expression selects.
func (s speaker) name(e *syntax.Expr) (string, bool) {
	if e.Function() == "orValue" && e.Operands[1].Value != true {
		e = e.Operands[0]
	}
	n := s.scope.Node(e)
	switch {
	case n == nil, !schema.Contains(s.from, n),
		n.InContainerBelow(s.from):
		return "", false
	case n != s.from:
		return n.PathFrom(s.from), true
	}
	return either(schema.IsKey(n), "the key", "the value"), true
}
