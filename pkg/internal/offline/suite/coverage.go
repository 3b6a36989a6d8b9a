package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Rule is a CEL rule of a CRD. The two halves of a guarded rule count as one.
type Rule struct {
	diag.Position
	Path    string `json:"path"`
	Rule    string `json:"rule"`
	Message string `json:"message,omitempty"`
	tripped bool
}

// Coverage knows which rules have refused a write. A refusal does not say which rule it comes from, so each refused
// write is made again, on a copy of the CRD whose messages are the rules' numbers.
type Coverage struct {
	rules    []Rule
	numbered map[*schema.CRD]*schema.CRD
	replays  map[string]*admission.Resource
}

const numberFormat = "crdcel rule %d."

var trippedRule = regexp.MustCompile(`(evaluating rule: )?crdcel rule (\d+)\.$`)

// NewCoverage starts with no rule tripped.
func NewCoverage(catalog *admission.Catalog) *Coverage {
	c := &Coverage{numbered: map[*schema.CRD]*schema.CRD{}, replays: map[string]*admission.Resource{}}
	for _, crd := range catalog.CRDs {
		numbered := schema.NewCRD(crd.Definition.DeepCopy())
		c.numbered[crd] = numbered
		for i, v := range crd.Versions {
			originals := v.WrittenRules()
			for j, w := range numbered.Versions[i].WrittenRules() {
				if !v.Served {
					break
				}
				if at := originals[j].Marker.Pos; j == 0 || !isSecondHalf(originals[j-1], originals[j]) {
					at.File = report.ShortPath(at.File)
					c.rules = append(c.rules, Rule{Position: at, Path: w.Node.String(), Rule: w.Rule.Rule, Message: w.Rule.Message})
				}
				w.Rule.Message, w.Rule.MessageExpression, w.Rule.Reason = fmt.Sprintf(numberFormat, len(c.rules)-1), "", nil
			}
		}
	}
	return c
}

func isSecondHalf(first, second schema.Written) bool {
	return first.Node == second.Node && first.Rule.OptionalOldSelf != nil && second.Rule.OptionalOldSelf == nil &&
		first.Rule.Message != "" && first.Rule.Message == second.Rule.Message && first.Rule.FieldPath == second.Rule.FieldPath
}

func (c *Coverage) replay(crd *schema.CRD, version string, request write) {
	key := crd.Definition.Name + " " + version
	if c.replays[key] == nil {
		resource, err := admission.New(c.numbered[crd].Definition, version)
		if err != nil {
			return // The original, which differs only in its messages, was prepared.
		}
		c.replays[key] = lenient(resource)
	}
	_, refusal := request(c.replays[key])
	for _, cause := range admission.Causes(refusal) {
		// A rule that could not be evaluated has not shown what it is for.
		if parts := trippedRule.FindStringSubmatch(cause.Message); parts != nil && parts[1] == "" {
			if number, err := strconv.Atoi(parts[2]); err == nil && number < len(c.rules) {
				c.rules[number].tripped = true
			}
		}
	}
}

// Untripped returns the rules that have refused no write, and the number of all rules.
func (c *Coverage) Untripped() (untripped []Rule, all int) {
	return slices.DeleteFunc(slices.Clone(c.rules), func(r Rule) bool { return r.tripped }), len(c.rules)
}
