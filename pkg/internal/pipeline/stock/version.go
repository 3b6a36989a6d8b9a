package stock

import (
	"cmp"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// version is a version with its checks, as far as they have been narrowed.
type version struct {
	*schema.Version
	// only is the one type whose markers are translated, or nil for all.
	only   *schema.Decl
	checks []*resolve.Check
	// original is the plan of crdcel's own CRD, and planned holds what became of each check there.
	original plan.Plan
	planned  map[*resolve.Check]plan.Entry
	repairs  []reshape.RepairNote
	// plan is for the checks, unless isStale.
	plan    plan.Plan
	isStale bool
	// needs are those of the plan.
	needs []need
	// unsaid holds the keywords of each node that controller-gen is not given.
	unsaid map[*rule.Node][]string
}

// part names a check of a marker, the same in all versions. With only a source, it stands for all of that marker's.
type part struct {
	source, subject diag.Position
	message         string
}

func (v *version) partOf(c *resolve.Check) part {
	return part{c.Source.Pos, v.innermostDecl(c.Subject).Pos, c.Message}
}

// innermostDecl returns the declaration that spells out the type of a node, or else of the nearest node above it.
func (v *version) innermostDecl(n *rule.Node) *schema.Decl {
	for ; n != nil; n = n.Parent {
		if chain := v.chainOf(n); len(chain) > 0 {
			return chain[len(chain)-1].decl
		}
	}
	return &schema.Decl{}
}

// translates reports whether a check is one to find stock markers for. The others are those of the types inside v.only.
func (v *version) translates(c *resolve.Check) bool {
	switch {
	case v.only == nil:
		return true
	case schema.IsKey(c.Subject) && slices.Contains(v.Origin(c.Subject.Parent).Keys, c.Decl):
		return v.owns(v.innermostDecl(c.Subject.Parent)) // controller-gen reads no marker on the type of a map's keys.
	case c.Marker == nil || !slices.Contains(v.only.Package.Markers, c.Marker):
		return v.owns(cmp.Or(c.Decl, v.Decl(c.Subject)))
	}
	// A package's marker is about each of its fields.
	for n := c.Subject; n != nil; n = n.Parent {
		if decl := v.Decl(n); decl.Package == v.only.Package {
			return v.owns(decl)
		}
	}
	return false
}

func (v *version) owns(decl *schema.Decl) bool {
	return v.only == nil || decl == v.only || decl.Owner == v.only
}
