package example

import (
	"context"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

const (
	// mostItems is enough for a rule that looks at two items, and asks whether there is one more like them.
	mostItems        = 3
	mostCombinations = 6000
)

// These stand for the values that no rule names. Two tell equal from unequal, and the third makes a third item unlike both.
var (
	otherTexts    = []value{"\x00a", "\x00b", "\x00c"}
	otherIntegers = []value{int64(-1_000_003), int64(-1_000_033), int64(-1_000_037)}
)

// AgreeOnAll reports whether the offline server gives two rules on a node the same verdict on every combination that
// matters. That is known only where few do: the rules must only test what is set, and what is equal. limits gives the
// node whose keywords count for another.
func AgreeOnAll(ctx context.Context, a, b celexpr.Rule, limits func(*rule.Node) *rule.Node) (agree, known bool) {
	t := table{inputs: a.Inputs(), limits: limits}
	t.inputs.Add(b.Inputs())
	if !t.covers(a.Tree, celexpr.Scope{"self": a.Node}, 0) || !t.covers(b.Tree, celexpr.Scope{"self": b.Node}, 0) {
		return false, false
	}
	values := t.valuesOf(a.Node)
	spec := schema.Build(a.Node, func(n *rule.Node) *rule.Schema {
		if n != a.Node && n.IsField() && !t.reads(n) {
			return nil
		}
		return schema.Shape(n)
	})
	spec.XValidations = apiextensionsv1.ValidationRules{{Rule: a.Text, Message: "first"}, {Rule: b.Text, Message: "second"}}
	validator, err := admission.NewValidator(spec, kube.Libraries)
	if values == nil || err != nil {
		return false, false
	}
	return !slices.ContainsFunc(values, func(v value) bool {
		// Each rule that refuses gives one cause.
		return ctx.Err() != nil || len(validator.Refusals(ctx, "spec", v)) == 1
	}), true
}

// table is what decides the verdict of some rules.
type table struct {
	inputs celexpr.Inputs
	limits func(*rule.Node) *rule.Node
	// constants are those that each node is compared with.
	constants map[*rule.Node][]value
}

// covers reports whether an expression tells values apart only as the table does. It notes the constants in it.
func (t *table) covers(e *syntax.Expr, scope celexpr.Scope, loops int) bool {
	args := e.Operands
	if variables, bodies := e.Macro(); bodies != nil {
		over := scope.Node(args[0])
		return slices.Contains([]string{"all", "exists", "exists_one", "filter"}, e.Function()) && len(variables) == 1 && loops < 2 &&
			over != nil && over.Kind == rule.List && t.covers(args[0], scope, loops) && t.covers(bodies[0], scope.Body(e), loops+1)
	}
	if operand, _, selects := e.Selection(); selects {
		return scope.Node(e) != nil && scope.Node(e).IsField() && t.covers(operand, scope, loops)
	}
	switch e.Function() {
	case syntax.Equals, syntax.NotEquals, syntax.Less, syntax.LessEquals, syntax.Greater, syntax.GreaterEquals:
		return t.coversComparison(e.Function(), args[0], args[1], scope, loops)
	case syntax.Not, syntax.And, syntax.Or, syntax.Conditional, syntax.Has:
		return !slices.ContainsFunc(args, func(arg *syntax.Expr) bool { return !t.covers(arg, scope, loops) })
	}
	_, isBool := e.Value.(bool)
	return isBool || scope[e.Variable()] != nil
}

func (t *table) coversComparison(operator string, a, b *syntax.Expr, scope celexpr.Scope, loops int) bool {
	isOneItem := func(e *syntax.Expr) bool { return e.Kind == syntax.List && len(e.Operands) == 1 }
	switch n := scope.Node(a); {
	case a.Kind == syntax.Literal:
		isEquality := operator == syntax.Equals || operator == syntax.NotEquals
		return b.Kind != syntax.Literal && isEquality && t.coversComparison(operator, b, a, scope, loops)
	case a.Function() == "size":
		count, isInt := b.Value.(int64)
		// A count may tell none from one from more, and nothing finer.
		isCoarse := count < 2 || count == 2 && (operator == syntax.Less || operator == syntax.GreaterEquals)
		counted := a.Operands[0]
		return isInt && isCoarse && counted.Function() == "filter" && t.covers(counted, scope, loops)
	case operator != syntax.Equals && operator != syntax.NotEquals:
		return false
	case isOneItem(a) && isOneItem(b):
		return t.coversComparison(operator, a.Operands[0], b.Operands[0], scope, loops)
	case n != nil && b.Kind == syntax.Literal:
		if t.constants == nil {
			t.constants = map[*rule.Node][]value{}
		}
		if !slices.Contains(t.constants[n], b.Value) {
			t.constants[n] = append(t.constants[n], b.Value)
		}
		return (n.Kind == rule.String || n.Kind == rule.Integer || n.Kind == rule.Boolean) && t.covers(a, scope, loops)
	default:
		return n == scope.Node(b) && t.covers(a, scope, loops) && t.covers(b, scope, loops)
	}
}

func (t *table) reads(n *rule.Node) bool { return t.inputs.Reach(n, celexpr.Crossed) }

// valuesOf returns the values of a node that matter, or nil if those are too many or not known.
func (t *table) valuesOf(n *rule.Node) []value {
	switch {
	case n.Schema.Nullable, schema.KeepsUnknown(n):
		return nil
	case n.Kind == rule.String:
		return t.constantsOr(n, otherTexts[:2]...)
	case n.Kind == rule.Integer:
		return t.constantsOr(n, otherIntegers[:2]...)
	case n.Kind == rule.Boolean:
		return []value{false, true}
	case n.Kind == rule.List:
		return listsOf(t.valuesOf(n.Elem))
	case n.Kind != rule.Struct:
		return nil
	}
	all := []value{fields{}}
	for _, field := range n.Fields {
		if !t.reads(field) {
			continue
		}
		options := t.valuesOf(field)
		if options == nil || len(all)*len(options) > mostCombinations {
			return nil
		}
		if !field.AlwaysSet() {
			options = append(options, absent{})
		}
		var longer []value
		for _, v := range all {
			for _, option := range options {
				longer = append(longer, withField(v.(fields), field.Name, option))
			}
		}
		all = longer
	}
	return all
}

// constantsOr returns the constants that a node can hold, and values that stand for all others.
func (t *table) constantsOr(n *rule.Node, others ...value) []value {
	passes := keywordTest(t.limits(n))
	return append(slices.DeleteFunc(slices.Clone(t.constants[n]), func(v value) bool { return !passes(v) }), others...)
}

// listsOf returns each list of a few items in one order, the shortest first.
func listsOf(options []value) []value {
	if options == nil {
		return nil
	}
	lists, least := []value{items{}}, []int{0}
	for i := 0; i < len(lists) && len(lists[i].(items)) < mostItems; i++ {
		for next := least[i]; next < len(options); next++ {
			lists, least = append(lists, append(slices.Clip(lists[i].(items)), options[next])), append(least, next)
		}
		if len(lists) > mostCombinations {
			return nil
		}
	}
	for _, list := range lists {
		if pair := list.(items); len(pair) == 2 {
			lists = append(lists, items{pair[0], pair[1], unlike(pair[0])})
		}
	}
	return lists
}

// unlike returns a value with the third of the unnamed values wherever another has one of the first two.
func unlike(v value) value {
	switch v := v.(type) {
	case fields:
		other := fields{}
		for name, inner := range v {
			other[name] = unlike(inner)
		}
		return other
	case string, int64:
		for _, others := range [][]value{otherTexts, otherIntegers} {
			if slices.Contains(others, v) {
				return others[2]
			}
		}
	}
	return v
}
