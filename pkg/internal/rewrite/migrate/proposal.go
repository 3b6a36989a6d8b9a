package migrate

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// proposal is a marker that may say what a rule says, or a part of that.
type proposal struct {
	// field is the field of the rule's struct that the marker goes on. If it is "", the marker takes the rule's place.
	field    string
	prefixes []markers.Prefix
	name     string
	args     markers.Arguments
	// counts says that a where= picks what the marker counts, which no other modifier can.
	counts bool
}

// hasConditionInCEL reports whether the proposal has a modifier that when= might say more plainly.
func (p proposal) hasConditionInCEL() bool {
	return p.args["if"] != nil || p.args["where"] != nil && !p.counts
}

func word(text string) []rule.Literal { return []rule.Literal{{Text: text}} }

// with returns the proposal with more arguments.
func (p proposal) with(more markers.Arguments) proposal {
	args := markers.Arguments{}
	maps.Copy(args, p.args)
	maps.Copy(args, more)
	p.args = args
	return p
}

// lastArguments come after a marker's own, in this order.
var lastArguments = []string{"min", "max", "path", "when", "is", "isNot", "where", "if", "message", "forbiddenMessage"}

// String returns the marker as a person would write it.
func (p proposal) String() string {
	var text strings.Builder
	text.WriteString("+cel:")
	for _, prefix := range p.prefixes {
		text.WriteString(string(prefix) + ":")
	}
	text.WriteString(p.name)
	names := slices.Sorted(maps.Keys(p.args))
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(lastArguments, a) - slices.Index(lastArguments, b) })
	for i, name := range names {
		switch {
		case i > 0:
			text.WriteString(",")
		case name != "":
			text.WriteString(":")
		}
		values := make([]string, len(p.args[name]))
		for i, value := range p.args[name] {
			values[i] = spell(value, slices.Index(lastArguments, name) >= slices.Index(lastArguments, "where"))
		}
		text.WriteString(name + "=" + strings.Join(values, ";"))
	}
	return text.String()
}

var plainValue = regexp.MustCompile(`^[\w./*%#@+-]+$`)

// spell returns a value with the least quoting that keeps its meaning.
func spell(value rule.Literal, alwaysQuote bool) string {
	_, notNumber := strconv.ParseInt(value.Text, 10, 64)
	if plainValue.MatchString(value.Text) && !alwaysQuote && (notNumber != nil || !value.Quoted) {
		return value.Text
	}
	return schema.QuoteInMarker(value.Text)
}
