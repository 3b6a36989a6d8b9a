// Package resolve turns markers into checks. It follows path=, within= and the prefixes, reads the conditions and
// settings, and asks each marker for its constraints. A check says what must hold, and nothing about how.
package resolve

import (
	"cmp"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Check is one constraint at one place in a schema.
type Check struct {
	// Constraint has the predicate, keywords and message. Its Subject is always set. For one that Relates,
	// Holds knows nothing of Outer, and a filter on Path has the whole predicate.
	rule.Constraint
	// Source is the comment, or the line of YAML, that states the check.
	Source *schema.Span
	// Marker is Source if that is a +cel: marker, and else nil.
	Marker *schema.Marker
	// Decl holds Source. It is nil for a repair.
	Decl *schema.Decl
	// Path leads from the root to Subject. Its filters are the check's conditions.
	Path schema.Path
	// Conditions are the CEL of if= and where=.
	Conditions []celexpr.Rule
	// OnlyKeywords says that no rule can state the check. Its Holds is always true.
	OnlyKeywords bool

	// Warns says that a violation is accepted with a warning.
	Warns bool
	// Ratchet says that a stored object that fails the check should stay editable.
	Ratchet bool
	// PerItem is the list on Path whose items are to be forgiven one by one, or nil.
	PerItem *rule.Node

	// NotBelow is a node on Path below which the check may have no host, or nil.
	NotBelow *rule.Node
	// Siblings are the other markers that the constraint was built from.
	Siblings []*schema.Marker
	// Release is the oldest, from the floor upward, that compiles the check.
	Release kube.Release
	// Written is the syntax tree of CEL. It is nil if there is no CEL, or if that does not compile.
	Written *syntax.Expr
}

// Field returns the node that the user should fix.
func (c *Check) Field() *rule.Node { return cmp.Or(c.Blame, c.Subject) }

// InSchema reports whether the check is a rule that a stock marker has already put on Subject.
func (c *Check) InSchema() bool { return c.Marker == nil && c.CEL != nil }

// IsRepair reports whether no marker states the check, but a stock marker needs it to mean what it says.
func (c *Check) IsRepair() bool { return c.Marker == nil && c.CEL == nil }

// IsBroken reports whether the check is CEL that does not compile. That has been reported.
func (c *Check) IsBroken() bool { return c.CEL != nil && c.Written == nil }

// Result is the checks of one version.
type Result struct {
	Version *schema.Version
	Floor   kube.Floor
	// Checks are those of stock markers, and then those of +cel: markers.
	Checks []*Check
	// NeedMaxItems are the lists whose +cel:ratchetItems lacks that. It is for the planner to report, with a bound that fits.
	NeedMaxItems []*rule.Node
	// perItem holds each +cel:ratchetItems that can do its job, by its list.
	perItem map[*rule.Node]*schema.Marker
}

type resolver struct {
	Result
	compiler *compile.Compiler
	// sites holds the +cel: markers by the node that their path and prefixes lead to.
	sites map[*rule.Node][]*site
	// onPackages holds those of the sites whose marker stands on a package.
	onPackages []*site
	enums      map[*rule.Node][]enum
	conditions map[conditionKey]compiledCondition
	problems   report.List
}

func newResolver(v *schema.Version, floor kube.Floor, compiler *compile.Compiler) *resolver {
	return &resolver{
		Result: Result{Version: v, Floor: floor}, compiler: compiler,
		sites: map[*rule.Node][]*site{}, conditions: map[conditionKey]compiledCondition{},
	}
}

// Version returns the checks that a version's markers state.
func Version(v *schema.Version, floor kube.Floor, compiler *compile.Compiler) (Result, report.List) {
	r := newResolver(v, floor, compiler)
	sites := r.locateAll()
	r.enums = r.findEnums(sites)
	var marked []*Check
	for _, s := range sites {
		marked = append(marked, r.checksOf(s)...)
	}
	r.perItem = r.findPerItemLists(sites, marked)
	r.Checks = append(r.stockChecks(), marked...)
	for _, c := range r.Checks {
		// If one item is enough, the list as a whole is what fails.
		if list := r.perItemAbove(c.Subject); list != nil && c.Ratchet && c.Holds != nil && !c.IsRepair() && !needsOneItem(c.Path, list) {
			c.PerItem = list
		}
	}
	r.warnOfUnguardedLists()
	return r.Result, r.problems
}

func needsOneItem(path schema.Path, list *rule.Node) bool {
	return path.Unfiltered().From(list)[0].Kind == schema.SomeItem
}

// Floor returns a version's floor. An override that is not 0 wins over the package's marker.
func Floor(v *schema.Version, override kube.Release) kube.Floor {
	if override != 0 {
		return kube.Floor{Release: override, Stated: true}
	}
	if m := v.Package.Setting(markers.SetsFloor); m != nil {
		if release, err := kube.Parse(m.Use.Text("")); err == nil {
			return kube.Floor{Release: release, Stated: true}
		}
	}
	return kube.Floor{Release: kube.Oldest}
}
