package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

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

// CRDFolder is where a run writes CRDs, and their groups.
type CRDFolder struct {
	Path   string
	Groups []string
}

// Compare returns the files that are changed or missing, and the orphans in a CRD folder, sorted by path.
func Compare(generated []File, crds CRDFolder) ([]Difference, error) {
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
	orphans, err := findOrphans(generated, crds)
	differences = append(differences, orphans...)
	slices.SortFunc(differences, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return differences, err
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

func findOrphans(generated []File, crds CRDFolder) ([]Difference, error) {
	if len(crds.Groups) == 0 || crds.Path == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(crds.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var orphans []Difference
	for _, entry := range entries {
		path := filepath.Join(crds.Path, entry.Name())
		group, _, named := strings.Cut(entry.Name(), "_")
		if entry.IsDir() || !named || filepath.Ext(path) != ".yaml" || !slices.Contains(crds.Groups, group) ||
			slices.ContainsFunc(generated, func(f File) bool { return f.Path == path }) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var head struct {
			Kind string `json:"kind"`
			Spec struct {
				Group string `json:"group"`
			} `json:"spec"`
		}
		if yaml.Unmarshal(content, &head) == nil && head.Kind == "CustomResourceDefinition" && slices.Contains(crds.Groups, head.Spec.Group) {
			orphans = append(orphans, difference(path, Orphaned, string(unixLines(content)), ""))
		}
	}
	return orphans, nil
}
