package compile

import (
	"cmp"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	celtypes "github.com/google/cel-go/common/types"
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
func untrackSizes(checked *ast.AST, paths operandPaths) {
	s := &sizeEditor{AST: checked, lastID: ast.MaxID(checked), paths: paths}
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.CallKind {
			s.editCall(e)
		} else if c := e.AsComprehension(); e.Kind() == ast.ComprehensionKind {
			e.SetKindCase(factory.NewComprehension(
				e.ID(), s.withPath(c.IterRange()), c.IterVar(), c.AccuVar(), c.AccuInit(), c.LoopCondition(), c.LoopStep(), c.Result()))
		}
	}))
}

type sizeEditor struct {
	*ast.AST
	lastID int64
	paths  operandPaths
}

func (s *sizeEditor) editCall(e ast.Expr) {
	call := e.AsCall()
	name, operands := call.FunctionName(), operandsOf(call)
	for i, operand := range operands {
		operands[i] = s.withPath(operand)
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
}

// withPath returns e, at the same cost, with a path spelt out after it. Selecting from a dyn is free.
func (s *sizeEditor) withPath(e ast.Expr) ast.Expr {
	path := s.paths[e.ID()]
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
