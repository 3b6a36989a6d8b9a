package markers

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerTextTest("pattern", "notPattern", "Matches an RE2 expression.", "Does not match an RE2 expression.",
		[2]string{"`^v\\d+$`", "`^\\d`"},
		Arg{Type: Text, Help: "The expression. It matches anywhere, unless it has ^ and $."}, patternTest)
	registerTextTest("prefix", "notPrefix", "Starts with one of these texts.", "Starts with none of these texts.",
		[2]string{"https://;oci://", "kubernetes.io/;k8s.io/"},
		Arg{Type: Texts, Help: "The prefixes, taken literally."}, literalTest("start with", "startsWith", "^(%s)"))
	registerTextTest("suffix", "notSuffix", "Ends with one of these texts.", "Ends with none of these texts.",
		[2]string{".yaml;.yml", ":latest"},
		Arg{Type: Texts, Help: "The suffixes, taken literally."}, literalTest("end with", "endsWith", "(%s)$"))
	registerTextTest("contains", "notContains", "Contains one of these texts.", "Contains none of these texts.",
		[2]string{"@sha256:", "..;//"},
		Arg{Type: Texts, Help: "The substrings, taken literally."}, literalTest("contain", "contains", "%s"))
}

// registerTextTest registers a marker and its opposite. The test's Message completes "must" and "must not".
func registerTextTest(
	name, opposite, summary, oppositeSummary string, examples [2]string, value Arg, test func(Site) (rule.Constraint, error),
) {
	value.Required = true
	marker := Marker{Kinds: []rule.Kind{rule.String}, Args: []Arg{value}, Propose: proposeTexts[name]}

	marker.Name, marker.Summary, marker.Example = name, summary, "+cel:"+name+"="+examples[0]
	marker.Build = func(s Site) ([]rule.Constraint, error) {
		c, err := test(s)
		c.Message = "must " + c.Message
		return []rule.Constraint{c}, err
	}
	registerBuiltIn(marker)

	marker.Name, marker.Summary, marker.Example = opposite, oppositeSummary, "+cel:"+opposite+"="+examples[1]
	marker.Build = func(s Site) ([]rule.Constraint, error) {
		c, err := test(s)
		return []rule.Constraint{{
			Holds:    func(v rule.Value) rule.Expr { return rule.Not(c.Holds(v)) },
			Message:  "must not " + c.Message,
			Keywords: rule.Negated(c.Keywords),
		}}, err
	}
	registerBuiltIn(marker)
}

var proposeTexts = map[string]func(Hint) []Arguments{
	"pattern": proposePatterns, "prefix": listingFor("startsWith"), "suffix": listingFor("endsWith"),
	"contains": listingFor("contains", "matches"),
}

// listingFor proposes the values of a rule that calls one of some functions.
func listingFor(functions ...string) func(Hint) []Arguments {
	return func(h Hint) []Arguments {
		if !h.calls(functions...) {
			return nil
		}
		return listing(h.Values)
	}
}

// proposePatterns leaves plain text to +cel:contains.
func proposePatterns(h Hint) []Arguments {
	isOther := func(value rule.Literal) bool {
		return !h.calls("matches") || value.Text == regexp.QuoteMeta(value.Text)
	}
	return oneByOne(slices.DeleteFunc(slices.Clone(h.Values), isOther))
}

func patternTest(s Site) (rule.Constraint, error) {
	pattern := s.Text("")
	if _, err := regexp.Compile(pattern); err != nil {
		return rule.Constraint{}, fmt.Errorf("not a valid RE2 regex: %s", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return rule.Constraint{
		Holds:    func(v rule.Value) rule.Expr { return rule.Matches(v.Expr, pattern) },
		Message:  "match " + strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace(pattern),
		Keywords: &rule.Schema{Pattern: pattern},
		Clear:    true,
	}, nil
}

// literalTest looks for some texts with a method of strings. anchored makes a regex of the alternatives.
func literalTest(verb, method, anchored string) func(Site) (rule.Constraint, error) {
	return func(s Site) (rule.Constraint, error) {
		texts := s.Texts("")
		if slices.Contains(texts, "") {
			return rule.Constraint{}, errors.New("all strings " + verb + " the empty string")
		}
		return rule.Constraint{
			Holds: func(v rule.Value) rule.Expr {
				return rule.Or(each(texts, func(text string) rule.Expr { return v.Expr.Method(method, rule.Quote(text)) })...)
			},
			Message:  verb + " " + rule.Words(each(texts, strconv.Quote), "or"),
			Keywords: &rule.Schema{Pattern: fmt.Sprintf(anchored, strings.Join(each(texts, regexp.QuoteMeta), "|"))},
		}, nil
	}
}
