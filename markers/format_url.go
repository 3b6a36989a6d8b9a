package markers

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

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
