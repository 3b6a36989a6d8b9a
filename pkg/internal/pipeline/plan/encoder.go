package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// candidate is a way to enforce a check, before any rule is written for it.
type candidate struct {
	// build is set unless the candidate compares with oldSelf.
	build func() encoding
	spelling
	precision precision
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
		candidates = append(candidates, plainOn(p.lowest))
	}
	if p.wantsRatchet || p.Update != nil {
		candidates = append(candidates, p.comparingCandidates()...)
	}
	// Without a comparison, these two would not be what was asked for.
	if p.Update != nil || p.PerItem != nil {
		return candidates
	}
	candidates = append(candidates, each(p.hosts(), plainOn)...)
	if p.asKeywords().keywords != nil {
		candidates = append(candidates, candidate{build: p.asKeywords})
	}
	return candidates
}

// comparingCandidates lists the candidates that compare with oldSelf: the most precise first, and of those the shortest.
func (p *placement) comparingCandidates() []candidate {
	var candidates []candidate
	hosts := p.hosts()
	for level := everywhere; level < precisions; level++ {
		if level == onlyInOrder && p.Update == nil {
			continue // A guard never sees through both.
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
	// from holds the precision at which each spelling is worth writing again.
	from  map[spelling]precision
	items itemComparisons
}

func (p *placement) encoder(overlay schema.Bounded, items itemComparisons) *encoder {
	return &encoder{placement: p, overlay: overlay, candidates: p.listCandidates(), from: map[spelling]precision{}, items: items}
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
		case c.precision < enc.from[c.spelling]:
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
	eq := enc.equality()
	eq.overlay, eq.ordered, eq.items = enc.overlay, enc.ordered, enc.items
	eq.precision.level, eq.preferCheap = c.precision, c.preferCheap
	e := enc.asComparison(eq, c.host, c.oneRule)
	enc.from[c.spelling] = eq.precision.next
	if eq.tooLong() && !c.preferCheap {
		// The cheap spelling is no shorter.
		enc.from[spelling{c.host, c.oneRule, true}] = eq.precision.next
	}
	return e
}
