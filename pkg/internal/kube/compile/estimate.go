package compile

import (
	"cmp"

	"github.com/google/cel-go/checker"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// unscaled is a result that lacks its Cost.
type unscaled struct {
	Result
	// fitInRequest is how many values the server assumes below a list or map with no bound.
	fitInRequest uint64
}

// estimate prices a rule as a release does, with the sizes that the type of self has.
func (c *checked) estimate(release kube.Release, self *apiservercel.DeclType) unscaled {
	server := &library.CostEstimator{SizeEstimator: declaredSizes{self}}
	price := func(e *checkedExpression) (cost uint64, refusal string) {
		if e.tree == nil {
			return 0, e.refusal
		}
		seen, estimator := once(&e.views, release, func() view { return viewOf(e.tree, release) }), checker.CostEstimator(server)
		if seen.latePaths != nil {
			estimator = lateEstimator{server, seen.latePaths}
		}
		estimate, err := libraryOf(c.release).EstimateCost(seen.tree, estimator, costOptions(release)...)
		if err != nil {
			return 0, cmp.Or(e.refusal, err.Error())
		}
		return estimate.Max, e.refusal
	}
	var result unscaled
	result.OnceCost, result.Error = price(&c.rule)
	result.MessageCost, result.MessageError = price(&c.message)
	if self != nil {
		leastEntry := self.MinSerializedSize + int64(len(","))
		result.fitInRequest = uint64(celconfig.MaxRequestSizeBytes / leastEntry) //nolint:gosec // Sizes are positive.
	}
	return result
}

// declaredSizes gives the estimator the size of a value at a path.
type declaredSizes struct{ self *apiservercel.DeclType }

// EstimateSize takes every path to start at self, whichever variable it names, because the server does.
func (d declaredSizes) EstimateSize(value checker.AstNode) *checker.SizeEstimate {
	path, declared := value.Path(), d.self
	if len(path) == 0 {
		return nil
	}
	for _, step := range path[1:] {
		if declared = stepInto(declared, step); declared == nil {
			return nil
		}
	}
	return &checker.SizeEstimate{Max: uint64(declared.MaxElements)} //nolint:gosec // Sizes are positive.
}

func (declaredSizes) EstimateCallCost(string, string, *checker.AstNode, []checker.AstNode) *checker.CallEstimate {
	return nil
}

func stepInto(declared *apiservercel.DeclType, step string) *apiservercel.DeclType {
	switch field := declared.Fields[step]; {
	case step == "@keys":
		return declared.KeyType
	case step == "@items", step == "@values":
		return declared.ElemType
	case field != nil:
		return field.Type
	}
	return nil
}
