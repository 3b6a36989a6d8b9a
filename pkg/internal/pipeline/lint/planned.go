package lint

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// plannedVersion is a version with its plan, for the checks that need the final keywords or the Go types.
type plannedVersion struct {
	*schema.Version
	plan.Plan
	floor    kube.Floor
	problems *report.List
}

func (v plannedVersion) check() {
	v.checkColumns()
	v.checkScale()
	v.checkSelectableFields()
	for _, e := range v.Entries {
		v.checkAlwaysWritten(e.Check)
		v.checkNeverWritten(e.Check)
	}
	for n := range v.Nodes() {
		v.checkLostZero(n)
		v.checkRequiredZero(n)
		v.checkBounds(n)
		v.checkFormat(n)
		v.checkPruned(n)
		v.checkTags(n)
	}
}

// keyword returns the stock marker, or the key in YAML, that sets a keyword on a node. It is nil if none does.
func (v plannedVersion) keyword(n *rule.Node, name string) *schema.Keyword {
	for _, k := range v.Origin(n).Keywords() {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// ownField returns the nearest Go field at or above a node that the user can edit, and how many fields of imported
// types lie between. It is nil for a CRD that was read from YAML.
func (v plannedVersion) ownField(n *rule.Node) (decl *schema.Decl, imported int) {
	for ; n != nil; n = n.Parent {
		decls := v.Origin(n).Decls
		if i := slices.IndexFunc(decls, func(d *schema.Decl) bool { return d.Owner != nil && !d.Package.Imported }); i >= 0 {
			return decls[i], imported
		}
		if n.IsField() {
			imported++
		}
	}
	return nil, 0
}

func paths(nodes []*rule.Node) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.String()
	}
	return rule.Words(names, "and")
}
