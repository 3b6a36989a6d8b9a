package plan

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// pick is a constraint with the form that was chosen for it.
type pick struct {
	*binding
	form form
	// rank is the form's place among the constraint's forms.
	rank int
	price
}

// price is what a form costs.
type price struct {
	total uint64
	// dearest is the cost of its dearest rule or messageExpression.
	dearest uint64
	// once is the most that one evaluation of a rule can cost.
	once        uint64
	fits        bool
	byMessage   bool
	compileFail string
	// onlyOnNewer says that the rule fits from 1.34 on, and the user has not stated an older floor.
	onlyOnNewer bool
}

// choice is a form for every constraint.
type choice struct {
	picks []pick
	// total is the cost of the forms that fit.
	total uint64
}

func (c choice) overflows() bool { return c.total > verify.SchemaBudget }

func (c choice) troubled() bool {
	return c.overflows() || slices.ContainsFunc(c.picks, func(p pick) bool { return p.fails() || p.weakened() })
}

// fails reports whether no form fits. A rule that does not compile has been reported already.
func (p pick) fails() bool { return !p.fits && p.kube != 0 }

func (p pick) weakened() bool { return p.fits && (!p.form.lossless() && !p.repair || p.mayAbort()) }

// mayAbort reports whether the server may give up on a valid object, because checking it takes too long.
func (p pick) mayAbort() bool { return p.Pairwise && p.lifted == nil && p.once > verify.RunBudget }

func (p *planner) price(b *binding, f form, bounds verify.Bounds) price {
	result := p.priceAt(b.kube, f, bounds)
	if !result.fits && b.CEL != nil && !p.Floor.Stated && b.kube != 0 && b.kube < schema.IntOrStringLengthKube && b.verbatim {
		if newer := p.priceAt(schema.IntOrStringLengthKube, f, bounds); newer.fits {
			newer.onlyOnNewer = true
			return newer
		}
	}
	return result
}

func (p *planner) priceAt(kube schema.Kube, f form, bounds verify.Bounds) price {
	result := price{fits: !f.void && kube != 0}
	if !result.fits {
		return result
	}
	for _, r := range f.rules {
		compiled := p.Compiler.Compile(verify.Target{Node: f.host, Kube: kube, Bounds: bounds}, r)
		result.total = verify.Add(result.total, compiled.Total())
		result.dearest = max(result.dearest, compiled.Cost, compiled.MessageCost)
		result.once = max(result.once, compiled.OnceCost)
		result.fits = result.fits && compiled.Fits()
		result.byMessage = compiled.MessageCost > verify.RuleBudget && compiled.Cost <= verify.RuleBudget
		result.compileFail = cmp.Or(result.compileFail, compiled.Error, compiled.MessageError)
	}
	return result
}

// first returns the best form that fits, is cheaper than limit and, if asked, gives nothing up.
func (p *planner) first(b *binding, bounds verify.Bounds, lossless bool, limit uint64) (pick, bool) {
	rank := -1
	for f := range p.forms(b, bounds) {
		if rank++; lossless && !f.lossless() {
			continue
		}
		if priced := p.price(b, f, bounds); priced.fits && priced.total < limit {
			return pick{binding: b, form: f, rank: rank, price: priced}, true
		}
	}
	return pick{}, false
}

// best returns the form for a constraint, were it alone. If none fits, it is the one that comes closest.
func (p *planner) best(b *binding, bounds verify.Bounds) pick {
	for _, lossless := range []bool{true, false} {
		if picked, found := p.first(b, bounds, lossless, verify.SchemaBudget); found {
			return picked
		}
	}
	var closest pick
	rank := 0
	for f := range p.forms(b, bounds) {
		priced := p.price(b, f, bounds)
		usable := !f.void && priced.compileFail == ""
		if rank == 0 || usable && (closest.form.void || closest.compileFail != "" || priced.dearest < closest.dearest/2) {
			closest = pick{binding: b, form: f, rank: rank, price: priced}
		}
		rank++
	}
	return closest
}

// choose picks a form for each constraint, so that each rule fits its budget and, if possible, all fit the schema's.
func (p *planner) choose(bindings []*binding, bounds verify.Bounds) choice {
	c := choice{picks: each(bindings, func(b *binding) pick { return p.best(b, bounds) })}
	for _, picked := range c.picks {
		if picked.fits {
			c.total += picked.total
		}
	}
	for _, lossless := range []bool{true, false} {
		settled := map[*binding]bool{}
		for c.overflows() {
			dearest := -1
			for i, picked := range c.picks {
				if picked.fits && !settled[picked.binding] && (dearest < 0 || picked.total > c.picks[dearest].total) {
					dearest = i
				}
			}
			// Weakening a cheap rule cannot be what makes the schema fit.
			if dearest < 0 || c.picks[dearest].total < verify.SchemaBudget/10_000 {
				break
			}
			old := c.picks[dearest]
			cheaper, found := p.first(old.binding, bounds, lossless, old.total-old.total/10)
			if settled[old.binding] = !found; found {
				c.picks[dearest], c.total = cheaper, c.total-old.total+cheaper.total
			}
		}
	}
	return c
}
