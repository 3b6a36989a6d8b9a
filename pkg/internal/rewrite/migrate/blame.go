package migrate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// "port must be above 0 when mode is A" and "mode must not be A when port is 0" accept the same objects, but send the user to
// different fields. A rule's form and its message tell which one its author would blame.

// isAboutPresence reports whether a marker asks to add or remove a field. That is a fair way to meet any rule which tests the field.
func isAboutPresence(m markers.Marker) bool {
	return m.Role == markers.OnMembers || m.Role == markers.OnField && len(m.Kinds) == 0
}

// mayBlame reports whether a marker with a condition may ask for another value of a node.
func (p *proposer) mayBlame(n *rule.Node) bool {
	if p.CEL.FieldPath != "" {
		return true // That says it, and meaningOf holds the marker to it.
	}
	if !slices.ContainsFunc(p.demands, func(d demand) bool { return !d.isBackward && d.isAbout(n) }) {
		return false
	}
	words := nameLike.FindAllString(conditionClause.ReplaceAllString(p.CEL.Message, ""), -1)
	isNamed := func(field *rule.Node) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.EqualFold(word, field.Name) })
	}
	for !n.IsField() && n.Parent != nil {
		n = n.Parent
	}
	isOther := func(field *rule.Node) bool {
		return isNamed(field) && !schema.Contains(field, n) && !schema.Contains(n, field)
	}
	return isNamed(n) || !slices.ContainsFunc(p.fields, isOther)
}

var (
	conditionClause = regexp.MustCompile(`(?i)\b(when|if|unless|while|for)\b[^,]*`)
	nameLike        = regexp.MustCompile(`[\w-]+`)
)
