package manifest

import (
	"fmt"
	"path"
	"path/filepath"
	"strings"
)

// Glob is a pattern of path.Match for each name in a path. The name ** stands for any number of names.
type Glob []string

// ParseGlob reads a pattern. As in .gitignore, one name alone matches at any depth.
func ParseGlob(pattern string) (Glob, error) {
	glob := Glob(namesOf(pattern))
	for _, name := range glob {
		if _, err := path.Match(name, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", pattern, err)
		}
	}
	if len(glob) == 1 {
		return Glob{"**", glob[0]}, nil
	}
	return glob, nil
}

func namesOf(file string) []string { return strings.Split(path.Clean(filepath.ToSlash(file)), "/") }

func (g Glob) matches(file string) bool { return g.matchesNames(namesOf(file)) }

func (g Glob) matchesNames(names []string) bool {
	switch {
	case len(g) == 0:
		return len(names) == 0
	case g[0] == "**":
		return g[1:].matchesNames(names) || len(names) > 0 && g.matchesNames(names[1:])
	case len(names) == 0:
		return false
	}
	matched, _ := path.Match(g[0], names[0]) // ParseGlob has checked it.
	return matched && g[1:].matchesNames(names[1:])
}
