package markers

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// New returns a use of a registered marker, with no arguments yet. Nothing checks those that are added: for that, Parse
// its String.
func New(name string, prefixes ...Prefix) *Use {
	return &Use{Marker: registry[name], Prefixes: prefixes}
}

// WithAll returns a copy with more arguments.
func (u *Use) WithAll(more Arguments) *Use {
	args := Arguments{}
	maps.Copy(args, u.args)
	maps.Copy(args, more)
	return &Use{Marker: u.Marker, Prefixes: u.Prefixes, args: args}
}

// With returns a copy with one more argument, unless its text is empty. The name of the marker's own value is "".
func (u *Use) With(name, text string) *Use {
	if text == "" {
		return u
	}
	return u.WithAll(Arguments{name: {{Text: text}}})
}

// These come after a marker's other arguments, in this order. The values of the second group are always quoted.
var (
	lateArguments   = []string{"min", "above", "max", "below", "path", "key", "when", "is", "isNot", "ratchet", "warn"}
	quotedArguments = []string{"where", "if", "message", "forbiddenMessage", "messageExpression", "fieldPath", "reason"}
)

// String returns the marker as a person would write it. Parse reads that back.
func (u *Use) String() string {
	var text strings.Builder
	text.WriteString("+cel:")
	for _, prefix := range u.Prefixes {
		text.WriteString(string(prefix) + ":")
	}
	text.WriteString(u.Marker.Name)
	names, order := slices.Sorted(maps.Keys(u.args)), slices.Concat(lateArguments, quotedArguments)
	slices.SortStableFunc(names, func(a, b string) int { return slices.Index(order, a) - slices.Index(order, b) })
	for i, name := range names {
		switch {
		case i > 0:
			text.WriteString(",")
		case name != "":
			text.WriteString(":")
		}
		values := each(u.args[name], func(value rule.Literal) string { return spell(value, slices.Contains(quotedArguments, name)) })
		text.WriteString(name + "=" + strings.Join(values, ";"))
	}
	return text.String()
}

var plainValue = regexp.MustCompile(`^[\w./*%#@+-]+$`)

// Spell returns a value with the least quoting that keeps its meaning.
func Spell(value rule.Literal) string { return spell(value, false) }

func spell(value rule.Literal, alwaysQuote bool) string {
	_, notNumber := strconv.ParseInt(value.Text, 10, 64)
	if plainValue.MatchString(value.Text) && !alwaysQuote && (notNumber != nil || !value.Quoted) {
		return value.Text
	}
	return Quote(value.Text)
}

// gofmt turns these pairs into curly quotes in the doc comment of a type.
var safeFromGofmt = strings.NewReplacer("''", `'\x27`, "``", "`\\x60")

// Quote quotes the value of a marker's argument, with as few escapes as it can.
func Quote(text string) string {
	if strings.ContainsAny(text, `"\`) && strconv.CanBackquote(text) && !strings.Contains(text, "''") && !strings.Contains(text, "\t") {
		return "`" + text + "`"
	}
	return safeFromGofmt.Replace(strconv.Quote(text))
}
