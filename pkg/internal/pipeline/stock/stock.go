// Package stock finds the markers with which controller-gen writes what crdcel does.
//
// A stock marker stands on a Go declaration, and so acts on every use of it. It also cannot say every keyword. A
// Translator plans the checks, and looks for a place for each rule and keyword of the plan. Where it finds none, it narrows
// the check and plans again: a keyword becomes a rule, and a rule moves up. A check that would lose something is left.
package stock

import (
	"context"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/reshape"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/resolve"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Options say what a Translator may do.
type Options struct {
	Compiler *compile.Compiler
	// Approximate takes stock markers that refuse the same objects, but point at another field or ratchet less well.
	Approximate bool
	// KeepSources says that no marker is removed or changed.
	KeepSources bool
}

// Translator finds the stock markers for some versions. Of a type that several of them use, it sees every use.
type Translator struct {
	Options
	versions []*version
	// left and approximated hold the markers that are not translated, or not exactly, by their positions.
	left, approximated map[diag.Position]Leftover
	// dropped holds the checks that get no stock marker. asRules holds those that the version of their own type has made rules.
	dropped, asRules map[part]bool
}

// Translation is the stock markers that say what the checks do.
type Translation struct {
	Markers []Marker
	// Spent are the stock markers whose place they take.
	Spent []*schema.Span
}

// Marker is a stock marker to write.
type Marker struct {
	Decl *schema.Decl
	Text string
	// Source is a marker that it is written for.
	Source *schema.Span
}

// New returns a translator with no versions yet.
func New(options Options) *Translator {
	return &Translator{
		Options: options, left: map[diag.Position]Leftover{}, approximated: map[diag.Position]Leftover{},
		dropped: map[part]bool{}, asRules: map[part]bool{},
	}
}

// Add adds a version of a CRD, with its plan and repairs.
func (t *Translator) Add(of *schema.Version, p plan.Plan, repairs []reshape.RepairNote) {
	t.add(of, nil, p, repairs)
}

func (t *Translator) add(of *schema.Version, only *schema.Decl, p plan.Plan, repairs []reshape.RepairNote) {
	v := &version{
		Version: of, only: only, repairs: repairs, original: p, isStale: true,
		planned: map[*resolve.Check]plan.Entry{}, unsaid: map[*rule.Node][]string{},
	}
	for _, c := range p.ForPolicies {
		if v.translates(c.Check) {
			t.Leave(Leftover{Source: c.Source, Reason: "controller-gen writes no admission policy"})
		}
	}
	for _, e := range p.Entries {
		c := new(*e.Check.Check)
		v.checks, v.planned[c] = append(v.checks, c), e
	}
	v.addRepairChecks()
	t.versions = append(t.versions, v)
}

// Translate returns the stock markers for all that is not left. It can be called again after more is left.
func (t *Translator) Translate(ctx context.Context) (Translation, error) {
	for {
		t.leaveSiblings()
		if err := t.replan(ctx); err != nil {
			return Translation{}, err
		}
		known := len(t.dropped)
		if t.leaveWeakened(); len(t.dropped) > known {
			continue
		}
		spent := t.findNeeds()
		if len(t.dropped) > known {
			continue
		}
		translation, unplaced := t.placeAll()
		if len(unplaced) == 0 {
			translation.Spent = lists.AppendNew(translation.Spent, spent...)
			return translation, nil
		}
		t.narrow(unplaced)
	}
}

// replan plans the versions whose checks have changed, without the checks that are left.
func (t *Translator) replan(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range t.versions {
		if t.update(v); !v.isStale {
			continue
		}
		group.Go(report.Recovering(v.Decl(v.Root).Name, func() error {
			resolved := resolve.Result{Version: v.Version, Floor: v.original.Floor, Checks: v.checks}
			v.plan, v.isStale = plan.WithoutAdvice(ctx, resolved, plan.Options{Compiler: t.Compiler}), false
			return ctx.Err()
		}))
	}
	return group.Wait()
}

// update takes the checks that are dropped off a version. A stock rule stays, as it is written.
func (t *Translator) update(v *version) {
	v.checks = slices.DeleteFunc(v.checks, func(c *resolve.Check) bool {
		if t.asRules[v.partOf(c)] && c.Keywords != nil {
			c.Keywords, v.isStale = nil, true
		}
		isDropped := t.dropped[part{source: c.Source.Pos}] || t.dropped[v.partOf(c)]
		if !isDropped || c.InSchema() && !c.Ratchet && c.NotBelow == nil {
			return false
		}
		c.Ratchet, c.PerItem, c.NotBelow, v.isStale = false, nil, nil, true
		return !c.InSchema()
	})
}
