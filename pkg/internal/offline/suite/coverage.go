package suite

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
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

var trippedRule = regexp.MustCompile(`crdcel rule (\d+)\.$`)

// NewCoverage starts with no rule tripped.
func NewCoverage(catalog *admission.Catalog) *Coverage {
	c := &Coverage{numbered: map[*schema.CRD]*schema.CRD{}, replays: map[string]*admission.Resource{}}
	for _, crd := range catalog.CRDs {
		numbered := schema.NewCRD(crd.Definition.DeepCopy())
		c.numbered[crd] = numbered
		for i, v := range crd.Versions {
			copies := slices.Collect(numbered.Versions[i].Nodes())
			for j, n := range slices.Collect(v.Nodes()) {
				if v.Served {
					c.number(v, n, copies[j].Schema.XValidations)
				}
			}
		}
	}
	return c
}

// number adds the rules of a node, and writes their numbers into the messages of their copies.
func (c *Coverage) number(v *schema.Version, n *rule.Node, copies []apiextensionsv1.ValidationRule) {
	rules, sources := celexpr.RulesOf(n), v.StockRules(n)
	numbers := make([]int, len(rules))
	for i, r := range rules {
		if first, paired := r.CreateHalf(rules[:i]); paired {
			numbers[i] = numbers[first.Index]
		} else {
			at := sources[i].Source.Pos
			at.File = report.ShortPath(at.File)
			numbers[i], c.rules = len(c.rules), append(c.rules, Rule{Position: at, Path: n.String(), Rule: r.Text, Message: copies[i].Message})
		}
		copies[i].Message, copies[i].MessageExpression, copies[i].Reason = fmt.Sprintf(numberFormat, numbers[i]), "", nil
	}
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
		if parts := trippedRule.FindStringSubmatch(cause.Message); parts != nil && !upstream.IsEvaluationError(cause.Message) {
			if number, err := strconv.Atoi(parts[1]); err == nil && number < len(c.rules) {
				c.rules[number].tripped = true
			}
		}
	}
}

// Untripped returns the rules that have refused no write, and the number of all rules.
func (c *Coverage) Untripped() (untripped []Rule, all int) {
	return slices.DeleteFunc(slices.Clone(c.rules), func(r Rule) bool { return r.tripped }), len(c.rules)
}
