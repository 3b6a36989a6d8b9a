// Package diff finds what was tightened between two sets of CRDs, and says which updates each tightening blocks on an
// object that was stored before it. It also finds the changes that lose data or break clients.
package diff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Compare returns the findings from older to newer, as servers from the floor upward treat them. It fails if there
// is nothing to compare.
func Compare(ctx context.Context, older, newer []*schema.CRD, floor kube.Release) ([]Finding, error) {
	if _, err := byName("OLD", older); err != nil {
		return nil, err
	}
	successors, err := byName("NEW", newer)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(older, func(crd *schema.CRD) bool { return successors[crd.Definition.Name] != nil }) {
		return nil, fmt.Errorf("OLD and NEW have no CRD in common: OLD has %s, and NEW has %s",
			older[0].Definition.Name, newer[0].Definition.Name)
	}
	byCRD := make([][]Finding, len(older))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, before := range older {
		group.Go(report.Recovering(before.Definition.Name, func() error {
			byCRD[i] = compareCRD(ctx, before, successors[before.Definition.Name], floor)
			return context.Cause(ctx)
		}))
	}
	err = group.Wait()
	findings := slices.Concat(byCRD...)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.CRD, b.CRD), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Path, b.Path))
	})
	return findings, err
}

func byName(side string, crds []*schema.CRD) (map[string]*schema.CRD, error) {
	if len(crds) == 0 {
		return nil, errors.New(side + " holds no CRD")
	}
	named := map[string]*schema.CRD{}
	for _, crd := range crds {
		name := crd.Definition.Name
		if first := named[name]; first != nil {
			return nil, fmt.Errorf("%s holds %s twice: at %s and at %s", side, name, report.Where(first.Pos), report.Where(crd.Pos))
		}
		named[name] = crd
	}
	return named, nil
}
