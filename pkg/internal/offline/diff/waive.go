package diff

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
)

// ReadBaseline reads the findings that an earlier run wrote as JSON.
func ReadBaseline(path string) ([]Finding, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	const notOurs = "%s is not the output of crdcel diff --format json: %w"
	var known []Finding
	if err := json.Unmarshal(content, &known); err != nil {
		return nil, fmt.Errorf(notOurs, path, err)
	}
	if i := slices.IndexFunc(known, func(f Finding) bool { return f.CRD == "" || f.Verdict == "" }); i >= 0 {
		return nil, fmt.Errorf(notOurs, path, fmt.Errorf("item %d has no crd or no verdict", i+1))
	}
	return known, nil
}

// Waive returns the findings that are neither of an ignored code nor in the baseline.
func Waive(findings []Finding, ignore []Code, baseline []Finding) []Finding {
	known := map[[3]string][]Finding{}
	for _, f := range baseline {
		known[f.place()] = append(known[f.place()], f)
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		return slices.Contains(ignore, f.Code) || slices.ContainsFunc(known[f.place()], f.isCoveredBy)
	})
}

func (f Finding) place() [3]string { return [3]string{f.CRD, f.Version, f.Path} }

// isCoveredBy reports whether a finding at the same place is about the same change, and blocks no less.
func (f Finding) isCoveredBy(known Finding) bool {
	same := f.Change == known.Change
	if known.New != "" {
		same = f.Code == known.Code && spellsTheSame(f.New, known.New)
	}
	noWorse := f.Verdict == Safe || f.Verdict == known.Verdict && !slices.ContainsFunc(f.Blocks, func(b Block) bool {
		return !slices.Contains(known.Blocks, b) && !slices.Contains(known.Blocks, Block{Update: b.Update})
	})
	return same && noWorse
}

// spellsTheSame reports whether two texts are equal, or are one rule in two layouts.
func spellsTheSame(a, b string) bool {
	treeA, errA := celexpr.Parse(a)
	treeB, errB := celexpr.Parse(b)
	return a == b || errA == nil && errB == nil && celexpr.Same(treeA.Root(), treeB.Root())
}
