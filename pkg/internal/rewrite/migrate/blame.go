package migrate

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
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
	named := p.namedFields()
	return named == nil || slices.ContainsFunc(named, func(field *rule.Node) bool { return onOnePath(field, n) })
}

// isAgainstMessage reports whether the subject of the rule's message is another field than the one that a marker blames. A half of a
// union is never, since "type must be A when a is set" is how people word that.
func (p *proposer) isAgainstMessage(m markers.Marker, n *rule.Node) bool {
	named := p.namedFields()
	if named == nil || m.Role == markers.OnMembers || onOnePath(named[0], n) {
		return false
	}
	own := innermostInputs(celexpr.RuleOf(p.Subject, p.Written))
	isOtherHalf := func(r celexpr.Rule) bool {
		return r.Tree != nil && !r.Tree.Is(p.Written) && maps.Equal(innermostInputs(r), own)
	}
	return !slices.ContainsFunc(celexpr.RulesOf(p.Subject), isOtherHalf)
}

// namedFields returns the fields that the message names outside of its conditions, in its order.
func (p *proposer) namedFields() (named []*rule.Node) {
	for _, word := range nameLike.FindAllString(conditionClause.ReplaceAllString(p.CEL.Message, ""), -1) {
		for _, field := range p.fields {
			if strings.EqualFold(word, field.Name) {
				named = append(named, field)
			}
		}
	}
	return named
}

func onOnePath(a, b *rule.Node) bool { return schema.Contains(a, b) || schema.Contains(b, a) }

var (
	conditionClause = regexp.MustCompile(`(?i)\b(when|if|unless|while|for)\b[^,]*`)
	nameLike        = regexp.MustCompile(`[\w-]+`)
)
