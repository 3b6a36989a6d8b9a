package source

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

func (p *packageReader) reportUnparsable(m *schema.Span, err error) {
	if list, isList := errors.AsType[loader.ErrList](err); isList {
		err = list[0]
	}
	message := err.Error()
	if scanner, isScanner := errors.AsType[*toolmarkers.ScannerError](err); isScanner {
		message = scanner.Msg
	}
	name, _, _ := strings.Cut(m.Text, "=")
	d := p.Problems.Errorf(m.Pos, diag.CodeMarkerSyntax, "cannot read %s: %s", name, message)
	if strings.ContainsAny(m.Text, "“”") {
		d.Fix = schema.CurlyQuotesFix
	} else if !offerSeparated(m, d) {
		d.Fix = "a value that holds , ; { } or a backslash goes between backticks"
	}
}

// checkQuotes warns about quotes that become part of a stock marker's value.
func (p *packageReader) checkQuotes(m *schema.Keyword) {
	name, value, _ := strings.Cut(m.Text, "=")
	switch {
	case !slices.Contains([]string{"pattern", "enum", "default", "format"}, m.Name):
	case len(value) > 1 && strings.HasPrefix(value, "'") && strings.HasSuffix(value, "'"):
		d := p.Problems.Warnf(m.Pos, diag.CodeMarkerQuotes, "single quotes do not quote in a marker, so they are part of the %s", m.Name)
		if d.Fix = "use backticks or double quotes"; m.Name != "pattern" {
			report.Correct(d, m.Span, strings.ReplaceAll(m.Text, "'", `"`))
		} else if pattern := value[1 : len(value)-1]; pattern != "" && strconv.CanBackquote(pattern) {
			report.Correct(d, m.Span, name+"=`"+pattern+"`")
		}
	case strings.HasPrefix(value, "“") || strings.HasPrefix(value, "”") || strings.HasSuffix(value, "”"):
		p.Problems.Warnf(m.Pos, diag.CodeMarkerQuotes, "curly quotes do not quote in a marker, so they are part of the %s", m.Name).
			Fix = schema.CurlyQuotesFix
	}
}

var singleValued = []string{"enum", "format", "type", "default", "x-kubernetes-list-type", "x-kubernetes-map-type"}

// checkRepeat warns about a stock marker that replaces the value of an earlier one.
func (p *packageReader) checkRepeat(decl *schema.Decl, m *schema.Keyword) {
	value := func(m *schema.Keyword) string {
		_, text, _ := strings.Cut(m.Text, "=")
		text, _, _ = strings.Cut(text, " #")
		return strings.Trim(text, "\"` ")
	}
	for _, earlier := range decl.Keywords {
		switch typed := schema.DomainOf(m.Name).Type != ""; {
		case earlier.Name != m.Name:
		case m.Name == "resource" &&
			strings.Contains(earlier.Text, "scope=") && !strings.Contains(m.Text, "scope=") && !strings.Contains(earlier.Text, "Namespaced"):
			p.Problems.Warnf(m.Pos, diag.CodeRepeatedMarker, "this marker resets the scope that line %d sets", earlier.Pos.Line).
				Fix = "join the two markers"
		// +default is for other generators too, and may be spelt for them.
		case strings.HasPrefix(m.Text, "+default") != strings.HasPrefix(earlier.Text, "+default"):
		case (typed || slices.Contains(singleValued, m.Name)) && value(earlier) != value(m):
			p.Problems.Warnf(m.Pos, diag.CodeRepeatedMarker,
				"this marker overrides the %s on line %d, which has no effect", m.Name, earlier.Pos.Line).
				Fix = "remove one; +cel: markers add up, where both must hold"
		}
	}
}
