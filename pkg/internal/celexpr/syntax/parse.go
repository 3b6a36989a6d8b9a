package syntax

import (
	"errors"
	"regexp"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
	"k8s.io/utils/lru"
)

var (
	celParser = sync.OnceValues(func() (*parser.Parser, error) { return parser.NewParser(parser.EnableOptionalSyntax(true)) })
	// parsed holds the latest trees by text, since a type's rules come up at each use of the type.
	parsed = lru.New(1 << 14)
)

// Parse reads a CEL expression.
func Parse(text string) (*Expr, error) {
	if cached, found := parsed.Get(text); found {
		return cached.(*Expr), nil
	}
	p, err := celParser()
	if err != nil {
		return nil, err
	}
	result, problems := p.Parse(common.NewTextSource(text))
	if len(problems.GetErrors()) > 0 {
		return nil, errors.New(problems.ToDisplayString())
	}
	tree := convert(result.Expr(), result.SourceInfo())
	if tree.Anywhere(isMalformedHas) {
		return nil, errors.New("has() takes one field, as in has(self.name)")
	}
	parsed.Add(text, tree)
	return tree, nil
}

// isMalformedHas finds what a parser that expands macros would refuse.
func isMalformedHas(e *Expr) bool {
	return e.Function() == Has && (len(e.Operands) != 1 || e.Operands[0].Kind != Select)
}

// convert turns cel-go's tree into ours.
func convert(from ast.Expr, source *ast.SourceInfo) *Expr {
	span, _ := source.GetOffsetRange(from.ID())
	e := Expr{Offset: int(span.Start)}
	add := func(operands ...ast.Expr) {
		for _, operand := range operands {
			e.Operands = append(e.Operands, convert(operand, source))
		}
	}
	noteOptional := func(index int, isOptional bool) {
		if isOptional {
			e.Optional = append(e.Optional, index)
		}
	}
	switch from.Kind() {
	case ast.IdentKind:
		e.Kind, e.Name = Ident, from.AsIdent()
	case ast.SelectKind:
		e.Kind, e.Name = Select, from.AsSelect().FieldName()
		add(from.AsSelect().Operand())
	case ast.CallKind:
		call := from.AsCall()
		if e.Kind, e.Name = Call, call.FunctionName(); call.IsMemberFunction() {
			e.Kind = Method
			add(call.Target())
		}
		add(call.Args()...)
	case ast.ListKind:
		e.Kind = List
		for i, item := range from.AsList().Elements() {
			add(item)
			noteOptional(i, slices.Contains(from.AsList().OptionalIndices(), int32(i))) //nolint:gosec // A rule is short.
		}
	case ast.MapKind:
		e.Kind = Map
		for i, entry := range from.AsMap().Entries() {
			add(entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
			noteOptional(i, entry.AsMapEntry().IsOptional())
		}
	case ast.StructKind:
		e.Kind, e.Name = Message, from.AsStruct().TypeName()
		for i, field := range from.AsStruct().Fields() {
			e.Operands = append(e.Operands, NewIdent(field.AsStructField().Name()))
			add(field.AsStructField().Value())
			noteOptional(i, field.AsStructField().IsOptional())
		}
	default:
		switch value := from.AsLiteral().(type) {
		case types.Bytes:
			e.Kind, e.Value = Literal, Bytes(value)
		case types.Null:
			e.Kind, e.Value = Literal, Null{}
		default:
			e.Kind, e.Value = Literal, value.Value()
		}
	}
	return New(e)
}

// wordOrSign is close enough to CEL's tokens: Range checks each guess by parsing it.
var wordOrSign = regexp.MustCompile(`\w+|\S`)

// Range returns the characters of a parsed text that spell one of its expressions, without parentheses around it.
func Range(text string, e *Expr) (start, end int, found bool) {
	// cel-go knows only where each operator, name and literal is. So the range grows from those until it reads as e.
	const mostTokensBeyond = 12
	first, last := len(text), 0
	e.Anywhere(func(inner *Expr) bool {
		first, last = min(first, inner.Offset), max(last, inner.Offset+1)
		if value, isText := inner.Value.(string); isText {
			last = max(last, inner.Offset+utf8.RuneCountInString(value))
		}
		return false
	})
	var starts, ends []int
	for _, token := range wordOrSign.FindAllStringIndex(text, -1) {
		from, to := utf8.RuneCountInString(text[:token[0]]), utf8.RuneCountInString(text[:token[1]])
		if from <= first {
			starts = append([]int{from}, starts[:min(len(starts), mostTokensBeyond)]...)
		}
		if to >= last && len(ends) < 2*mostTokensBeyond {
			ends = append(ends, to)
		}
	}
	characters := []rune(text)
	for _, start := range starts {
		for _, end := range ends {
			if part, err := Parse(string(characters[start:end])); err == nil && part.Is(e) {
				return start, end, true
			}
		}
	}
	return 0, 0, false
}
