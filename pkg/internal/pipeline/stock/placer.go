package stock

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// placer gives each need a place.
type placer struct {
	*Translator
	// uses counts the nodes that each place reaches, and wanted those of them that need a marker.
	uses   map[placeKey]int
	wanted map[placed]int
	// chosen holds the markers that have a place, and taken their keywords.
	chosen, taken map[placed]bool
}

// placed is a marker, or a keyword, at a place.
type placed struct {
	placeKey
	text string
}

// placement is a need with its place.
type placement struct {
	need
	at place
}

// placeAll returns the markers for the needs, and the needs for which there is no place.
func (t *Translator) placeAll() (translation Translation, unplaced []need) {
	p := &placer{Translator: t, uses: map[placeKey]int{}, wanted: map[placed]int{}, chosen: map[placed]bool{}, taken: map[placed]bool{}}
	for _, v := range t.versions {
		p.count(v)
	}
	var placements []placement
	for _, v := range t.versions {
		for _, n := range v.needs {
			if n.isImplied || p.innermostChosen(n) != nil {
				continue
			}
			if at, found := p.placeFor(n); found {
				placements = append(placements, placement{n, at})
				p.chosen[placed{at.key(), n.text}], p.taken[placed{at.key(), n.keyword}] = true, true
			} else {
				unplaced = append(unplaced, n)
			}
		}
	}
	for _, v := range t.versions {
		v.needs = slices.DeleteFunc(v.needs, func(n need) bool { return n.isImplied && p.innermostChosen(n) == nil })
	}
	return p.translation(placements), unplaced
}

func (p *placer) count(v *version) {
	texts := map[*rule.Node][]string{}
	for _, n := range v.needs {
		texts[n.node] = lists.AppendNew(texts[n.node], n.text)
	}
	for n := range v.Nodes() {
		for _, at := range v.placesOf(n) {
			p.uses[at.key()]++
			for _, text := range texts[n] {
				p.wanted[placed{at.key(), text}]++
			}
		}
	}
}

// innermostChosen returns the innermost place from which a need's node gets its marker so far, or nil.
func (p *placer) innermostChosen(n need) *place {
	for _, at := range slices.Backward(n.version.placesOf(n.node)) {
		if p.chosen[placed{at.key(), n.text}] {
			return &at
		}
	}
	return nil
}

// placeFor returns the innermost place where a need's marker is right for every use. A marker on a field never goes to the
// field's type, which is not what its author constrained.
func (p *placer) placeFor(n need) (at place, found bool) {
	chain := n.version.chainOf(n.node)
	if own := slices.IndexFunc(chain, func(at place) bool { return n.from != nil && at.decl.Pos == n.from.Pos }); own >= 0 {
		chain = chain[:own+1]
	}
	for _, at := range slices.Backward(n.version.placesOf(n.node)) {
		suitsAllUses := n.text != "" && p.wanted[placed{at.key(), n.text}] == p.uses[at.key()]
		if suitsAllUses && slices.Contains(chain, at) && seesInputs(n, at) && p.takes(at, n) {
			return at, true
		}
	}
	return at, false
}

func (p *placer) translation(placements []placement) (translation Translation) {
	isWritten := map[placed]bool{}
	for _, m := range placements {
		if !p.KeepSources {
			translation.Spent = append(translation.Spent, m.overridden()...)
		}
		// For another use, the same marker may have gone to the type since.
		if *p.innermostChosen(m.need) != m.at {
			continue
		}
		for _, text := range []string{typeHint(m.need, m.at), m.text} {
			if key := (placed{m.at.key(), text}); text != "" && !isWritten[key] {
				isWritten[key] = true
				translation.Markers = append(translation.Markers, Marker{Decl: m.at.decl, Text: m.at.spell(text), Source: m.source})
			}
		}
	}
	return translation
}

// overridden returns the stock markers at the place that contradict the new one.
func (m placement) overridden() (spans []*schema.Span) {
	for _, k := range m.at.holder().Keywords {
		if k.Name == m.keyword && m.replacesRival || k.Name == "optional" && m.keyword == requiredKeyword {
			spans = append(spans, k.Span)
		}
	}
	return spans
}

// seesInputs reports whether a declaration has all the fields that a need's checks read. An inlined one may not.
func seesInputs(n need, at place) bool {
	fields, isInlined := n.version.Origin(n.node).Inlined[at.decl]
	if !isInlined {
		return true
	}
	for _, c := range n.checks {
		isOwn := c.Decl != nil && (c.Decl.Pos == at.decl.Pos || c.Decl.Owner != nil && c.Decl.Owner.Pos == at.decl.Pos)
		for input := range lower.New(n.version.Version, c).Inputs() {
			below := input.Below(n.node)
			isWholeStruct := len(below) == 0 && input == c.Subject
			if isWholeStruct && !isOwn || len(below) > 0 && !slices.Contains(fields, below[0]) {
				return false
			}
		}
	}
	return true
}

// exclusiveKeywords must come from one declaration. Of two enums, controller-gen drops one. It puts two formats or bounds
// into allOf, where they are of no use to CEL.
var exclusiveKeywords = []string{"enum", "format", "maxLength", "maxItems", "maxProperties"}

// takes reports whether a need's marker at a place has the effect that is needed, beside the node's other markers.
func (p *placer) takes(at place, n need) bool {
	switch old := at.keyword(n.keyword); {
	case n.keyword == rulesKeyword:
		return true
	case n.keyword == requiredKeyword:
		return at == n.version.chainOf(n.node)[0] && (!p.KeepSources || at.decl.Keyword("optional") == nil)
	case p.taken[placed{at.key(), n.keyword}], at.forItems && !strings.HasPrefix(n.text, schema.ValidationPrefix):
		return false
	case old != nil:
		// Of two markers with one name the last wins.
		return n.replacesRival && len(n.rivals) == 1 && strings.HasPrefix(old.Text, schema.ValidationPrefix)
	case n.keyword == "format" && typeAfter(n, at) == nil:
		return true // It replaces that of the built-in type.
	}
	return len(n.rivals) == 0 || !slices.Contains(exclusiveKeywords, n.keyword)
}
