package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// form is a way to enforce a check, before any rule is written for it.
type form struct {
	// build is set unless the form compares with oldSelf.
	build func() encoding
	spelling
	precision precision
}

// spelling is a way to write a comparison.
type spelling struct {
	host                 *rule.Node
	oneRule, preferCheap bool
}

// listForms lists the ways to enforce a check, the best first.
func (p *placement) listForms() []form {
	switch {
	case p.verbatim:
		return []form{{build: p.asWritten}}
	case p.OnlyKeywords:
		return []form{{build: p.asKeywords}}
	}
	plainOn := func(host *rule.Node) form { return form{build: func() encoding { return p.asPlainRule(host) }} }
	var forms []form
	if p.wantsRatchet && p.plainRuleSuffices() {
		forms = append(forms, plainOn(p.lowest))
	}
	if p.wantsRatchet || p.Update != nil {
		forms = append(forms, p.comparingForms()...)
	}
	// Without a comparison, these two would not be what was asked for.
	if p.Update != nil || p.PerItem != nil {
		return forms
	}
	forms = append(forms, each(p.hosts(), plainOn)...)
	if p.asKeywords().keywords != nil {
		forms = append(forms, form{build: p.asKeywords})
	}
	return forms
}

// comparingForms lists the forms that compare with oldSelf: the most precise first, and of those the shortest.
func (p *placement) comparingForms() []form {
	var forms []form
	hosts := p.hosts()
	for level := range precisions {
		if level == onlyInOrder && p.Update == nil {
			continue // A guard never sees through both.
		}
		for _, host := range hosts {
			for _, oneRule := range []bool{true, false} {
				if oneRule && (p.Update != nil || !kube.SurvivesOptional(host)) {
					continue
				}
				for _, preferCheap := range []bool{false, true} {
					forms = append(forms, form{precision: level, spelling: spelling{host, oneRule, preferCheap}})
				}
			}
		}
	}
	return forms
}

// encoder writes a check's encodings under some bounds. It writes each when it is first asked for, and leaves out
// those that would repeat a more precise one, or be too long.
type encoder struct {
	*placement
	overlay schema.Bounded
	forms   []form
	// next is the index of the first form that has not been looked at.
	next    int
	written []encoding
	// from holds the precision at which each spelling is worth writing again.
	from  map[spelling]precision
	items itemComparisons
}

func (p *placement) encoder(overlay schema.Bounded, items itemComparisons) *encoder {
	return &encoder{placement: p, overlay: overlay, forms: p.listForms(), from: map[spelling]precision{}, items: items}
}

// encodings yields them, the best first.
func (c *encoder) encodings(yield func(encoding) bool) {
	for i := 0; i < len(c.written) || c.writeNext(); i++ {
		if !yield(c.written[i]) {
			return
		}
	}
}

func (c *encoder) writeNext() bool {
	for c.next < len(c.forms) {
		f, rank := c.forms[c.next], c.next
		c.next++
		var e encoding
		switch {
		case f.build != nil:
			e = f.build()
		case f.precision < c.from[f.spelling]:
			continue
		default:
			e = c.writeComparison(f)
		}
		e.rank = rank
		c.written = append(c.written, e)
		return true
	}
	return false
}

func (c *encoder) writeComparison(f form) encoding {
	eq := c.equality()
	eq.overlay, eq.ordered, eq.items = c.overlay, c.ordered, c.items
	eq.precision.level, eq.preferCheap = f.precision, f.preferCheap
	e := c.asComparison(eq, f.host, f.oneRule)
	c.from[f.spelling] = eq.precision.next
	if eq.tooLong() && !f.preferCheap {
		// The cheap spelling is no shorter.
		c.from[spelling{f.host, f.oneRule, true}] = eq.precision.next
	}
	return e
}
