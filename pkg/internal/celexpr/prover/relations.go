package prover

import (
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// relation evaluates a comparison. Each is put in terms of ==, < or in, so that a test and its opposite share an atom.
func (ev *evaluator) relation(e *syntax.Expr, a, b value) value {
	function := e.Function()
	v := boolean(callKey(function, a, b), ev.and(a.defined, b.defined), never)
	for _, flaw := range a.flaws {
		switch {
		case !flaw.Fails():
		case flaw.Kind == kube.Bytes, ev.Floor.Has(kube.SetEquality):
			v.defined = ev.and(v.defined, ev.needs(e, ev.atom("compares "+a.key)))
		default:
			ev.fatal = e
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
			v.defined = ev.and(v.defined, ev.needs(e, ev.atom("container "+b.id())))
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
	v.defined = ev.and(v.defined, ev.needs(e, ev.ordered(a, b)))
	return v
}

// ordered is true when two values have types that < takes.
func (ev *evaluator) ordered(a, b value) formula {
	switch {
	case a.kind == rule.Opaque, b.kind == rule.Opaque:
		return ev.atom(callKey("ordered", a, b))
	case a.kind == rule.IntOrString && b.kind == rule.IntOrString:
		return ev.choose(ev.isInt(a), ev.isInt(b), ev.not(ev.isInt(b)))
	case b.kind == rule.IntOrString:
		return ev.ordered(b, a)
	case a.kind != rule.IntOrString:
		return always
	case b.kind == rule.String:
		return ev.not(ev.isInt(a))
	}
	return ev.isInt(a)
}

// byCase applies a relation to each alternative of a value that is one of two.
func (ev *evaluator) byCase(relation func(a, b value) formula, a, b value) formula {
	if c := a.choice; c != nil {
		return ev.choose(c.test, relation(c.then, b), relation(c.otherwise, b))
	}
	return ev.choose(b.choice.test, relation(a, b.choice.then), relation(a, b.choice.otherwise))
}

func (ev *evaluator) equal(a, b value) formula {
	switch {
	case a.id() == b.id() && !a.irreflexive:
		return always
	case a.choice != nil, b.choice != nil:
		return ev.byCase(ev.equal, a, b)
	case a.optional && b.optional:
		heldA, heldB := a, b
		heldA.optional, heldB.optional = false, false
		return ev.choose(a.present, ev.and(b.present, ev.equal(heldA, heldB)), ev.not(b.present))
	case a.optional, b.optional:
	case a.kind == rule.Boolean && b.kind == rule.Boolean:
		return ev.choose(a.truth, b.truth, ev.not(b.truth))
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
	case b.literal && !a.literal:
		if equal, understood := ev.equalsLiteral(a, b); understood {
			return equal
		}
	case a.literal && !b.literal:
		return ev.equal(b, a)
	}
	return ev.atom("==(" + min(a.id(), b.id()) + "," + max(a.id(), b.id()) + ")")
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
		return ev.byCase(ev.less, a, b)
	case a.amount != nil:
		return ev.above(b, cut{at: a.amount})
	case b.amount != nil:
		return ev.not(ev.above(a, cut{at: b.amount, inclusive: true}))
	}
	ev.noteOrdered(a, b)
	return ev.atom(callKey("<", a, b))
}

func (ev *evaluator) contains(e *syntax.Expr, container, v value) formula {
	switch {
	case container.items != nil:
		terms := make([]formula, len(container.items))
		for i, item := range container.items {
			terms[i] = ev.equal(v, item)
		}
		return ev.atLeast(1, terms)
	case container.kind == rule.Map:
		return ev.entry(e, container, v).present
	case ev.cameFrom(v, container) && !v.source.locates && !v.irreflexive:
		return always
	case (v.literal || v.kind == rule.String || v.kind == rule.Integer) && ev.canCount(container):
		return ev.someItem(container, func(item value) formula { return ev.equal(item, v) })
	}
	return ev.atom(callKey("in", v, container))
}
