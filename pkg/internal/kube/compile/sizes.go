package compile

import (
	"cmp"
	"maps"
	"slices"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	celtypes "github.com/google/cel-go/common/types"
	"github.com/google/cel-go/parser"
)

// Calls that cost nothing, and only tell the estimator a size.
const (
	// untracked(x) has the size that the schema gives x, or an unknown one.
	untracked = "@untracked"
	// sizedAs(x, y) has the size of y.
	sizedAs = "@sizedAs"
)

func sizeInSchema(server checker.CostEstimator, _ *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{ResultSize: cmp.Or(server.EstimateSize(args[0]), new(checker.UnknownSizeEstimate()))}
}

func sizeOfSecond(_ checker.CostEstimator, _ *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{ResultSize: args[1].ComputedSize()}
}

// untrackSizes edits a rule so that each operand has the size that it had before kube.TrackedSizes: the one at its path
// in the schema.
func untrackSizes(checked *ast.AST) {
	(&sizeEditor{AST: checked, lastID: ast.MaxID(checked), ranges: map[string]iterated{}}).visit(checked.Expr())
}

type sizeEditor struct {
	*ast.AST
	lastID int64
	// ranges holds what each macro's variable runs over.
	ranges map[string]iterated
}

type iterated struct {
	path []string
	kind celtypes.Kind
}

// visit edits the parts of e, and returns its path. As on the server, the paths below one variable may share memory,
// so that a later one overwrites an earlier one. That changes estimates, so the order and each plain append matter.
func (s *sizeEditor) visit(e ast.Expr) []string {
	switch e.Kind() {
	case ast.IdentKind:
		switch over, isVariable := s.ranges[e.AsIdent()]; {
		case !isVariable && e.AsIdent() != parser.HiddenAccumulatorName:
			return []string{e.AsIdent()}
		case over.kind == celtypes.ListKind:
			return append(over.path, "@items")
		case over.kind == celtypes.MapKind:
			return append(over.path, "@keys")
		}
	case ast.SelectKind:
		if path := s.visit(e.AsSelect().Operand()); !e.AsSelect().IsTestOnly() {
			return append(path, e.AsSelect().FieldName())
		}
	case ast.CallKind:
		return s.visitCall(e)
	case ast.ComprehensionKind:
		s.visitMacro(e)
	case ast.ListKind:
		for _, item := range e.AsList().Elements() {
			s.visit(item)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			s.visit(entry.AsMapEntry().Key())
			s.visit(entry.AsMapEntry().Value())
		}
	default:
	}
	return nil
}

func (s *sizeEditor) visitCall(e ast.Expr) (path []string) {
	call := e.AsCall()
	operands := slices.Clone(call.Args())
	if call.IsMemberFunction() {
		operands = append(operands, call.Target())
	}
	paths := make([][]string, len(operands))
	for i, operand := range operands {
		paths[i] = s.visit(operand)
	}
	name := call.FunctionName()
	for i, operand := range operands {
		operands[i] = s.withPath(operand, paths[i])
		if name == operators.Equals || name == operators.NotEquals {
			operands[i] = s.compared(operands[i])
		}
	}
	if name == overloads.TypeConvertDyn {
		name = "@dyn" // The estimator looks through this function by its name.
	}
	if last := len(operands) - 1; call.IsMemberFunction() {
		e.SetKindCase(factory.NewMemberCall(e.ID(), name, operands[last], operands[:last]...))
	} else {
		e.SetKindCase(factory.NewCall(e.ID(), name, operands...))
	}
	for _, overload := range s.GetOverloadIDs(e.ID()) {
		switch overload {
		case overloads.IndexList:
			path = append(paths[0], "@items") //nolint:gocritic // See visit.
		case overloads.IndexMap:
			path = append(paths[0], "@values") //nolint:gocritic // See visit.
		}
	}
	return path
}

func (s *sizeEditor) visitMacro(e ast.Expr) {
	c := e.AsComprehension()
	path := s.visit(c.IterRange())
	s.visit(c.AccuInit())
	outer := s.ranges
	s.ranges = maps.Clone(outer)
	s.ranges[c.IterVar()] = iterated{path: path, kind: s.GetType(c.IterRange().ID()).Kind()}
	s.visit(c.LoopCondition())
	s.visit(c.LoopStep())
	s.ranges = outer
	s.visit(c.Result())
	e.SetKindCase(factory.NewComprehension(e.ID(), s.withPath(c.IterRange(), path), c.IterVar(), c.AccuVar(), c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result()))
}

// withPath returns e, at the same cost, with a path spelt out after it. Selecting from a dyn is free.
func (s *sizeEditor) withPath(e ast.Expr, path []string) ast.Expr {
	if len(path) == 0 {
		return e
	}
	result := s.call(untracked, celtypes.DynType, e)
	for _, step := range path {
		s.lastID++
		result = factory.NewSelect(s.lastID, result, step)
	}
	s.SetType(result.ID(), s.GetType(e.ID()))
	return result
}

// compared returns an operand of == or !=, the only functions whose cost depends on the size of an optional or a bool.
func (s *sizeEditor) compared(e ast.Expr) ast.Expr {
	switch t := s.GetType(e.ID()); {
	case t.TypeName() == celtypes.OptionalType.TypeName():
		return s.call(untracked, t, e)
	case e.Kind() == ast.ComprehensionKind:
		// Even the bool of all() was as large as the range. Under the range's ID, a literal has its size but not its cost.
		over := e.AsComprehension().IterRange()
		return s.call(sizedAs, t, e, factory.NewLiteral(over.ID(), make(celtypes.Bytes, over.AsList().Size()+over.AsMap().Size())))
	}
	return e
}

func (s *sizeEditor) call(name string, result *celtypes.Type, args ...ast.Expr) ast.Expr {
	s.lastID++
	s.SetType(s.lastID, result)
	s.SetReference(s.lastID, ast.NewFunctionReference(name))
	return factory.NewCall(s.lastID, name, args...)
}
