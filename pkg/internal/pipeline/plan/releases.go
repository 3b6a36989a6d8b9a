package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
)

// releaseNeeded returns the release from which a hand-written rule, with no guard, is within the budget. It returns 0 if
// no higher floor would help: no release takes the rule, or the floor does and only a later release does not. Clusters
// upgrade through that one, so it is no reason to raise the floor.
func (b budget) releaseNeeded(p *placement) kube.Release {
	if p.CEL == nil {
		return 0
	}
	bare := encoding{host: p.Subject, rules: []celRule{*p.CEL}}
	fitsFrom := func(release kube.Release) bool { return b.priceAt(release, p, bare).fits }
	fitsOnFloor := func() bool { return b.compiler.Any(b.target(p.Release, p, bare), bare.parts(0)).Fits() }
	if !fitsFrom(p.Release) && (!fitsFrom(kube.Newest) || fitsOnFloor()) {
		return 0
	}
	onward := p.Release.Onward()
	return onward[slices.IndexFunc(onward, fitsFrom)]
}

// onlyOn returns the releases that refuse a choice for its cost, or for the schema's if it fits by itself. It is nil
// if all do.
func (b budget) onlyOn(s selection, c choice) kube.Releases {
	if c.unusable {
		return nil
	}
	all := c.floor.Onward()
	refusing := all.Where(func(release kube.Release) bool {
		if !c.fits {
			return slices.ContainsFunc(b.compileAt(release, c), func(r compile.Result) bool { return !r.Fits() })
		}
		var total uint64
		for _, other := range s.choices {
			if other.fits {
				for _, r := range b.compileAt(release, other) {
					total = compile.Add(total, r.Total())
				}
			}
		}
		return total > compile.SchemaBudget
	})
	if len(refusing) == len(all) {
		return nil
	}
	return refusing
}

// compileAt compiles a choice's rules for one release, or for the first that takes them.
func (b budget) compileAt(release kube.Release, c choice) []compile.Result {
	at := b.target(max(release, c.Release, c.fitsFrom), c.placement, c.encoding)
	results := make([]compile.Result, len(c.rules))
	for i := range results {
		results[i] = b.compiler.Any(at, c.parts(i))
	}
	return results
}
