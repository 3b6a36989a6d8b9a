package prover

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// relation evaluates a comparison. Each is put in terms of ==, < or in, so that a test and its opposite share one
// unknown truth.
func (ev *evaluator) relation(e *syntax.Expr, a, b value) value {
	function := e.Function()
	v := boolean(callKey(function, a, b), ev.and(a.succeeds, b.succeeds), never)
	for _, flaw := range a.flaws {
		switch {
		case !flaw.Fails():
		case flaw.Kind == kube.Bytes, ev.Floor.Has(kube.SetEquality):
			v.succeeds = ev.and(v.succeeds, ev.errorUnless(e, ev.unknownTruth("compares "+a.key)))
		default:
			ev.unabsorbedError = e
		}
	}
	switch function {
	case syntax.Equals:
		v.truth = ev.equal(a, b)
		return v
	case syntax.NotEquals:
		v.truth = ev.not(ev.equal(a, b))
		return v
	case syntax.In:
		if v.truth = ev.contains(e, b, a); b.kind == rule.Opaque {
			v.succeeds = ev.and(v.succeeds, ev.errorUnless(e, ev.unknownTruth("container "+b.id())))
		}
		return v
	case syntax.Less:
		v.truth = ev.less(a, b)
	case syntax.Greater:
		v.truth = ev.less(b, a)
	case syntax.LessEquals:
		v.truth = ev.not(ev.less(b, a))
	case syntax.GreaterEquals:
		v.truth = ev.not(ev.less(a, b))
	}
	v.succeeds = ev.and(v.succeeds, ev.errorUnless(e, ev.canOrder(a, b)))
	return v
}

// canOrder is true when two values have types that < takes.
func (ev *evaluator) canOrder(a, b value) formula {
	switch {
	case a.kind == rule.Opaque, b.kind == rule.Opaque:
		return ev.unknownTruth(callKey("ordered", a, b))
	case a.kind == rule.IntOrString && b.kind == rule.IntOrString:
		return ev.ifThenElse(ev.isInt(a), ev.isInt(b), ev.not(ev.isInt(b)))
	case b.kind == rule.IntOrString:
		return ev.canOrder(b, a)
	case a.kind != rule.IntOrString:
		return always
	case b.kind == rule.String:
		return ev.not(ev.isInt(a))
	}
	return ev.isInt(a)
}

// forEachBranch applies a relation to each alternative of a value that is one of two.
func (ev *evaluator) forEachBranch(relation func(a, b value) formula, a, b value) formula {
	if c := a.choice; c != nil {
		return ev.ifThenElse(c.test, relation(c.then, b), relation(c.otherwise, b))
	}
	return ev.ifThenElse(b.choice.test, relation(a, b.choice.then), relation(a, b.choice.otherwise))
}

// equal is true when a == b. Of two values that it cannot relate, that is an unknown truth.
func (ev *evaluator) equal(a, b value) formula {
	switch {
	case a.id() == b.id() && !a.unequalToItself:
		return always
	case a.choice != nil, b.choice != nil:
		return ev.forEachBranch(ev.equal, a, b)
	case a.optional && b.optional:
		return ev.ifThenElse(a.present, ev.and(b.present, ev.equal(a.unwrapped(), b.unwrapped())), ev.not(b.present))
	case a.optional, b.optional:
	case a.kind == rule.Boolean && b.kind == rule.Boolean:
		return ev.ifThenElse(a.truth, b.truth, ev.not(b.truth))
	case a.literal && b.literal && a.kind == b.kind && (a.kind == rule.String || a.kind == rule.Integer):
		return never
	case a.literal && b.literal && (a.key == "int" && b.key == "string" || a.key == "string" && b.key == "int"):
		return never
	case a.items != nil && b.items != nil && len(a.items) == len(b.items):
		all := always
		for i := range a.items {
			all = ev.and(all, ev.equal(a.items[i], b.items[i]))
		}
		return all
	case a.amount != nil && b.amount != nil && a.kind == b.kind && a.kind != "":
		return truth(a.amount.Cmp(b.amount) == 0)
	case a.kind == rule.Duration && a.amount != nil && b.amount == nil && !b.literal:
		return ev.equal(b, a)
	case b.literal && !a.literal, b.kind == rule.Duration && b.amount != nil:
		if equal, understood := ev.equalsLiteral(a, b); understood {
			return equal
		}
	case a.literal && !b.literal:
		return ev.equal(b, a)
	}
	return ev.unknownTruth("==(" + min(a.id(), b.id()) + "," + max(a.id(), b.id()) + ")")
}

func (ev *evaluator) equalsLiteral(v, literal value) (equal formula, understood bool) {
	sameType := always
	if v.kind == rule.IntOrString {
		if sameType = ev.isInt(v); literal.isText() {
			sameType = ev.not(sameType)
		}
	}
	switch {
	case v.kind != literal.kind && v.kind != rule.IntOrString:
	case literal.isText():
		return ev.and(sameType, ev.isLiteral(v, literal.constant)), true
	case literal.amount != nil:
		return ev.and(sameType, ev.and(ev.not(ev.less(v, literal)), ev.not(ev.less(literal, v)))), true
	}
	return never, false
}

func (ev *evaluator) less(a, b value) formula {
	switch {
	case a.id() == b.id():
		return never
	case a.amount != nil && b.amount != nil:
		return truth(a.amount.Cmp(b.amount) < 0)
	case a.choice != nil, b.choice != nil:
		return ev.forEachBranch(ev.less, a, b)
	case a.amount != nil:
		return ev.isAbove(b, threshold{at: a.amount})
	case b.amount != nil:
		return ev.not(ev.isAbove(a, threshold{at: b.amount, inclusive: true}))
	}
	ev.noteOrdered(a, b)
	return ev.unknownTruth(callKey("<", a, b))
}

// contains is true when "v in container".
func (ev *evaluator) contains(e *syntax.Expr, container, v value) formula {
	switch {
	case container.items != nil:
		terms := make([]formula, len(container.items))
		for i, item := range container.items {
			terms[i] = ev.equal(v, item)
		}
		return ev.atLeast(1, terms)
	case container.kind == rule.Map:
		return ev.selectEntry(e, container, v).present
	case ev.iteratesOver(v, container) && !v.source.isKey && !v.unequalToItself:
		return always
	case (v.literal || v.kind == rule.String || v.kind == rule.Integer) && ev.canCount(container):
		return ev.someItem(container, func(item value) formula { return ev.equal(item, v) })
	}
	return ev.unknownTruth(callKey("in", v, container))
}
