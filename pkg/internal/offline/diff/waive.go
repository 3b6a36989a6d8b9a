package diff

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
)

// ReadBaseline reads the findings that an earlier run wrote as JSON.
func ReadBaseline(path string) ([]Finding, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(manifest.AsUTF8(file))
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
	known := map[identity][]Finding{}
	for _, f := range baseline {
		known[f.identity()] = append(known[f.identity()], f)
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		// Of a baseline, only the place, the change and the verdict are required.
		abridged := Finding{CRD: f.CRD, Version: f.Version, Change: f.Change}
		var same []Finding
		// The place of a rule may be its field or its node.
		for _, path := range []string{f.Path, f.nodePath} {
			f.Path, abridged.Path = path, path
			same = slices.Concat(same, known[f.identity()], known[abridged.identity()])
		}
		return slices.Contains(ignore, f.Code) || slices.ContainsFunc(same, f.isNoWorseThan)
	})
}

// identity is equal for findings about the same change, in whichever run.
type identity struct {
	crd, version, path string
	code               Code
	change             string
}

func (f Finding) identity() identity {
	id := identity{crd: f.CRD, version: f.Version, path: f.Path, change: f.Change}
	if f.New == "" {
		return id
	}
	// Which rule a new one replaces is only a guess.
	if id.code, id.change = f.Code, celexpr.RuleOn(nil, f.New).NormalText(); f.Code == ChangedRule {
		id.code = NewRule
	}
	return id
}

// isNoWorseThan reports whether a finding breaks nothing else, and blocks no more updates, than a known one.
func (f Finding) isNoWorseThan(known Finding) bool {
	isNew := func(b Block) bool {
		return !slices.Contains(known.Blocks, b) && !slices.Contains(known.Blocks, Block{Update: b.Update})
	}
	switch {
	case f.Breaks != "" && f.Breaks != known.Breaks:
		return false
	case f.Verdict == Safe, f.Verdict == Breaking:
		return true
	}
	return f.Verdict == known.Verdict && !slices.ContainsFunc(f.Blocks, isNew)
}
