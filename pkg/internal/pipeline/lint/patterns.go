package lint

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/lower"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// checkPatternKeywords checks the patterns that stock markers, or YAML, give a node.
func (v plannedVersion) checkPatternKeywords(n *rule.Node) {
	for decl, k := range v.Origin(n).Keywords() {
		switch {
		case k.Name != "pattern":
		case decl.Package == nil:
			v.checkPattern(k.Span, n.Schema.Pattern, nil)
		case k.Applied != nil && k.Applied.Pattern != "" && !decl.Package.Imported:
			name, _, _ := strings.Cut(k.Text, "=")
			v.checkPattern(k.Span, k.Applied.Pattern, func(pattern string) string {
				if strconv.CanBackquote(pattern) {
					return name + "=`" + pattern + "`"
				}
				return name + "=" + strconv.Quote(pattern)
			})
		}
	}
}

// checkPatternMarker checks the pattern of a +cel:pattern.
func (v plannedVersion) checkPatternMarker(c *lower.Check) {
	if m := c.Marker; m != nil && m.Use.Marker.Name == "pattern" {
		v.checkPattern(m.Span, m.Use.Text(""), func(pattern string) string {
			return m.Use.WithAll(markers.Arguments{"": {{Text: pattern, Quoted: true}}}).String()
		})
	}
}

// checkPattern warns about a pattern that checks less than it seems to. respell returns its marker with another pattern, and is
// nil for YAML.
func (v plannedVersion) checkPattern(source *schema.Span, pattern string, respell func(string) string) {
	// A type's pattern comes up at each use of the type.
	if v.checkedPatterns[source] {
		return
	}
	v.checkedPatterns[source] = true
	var d *diag.Diagnostic
	meant := withSharedAnchors(pattern)
	switch {
	case matchesAll(pattern):
		d = v.problems.Warnf(source.Pos, diag.CodeLoosePattern,
			"the pattern checks nothing: it may match anywhere, and every string has a part that it matches")
		// Without a repetition, it was hardly meant to describe a whole string.
		if meant = anchored(pattern, "^", "$"); !strings.ContainsAny(pattern, "*+{") || !isValid(meant) || matchesAll(meant+`|\n`) {
			d.Fix = "remove it, or narrow it"
			return
		}
	case meant != pattern:
		d = v.problems.Warnf(source.Pos, diag.CodeLoosePattern,
			"the pattern's ^ or $ binds to one branch of its | only, so the others match inside any longer string")
	default:
		return
	}
	if d.Fix = "write " + meant; respell != nil {
		report.Correct(d, source, respell(meant))
	}
}

// matchesAll reports whether a pattern is found in every string.
func matchesAll(pattern string) bool {
	// Nearly all patterns fail this test, which is much quicker than the proof.
	if compiled, err := regexp.Compile(pattern); err != nil || !compiled.MatchString("") || !compiled.MatchString("\x00 ?\n\x00") {
		return false
	}
	found, complete := prover.PatternMatches(pattern)
	return complete && !slices.ContainsFunc(found, func(m prover.PatternMatch) bool { return !m.Matches[0] })
}

var (
	leadingFlags = regexp.MustCompile(`^\(\?[imsU-]+\)`)
	outerGroup   = regexp.MustCompile(`^\((?:\?:)?(\^.*\$)\)$`)
	// prefixOrSuffix matches a pattern such as ^/|\.sock$, where punctuation at the | shows that each branch is only a part.
	prefixOrSuffix = regexp.MustCompile(`^\^([^|]*[/:_-]\|[^|]*|[^|]*\|(\\\.|[/:_@-])[^|]*)\$$`)
)

// anchored returns a pattern that must match from the start, or to the end, as the anchors say. It takes those off that it has.
func anchored(pattern, start, end string) string {
	flags := leadingFlags.FindString(pattern)
	return flags + start + "(" + strings.TrimSuffix(strings.TrimPrefix(pattern[len(flags):], start), end) + ")" + end
}

// withSharedAnchors returns ^(a|b)$ for ^a|b$, and any other pattern as it is. A branch ^$ has anchors of its own.
func withSharedAnchors(pattern string) string {
	if !strings.Contains(pattern, "|") {
		return pattern
	}
	flags := leadingFlags.FindString(pattern)
	body := pattern[len(flags):]
	if group := outerGroup.FindStringSubmatch(body); group != nil && isValid(group[1]) {
		body = group[1]
	}
	tree, err := syntax.Parse(body, syntax.Perl)
	if err != nil || prefixOrSuffix.MatchString(body) {
		return pattern
	}
	var start, end string
	if strings.HasPrefix(body, "^") && !strings.HasPrefix(body, "^$|") {
		start = "^"
	}
	if strings.HasSuffix(body, "$") && !strings.HasSuffix(body, "|^$") && !strings.HasSuffix(body, `\$`) {
		end = "$"
	}
	if (start == "" || isAnchored(tree, syntax.OpBeginText)) && (end == "" || isAnchored(tree, syntax.OpEndText)) {
		return pattern
	}
	return anchored(flags+body, start, end)
}

func isValid(pattern string) bool {
	_, err := syntax.Parse(pattern, syntax.Perl)
	return err == nil
}

// isAnchored reports whether each match of a regex passes an anchor.
func isAnchored(re *syntax.Regexp, anchor syntax.Op) bool {
	switch re.Op {
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(branch *syntax.Regexp) bool { return !isAnchored(branch, anchor) })
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		return slices.ContainsFunc(re.Sub, func(part *syntax.Regexp) bool { return isAnchored(part, anchor) })
	default:
		return re.Op == anchor
	}
}
