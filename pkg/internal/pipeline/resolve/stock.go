package resolve

import (
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// stockChecks returns a check for each rule that the schema already has, and those that stock enums need.
func (r *resolver) stockChecks() []*Check {
	var rules, repairs []*Check
	for n := range r.Version.Nodes() {
		for _, stock := range r.Version.StockRules(n) {
			rules = append(rules, r.stockRule(n, stock))
		}
		if n.Schema.XIntOrString {
			repairs = append(repairs, r.codePointChecks(n)...)
		}
	}
	return append(rules, repairs...)
}

// stockRule returns the check for a rule of the schema. It ratchets only if the author asked for that.
func (r *resolver) stockRule(n *rule.Node, stock schema.StockRule) *Check {
	c := &Check{
		Constraint: rule.Constraint{Subject: n, CEL: &stock.ValidationRule},
		Source:     stock.Source.Span, Decl: stock.Decl, Path: schema.PathTo(n), Release: r.Floor.Release,
		Ratchet: r.ratchets(stock.Decl, n, r.perItemAbove(n) != nil),
	}
	owner, fields := n, stock.Source.Fields
	if stock.Source.OnParent {
		owner, fields = n.Field(fields[0]), nil
	}
	r.compileWritten(c, place{c.Source, c.Decl, owner}, fields)
	if list := schema.AtomicListAbove(n); list != nil && c.Written != nil && c.Holds == nil {
		d := r.reportUncorrelatable(c.Source, "oldSelf", list)
		if stock.Decl.Package != nil && stock.Decl.Package.Imported {
			d.Fix = "the rule comes with an imported type; take it off at " + r.loosenFix(owner, "rules") + "\nor " + d.Fix
		}
	}
	return c
}

// codePointChecks stop a stock enum on an int-or-string from admitting the code points of its one-character members.
func (r *resolver) codePointChecks(n *rule.Node) []*Check {
	var checks []*Check
	for _, k := range r.Version.Origin(n).Keywords() {
		if len(k.Enum) == 0 {
			continue
		}
		for _, point := range rule.LeakedCodePoints(n.Schema.Enum) {
			checks = append(checks, &Check{
				Constraint: rule.Constraint{
					Subject:  n,
					Holds:    func(v rule.Value) rule.Expr { return rule.Compare(v.Expr, "!=", rule.Int(point)) },
					Message:  "must be " + rule.Words(schema.EnumTexts(n.Schema.Enum), "or"),
					Keywords: new(rule.ExceptInteger(point)),
				},
				Source: k.Span, Path: schema.PathTo(n), Release: r.Floor.Release,
				Ratchet: r.ratchets(r.Version.Decl(n), n, true),
			})
		}
		break
	}
	return checks
}
