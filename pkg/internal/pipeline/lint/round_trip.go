package lint

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkComparisons warns about a hand-written self == oldSelf that is false after an update which changes nothing.
func (p prober) checkComparisons(c *lower.Check) {
	if c.Written == nil {
		return
	}
	// Beside an alternative about the new value, the comparison only lets stored objects off.
	if (celexpr.Rule{Node: c.Subject, Tree: c.Written}).GuardedTest() != nil {
		return
	}
	celexpr.On(c.Subject).Walk(c.Written, func(e *syntax.Expr, scope celexpr.Scope) {
		n := scope.ComparedWithOld(e)
		if n == nil {
			return
		}
		if why := p.whyUnequal(n); why != "" {
			p.problems.Warnf(c.Source.Pos, diag.CodeRoundTrip, "%s can be false after an update that changes nothing: %s", e.String(), why).
				Fix = fmt.Sprintf("put +cel:immutable on %s in its place, or +cel:writeOnce if it may be set later; they compare by value", n)
		}
	})
}

// whyUnequal returns a way in which a value can differ from itself once a Go client has read and written it, or "".
func (p prober) whyUnequal(n *rule.Node) string {
	for _, flaw := range kube.FlawsOf(n, p.Keywords, p.Floor.Release) {
		if flaw.Kind == kube.HoldsNull {
			return flaw.String()
		}
	}
	var dropped string
	for below := range schema.Subtree(n) {
		hasOwnEncoder := below.Kind == rule.Duration && below.GoType != "Duration"
		switch respelling := p.client.Respelling(below); {
		case respelling != "" && !hasOwnEncoder:
			return "a Go client " + respelling
		case below != n && p.alwaysWrites(below):
			return fmt.Sprintf("a Go client adds %s where it is absent", below)
		case below != n && dropped == "" && p.dropsValidZero(below):
			dropped = fmt.Sprintf("a Go client drops %s where it is %s", below, roundtrip.ZeroJSON(below))
		}
	}
	return dropped
}

// dropsValidZero reports whether the server stores a zero that Go leaves out, and puts no default in its place.
func (p prober) dropsValidZero(n *rule.Node) bool {
	var zero any
	return p.client.OmitsZero(n) && n.Schema.Default == nil &&
		json.Unmarshal([]byte(roundtrip.ZeroJSON(n)), &zero) == nil && p.accepts(n, zero)
}

// checkItemPresence warns about a marker inside an atomic list that counts a zero as set. A Go client drops the zero,
// and no guard can match the item with the stored one.
func (p prober) checkItemPresence(e plan.Entry) {
	if e.Check.Marker == nil || e.Ratchet != plan.ByList {
		return
	}
	for _, test := range presenceTests(e.Check, func(n *rule.Node) bool { return !p.omitsChoice(n) && p.dropsValidZero(n) }) {
		if test.passes {
			p.problems.Warnf(e.Check.Source.Pos, diag.CodeRoundTrip,
				"%s counts %s in %s as set, but a Go client drops it, and inside the list %s that update can be refused",
				e.Check.Marker.Name(), roundtrip.ZeroJSON(test.field), test.field, schema.AtomicListAbove(test.field)).
				Fix = "make the field a pointer, or refuse its zero, as with +cel:size:min=1"
			return
		}
	}
}

// checkRespelt warns about a pattern or enum that takes a value, and refuses the spelling in which Go writes it back.
func (p prober) checkRespelt(n *rule.Node) {
	if p.client.Respelling(n) == "" || p.Package == nil {
		return
	}
	at, named := p.KeywordPos(n, "pattern"), schema.EnumWords(n.Enum)
	if len(named) > 0 {
		at = p.KeywordPos(n, "enum")
	}
	for _, e := range p.Entries {
		if c := e.Check; c.Subject == n && c.Marker != nil && !c.Undecodable && at == p.Decl(n).Pos {
			at = c.Source.Pos
		}
	}
	if at == p.Decl(n).Pos {
		return // No marker limits its spelling.
	}
	for read, written := range roundtrip.Respellings(n, named) {
		if p.accepts(n, read) && !p.accepts(n, written) {
			p.problems.Warnf(at, diag.CodeRoundTrip,
				"%s takes %q, but a Go client writes that back as %q, which is refused, so its updates fail", n, read, written).
				Fix = "accept that spelling too; or write +cel:decodable and +cel:range, which go by the value"
			return
		}
	}
}
