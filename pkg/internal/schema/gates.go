package schema

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Gates says which feature gates are on. A gate that it lacks is as AllGates is.
type Gates map[string]bool

// AllGates is the name that stands for every gate.
const AllGates = "*"

var gateName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

// CheckGateName returns an error for a word that cannot be a gate's name.
func CheckGateName(name string) error {
	if !gateName.MatchString(name) {
		return fmt.Errorf("%q is not a gate's name, which is a letter and then letters, digits, '_', '.' or '-'", name)
	}
	return nil
}

// ParseGates reads settings such as A, A=true, B=false and *.
func ParseGates(settings []string) (Gates, error) {
	gates := Gates{}
	for _, setting := range settings {
		name, value, hasValue := strings.Cut(setting, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		if name = strings.TrimSpace(name); hasValue && err != nil {
			return nil, fmt.Errorf("%s takes true or false, not %q", name, value)
		}
		if name == "" && !hasValue {
			continue
		}
		if err := CheckGateName(name); err != nil && name != AllGates {
			return nil, err
		}
		gates[name] = on || !hasValue
	}
	return gates, nil
}

// Names returns the gates that are set by name.
func (g Gates) Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(g)), func(name string) bool { return name == AllGates })
}

// IsOn reports whether a gate is.
func (g Gates) IsOn(name string) bool {
	if on, named := g[name]; named {
		return on
	}
	return g[AllGates]
}

// Hold reports whether each term does. A term is a gate that must be on, or one after a ! that must be off.
func (g Gates) Hold(terms []string) bool {
	return !slices.ContainsFunc(terms, func(term string) bool {
		name, negated := strings.CutPrefix(term, "!")
		return g.IsOn(name) == negated
	})
}

// GateTerms returns the gates that a marker names: in gate=, or as the values of +cel:gate.
func (m *Marker) GateTerms() []string {
	if m.Has(markers.Gates) {
		return m.Use.Texts("")
	}
	return m.Use.Modifiers().Texts("gate")
}

// GateWords says what some markers need, of which one is enough: "A and not B, or C".
func GateWords(alternatives ...*Marker) string {
	var all []string
	for _, m := range alternatives {
		all = append(all, strings.ReplaceAll(rule.Words(m.GateTerms(), "and"), "!", "not "))
	}
	return strings.Join(all, ", or ")
}
