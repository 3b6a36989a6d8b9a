package compile

import (
	"slices"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	celtypes "github.com/google/cel-go/common/types"
	"k8s.io/apiserver/pkg/cel/library"
)

// lateEstimator is the estimator of a release that has kube.LateSizes.
type lateEstimator struct {
	*library.CostEstimator
	paths operandPaths
}

// nodeAt is an operand at another path.
type nodeAt struct {
	checker.AstNode
	path []string
}

func (n nodeAt) Path() []string { return n.path }

func (l lateEstimator) moved(n checker.AstNode) checker.AstNode {
	if path, isOperand := l.paths[n.Expr().ID()]; isOperand {
		return nodeAt{n, path}
	}
	return n
}

func (l lateEstimator) EstimateSize(n checker.AstNode) *checker.SizeEstimate {
	size := l.CostEstimator.EstimateSize(l.moved(n))
	if size == nil && n.Type().Kind() == celtypes.TypeKind {
		return new(checker.FixedSizeEstimate(1))
	}
	return size
}

// urlParts holds how many times longer than a URL each of its parts can be.
var urlParts = map[string]uint64{"getScheme": 1, "getHostname": 1, "getHost": 1, "getPort": 1, "getQuery": 1, "getEscapedPath": 3}

func (l lateEstimator) EstimateCallCost(function, overload string, target *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = l.moved(arg)
	}
	if target == nil {
		return l.CostEstimator.EstimateCallCost(function, overload, nil, args)
	}
	estimate := l.CostEstimator.EstimateCallCost(function, overload, new(l.moved(*target)), args)
	if size, factor := (*target).ComputedSize(), urlParts[function]; factor > 0 && size != nil {
		estimate.ResultSize = new(size.Multiply(checker.SizeEstimate{Min: 1, Max: factor}))
	}
	return estimate
}

// chargeEverySelection gives the operand of each selection a type from which selecting is not free.
func chargeEverySelection(checked *ast.AST) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.SelectKind && !e.AsSelect().IsTestOnly() {
			checked.SetType(e.AsSelect().Operand().ID(), celtypes.NewMapType(celtypes.DynType, celtypes.DynType))
		}
	}))
}
