package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

// TestPlannerAgreesWithDiff adds each entry of each case to a schema by itself, and holds what explain claims for it
// against diff's verdict.
func TestPlannerAgreesWithDiff(t *testing.T) {
	cases := slices.DeleteFunc(testkit.Cases(t), func(c testkit.Case) bool { return len(c.With("error")) > 0 })
	compared := map[plan.Ratchet]int{}
	for name, c := range testkit.GenerateCases(t, cases) {
		c.MustHaveLoaded(t)
		v := c.Versions[0]
		for _, e := range v.Entries {
			before, after := withAndWithout(c.Definition, e)
			for _, f := range compare(t, before, after, v.Floor.Release) {
				// The planner promises nothing for a rule that it leaves as written, if that reads oldSelf or can raise an error.
				// Nor does it where it has warned.
				if e.Check.CEL != nil && e.Ratchet != plan.Guarded && (e.Ratchet == plan.OnlyUpdates || strings.Contains(f.Reason, "raise an error")) || readsBytes(c) {
					continue
				}
				if compared[e.Ratchet]++; !agrees(e, f) {
					t.Errorf("%s: the planner claims %+v for %s, and diff says:\n%s", name, e.Promise, e.Check.Source.Text, f)
				}
			}
		}
	}
	for _, claim := range []plan.Ratchet{plan.Guarded, plan.PerItem, plan.ByValue, plan.ByObject, plan.ByList, plan.Never, plan.OnlyUpdates} {
		if compared[claim] == 0 {
			t.Errorf("no case claims %s", claim)
		}
	}
}

func withAndWithout(crd *definition, e plan.Entry) (before, after *definition) {
	before = stripped(crd, func(n *rule.Node) { n.Schema.XValidations = nil })
	if e.Keywords != nil {
		before = stripped(crd, withoutConstraints)
	}
	return before, stripped(before, func(n *rule.Node) {
		if n.String() != e.Host.String() {
			return
		}
		if n.Schema.XValidations = e.Rules; e.Keywords != nil {
			*n.Schema = schema.Merged(*n.Schema, *e.Keywords)
		}
	})
}

func agrees(e plan.Entry, f diff.Finding) bool {
	blocks := func(update diff.Update) bool {
		return slices.ContainsFunc(f.Blocks, func(b diff.Block) bool { return b.Update == update })
	}
	switch {
	case f.Verdict == diff.Unknown, blocks(diff.Metadata) != (e.Ratchet == plan.Never):
		return false
	case e.Ratchet == plan.Never:
		return true
	case e.Ratchet == plan.ByObject:
		return blocks(diff.Status) || !e.BlocksStatusWrites
	case blocks(diff.Status) != e.BlocksStatusWrites:
		return false
	case e.Ratchet == plan.ByList:
		return blocks(diff.Items)
	case e.Ratchet == plan.PerItem, e.Ratchet == plan.OnlyUpdates:
		return f.Verdict == diff.Safe
	}
	// A list or map that the check reads is one value, so another of its items may count.
	return !blocks(diff.Siblings) || e.Ratchet == plan.ByValue && e.Host.Elem != nil
}
