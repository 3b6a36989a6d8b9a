package stock

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// LeaveLost leaves the markers whose stock markers have not reached a version's nodes in another tree, which was made from the
// edited sources.
func (t *Translator) LeaveLost(of, edited *schema.Version) {
	for _, n := range t.versionOf(of).needs {
		holder := n.node
		if n.keyword == requiredKeyword {
			holder = holder.Parent
		}
		got := edited.Counterpart(holder)
		if n.checks == nil || n.fact == noFormat || got != nil && slices.Contains(factsOf(got.Schema), n.fact) {
			continue
		}
		for _, c := range n.checks {
			t.Leave(Leftover{Source: c.Source, Reason: fmt.Sprintf("its stock marker does not take effect on %s", n.node)})
		}
	}
}

// Differences reports where another tree, which controller-gen has made from the edited sources, is not what was planned.
func (t *Translator) Differences(of, edited *schema.Version) (problems report.List) {
	v := t.versionOf(of)
	keywordsOf, added := emit.Keywords(v.plan), map[*rule.Node][]fact{}
	for _, n := range v.needs {
		if n.isImplied {
			added[n.node] = append(added[n.node], n.fact)
		}
	}
	for n := range v.Nodes() {
		hasGenerated := func(at place) bool {
			return at.decl.Package.Imported && at.decl.Setting(markers.StartsGenerated) != nil
		}
		if schema.IsMetadata(n.Parent) || slices.ContainsFunc(v.chainOf(n), hasGenerated) {
			continue
		}
		var got []fact
		if other := edited.Counterpart(n); other != nil {
			got = netFactsOf(other.Schema)
		} else if edited.Counterpart(n.Parent) == nil {
			continue
		}
		want := append(netFactsOf(keywordsOf(n)), added[n]...)
		var differing []string
		for _, f := range slices.Concat(want, got) {
			if slices.Contains(want, f) != slices.Contains(got, f) && !slices.Contains(v.unsaid[n], f.keyword) {
				differing = lists.AppendNew(differing, f.keyword)
			}
		}
		if differing != nil {
			problems.Errorf(v.Decl(n).Pos, diag.CodeNoStockMarker,
				"controller-gen gives %s another %s than crdcel%s", n, rule.Words(differing, "and"), v.repairWords(n))
		}
	}
	return problems
}

func (t *Translator) versionOf(of *schema.Version) *version {
	return t.versions[slices.IndexFunc(t.versions, func(v *version) bool { return v.Version == of })]
}

func (v *version) repairWords(n *rule.Node) string {
	if i := slices.IndexFunc(v.repairs, func(repair reshape.RepairNote) bool { return repair.Node == n }); i >= 0 {
		return ", which " + v.repairs[i].What
	}
	return ""
}
