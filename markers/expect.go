package markers

import (
	"slices"
	"strings"
)

// Expected says what is being typed at the end of half a marker.
type Expected struct {
	// Start is the byte at which that starts.
	Start int
	// Use is what comes before it. Its Marker is nil while the marker's name is expected.
	Use *Use
	// Arg is the argument whose value is expected. It is nil while a name is.
	Arg *Arg
}

// Expect reads a marker as far as it has been typed. It returns false if a mistake comes before the end.
func Expect(text string) (Expected, bool) {
	p := &parser{text: text, last: &Expected{}}
	_, _ = p.marker()
	rest := text[p.last.Start:]
	isOpenString := strings.ContainsAny(rest[:min(1, len(rest))], "\"`")
	return *p.last, p.last.Use != nil && (isOpenString || !strings.ContainsAny(rest, ",;=: "))
}

// expect notes that a name comes next, or for an argument its value.
func (p *parser) expect(use *Use, arg *string) {
	if p.last == nil {
		return
	}
	p.skipSpace()
	*p.last = Expected{Start: p.at, Use: use.WithAll(nil)}
	if arg != nil {
		declared := append(slices.Concat(use.Marker.Args, use.Marker.Modifiers()), Arg{Name: *arg})
		p.last.Arg = &declared[slices.IndexFunc(declared, named(*arg))]
	}
}
