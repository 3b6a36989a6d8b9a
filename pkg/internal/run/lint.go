package run

import (
	"context"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Lint is Generate. If the request sets no gates, it adds the CRDs with all gates on, and the problems that only those have.
func Lint(ctx context.Context, request Request) Outcome {
	outcome := Generate(ctx, request)
	if request.Gates != nil || !outcome.HasGates {
		return outcome
	}
	request.Gates = schema.Gates{schema.AllGates: true}
	problems, allOn := slices.Clone(outcome.Problems), Generate(ctx, request)
	for _, d := range allOn.Problems {
		if !slices.ContainsFunc(outcome.Problems, func(known diag.Diagnostic) bool { return known.Position == d.Position && known.Code == d.Code }) {
			d.Message = "with all gates on, " + d.Message
			problems = append(problems, d)
		}
	}
	outcome.CRDs, outcome.Unfiltered = append(outcome.CRDs, allOn.CRDs...), append(outcome.Unfiltered, allOn.Unfiltered...)
	outcome.Problems = problems.Finalize(report.Policy{})
	return outcome
}
