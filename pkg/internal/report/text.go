package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
	"golang.org/x/text/width"

	"github.com/crdcel/crdcel/pkg/diag"
)

const (
	bold, red, yellow, cyan = "1", "1;31", "1;33", "36"
	// excerptReach is how many characters an excerpt shows on each side of the caret.
	excerptReach = 100
)

// Quoter chooses the excerpts of manifests, which may hold secrets.
type Quoter interface {
	// Quote returns what may be shown of a position's line, and the column at which that starts.
	Quote(at diag.Position) (text string, column int)
}

// IsQuotable reports whether a file can be read again for its excerpts, and is small enough for that.
func IsQuotable(file string) bool {
	const largest = 8 << 20
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() <= largest
}

// textPrinter renders diagnostics as a compiler would.
type textPrinter struct {
	colour    bool
	manifests Quoter
	// lines are those of the Go file that was last quoted.
	file  string
	lines []string
}

func newTextPrinter(w io.Writer, manifests Quoter) *textPrinter {
	colour := IsTerminal(w) && os.Getenv("NO_COLOR") == ""
	return &textPrinter{colour: colour, manifests: manifests}
}

// IsTerminal reports whether a person is at w, and it takes escape codes.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(interface{ Fd() uintptr })
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func (p *textPrinter) paint(style, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (p *textPrinter) render(d diag.Diagnostic) string {
	style := red
	if d.Severity == diag.Warning {
		style = yellow
	}
	d.Message = p.paint(bold, Printable(d.Message))
	d.Severity = diag.Severity(p.paint(style, string(d.Severity)))
	out := d.String() + "\n" + p.excerpt(d, style)
	label := p.paint(cyan, "fix:")
	for line := range strings.Lines(d.Fix) {
		out += "    " + label + " " + Printable(strings.TrimSuffix(line, "\n")) + "\n"
		label = "    "
	}
	return out
}

// excerpt returns the source line, and a caret if the diagnostic has one.
func (p *textPrinter) excerpt(d diag.Diagnostic, style string) string {
	at := d.Position
	if d.Caret.Line > 0 {
		at = d.Caret
	}
	line, start := p.line(at)
	if strings.TrimSpace(line) == "" {
		return ""
	}
	split := min(max(at.Column-start, 0), len(line))
	// A dump can be one line, with an error in each of its objects.
	const reachInBytes = 4 * excerptReach * utf8.UTFMax
	before := []rune(Printable(strings.TrimLeft(line[max(split-reachInBytes, 0):split], " \t\ufeff")))
	after := []rune(Printable(strings.TrimRight(line[split:min(split+reachInBytes, len(line))], " \t\r")))
	if len(before) > excerptReach {
		before = append([]rune("..."), before[len(before)-excerptReach:]...)
	}
	if room := 2*excerptReach - len(before); len(after) > room {
		after = append(after[:room], []rune("...")...)
	}
	gutter := fmt.Sprintf("%6d | ", at.Line)
	out := p.paint(cyan, gutter) + string(before) + string(after) + "\n"
	if d.Caret.Line > 0 {
		out += p.paint(cyan, fmt.Sprintf("%*s", len(gutter), "| ")) + strings.Repeat(" ", columns(before)) + p.paint(style, "^") + "\n"
	}
	return out
}

// line returns what to show of a position's line, and the column at which that starts.
func (p *textPrinter) line(at diag.Position) (text string, column int) {
	if filepath.Ext(at.File) != ".go" {
		return p.manifests.Quote(at)
	}
	if at.File != p.file {
		if p.file, p.lines = at.File, nil; IsQuotable(at.File) {
			content, _ := os.ReadFile(at.File) // An error only costs the excerpt.
			p.lines = strings.Split(string(content), "\n")
		}
	}
	if at.Line < 1 || at.Line > len(p.lines) {
		return "", 0
	}
	return p.lines[at.Line-1], 1
}

// Printable keeps text from the input on one line, and from steering the terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func columns(text []rune) int {
	count := len(text)
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			count++
		}
	}
	return count
}
