package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Dialect is a way to write expressions. Each adds only the parentheses that are needed.
type Dialect struct {
	// quote writes a string, and quotePattern the regex of a matches().
	quote, quotePattern func(string) string
}

// The dialects.
var (
	// CRD is for the rules of a CRD, whose YAML needs no escapes for single quotes.
	CRD = Dialect{quote: Quote, quotePattern: rawIfPlainer}
	// Marker is for the value of a marker. It avoids two single quotes in a row, which gofmt makes a curly quote.
	Marker = Dialect{quote: quoteInMarker, quotePattern: quoteInMarker}
	// Report is for messages about a rule.
	Report = Dialect{quote: strconv.Quote, quotePattern: strconv.Quote}
)

var toSingleQuotes = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `'`, `\'`)

// Quote returns a string literal in single quotes.
func Quote(text string) string {
	// CEL's escapes are Go's; only the quotes differ.
	quoted := strconv.Quote(text)
	return "'" + toSingleQuotes.Replace(quoted[1:len(quoted)-1]) + "'"
}

func quoteInMarker(text string) string {
	if text == "" {
		return `""`
	}
	return Quote(text)
}

func rawIfPlainer(pattern string) string {
	needsEscape := func(r rune) bool { return r == '\'' || !unicode.IsPrint(r) }
	if strings.Contains(pattern, `\`) && !strings.HasSuffix(pattern, `\`) && !strings.ContainsFunc(pattern, needsEscape) {
		return "r'" + pattern + "'"
	}
	return Quote(pattern)
}

// Policy returns the text of a rule for a ValidatingAdmissionPolicy, where self and oldSelf have other names.
func Policy(e *Expr) string {
	for _, names := range [][2]string{{"self", "object"}, {"oldSelf", "oldObject"}} {
		if own, other := NewIdent(names[0]), NewIdent(names[1]); e.Names(other.Name) {
			// A macro of the author's has a variable of that name, and would capture it.
			e = NewCall(Index, New(Expr{Kind: Method, Name: "map", Operands: []*Expr{NewList(other), own, e}}), NewLiteral(int64(0)))
		} else {
			e = e.Substitute(own.Name, other)
		}
	}
	return CRD.Print(e)
}

// String returns the expression as a message shows it.
func (e *Expr) String() string { return Report.Print(e) }

// Print returns an expression's text.
func (d Dialect) Print(e *Expr) string {
	p := printer{Dialect: d}
	p.out.Grow(e.length)
	p.print(e, conditional)
	return p.out.String()
}

// precedence orders CEL's operators from the loosest to the tightest.
type precedence int

const (
	conditional precedence = iota
	disjunction
	conjunction
	relation
	sum
	product
	unary
	primary
)

func precedenceOf(e *Expr) precedence {
	switch e.Function() {
	case Conditional:
		return conditional
	case Or:
		return disjunction
	case And:
		return conjunction
	case Equals, NotEquals, Less, LessEquals, Greater, GreaterEquals, In:
		return relation
	case Add, Subtract:
		return sum
	case Multiply, Divide, Modulo:
		return product
	case Not, Negate:
		return unary
	}
	if e.Kind == Literal && strings.HasPrefix(numberText(e.Value), "-") {
		return unary
	}
	return primary
}

type printer struct {
	Dialect
	out strings.Builder
}

// print puts parentheses around an expression that binds less tightly than its place needs.
func (p *printer) print(e *Expr, needed precedence) {
	if precedenceOf(e) < needed {
		p.out.WriteString("(")
		defer p.out.WriteString(")")
	}
	switch e.Kind {
	case Ident:
		p.out.WriteString(e.Name)
	case Literal:
		p.out.WriteString(p.literal(e.Value))
	case Select:
		p.after(e.Operands[0], primary, "."+fieldText(e.Name))
	case Call:
		p.call(e)
	case Method:
		p.method(e)
	case List:
		p.entries(e, "[", 1, "]")
	case Map, Message:
		p.entries(e, e.Name+"{", 2, "}")
	}
}

// after prints an expression, and then some text.
func (p *printer) after(e *Expr, needed precedence, text string) {
	p.print(e, needed)
	p.out.WriteString(text)
}

func (p *printer) joined(operands []*Expr, needed precedence, separator string) {
	for i, operand := range operands {
		if i > 0 {
			p.out.WriteString(separator)
		}
		p.print(operand, needed)
	}
}

func (p *printer) call(e *Expr) {
	operands, symbol := e.Operands, symbolOf(e.Name)
	switch own := precedenceOf(e); {
	case e.Name == OptSelect:
		name, _ := operands[1].Value.(string)
		p.after(operands[0], primary, ".?"+fieldText(name))
	case e.Name == Index:
		p.after(operands[0], primary, "[")
		p.after(operands[1], conditional, "]")
	case e.Name == OptIndex:
		p.after(operands[0], primary, "[?")
		p.after(operands[1], conditional, "]")
	case own == conditional:
		p.after(operands[0], disjunction, " ? ")
		p.after(operands[1], disjunction, " : ")
		p.print(operands[2], conditional)
	case e.IsJunction():
		p.joined(operands, own, " "+symbol+" ")
	case own == relation:
		p.joined(operands, sum, " "+symbol+" ")
	case own == sum, own == product:
		p.after(operands[0], own, " "+symbol+" ")
		p.print(operands[1], own+1)
	case e.Name == Negate && startsWithNumber(operands[0]):
		p.out.WriteString("-(") // The sign would be read as the number's own.
		p.after(operands[0], conditional, ")")
	case own == unary:
		p.out.WriteString(symbol)
		p.print(operands[0], primary)
	default:
		p.out.WriteString(e.Name + "(")
		p.joined(operands, conditional, ", ")
		p.out.WriteString(")")
	}
}

func startsWithNumber(e *Expr) bool {
	for len(e.Operands) > 0 {
		e = e.Operands[0]
	}
	return numberText(e.Value) != ""
}

func (p *printer) method(e *Expr) {
	p.after(e.Operands[0], primary, "."+e.Name+"(")
	if pattern, isText := e.Operands[len(e.Operands)-1].Value.(string); isText && e.Name == "matches" && len(e.Operands) == 2 {
		p.out.WriteString(p.quotePattern(pattern))
	} else {
		p.joined(e.Operands[1:], conditional, ", ")
	}
	p.out.WriteString(")")
}

// entries prints the items of a list, or the pairs of a map or message.
func (p *printer) entries(e *Expr, opening string, operandsPerEntry int, closing string) {
	p.out.WriteString(opening)
	for i := range len(e.Operands) / operandsPerEntry {
		if i > 0 {
			p.out.WriteString(", ")
		}
		if slices.Contains(e.Optional, i) {
			p.out.WriteString("?")
		}
		p.joined(e.Operands[i*operandsPerEntry:][:operandsPerEntry], conditional, ": ")
	}
	p.out.WriteString(closing)
}

func (d Dialect) literal(value any) string {
	switch value := value.(type) {
	case string:
		return d.quote(value)
	case bool:
		return strconv.FormatBool(value)
	case Null:
		return "null"
	case Bytes:
		var escaped strings.Builder
		for _, b := range []byte(value) {
			fmt.Fprintf(&escaped, `\x%02x`, b)
		}
		return `b"` + escaped.String() + `"`
	}
	return numberText(value)
}

// numberText returns "" for what is no number.
func numberText(value any) string {
	switch value := value.(type) {
	case int64:
		return strconv.FormatInt(value, 10)
	case uint64:
		return strconv.FormatUint(value, 10) + "u"
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
		return text
	}
	return ""
}

var isIdentifier = regexp.MustCompile(`^[a-zA-Z_]\w*$`).MatchString

func fieldText(name string) string {
	if isIdentifier(name) && !slices.Contains([]string{"in", "null", "true", "false"}, name) {
		return name
	}
	return "`" + name + "`"
}

// ownLength returns about how many characters an expression takes besides its operands.
func (e *Expr) ownLength() int {
	const variable, quotes, separator, brackets = 5, 2, 2, 2
	switch text, isText := e.Value.(string); {
	case e.Kind == Ident && strings.HasPrefix(e.Name, freshPrefix):
		return variable // The length of a rule must not depend on how many were built before it.
	case e.Kind == Ident:
		return len(e.Name)
	case isText:
		return len(text) + quotes
	case e.Kind == Literal:
		return len(Report.literal(e.Value))
	case e.Kind == Select:
		return len(".") + len(e.Name)
	case e.Name == OptSelect:
		return 0 // The quotes of its name have been counted.
	case IsOperator(e.Name):
		return max(len(e.Name)*(len(e.Operands)-1), 1)
	}
	return len(e.Name) + brackets + separator*max(len(e.Operands)-1, 0)
}
