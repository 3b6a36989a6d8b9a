package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/equality"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// candidate is a way to enforce a check, before any rule is written for it.
type candidate struct {
	// build is set unless the candidate compares with oldSelf.
	build func() encoding
	spelling
	precision equality.Precision
}

// spelling is a way to write a comparison.
type spelling struct {
	host                 *rule.Node
	oneRule, preferCheap bool
}

// listCandidates lists the ways to enforce a check, the best first.
func (p *placement) listCandidates() []candidate {
	switch {
	case p.verbatim:
		return []candidate{{build: p.asWritten}}
	case p.OnlyKeywords:
		return []candidate{{build: p.asKeywords}}
	}
	plainOn := func(host *rule.Node) candidate {
		return candidate{build: func() encoding { return p.asPlainRule(host) }}
	}
	var candidates []candidate
	if p.wantsRatchet && p.plainRuleSuffices() {
		candidates = append(candidates, plainOn(p.firstHost))
	}
	if p.wantsRatchet || p.Update != nil {
		candidates = append(candidates, p.comparingCandidates()...)
	}
	// Without a comparison, these two would not be what was asked for.
	if p.Update != nil || p.PerItem != nil {
		return candidates
	}
	candidates = append(candidates, lists.Map(p.hosts(), plainOn)...)
	if p.asKeywords().keywords != nil {
		candidates = append(candidates, candidate{build: p.asKeywords})
	}
	return candidates
}

// comparingCandidates lists the candidates that compare with oldSelf: the most precise first, and of those the shortest.
func (p *placement) comparingCandidates() []candidate {
	var candidates []candidate
	hosts := p.hosts()
	for level := range equality.Precisions {
		if level == equality.InOrder && p.Update == nil {
			continue // A guard compares in order at the exact precision too.
		}
		for _, host := range hosts {
			for _, oneRule := range []bool{true, false} {
				if oneRule && (p.Update != nil || !kube.SurvivesOptional(host)) {
					continue
				}
				for _, preferCheap := range []bool{false, true} {
					candidates = append(candidates, candidate{precision: level, spelling: spelling{host, oneRule, preferCheap}})
				}
			}
		}
	}
	return candidates
}

// encoder writes a check's encodings under some bounds. It writes each when it is first asked for, and leaves out
// those that would repeat a more precise one, or be too long.
type encoder struct {
	*placement
	overlay    schema.Bounded
	candidates []candidate
	// next is the index of the first candidate that has not been looked at.
	next    int
	written []encoding
	// nextPrecision holds, for each spelling that has been written, the first precision that gives other rules.
	nextPrecision map[spelling]equality.Precision
	items         equality.ItemComparisons
}

func (p *placement) encoder(overlay schema.Bounded, items equality.ItemComparisons) *encoder {
	return &encoder{
		placement: p, overlay: overlay, candidates: p.listCandidates(), items: items,
		nextPrecision: map[spelling]equality.Precision{},
	}
}

// encodings yields them, the best first.
func (enc *encoder) encodings(yield func(encoding) bool) {
	for i := 0; i < len(enc.written) || enc.writeNext(); i++ {
		if !yield(enc.written[i]) {
			return
		}
	}
}

func (enc *encoder) writeNext() bool {
	for enc.next < len(enc.candidates) {
		c, rank := enc.candidates[enc.next], enc.next
		enc.next++
		var e encoding
		switch {
		case c.build != nil:
			e = c.build()
		case c.precision < enc.nextPrecision[c.spelling]:
			continue
		default:
			e = enc.writeComparison(c)
		}
		e.rank = rank
		enc.written = append(enc.written, e)
		return true
	}
	return false
}

func (enc *encoder) writeComparison(c candidate) encoding {
	options := equality.Options{Bounds: enc.overlay, Precision: c.precision, PreferCheap: c.preferCheap, Shared: enc.items}
	eq := equality.NewBuilder(enc.comparison, options)
	e := enc.asComparison(eq, c.host, c.oneRule)
	enc.nextPrecision[c.spelling] = eq.NextPrecision()
	if eq.GaveUp() && !c.preferCheap {
		// The cheap spelling is no shorter.
		enc.nextPrecision[spelling{c.host, c.oneRule, true}] = eq.NextPrecision()
	}
	return e
}
