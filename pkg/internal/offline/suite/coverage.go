package suite

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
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
	rules []Rule
	// indexes say which of rules each rule of the CRDs counts as.
	indexes  map[place]int
	numbered map[*schema.CRD]admission.Numbered
	replays  map[string]*admission.Resource
}

type place struct {
	node  *rule.Node
	index int
}

// NewCoverage starts with no rule tripped.
func NewCoverage(installed *catalog.Catalog) *Coverage {
	c := &Coverage{indexes: map[place]int{}, numbered: map[*schema.CRD]admission.Numbered{}, replays: map[string]*admission.Resource{}}
	for _, crd := range installed.CRDs {
		c.numbered[crd] = admission.NumberRules(crd)
		for _, v := range crd.Versions {
			for n := range v.Nodes() {
				if v.Served {
					c.addRules(v, n)
				}
			}
		}
	}
	return c
}

func (c *Coverage) addRules(v *schema.Version, n *rule.Node) {
	rules, sources := celexpr.RulesOf(n), v.StockRules(n)
	for i, r := range rules {
		if first, paired := r.CreateHalf(rules[:i]); paired {
			c.indexes[place{n, i}] = c.indexes[place{n, first.Index}]
			continue
		}
		at := sources[i].Source.Pos
		at.File = report.ShortPath(at.File)
		c.indexes[place{n, i}] = len(c.rules)
		c.rules = append(c.rules, Rule{Position: at, Path: cmp.Or(r.Path(), n.String()), Rule: r.Text, Message: sources[i].Message})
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
		if r, isRule := c.numbered[crd].RuleOf(cause); isRule && !upstream.IsEvaluationError(cause.Message) {
			c.rules[c.indexes[place{r.Node, r.Index}]].tripped = true
		}
	}
}

// Untripped returns the rules that have refused no write, and the number of all rules.
func (c *Coverage) Untripped() (untripped []Rule, all int) {
	return slices.DeleteFunc(slices.Clone(c.rules), func(r Rule) bool { return r.tripped }), len(c.rules)
}
