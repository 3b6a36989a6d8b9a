package prover

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// evaluator runs the rules of a node on all stored objects at once.
type evaluator struct {
	*logic
	Stored
	host *rule.Node
	edit Edit
	// example, if set, narrows the objects down to those that it describes.
	example *example
	// notes, if set, collect the tests that have been met, so that a proof can relate them to each other.
	notes *notes
	// inOldRule says that the rule in hand is an old one, which saw the old defaults.
	inOldRule bool
	// variables numbers the variables of macros, by container. nested counts the macros in hand over each.
	variables, nested map[string]int
	// steps and keyBytes measure the work so far.
	steps, keyBytes int
	hazards         []hazard
	// unabsorbedError is a comparison that can fail in a way that || does not absorb, or nil.
	unabsorbedError *syntax.Expr
	equalities      map[*rule.Node]equality
}

func newEvaluator(s Stored, host *rule.Node, edit Edit) *evaluator {
	return &evaluator{
		logic: newLogic(s.cancelled), Stored: s, host: host, edit: edit,
		variables: map[string]int{}, nested: map[string]int{}, equalities: map[*rule.Node]equality{},
	}
}

// hazard is an operation that raises an error unless a condition is true.
type hazard struct {
	expr *syntax.Expr
	safe formula
}

type scope map[string]value

func (s scope) with(name string, v value) scope {
	inner := maps.Clone(s)
	inner[name] = v
	return inner
}

// run evaluates a rule on an update of a stored object, which changes only what the edit allows.
func (ev *evaluator) run(r celexpr.Rule) value {
	old := ev.valueAt("self", ev.host, true, always)
	if r.OptionalOldSelf {
		if !kube.SurvivesOptional(ev.host) {
			old = ev.unknownValue("oldSelf", rule.Opaque, always)
		}
		old.optional, old.present = true, always
	}
	return ev.eval(r.Tree, scope{"self": ev.valueAt("self", ev.host, false, always), "oldSelf": old})
}

func (ev *evaluator) isTrue(v value) formula  { return ev.and(v.succeeds, ev.truthOf(v)) }
func (ev *evaluator) isFalse(v value) formula { return ev.and(v.succeeds, ev.not(ev.truthOf(v))) }

func (ev *evaluator) truthOf(v value) formula {
	if v.kind == rule.Boolean {
		return v.truth
	}
	return ev.unknownTruth(v.id())
}

func boolean(key string, succeeds, truth formula) value {
	return value{key: key, kind: rule.Boolean, succeeds: succeeds, truth: truth}
}

func integer(number int64) value {
	key := strconv.FormatInt(number, 10)
	return value{key: key, kind: rule.Integer, succeeds: always, literal: true, number: number, amount: big.NewRat(number, 1)}
}

// unknownValue returns a value of which only the name is known.
func (ev *evaluator) unknownValue(key string, kind rule.Kind, succeeds formula) value {
	if kind == rule.Boolean {
		return boolean(key, succeeds, ev.unknownTruth(key))
	}
	return value{key: key, kind: kind, succeeds: succeeds}
}

// errorUnless notes that an expression raises an error unless safe is true, and returns safe.
func (ev *evaluator) errorUnless(e *syntax.Expr, safe formula) formula {
	if ev.example != nil {
		return always
	}
	if safe != always && e != nil {
		ev.hazards = append(ev.hazards, hazard{expr: e, safe: safe})
	}
	return safe
}

// likelyError returns the operation that best explains why a value can be an error.
func (ev *evaluator) likelyError(v value) string {
	for _, explains := range []func(hazard) bool{
		func(h hazard) bool { return ev.implies(h.safe, v.succeeds) == always },
		func(h hazard) bool { return ev.implies(v.succeeds, h.safe) == always },
		func(h hazard) bool { return ev.or(h.safe, v.succeeds) != always },
	} {
		if i := slices.IndexFunc(ev.hazards, explains); i >= 0 {
			return ev.hazards[i].expr.String()
		}
	}
	return "the rule"
}

// eval returns what is known of an expression. It gives up on one that takes too much work, as nested macros over
// literal lists can.
func (ev *evaluator) eval(e *syntax.Expr, s scope) value {
	const mostKeyBytes = 256 << 20
	if ev.steps++; ev.steps > mostSteps || ev.keyBytes > mostKeyBytes {
		ev.abandoned = true
	}
	if ev.exhausted() {
		return value{kind: rule.Opaque}
	}
	v := ev.expression(e, s)
	ev.keyBytes += len(v.key)
	return v
}

func (ev *evaluator) expression(e *syntax.Expr, s scope) value {
	switch e.Kind {
	case syntax.Literal:
		return literal(e)
	case syntax.Ident:
		if v, bound := s[e.Variable()]; bound {
			return v
		}
		return value{key: e.Variable(), succeeds: always, literal: true} // A type, or a library's namespace.
	default:
	}
	if variables, _ := e.Macro(); variables != nil {
		return ev.macro(e, ev.eval(e.Operands[0], s), s)
	}
	children := e.Operands
	if e.Function() == syntax.Has && len(children) == 1 && children[0].Kind == syntax.Select {
		operand, name, _ := children[0].Selection()
		v := ev.selectField(children[0], ev.eval(operand, s), name)
		return boolean("has("+v.key+")", v.succeeds, v.present)
	}
	args := make([]value, len(children))
	for i, child := range children {
		args[i] = ev.eval(child, s)
	}
	switch function := e.Function(); {
	case e.Kind == syntax.Select, function == syntax.OptSelect, function == syntax.Index, function == syntax.OptIndex:
		return ev.selection(e, args)
	case function != "":
		return ev.call(e, args)
	case e.Kind == syntax.List && len(e.Optional) == 0:
		list := ev.computed("list", rule.List, args)
		list.items = append([]value{}, args...)
		return list
	case e.Kind == syntax.List:
		list := ev.computed(fmt.Sprint("list", e.Optional), rule.List, args)
		if len(e.Optional) == len(args) && !slices.ContainsFunc(args, func(item value) bool { return !item.optional }) {
			for _, item := range args {
				list.terms = append(list.terms, item.present)
			}
		}
		return list
	}
	return ev.computed("map", rule.Map, args)
}

func literal(e *syntax.Expr) value {
	v := value{key: fmt.Sprintf("%T(%q)", e.Value, fmt.Sprint(e.Value)), succeeds: always, literal: true}
	switch constant := e.Value.(type) {
	case int64:
		return integer(constant)
	case string:
		return text(constant)
	case float64:
		v.kind, v.amount = rule.Number, new(big.Rat).SetFloat64(constant)
	case bool:
		if v.kind = rule.Boolean; constant {
			v.truth = always
		}
	}
	return v
}

func text(constant string) value {
	return value{key: strconv.Quote(constant), kind: rule.String, succeeds: always, literal: true, constant: constant}
}

// computed returns the result of an operation that raises no error of its own.
func (ev *evaluator) computed(function string, kind rule.Kind, args []value) value {
	v := ev.unknownValue(callKey(function, args...), kind, always)
	for _, arg := range args {
		v.succeeds = ev.and(v.succeeds, arg.succeeds)
		if !schema.IsScalar(kind) {
			v.unequalToItself, v.flaws = v.unequalToItself || arg.unequalToItself, append(slices.Clip(v.flaws), arg.flaws...)
		}
	}
	return v
}
