package compile

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// The estimator has no versions. To give another release's estimates, what differs there is overridden by costOptions,
// or hidden from it by viewOf.

func costOptions(release kube.Release) []checker.CostOption {
	var overrides []checker.CostOption
	if !release.Has(kube.GlobalMatchesCost) {
		overrides = append(overrides, checker.OverloadCostEstimate(overloads.Matches, nominalCost))
	}
	if !release.Has(kube.TrackedSizes) {
		overrides = append(overrides, checker.OverloadCostEstimate(untracked, sizeInSchema), checker.OverloadCostEstimate(sizedAs, sizeOfSecond))
	}
	if !release.Has(kube.LibraryEquality) {
		overrides = append(overrides, checker.OverloadCostEstimate("string_to_url", urlOfUnknownSize))
	}
	return overrides
}

// view is a checked rule as a release's estimator is to see it.
type view struct {
	tree *cel.Ast
	// latePaths are set for a release that has kube.LateSizes.
	latePaths operandPaths
}

func viewOf(tree *cel.Ast, release kube.Release) view {
	if release.Has(kube.TrackedSizes) && !release.Has(kube.LateSizes) {
		return view{tree: tree}
	}
	// cel-go copies only the native tree, and only an Ast can be estimated with a library's own options.
	copied := cel.CheckedExprToAst(nil)
	*copied.NativeRep() = *ast.Copy(tree.NativeRep())
	paths := pathsOf(tree.NativeRep(), release)
	if release.Has(kube.LateSizes) {
		chargeEverySelection(copied.NativeRep())
		return view{tree: copied, latePaths: paths}
	}
	untrackSizes(copied.NativeRep(), paths)
	if !release.Has(kube.LibraryEquality) {
		hideEquality(copied.NativeRep())
	}
	return view{tree: copied}
}

func nominalCost(checker.CostEstimator, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: checker.FixedCostEstimate(1)}
}

func urlOfUnknownSize(server checker.CostEstimator, target *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: server.EstimateCallCost("url", "string_to_url", target, args).CostEstimate}
}

var factory = ast.NewExprFactory()

// hideEquality turns == into !=, which Kubernetes' estimator leaves to cel-go's, where the two cost the same.
func hideEquality(checked *ast.AST) {
	ast.PostOrderVisit(checked.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if call := e.AsCall(); call.FunctionName() == operators.Equals {
			e.SetKindCase(factory.NewCall(e.ID(), operators.NotEquals, call.Args()...))
		}
	}))
}
