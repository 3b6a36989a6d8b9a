package markers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/crdcel/crdcel/pkg/rule"
)

// SyntaxError is a marker that cannot be read.
type SyntaxError struct {
	// Offset is the byte of the marker's text at which the mistake starts.
	Offset int
	// Unknown says that no marker has this name.
	Unknown bool
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

// Parse reads a marker, from "+cel:" on. An error is a *SyntaxError.
func Parse(text string) (*Use, error) {
	p := &parser{text: text}
	use, err := p.marker()
	if err != nil {
		return nil, err
	}
	return use, nil
}

type parser struct {
	text string
	at   int
	// last, unless it is nil, gets each name and value that the parser starts on.
	last *Expected
}

func (p *parser) failf(at int, format string, args ...any) *SyntaxError {
	return &SyntaxError{Offset: at, Message: fmt.Sprintf(format, args...)}
}

func (p *parser) skipSpace() {
	p.at = len(p.text) - len(strings.TrimLeftFunc(p.text[p.at:], unicode.IsSpace))
}

// take moves past token if that comes next.
func (p *parser) take(token string) bool {
	p.skipSpace()
	found := strings.HasPrefix(p.text[p.at:], token)
	if found {
		p.at += len(token)
	}
	return found
}

func (p *parser) equals() bool { return p.take("=") || p.take(":=") }

// until returns the text up to the first character that stop accepts.
func (p *parser) until(stop func(rune) bool) (text string, start int) {
	p.skipSpace()
	start = p.at
	if length := strings.IndexFunc(p.text[start:], stop); length >= 0 {
		p.at += length
	} else {
		p.at = len(p.text)
	}
	return strings.TrimSpace(p.text[start:p.at]), start
}

func (p *parser) word() (text string, start int) {
	return p.until(func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' })
}

func (p *parser) marker() (*Use, *SyntaxError) {
	use := &Use{args: map[string][]rule.Literal{}}
	if !p.take("+cel:") {
		return nil, p.failf(0, "a marker starts with +cel:")
	}
	if err := p.name(use); err != nil {
		return nil, err
	}
	more := false
	if start := p.at; p.equals() {
		if err := p.value(use, "", start); err != nil {
			return nil, err
		}
		more = p.take(",")
	} else {
		more = p.take(":")
	}
	for ; more; more = p.take(",") {
		p.expect(use, nil)
		name, start := p.word()
		if name == "" || !p.equals() {
			return nil, p.failf(start, "expected ARGUMENT=VALUE; separate the values of a list with ; and quote a value that holds a comma")
		}
		if err := p.value(use, name, start); err != nil {
			return nil, err
		}
	}
	if p.at < len(p.text) {
		return nil, p.failf(p.at, "unexpected %.20q; the form is %s", p.text[p.at:], use.Marker.Example)
	}
	if err := use.complete(); err != nil {
		return nil, p.failf(0, "%v", err)
	}
	return use, nil
}

func (p *parser) name(use *Use) *SyntaxError {
	for {
		p.expect(use, nil)
		word, start := p.word()
		if use.Marker = registry[word]; use.Marker != nil {
			return nil
		}
		if !slices.Contains(prefixes, Prefix(word)) {
			candidates := names()
			for _, prefix := range prefixes {
				candidates = append(candidates, string(prefix))
			}
			err := p.failf(start, "unknown marker +cel:%.64s%s", word, rule.DidYouMean(word, candidates))
			err.Unknown = true
			return err
		}
		if !p.take(":") {
			return p.failf(p.at, "expected a marker after the prefix, as in +cel:%s:notIn=a;b", word)
		}
		use.Prefixes = append(use.Prefixes, Prefix(word))
	}
}

func (p *parser) value(use *Use, name string, start int) *SyntaxError {
	separator, braced := ";", p.take("{")
	if braced {
		separator = ","
	}
	var values []rule.Literal
	for more := true; more; more = p.take(separator) {
		p.expect(use, &name)
		literal, err := p.literal()
		if err != nil {
			return err
		}
		values = append(values, literal)
	}
	if braced && !p.take("}") {
		return p.failf(p.at, "expected , or } in the list")
	}
	if err := use.set(name, values); err != nil {
		return p.failf(start, "%v", err)
	}
	return nil
}

func (p *parser) literal() (rule.Literal, *SyntaxError) {
	p.skipSpace()
	switch first, _ := utf8.DecodeRuneInString(p.text[p.at:]); first {
	case '"', '`':
		quoted, err := strconv.QuotedPrefix(p.text[p.at:])
		if err != nil {
			return rule.Literal{}, p.failf(p.at,
				`this string is not closed, or has an escape that Go does not know; between backticks, \ needs no escape`)
		}
		text, err := strconv.Unquote(quoted)
		if err != nil || !utf8.ValidString(text) {
			return rule.Literal{}, p.failf(p.at, "this string is not valid UTF-8")
		}
		p.at += len(quoted)
		return rule.Literal{Text: text, Quoted: true}, nil
	case '\'':
		return rule.Literal{}, p.failf(p.at, "single quotes do not quote in a marker; use double quotes or backticks")
	case '“', '”', '‘', '’':
		return rule.Literal{}, p.failf(p.at,
			`curly quotes do not quote in a marker (gofmt writes them for two backticks or two apostrophes); use "`)
	}
	text, start := p.until(func(r rune) bool { return strings.ContainsRune(",;{}", r) })
	switch {
	case text == "":
		return rule.Literal{}, p.failf(start, `expected a value; write "" for an empty string`)
	case strings.HasPrefix(p.text[p.at:], "{"):
		return rule.Literal{}, p.failf(p.at, "a value that holds { must be in quotes or backticks")
	}
	return rule.Literal{Text: text}, nil
}
