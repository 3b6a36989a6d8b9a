package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

// These regexes say what net/netip does. The server's OpenAPI formats ipv4 and cidr also take leading zeros, which some
// parsers read as octal, and CEL's isIP and isCIDR come only with 1.31.
const (
	octet  = `(25[0-5]|(2[0-4]|1\d|[1-9])?\d)`
	dotted = `(` + octet + `\.){3}` + octet
	// groupCount says that "::" stands for at least one group. A dotted tail counts as two.
	groupCount = `([^:]+(:[^:]+)+|(:*[^:.]+){0,7}:*|(:*[^:]+){0,6})`

	v4Prefix = `/(3[0-2]|[12]?\d)`
	v6Prefix = `/(12[0-8]|(1[01]|[1-9])?\d)`
)

var groups = fmt.Sprintf(`((%[1]s:){6}(%[1]s:%[1]s|%[2]s)|((%[1]s:)*%[1]s)?::((%[1]s:)*(%[1]s|%[2]s))?)`, `[\da-fA-F]{1,4}`, dotted)

const (
	longestIPv4 = int64(len("255.255.255.255"))
	longestIPv6 = int64(len("ffff:ffff:ffff:ffff:ffff:ffff:255.255.255.255"))
)

// noLeadingZeros makes an OpenAPI format as strict as Go. It is for the places where no rule fits: the server's message for
// a format is better than one that quotes the whole regex.
const noLeadingZeros = `^([\da-fA-F]{0,4}:)*([\da-fA-F]{0,4}|((0|[1-9]\d*)\.){3}(0|[1-9]\d*))(/(0|[1-9]\d*))?$`

func ipv4Format() rule.Constraint {
	c := matching("^"+dotted+"$", "must be an IPv4 address such as 192.0.2.1, with no leading zeros")
	c.Keywords = &rule.Schema{Format: "ipv4", Pattern: `^((0|[1-9]\d*)(\.|$))+$`}
	return short(longestIPv4, c)
}

func ipv6Format() rule.Constraint {
	return short(longestIPv6, address("^"+groups+"$", "must be an IPv6 address such as 2001:db8::1", rule.Schema{Format: "ipv6"}))
}

func ipFormat() rule.Constraint {
	// The server reports the first of an anyOf, so each family gets its own.
	eitherFormat := rule.Schema{AllOf: []rule.Schema{
		{AnyOf: []rule.Schema{{Format: "ipv4"}, {Pattern: ":"}}},
		{AnyOf: []rule.Schema{{Format: "ipv6"}, {Pattern: "^[^:]*$"}}},
	}}
	return short(longestIPv6, address("^"+dotted+"$|^"+groups+"$", "must be an IP address such as 192.0.2.1 or 2001:db8::1", eitherFormat))
}

func cidrFormat() rule.Constraint {
	pattern := "^" + dotted + v4Prefix + "$|^" + groups + v6Prefix + "$"
	message := "must be a network in CIDR notation, such as 192.0.2.0/24 or 2001:db8::/32"
	return short(longestIPv6+int64(len("/128")), address(pattern, message, rule.Schema{Format: "cidr"}))
}

// address is the constraint for a pattern that admits IPv6, and the OpenAPI formats that say nearly the same.
func address(pattern, message string, formats rule.Schema) rule.Constraint {
	formats.Pattern = noLeadingZeros
	return rule.Constraint{
		Holds: func(v rule.Value) rule.Expr {
			return rule.And(rule.Matches(v.Expr, pattern), rule.Matches(v.Expr, "^"+groupCount+`(/\d+)?$`))
		},
		Message: message, Keywords: &formats,
	}
}

func hostFormat() rule.Constraint {
	const message = "must be a host: a lowercase DNS name or an IP address, such as db.example.com or 192.0.2.1, with no port"
	return matchingAll(longestSubdomain, message, hostPatterns("%s", "")...)
}

func hostPortFormat() rule.Constraint {
	const (
		message = "must be a host and a port from 1 to 65535, such as db.example.com:5432 or [2001:db8::1]:443"
		port    = `:([1-9]\d{0,3}|[1-5]\d{4}|6([0-4]\d{3}|5([0-4]\d\d|5([0-2]\d|3[0-5]))))$`
	)
	return matchingAll(int64(longestSubdomain+len(":65535")), message, append(hostPatterns(`\[%s\]`, `:\d+`), port)...)
}

// hostPatterns returns the regexes for a host with something after it. ipv6 is the layout of such an address.
func hostPatterns(ipv6, after string) []string {
	const label = `[a-z\d]([-a-z\d]{0,61}[a-z\d])?`
	return []string{
		`^(` + label + `(\.` + label + `)*|` + fmt.Sprintf(ipv6, groups) + `)` + after + `$`,
		`^([^:]{1,253}|` + fmt.Sprintf(ipv6, groupCount) + `)` + after + `$`,
		// Digits and dots alone must be an address, so that 10.0.0.256 does not pass for a name.
		`^` + dotted + after + `$|^[\d.]*[^\d.:]|:.*:`,
	}
}
