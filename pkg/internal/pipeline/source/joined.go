package source

import (
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

var (
	nextMarker    = regexp.MustCompile(`[\s,;]*(//\s*|\s)\+[a-z]`)
	nextArgument  = regexp.MustCompile(`(\s*[;:]\s*|\s+|\b)(\w+)=`)
	commentAtEnd  = regexp.MustCompile(`\s+//.*$`)
	markerInProse = regexp.MustCompile(`[.)]\s+(\+(cel|kubebuilder):.*)$`)
)

// withoutQuoted blanks out the quoted parts of a marker, and keeps its length.
func withoutQuoted(text string) string {
	return schema.QuotedText.ReplaceAllStringFunc(text, func(part string) string { return strings.Repeat("\x00", len(part)) })
}

// splitMarkers returns the markers that share a line.
func splitMarkers(text string) []string {
	if strings.LastIndex(text, "+") <= 0 {
		return []string{text} // The regex is slow on a long rule.
	}
	var found []string
	for _, gap := range slices.Backward(nextMarker.FindAllStringIndex(withoutQuoted(text), -1)) {
		if last := text[gap[1]-len("+a"):]; isMarker(last) {
			found, text = append(found, last), text[:gap[0]]
		}
	}
	found = append(found, text)
	slices.Reverse(found)
	return found
}

// argumentsOf returns the names of the arguments that a marker takes.
func argumentsOf(text string) []string {
	if rest, isCEL := strings.CutPrefix(text, "+cel:"); isCEL {
		words := strings.FieldsFunc(rest[:strings.Index(rest+"=", "=")], func(r rune) bool { return r == ':' || r == ' ' })
		var names []string
		for _, m := range markers.All() {
			if slices.Contains(words, m.Name) {
				for _, arg := range slices.Concat(m.Args, m.Modifiers()) {
					names = append(names, arg.Name)
				}
			}
		}
		return names
	}
	for _, target := range targets {
		if definition := allStock().Lookup(text, target); definition != nil {
			return slices.Collect(maps.Keys(definition.Fields))
		}
	}
	return nil
}

// withCommas returns a marker with a comma before each argument that follows a value without one.
func withCommas(text string) string {
	first := strings.Index(text, "=")
	if first < 0 || strings.Count(text, "=") < 2 {
		return text
	}
	for _, match := range slices.Backward(nextArgument.FindAllStringSubmatchIndex(withoutQuoted(text), -1)) {
		gapStart, gapEnd, nameEnd := match[2], match[3], match[5]
		// With no gap at all, only a quote can have ended the value.
		follows := gapStart > first+1 && text[gapStart-1] != ',' && (gapStart < gapEnd || strings.ContainsRune("\"`", rune(text[gapStart-1])))
		if follows && slices.Contains(argumentsOf(text), text[gapEnd:nameEnd]) {
			text = text[:gapStart] + "," + text[gapEnd:]
		}
	}
	return text
}

// separated returns the lines that a marker should be if other text has run into it, and what that text is. The lines
// are nil if none has.
func separated(text string) (lines []string, what string) {
	if lines := splitMarkers(text); len(lines) > 1 {
		return lines, "the marker after it"
	}
	if mended := withCommas(text); mended != text {
		return []string{mended}, "the argument after it, for want of a comma,"
	}
	if comment := commentAtEnd.FindStringIndex(withoutQuoted(text)); comment != nil {
		return []string{text[:comment[0]], strings.TrimLeft(text[comment[0]:], " \t/")}, "the comment after it"
	}
	return nil, ""
}

// checkJoinedText warns about a marker that can be read, but whose value has swallowed what follows it.
func (p *packageReader) checkJoinedText(m *schema.Span) {
	if p.decl.Imported {
		return
	}
	if lines, what := separated(m.Text); lines != nil && isMarker(lines[0]) {
		report.Correct(p.Problems.Warnf(m.Pos, diag.CodeJoinedText, "a value runs on, and takes %s for a part of itself", what), m, lines...)
	}
}

// offerSeparated gives the error of a marker that cannot be read its fix, if other text has run into it.
func offerSeparated(m *schema.Span, d *diag.Diagnostic) bool {
	lines, _ := separated(m.Text)
	mends := lines != nil && isMarker(lines[0])
	if mends {
		report.Correct(d, m, lines...)
	}
	return mends
}

// checkSharedLine warns about markers behind one that takes no value, or that is another tool's, and reports whether
// there are any.
func (p *packageReader) checkSharedLine(m *schema.Span) bool {
	lines := splitMarkers(m.Text)
	if len(lines) > 1 {
		report.Correct(p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker, "markers that share a line have no effect"), m, lines...)
	}
	return len(lines) > 1
}

// checkProse warns about a marker that follows the last sentence of a line, as after a comment was wrapped again.
func (p *packageReader) checkProse(text string, file *ast.File, c *ast.Comment) {
	if !strings.Contains(text, " +") {
		return
	}
	parts := markerInProse.FindStringSubmatch(text)
	if parts == nil || strings.HasSuffix(text, ".") || strings.Contains(withoutQuoted(parts[1]), " ") || !isMarker(parts[1]) {
		return
	}
	m := p.spanOf(file, c)
	d := p.Problems.Warnf(m.Pos, diag.CodeMisplacedMarker, "a marker that follows text on its line has no effect")
	report.Correct(d, m, strings.TrimSpace(strings.TrimSuffix(text, parts[1])), parts[1])
}
