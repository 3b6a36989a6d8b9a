package jsonschema

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// portablePattern returns a regular expression that ECMAScript with the u flag and Go both read as Go reads an RE2 one. A class of
// Unicode letters becomes all or none of what lies past ASCII, as the side says. It is false for what ECMAScript cannot say.
func portablePattern(re2 string, e side) (pattern string, isPortable bool) {
	tree, err := syntax.Parse(re2, syntax.Perl)
	if err != nil {
		return "", false
	}
	p := patternPrinter{side: e}
	if p.print(tree); p.failed {
		return "", false
	}
	return p.String(), true
}

type patternPrinter struct {
	strings.Builder
	side   side
	failed bool
}

var plainOperators = map[syntax.Op]string{
	syntax.OpNoMatch: `[^\s\S]`, syntax.OpEmptyMatch: "(?:)", syntax.OpAnyChar: `[\s\S]`, syntax.OpAnyCharNotNL: `[^\n]`,
	syntax.OpBeginText: "^", syntax.OpEndText: "$", syntax.OpWordBoundary: `\b`, syntax.OpNoWordBoundary: `\B`,
}

var repeatOperators = map[syntax.Op]string{syntax.OpStar: "*", syntax.OpPlus: "+", syntax.OpQuest: "?"}

func (p *patternPrinter) print(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			p.literal(r, re.Flags&syntax.FoldCase != 0)
		}
	case syntax.OpCharClass:
		p.class(re.Rune)
	case syntax.OpCapture:
		p.group(re.Sub[0])
	case syntax.OpStar, syntax.OpPlus, syntax.OpQuest, syntax.OpRepeat:
		p.repeat(re)
	case syntax.OpConcat:
		for _, part := range re.Sub {
			if part.Op == syntax.OpAlternate {
				p.group(part)
			} else {
				p.print(part)
			}
		}
	case syntax.OpAlternate:
		for i, part := range re.Sub {
			if i > 0 {
				p.WriteString("|")
			}
			p.print(part)
		}
	default:
		// The rest are the anchors of (?m).
		p.WriteString(plainOperators[re.Op])
		p.failed = p.failed || plainOperators[re.Op] == ""
	}
}

func (p *patternPrinter) group(re *syntax.Regexp) {
	p.WriteString("(")
	p.print(re)
	p.WriteString(")")
}

func (p *patternPrinter) repeat(re *syntax.Regexp) {
	switch part := re.Sub[0]; {
	case part.Op == syntax.OpLiteral && len(part.Rune) == 1, part.Op == syntax.OpCharClass, part.Op == syntax.OpCapture,
		part.Op == syntax.OpAnyChar, part.Op == syntax.OpAnyCharNotNL:
		p.print(part)
	default:
		p.group(part)
	}
	switch {
	case re.Op != syntax.OpRepeat:
		p.WriteString(repeatOperators[re.Op])
	case re.Max < 0:
		fmt.Fprintf(&p.Builder, "{%d,}", re.Min)
	case re.Max == re.Min:
		fmt.Fprintf(&p.Builder, "{%d}", re.Min)
	default:
		fmt.Fprintf(&p.Builder, "{%d,%d}", re.Min, re.Max)
	}
}

func (p *patternPrinter) literal(r rune, foldsCase bool) {
	if !foldsCase || unicode.SimpleFold(r) == r {
		p.WriteString(escaped(r, `\.+*?()|[]{}^$`))
		return
	}
	p.WriteString("[" + string(r))
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		p.WriteRune(other)
	}
	p.WriteString("]")
}

// class prints the ranges of a character class, which are pairs of their first and last characters.
func (p *patternPrinter) class(ranges []rune) {
	const mostRanges = 32
	isHard := func(r rune) bool {
		return r > unicode.MaxASCII && r != unicode.MaxRune && (r > 0xD7FF || len(ranges) > 2*mostRanges)
	}
	if slices.ContainsFunc(ranges, isHard) {
		ranges = asciiRanges(ranges)
		if p.side == atLeast {
			ranges = append(ranges, unicode.MaxASCII+1, unicode.MaxRune)
		}
	}
	opening := "["
	if len(ranges) > 0 && ranges[len(ranges)-1] == unicode.MaxRune {
		opening, ranges = "[^", complement(ranges)
	}
	if len(ranges) == 0 {
		p.WriteString(map[string]string{"[": plainOperators[syntax.OpNoMatch], "[^": plainOperators[syntax.OpAnyChar]}[opening])
		return
	}
	p.WriteString(opening)
	for bounds := range slices.Chunk(ranges, 2) {
		if p.WriteString(escaped(bounds[0], `\[]^-`)); bounds[1] > bounds[0]+1 {
			p.WriteString("-")
		}
		if bounds[1] > bounds[0] {
			p.WriteString(escaped(bounds[1], `\[]^-`))
		}
	}
	p.WriteString("]")
}

func asciiRanges(ranges []rune) (ascii []rune) {
	for bounds := range slices.Chunk(ranges, 2) {
		if bounds[0] <= unicode.MaxASCII {
			ascii = append(ascii, bounds[0], min(bounds[1], unicode.MaxASCII))
		}
	}
	return ascii
}

// complement returns the ranges between some that end with the last character.
func complement(ranges []rune) (between []rune) {
	var next rune
	for bounds := range slices.Chunk(ranges, 2) {
		if bounds[0] > next {
			between = append(between, next, bounds[0]-1)
		}
		next = bounds[1] + 1
	}
	return between
}

func escaped(r rune, special string) string {
	switch {
	case strings.ContainsRune(special, r):
		return `\` + string(r)
	case unicode.IsControl(r):
		return fmt.Sprintf(`\x%02x`, r)
	}
	return string(r)
}
