package markers

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// The server's own formats for names come too late (CEL's in 1.32; OpenAPI's are ignored through 1.34), so these are
// regexes. They are short, because a regex costs by its length.
const (
	subdomain = `[a-z0-9]+((-+|\.)[a-z0-9]+)*`
	labelName = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`

	labelNameWords = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"
	labelWords     = "at most 63 lowercase letters, digits or '-'"
)

var formats = map[string][]rule.Constraint{
	"dns1123Label": {withLength(63, matching(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`,
		"must be a DNS label: "+labelWords+", with a letter or digit at each end"))},
	"dns1035Label": {withLength(63, matching(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`,
		"must be a DNS label: "+labelWords+", starting with a letter and ending with a letter or digit"))},
	"dns1123Subdomain": {dnsSubdomain()},
	"qualifiedName":    {qualifiedName()},
	"labelValue":       {withLength(63, matching("^("+labelName+")?$", "must be a label value: empty, or "+labelNameWords))},
	"duration":         durationFormat(),
	"ipv4":             {ipv4Format()},
	"ipv6":             {ipv6Format()},
	"ip":               {ipFormat()},
	"cidr":             {cidrFormat()},
}

func formatNames() []string { return append(slices.Sorted(maps.Keys(formats)), "url") }

func init() {
	registerBuiltIn(Marker{
		Name:    "format",
		Summary: "Has a well-known form. Addresses and durations are those that Go parses, and a URL has a scheme and a host.",
		Example: "+cel:format=url,schemes=https;oci",
		Kinds:   []rule.Kind{rule.String, rule.Duration},
		Args: []Arg{
			{Type: Text, Required: true, Help: rule.Words(formatNames(), "or") + "."},
			{Name: "schemes", Type: Texts, Help: "With url, the schemes that are allowed."},
		},
		Build: func(s Site) ([]rule.Constraint, error) {
			name := s.Text("")
			format, known := formats[name]
			switch {
			case !known && name != "url":
				hint := rule.DidYouMean(name, formatNames())
				if hint == "" {
					hint = "; there are " + rule.Words(formatNames(), "and")
				}
				return nil, fmt.Errorf("there is no format %q%s", name, hint)
			case s.Node.Kind == rule.Duration && name != "duration":
				return nil, fmt.Errorf("%s is a Duration, which cannot have the format %s", s.Node, name)
			case name == "url":
				return urlFormat(s.Texts("schemes"))
			case s.Has("schemes"):
				return nil, errors.New("schemes= goes only with the format url")
			}
			return slices.Clone(format), needsText(s.Node)
		},
	})
}

func matching(pattern, message string) rule.Constraint {
	return rule.Constraint{
		Holds:    func(v rule.Value) rule.Expr { return rule.Matches(v.Expr, pattern) },
		Message:  message,
		Keywords: &rule.Schema{Pattern: pattern},
	}
}

// longestDuration is far more characters than any duration needs.
const longestDuration = 64

func durationFormat() []rule.Constraint {
	syntax := short(longestDuration, matching(rule.DurationPattern, syntaxMessages[rule.Duration]))
	// This one passes over most of what is no duration, so that the user gets one error.
	size := short(longestDuration, matching(rule.NoOverflowPattern+"|^"+regexp.QuoteMeta(rule.Forever)+`$|[^-+.\dnuµμmsh]|[^smh]$`,
		"must be a shorter duration, or have fewer parts or larger units"))
	syntax.Undecodable, size.Undecodable = true, true
	return []rule.Constraint{syntax, size}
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

const longestSubdomain = 253

func dnsSubdomain() rule.Constraint {
	c := withLength(longestSubdomain, matching("^"+subdomain+"$",
		"must be a DNS subdomain: at most 253 lowercase letters, digits, '-' or '.', with a letter or digit at each end of each part"))
	shape := c.Holds
	c.Holds = func(v rule.Value) rule.Expr {
		return rule.And(lengthWithin(rule.Call("size", v.Expr), nil, &c.MaxLength), shape(v))
	}
	c.Keywords.MaxLength = new(c.MaxLength)
	return c
}

func qualifiedName() rule.Constraint {
	c := withLength(longestSubdomain+1+63, matching("^("+subdomain+"/)?"+labelName+"$",
		"must be a qualified name: an optional DNS subdomain and '/', then "+labelNameWords))
	shape := c.Holds
	c.Holds = func(v rule.Value) rule.Expr {
		return rule.And(shape(v), rule.Compare(v.Expr.Method("indexOf", rule.Quote("/")), "<=", rule.Int(longestSubdomain)))
	}
	c.Keywords.AllOf = []rule.Schema{{Pattern: fmt.Sprintf("^([^/]{1,%d}/)?[^/]*$", longestSubdomain)}}
	return c
}

const anyScheme = `[a-zA-Z][a-zA-Z\d+.-]*`

// urlFormat does without CEL's isURL, which takes /relative and refuses https://example.com#a.
func urlFormat(schemes []string) ([]rule.Constraint, error) {
	scheme, words := anyScheme, "a scheme"
	for _, name := range schemes {
		if !regexp.MustCompile("^" + anyScheme + "$").MatchString(name) {
			return nil, fmt.Errorf("%q is not a URL scheme such as https", name)
		}
		scheme, words = "("+strings.Join(each(schemes, inAnyCase), "|")+")", "the scheme "+rule.Words(schemes, "or")
	}
	const user, host = `([!$-.\w:;=@~]*@)?`, `([\w.~\pL\pM\pN-]+|\[[\da-fA-F:.]+\])(:\d*)?`
	return []rule.Constraint{
		matching("^"+scheme+"://"+user+host+"([/?#]|$)", "must be a URL with "+words+" and a host"),
		matching(`^([^%\p{Cc}]|%[\da-fA-F]{2})*$`, "must be a URL with no control characters, and with two hex digits after each %"),
	}, nil
}

// foldsWithinASCII matches the runs of a scheme for which (?i) is safe. It would take U+017F for s, and U+212A for k.
var foldsWithinASCII = regexp.MustCompile(`[^sk]+|.`)

// inAnyCase returns a regex for a scheme in upper and lower case.
func inAnyCase(scheme string) string {
	return foldsWithinASCII.ReplaceAllStringFunc(strings.ToLower(scheme), func(run string) string {
		if run == "s" || run == "k" {
			return "[" + run + strings.ToUpper(run) + "]"
		}
		return "(?i:" + regexp.QuoteMeta(run) + ")"
	})
}
