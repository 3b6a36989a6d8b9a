package compile

import (
	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// costOptions make the newest estimator give a release's estimates. It has no versions, so what it has learnt since is
// overridden, or hidden from it by an edit of the checked rule.
func costOptions(release kube.Release) []cel.EnvOption {
	var overrides []checker.CostOption
	var edits editor
	if !release.Has(kube.GlobalMatchesCost) {
		overrides = append(overrides, checker.OverloadCostEstimate(overloads.Matches, nominalCost))
	}
	if !release.Has(kube.TrackedSizes) {
		overrides = append(overrides, checker.OverloadCostEstimate(untracked, sizeInSchema), checker.OverloadCostEstimate(sizedAs, sizeOfSecond))
		edits = append(edits, untrackSizes)
	}
	if !release.Has(kube.LibraryEquality) {
		overrides = append(overrides, checker.OverloadCostEstimate("string_to_url", urlOfUnknownSize))
		edits = append(edits, hideEquality)
	}
	return []cel.EnvOption{cel.CostEstimatorOptions(overrides...), cel.ASTValidators(edits)}
}

func nominalCost(checker.CostEstimator, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: checker.FixedCostEstimate(1)}
}

func urlOfUnknownSize(server checker.CostEstimator, target *checker.AstNode, args []checker.AstNode) *checker.CallEstimate {
	return &checker.CallEstimate{CostEstimate: server.EstimateCallCost("url", "string_to_url", target, args).CostEstimate}
}

// editor edits a checked rule. It is the last validator, because no other hook lies between the server's checking of a
// rule and its estimate.
type editor []func(*ast.AST)

func (editor) Name() string { return "crdcel.editor" }

func (edits editor) Validate(_ *cel.Env, _ cel.ValidatorConfig, checked *ast.AST, _ *cel.Issues) {
	for _, edit := range edits {
		edit(checked)
	}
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
