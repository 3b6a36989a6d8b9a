// Package diff finds what was tightened between two sets of CRDs, and says which updates each tightening blocks on an
// object that was stored before it.
package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Compare returns the tightenings from older to newer, as servers from the floor upward treat them. It fails if there
// is nothing to compare.
func Compare(older, newer []*schema.CRD, floor kube.Release) ([]Finding, error) {
	if _, err := byName("OLD", older); err != nil {
		return nil, err
	}
	successors, err := byName("NEW", newer)
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(older, func(crd *schema.CRD) bool { return successors[crd.Definition.Name] != nil }) {
		return nil, fmt.Errorf("OLD and NEW have no CRD in common: OLD has %s, and NEW has %s", older[0].Definition.Name, newer[0].Definition.Name)
	}
	var findings []Finding
	for _, before := range older {
		findings = append(findings, compareCRD(before, successors[before.Definition.Name], floor)...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.CRD, b.CRD), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Path, b.Path))
	})
	return findings, nil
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

func compareCRD(before, after *schema.CRD, floor kube.Release) []Finding {
	var findings []Finding
	unknown := func(at diag.Position, version, change, reason string) {
		findings = append(findings, Finding{Position: at, CRD: before.Definition.Name, Version: version, Change: change, Verdict: Unknown, Reason: reason})
	}
	if after == nil {
		unknown(before.Pos, "", "the CRD is removed", "deleting a CRD deletes its objects")
		return findings
	}
	if was, is := before.Definition.Spec.Scope, after.Definition.Spec.Scope; was != is {
		unknown(after.Pos, "", fmt.Sprintf("the scope changes from %s to %s", was, is), "the server refuses this change to an installed CRD")
	}
	for _, old := range before.Definition.Spec.Versions {
		versions := after.Definition.Spec.Versions
		i := slices.IndexFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == old.Name })
		was, is := schemaOf(before, old.Name), schemaOf(after, old.Name)
		switch {
		case i < 0:
			unknown(after.Pos, old.Name, "the version is removed", "its clients fail, and the server refuses the CRD while status.storedVersions lists it")
		case !versions[i].Served && old.Served:
			unknown(after.Pos, old.Name, "the version is no longer served", "every request of a client that still uses it fails")
		case !versions[i].Served:
		case was == nil || is == nil:
			unknown(after.Pos, old.Name, "the version has no schema on one side", "there is nothing to compare")
		default:
			findings = append(findings, compareVersion(before.Definition.Name, was, is, floor)...)
		}
	}
	return findings
}

func schemaOf(crd *schema.CRD, version string) *schema.Version {
	if i := slices.IndexFunc(crd.Versions, func(v *schema.Version) bool { return v.Name == version }); i >= 0 {
		return crd.Versions[i]
	}
	return nil
}
