package markers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// textFormats are the formats of one string.
var textFormats = map[string][]rule.Constraint{
	"dns1123Label":     {dns1123Label()},
	"dns1035Label":     {dns1035Label()},
	"dns1123Subdomain": {dnsSubdomain()},
	"qualifiedName":    {qualifiedName(subdomain)},
	"labelValue":       {labelValue()},
	"duration":         durationFormat(),
	"timeOfDay":        {timeOfDayFormat()},
	"cron":             {cronFormat()},
	"ipv4":             {ipv4Format()},
	"ipv6":             {ipv6Format()},
	"ip":               {ipFormat()},
	"cidr":             {cidrFormat()},
	"host":             {hostFormat()},
	"hostPort":         {hostPortFormat()},
	"image":            {imageFormat()},
	"semver":           {semverFormat()},
}

// compoundFormats are the formats of a map or struct.
var compoundFormats = map[string]func(Site, *rule.Node) ([]rule.Constraint, error){
	"labels":        labelsFormat,
	"annotations":   annotationsFormat,
	"labelSelector": selectorFormat,
}

func formatNames() []string {
	return slices.Sorted(slices.Values(slices.Concat(
		slices.Collect(maps.Keys(textFormats)), slices.Collect(maps.Keys(compoundFormats)), []string{"url"})))
}

func init() {
	registerBuiltIn(Marker{
		Name:    "format",
		Summary: "Has a well-known form, as the Go library that defines it says. A URL has a scheme and a host.",
		Example: "+cel:format=url,schemes=https;oci",
		Kinds:   []rule.Kind{rule.String, rule.Duration, rule.Map, rule.Struct},
		Args: []Arg{
			{Type: Text, Required: true, Choices: strings.Join(formatNames(), ";"), Help: rule.Words(formatNames(), "or") + "."},
			{Name: "schemes", Type: Texts, Help: "With url, the schemes that are allowed."},
		},
		Build: buildFormat,
	})
}

func buildFormat(s Site) ([]rule.Constraint, error) {
	name, n := s.Text(""), s.Node
	switch compound := compoundFormats[name]; {
	case !slices.Contains(formatNames(), name):
		hint := cmp.Or(rule.DidYouMean(name, formatNames()), "; there are "+rule.Words(formatNames(), "and"))
		return nil, fmt.Errorf("there is no format %q%s", name, hint)
	case s.Has("schemes") && name != "url":
		return nil, errors.New("schemes= goes only with the format url")
	case compound != nil && slices.Contains(s.Prefixes, Some):
		return nil, fmt.Errorf("the format %s is about several values, so some: cannot apply", name)
	case compound != nil:
		return compound(s, n)
	case n.Kind == rule.Map:
		return nil, fmt.Errorf("%s is a map; for what it holds, write %s or %s",
			n, New("format", Keys).With("", name), New("format", Values).With("", name))
	case n.Kind == rule.Struct, n.Kind == rule.Duration && name != "duration":
		return nil, fmt.Errorf("%s is a %s, which cannot have the format %s", n, n.Kind, name)
	case name == "url":
		return urlFormat(s.Texts("schemes"))
	}
	return slices.Clone(textFormats[name]), needsText(n)
}

func matching(pattern, message string) rule.Constraint {
	return rule.Constraint{
		Holds:    func(v rule.Value) rule.Expr { return rule.Matches(v.Expr, pattern) },
		Message:  message,
		Keywords: &rule.Schema{Pattern: pattern},
	}
}

// matchingAll is the constraint for text that is at most so long, and matches several regexes. RE2 has no "and" of its own.
func matchingAll(longest int64, message string, patterns ...string) rule.Constraint {
	return short(longest, rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			matches := each(patterns, func(pattern string) rule.Expr { return rule.Matches(v.Expr, pattern) })
			return rule.And(lengthWithin(rule.Call("size", v.Expr), nil, &longest), rule.And(matches...))
		},
		Message: message,
		Keywords: &rule.Schema{
			MaxLength: &longest, Pattern: patterns[0],
			AllOf: each(patterns[1:], func(pattern string) rule.Schema { return rule.Schema{Pattern: pattern} }),
		},
	})
}

func withLength(most int64, c rule.Constraint) rule.Constraint {
	c.MaxLength = most
	return c
}

// short is withLength for a constraint on text that is never long, and whose regex is.
func short(most int64, c rule.Constraint) rule.Constraint {
	holds := c.Holds
	c.Holds = func(v rule.Value) rule.Expr {
		return rule.ShortTexts(func(text rule.Expr) rule.Expr { return holds(rule.Bind(v.Node, text)) }, v.Expr)
	}
	return withLength(most, c)
}
