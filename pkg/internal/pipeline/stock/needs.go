package stock

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// need is a keyword or rule that a node must get from a stock marker.
type need struct {
	version *version
	node    *rule.Node
	fact
	// text is the marker, or "" if there is none that says it.
	text string
	// checks are those that it is for. There are none if it stands for a stock marker that controller-gen loses.
	checks []*resolve.Check
	source *schema.Span
	// from is the declaration of source.
	from *schema.Decl
	// rivals are the node's other values for the keyword, and replacesRival says that one of them gives way to this.
	rivals        []fact
	replacesRival bool
	// isImplied says that the node's checks refuse as much anyway. The node takes the marker, but does not ask for it.
	isImplied bool
}

// findNeeds lists the needs of each version, and returns the stock markers that must be removed for them.
func (t *Translator) findNeeds() (spent []*schema.Span) {
	isMoved := map[diag.Position]bool{}
	move := func(decl *schema.Decl, otherwise Leftover) {
		switch source := otherwise.Source; {
		case isMoved[source.Pos], t.IsLeft(source):
		case t.KeepSources, decl.Package.Imported, !report.IsEditable(source):
			t.Leave(otherwise)
		default:
			isMoved[source.Pos], spent = true, append(spent, source)
		}
	}
	for _, v := range t.versions {
		for _, e := range v.plan.Entries {
			if e.Check.InSchema() && !e.InPlace {
				move(e.Check.Decl, Leftover{Source: e.Check.Source, Reason: "crdcel guards this rule, and its marker cannot be edited"})
			}
		}
		v.needs = t.repairNeeds(v, move)
	}
	// An earlier run may have written a rule, for a marker that it had no reason to remove.
	isWritten := func(n need) bool {
		return slices.ContainsFunc(n.version.StockRules(n.node), func(r schema.StockRule) bool {
			return !isMoved[r.Source.Pos] && ruleFact(r.ValidationRule) == n.fact
		})
	}
	for _, v := range t.versions {
		respellRules(v)
		for n := range v.Nodes() {
			v.needs = append(v.needs, v.keywordNeeds(n)...)
		}
		for _, e := range v.plan.Entries {
			if v.translates(e.Check.Check) && (!e.InPlace || isMoved[e.Check.Source.Pos]) {
				v.needs = append(v.needs, slices.DeleteFunc(ruleNeeds(v, e), isWritten)...)
			}
		}
	}
	return spent
}

func ruleNeeds(v *version, e plan.Entry) []need {
	c := e.Check.Check
	needs := lists.Map(e.Rules, func(r apiextensionsv1.ValidationRule) need {
		return need{fact: ruleFact(r), text: spellRule(r), node: e.Host, version: v}.forCheck(c)
	})
	if c.MaxLength > 0 && e.Check.IsUnconditional() && !c.OwnMessage && v.plan.Keywords.Bound(c.Subject) == nil {
		length := factsOf(&rule.Schema{MaxLength: &c.MaxLength})[0]
		needs = append(needs, need{fact: length, text: spellKeyword(c.Subject, length), node: c.Subject, version: v, isImplied: true})
	}
	return needs
}

// forCheck adds a check to those of a need. The first gives it its source.
func (n need) forCheck(c *resolve.Check) need {
	n.checks, n.source, n.from = append(n.checks, c), cmp.Or(n.source, c.Source), cmp.Or(n.from, c.Decl)
	return n
}

// keywordNeeds returns the keywords that a plan adds to a node. Bounds from several markers are one keyword there.
func (v *version) keywordNeeds(n *rule.Node) (needs []need) {
	if len(v.plan.Causes[n]) == 0 {
		return nil
	}
	given, own := *n.Schema, []plan.Cause{}
	for _, cause := range v.plan.Causes[n] {
		if v.translates(cause.Check.Check) {
			own = append(own, cause)
		} else {
			given = schema.Merged(given, cause.Keywords)
		}
	}
	before, after := factsOf(&given), factsOf(v.plan.Keywords.Of(n))
	if given.Format != "" && v.plan.Keywords.Of(n).Format == "" {
		after = append(after, noFormat)
	}
	for _, f := range after {
		if slices.Contains(before, f) || n.Kind == rule.Time && slices.Contains(v.unsaid[n], f.keyword) {
			continue
		}
		added := need{fact: f, text: spellKeyword(n, f), node: n, version: v}
		isOther := func(other fact) bool { return other.keyword != f.keyword }
		if f.keyword == requiredKeyword {
			added.node = n.Field(f.text())
		} else {
			added.rivals = slices.DeleteFunc(slices.Clone(before), isOther)
			added.replacesRival = slices.ContainsFunc(added.rivals, func(rival fact) bool { return !slices.Contains(after, rival) })
		}
		for _, cause := range causesOf(f, own) {
			added = added.forCheck(cause.Check.Check)
		}
		if added.checks != nil {
			needs = append(needs, added)
		}
	}
	return needs
}

// causesOf returns the causes that state a fact. If none does, as for what two enums share, it returns those with its keyword.
func causesOf(f fact, all []plan.Cause) []plan.Cause {
	having := func(test func(fact) bool) []plan.Cause {
		return slices.DeleteFunc(slices.Clone(all), func(c plan.Cause) bool { return !slices.ContainsFunc(factsOf(&c.Keywords), test) })
	}
	if exact := having(func(other fact) bool { return other == f }); len(exact) > 0 {
		return exact
	}
	return having(func(other fact) bool { return other.keyword == f.keyword })
}
