package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/crdcel/crdcel/pkg/internal/report"
)

// State is how a file on disk differs from the generated one.
type State string

// The states.
const (
	Changed  State = "changed"
	Missing  State = "missing"
	Orphaned State = "orphaned"
)

// Difference is a file that is not as the generators would leave it.
type Difference struct {
	Path  string
	State State
	// Diff is a unified diff from the file on disk to what it should be.
	Diff string
}

// Claim says which files in a folder come from a generator.
type Claim struct {
	Folder string
	// Patterns match the paths of such files, below the folder.
	Patterns    []string
	IsGenerated func(content []byte) bool
}

// Compare returns the files that are changed or missing, and those that are claimed but no longer generated, sorted by path.
func Compare(generated []File, claims ...Claim) ([]Difference, error) {
	var differences []Difference
	for _, file := range generated {
		existing, err := os.ReadFile(file.Path)
		switch want := string(unixLines(file.Content)); {
		case errors.Is(err, fs.ErrNotExist):
			differences = append(differences, difference(file.Path, Missing, "", want))
		case err != nil:
			return nil, err
		case string(unixLines(existing)) != want:
			differences = append(differences, difference(file.Path, Changed, string(unixLines(existing)), want))
		}
	}
	for _, claim := range claims {
		orphans, err := claim.orphans(generated)
		if err != nil {
			return nil, err
		}
		differences = append(differences, orphans...)
	}
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, nil
}

func difference(path string, state State, have, want string) Difference {
	name := strings.TrimPrefix(filepath.ToSlash(report.ShortPath(path)), "/")
	from, to := "a/"+name, "b/"+name
	switch state {
	case Missing:
		from = "/dev/null"
	case Orphaned:
		to = "/dev/null"
	case Changed:
	}
	return Difference{Path: path, State: state, Diff: udiff.Unified(from, to, have, want)}
}

func (c Claim) orphans(generated []File) (orphans []Difference, err error) {
	for _, pattern := range slices.Compact(slices.Sorted(slices.Values(c.Patterns))) {
		names, err := fs.Glob(os.DirFS(c.Folder), pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			path := filepath.Join(c.Folder, name)
			info, err := os.Stat(path)
			if err == nil && info.IsDir() || slices.ContainsFunc(generated, func(f File) bool { return f.Path == path }) {
				continue
			}
			content, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			if c.IsGenerated(content) {
				orphans = append(orphans, difference(path, Orphaned, string(unixLines(content)), ""))
			}
		}
	}
	return orphans, nil
}
