package markers

import (
	"regexp"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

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

func timeOfDayFormat() rule.Constraint {
	// The server reports only the length of a value that is too long. With 5 here, it would do that for 03:00:00 or 3:00pm.
	const generousLength = 32
	return short(generousLength, matching(`^([01]\d|2[0-3]):[0-5]\d$`, "must be a time of day as HH:MM, such as 03:00 or 23:59"))
}

// cronFormat says what robfig/cron's ParseStandard does, in two regexes: one for the form of each item, such as 1-5/2, and
// one for the values that each of the five fields can have. A single one would repeat the form five times.
func cronFormat() rule.Constraint {
	const value = `(\+?\d+|[a-zA-Z]+)`
	const item = `([*?]|` + value + `(-` + value + `)?)(/\+?0*[1-9]\d{0,17})?`
	form := `^((` + item + `)?([,\s]|$))*$|^@\w+$|^@every ` + strings.TrimPrefix(rule.NoOverflowPattern, "^")

	fields := each([]string{
		`0*[1-5]?\d`,
		`0*(1?\d|2[0-3])`,
		`0*([1-9]|[12]\d|3[01])`,
		`(0*([1-9]|1[0-2])|(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))`,
		`(0*[0-6]|(?i:sun|mon|tue|wed|thu|fri|sat))`,
	}, func(allowed string) string { return `([-,+*?]|/\+?\d+\b|` + allowed + `\b)+` })
	values := `^\s*` + strings.Join(fields, `\s+`) + `\s*$|^@((year|annual|month|week|dai|hour)ly|midnight)$|^@every ` +
		strings.TrimPrefix(rule.DurationPattern, "^")

	return matchingAll(256, `must be a cron schedule such as "30 2 * * MON-FRI" or @daily, with no time zone`, form, values)
}
