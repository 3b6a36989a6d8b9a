package stock

import (
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// keywordAt returns the stock marker at a position among those of a node, with its declaration. Both may be nil.
func keywordAt(v *version, n *rule.Node, at diag.Position) (*schema.Decl, *schema.Keyword) {
	for decl, k := range v.Origin(n).Keywords() {
		if k.Pos == at {
			return decl, k
		}
	}
	return nil, nil
}

// needsRule reports whether only a rule can do for controller-gen what a keyword does for crdcel.
func needsRule(repair reshape.RepairNote, k *schema.Keyword) bool {
	return repair.Kind == schema.BesideEnum || repair.Node.Schema.XIntOrString && slices.Contains(numericKeywords, k.Name)
}

// addRepairChecks adds a check for each keyword that needs a rule.
func (v *version) addRepairChecks() {
	v.repairs = slices.Concat(v.repairs, v.enumsOverGenerated())
	for _, repair := range v.repairs {
		decl, k := keywordAt(v, repair.Node, repair.Pos)
		if k == nil || !needsRule(repair, k) {
			continue
		}
		v.unsaid[repair.Node] = append(v.unsaid[repair.Node], k.Name)
		constraint, exists := constraintOf(repair.Node, k)
		if !exists {
			continue
		}
		c := &resolve.Check{
			Constraint: constraint, Source: k.Span, Decl: decl, Path: schema.PathTo(repair.Node), Ratchet: true, Release: v.original.Floor.Release,
		}
		v.checks, v.planned[c] = append(v.checks, c), plan.Entry{Release: c.Release}
	}
}

// enumsOverGenerated returns the Enum markers of v.only that controller-gen will drop, because a type inside gets one too.
func (v *version) enumsOverGenerated() (repairs []reshape.RepairNote) {
	for n := range v.Nodes() {
		decls := v.Origin(n).Decls
		for i, decl := range decls {
			getsEnum := func(inner *schema.Decl) bool { return !v.owns(inner) && inner.Setting(markers.LimitsValues) != nil }
			if k := decl.Keyword("enum"); k != nil && k.Enum != nil && slices.ContainsFunc(decls[i+1:], getsEnum) {
				repairs = append(repairs, reshape.RepairNote{Repair: schema.Repair{Pos: k.Pos, Kind: schema.BesideEnum}, Node: n})
			}
		}
	}
	return repairs
}

// constraintOf returns what an Enum, or a numeric keyword on an int-or-string, says. An exclusive bound is said with its number.
func constraintOf(n *rule.Node, k *schema.Keyword) (c rule.Constraint, exists bool) {
	onIntegers := func(number *float64, words string, holds func(v, number rule.Expr) rule.Expr) (rule.Constraint, bool) {
		return rule.Constraint{
			Subject: n, Message: fmt.Sprintf("must be %s %d", words, int64(*number)),
			Holds: func(v rule.Value) rule.Expr {
				return rule.Or(rule.Compare(rule.Call("type", v.Expr), "!=", rule.Term("int")), holds(v.Expr, rule.Int(int64(*number))))
			},
		}, true
	}
	compare := func(op string) func(v, number rule.Expr) rule.Expr {
		return func(v, number rule.Expr) rule.Expr { return rule.Compare(v, op, number) }
	}
	switch {
	case k.Name == "enum":
		constants, err := rule.ConstantsAmong(n, nil, lists.Map(k.Enum, literalOf))
		return rule.Constraint{Subject: n, Holds: constants.Include, Message: "must be " + constants.Words()}, err == nil
	case k.Name == "minimum" && n.Schema.ExclusiveMinimum:
		return onIntegers(k.Applied.Minimum, "greater than", compare(">"))
	case k.Name == "minimum":
		return onIntegers(k.Applied.Minimum, "at least", compare(">="))
	case k.Name == "maximum" && n.Schema.ExclusiveMaximum:
		return onIntegers(k.Applied.Maximum, "less than", compare("<"))
	case k.Name == "maximum":
		return onIntegers(k.Applied.Maximum, "at most", compare("<="))
	case k.Name == "multipleOf":
		return onIntegers(k.Applied.MultipleOf, "a multiple of", func(v, number rule.Expr) rule.Expr {
			return rule.Compare(rule.Arithmetic(v, "%", number), "==", rule.Int(0))
		})
	}
	return c, false
}

func literalOf(member apiextensionsv1.JSON) rule.Literal {
	if text, isString := schema.EnumString(member); isString {
		return rule.Literal{Text: text, Quoted: true}
	}
	return rule.Literal{Text: string(member.Raw)}
}

// repairNeeds returns the markers that make up for the repairs of a version. It calls move for those that must go.
func (t *Translator) repairNeeds(v *version, move func(decl *schema.Decl, otherwise Leftover)) (needs []need) {
	for _, repair := range v.repairs {
		why := "crdcel " + repair.What
		counts := func(decl *schema.Decl) bool { return v.owns(decl) || t.answersFor(v, decl) }
		for _, r := range v.StockRules(repair.Node) {
			if r.Source.Pos == repair.Pos && counts(r.Decl) {
				move(r.Decl, Leftover{Source: r.Source.Span, Reason: why})
			}
		}
		decl, k := keywordAt(v, repair.Node, repair.Pos)
		if k == nil || !counts(decl) || repair.Kind != schema.OnAlias && repair.Kind != schema.OnNamedType {
			continue
		}
		if needsRule(repair, k) || repair.Kind == schema.OnAlias || decl.Package.Imported {
			move(decl, Leftover{Source: k.Span, Reason: why, IsFatal: repair.Kind == schema.OnNamedType})
		}
		if v.owns(decl) && !t.IsLeft(k.Span) && !needsRule(repair, k) {
			needs = append(needs, repeated(v, repair, decl, k))
		}
	}
	return needs
}

// repeated returns the need for a keyword's own marker further out than its alias, or else for the type hint that it lacks.
func repeated(v *version, repair reshape.RepairNote, decl *schema.Decl, k *schema.Keyword) need {
	n := need{version: v, node: repair.Node, fact: fact{keyword: k.Name}, text: k.OnOneLine(), source: k.Span, from: decl}
	if repair.Kind == schema.OnAlias || decl.IsAlias {
		return n
	}
	n.keyword, n.text = "type", spellType(n.node)
	return n
}
