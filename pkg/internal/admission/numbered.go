package admission

import (
	"regexp"
	"strconv"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Numbered is a copy of a CRD whose rules have numbers for messages. A refusal does not otherwise say which rule it
// comes from.
type Numbered struct {
	*schema.CRD
	// originals are the rules of the CRD that was copied, by their numbers.
	originals []celexpr.Rule
}

const numberPrefix = "crdcel rule number "

var ruleNumber = regexp.MustCompile(numberPrefix + `(\d+)$`)

// NumberRules returns the numbered copy of a CRD.
func NumberRules(crd *schema.CRD) Numbered {
	numbered := Numbered{CRD: schema.NewCRD(crd.Definition.DeepCopy())}
	for i, v := range crd.Versions {
		for n := range v.Nodes() {
			for _, original := range celexpr.RulesOf(n) {
				// A node shares its list of rules with the definition.
				r := &numbered.Versions[i].Counterpart(n).Schema.XValidations[original.Index]
				r.Message, r.MessageExpression, r.Reason = numberPrefix+strconv.Itoa(len(numbered.originals)), "", nil
				numbered.originals = append(numbered.originals, original)
			}
		}
	}
	return numbered
}

// RuleOf returns the original of the rule that a cause comes from.
func (n Numbered) RuleOf(cause Cause) (celexpr.Rule, bool) {
	if found := ruleNumber.FindStringSubmatch(cause.Message); found != nil {
		if i, err := strconv.Atoi(found[1]); err == nil && i < len(n.originals) {
			return n.originals[i], true
		}
	}
	return celexpr.Rule{}, false
}
