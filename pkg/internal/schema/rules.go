package schema

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

// StockRule is an item of a node's x-kubernetes-validations, with what wrote it.
type StockRule struct {
	apiextensionsv1.ValidationRule
	Decl   *Decl
	Source *Validation
}

// StockRules returns the rules that a node has before any +cel: marker applies.
func (v *Version) StockRules(n *rule.Node) []StockRule {
	if rules, set := v.sources[n]; set {
		return slices.Clone(rules)
	}
	var rules []StockRule
	earlier := map[string]int{}
	for _, r := range n.Schema.XValidations {
		decl, source := v.ruleSource(n, r.Rule, earlier[r.Rule])
		rules = append(rules, StockRule{r, decl, source})
		earlier[r.Rule]++
	}
	return rules
}

// SetStockRules replaces a node's rules.
func (v *Version) SetStockRules(n *rule.Node, rules []StockRule) {
	v.sources[n], n.Schema.XValidations = rules, nil
	for _, r := range rules {
		n.Schema.XValidations = append(n.Schema.XValidations, r.ValidationRule)
	}
}

// ruleSource finds what wrote a rule that some earlier ones on its node share their text with.
func (v *Version) ruleSource(n *rule.Node, text string, earlier int) (*Decl, *Validation) {
	// The rules that fields put on their struct come after the struct's own.
	for _, holder := range slices.Concat([]*rule.Node{n}, n.Fields) {
		for _, decl := range v.Origin(holder).Decls {
			for _, source := range decl.Validations {
				if source.Rule != text || source.OnParent != (holder != n) {
					continue
				}
				if earlier--; earlier < 0 {
					return decl, source
				}
			}
		}
	}
	decl := v.Decl(n)
	return decl, &Validation{Span: &Span{Pos: decl.Pos}, Rule: text}
}
