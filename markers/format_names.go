package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

// The server's own formats for names come too late (CEL's in 1.32; OpenAPI's are ignored through 1.34), so these are
// regexes. They are short, because a regex costs by its length.
const (
	subdomain = `[a-z0-9]+((-+|\.)[a-z0-9]+)*`
	labelName = `[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?`

	labelNameWords = "at most 63 letters, digits, '-', '_' or '.', with a letter or digit at each end"
	labelWords     = "at most 63 lowercase letters, digits or '-'"

	longestSubdomain = 253
)

func dns1123Label() rule.Constraint {
	return withLength(63, matching(`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`,
		"must be a DNS label: "+labelWords+", with a letter or digit at each end"))
}

func dns1035Label() rule.Constraint {
	return withLength(63, matching(`^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$`,
		"must be a DNS label: "+labelWords+", starting with a letter and ending with a letter or digit"))
}

func labelValue() rule.Constraint {
	return withLength(63, matching("^("+labelName+")?$", "must be a label value: empty, or "+labelNameWords))
}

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

// qualifiedName takes the regex for the part before the slash.
func qualifiedName(prefix string) rule.Constraint {
	c := withLength(longestSubdomain+1+63, matching("^("+prefix+"/)?"+labelName+"$",
		"must be a qualified name: an optional DNS subdomain and '/', then "+labelNameWords))
	shape := c.Holds
	c.Holds = func(v rule.Value) rule.Expr {
		return rule.And(shape(v), rule.Compare(v.Expr.Method("indexOf", rule.Quote("/")), "<=", rule.Int(longestSubdomain)))
	}
	c.Keywords.AllOf = []rule.Schema{{Pattern: fmt.Sprintf("^([^/]{1,%d}/)?[^/]*$", longestSubdomain)}}
	return c
}
