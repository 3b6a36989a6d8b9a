package lint

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

func jsonSize[T any](value T) int {
	text, _ := json.Marshal(value) // What cannot be encoded is reported when it is written.
	return len(text)
}

func kibibytes(size int) int { return (size + 1023) >> 10 }

// checkSize reports a CRD that is too large to send, to store, or for kubectl apply to keep a copy of.
func checkSize(crd *schema.CRD, definition *apiextensionsv1.CustomResourceDefinition, problems *report.List) {
	// The protobuf size is quick to get, and JSON is not four times as long.
	if definition.Size() < kube.AnnotationBytes/4 {
		return
	}
	size := jsonSize(definition)
	add := func(severity diag.Severity, limit int, refusal string) *diag.Diagnostic {
		d := problems.Addf(severity, crd.Pos, diag.CodeCRDSize, "%s is %d KiB as JSON, and %s", definition.Name, kibibytes(size), refusal)
		d.Fix = trimFix(crd, size-limit)
		return d
	}
	switch copies := schemaCopies(definition); {
	case size > kube.RequestBytes:
		add(diag.Error, min(kube.EtcdBytes*copies, kube.RequestBytes), "the server refuses more than 3 MiB; etcd by default stores 1.5 MiB")
	case size > kube.EtcdBytes*copies:
		add(diag.Warning, kube.EtcdBytes*copies, "etcd by default stores no more than 1.5 MiB")
	case size > kube.AnnotationBytes:
		d := add(diag.Warning, kube.AnnotationBytes, "client-side kubectl apply refuses more than 256 KiB")
		d.Fix = "install it with kubectl apply --server-side, or " + d.Fix
	}
}

// schemaCopies returns how many versions share one stored schema: all if they are equal, and else 1.
func schemaCopies(definition *apiextensionsv1.CustomResourceDefinition) int {
	versions := definition.Spec.Versions
	if slices.ContainsFunc(versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !reflect.DeepEqual(v.Schema, versions[0].Schema)
	}) {
		return 1
	}
	return len(versions)
}

// subtree is a field, and the bytes of the descriptions below all of its uses.
type subtree struct {
	field *rule.Node
	decl  *schema.Decl
	bytes int
}

// trimFix names the heaviest subtrees, as many as it takes to save some bytes.
func trimFix(crd *schema.CRD, excess int) string {
	isImported := func(v *schema.Version, n *rule.Node) bool {
		return v.Decl(n).Package != nil && v.Decl(n).Package.Imported
	}
	// Users miss the descriptions of imported types least.
	heaviest, enough := heaviestSubtrees(crd, excess, func(v *schema.Version, n *rule.Node) bool {
		return !isImported(v, n) && !schema.Any(n, func(below *rule.Node) bool { return below != n && below.IsField() && !isImported(v, below) })
	})
	if !enough {
		isOwnTopField := func(v *schema.Version, n *rule.Node) bool { return n.Parent.Parent == nil && !isImported(v, n) }
		heaviest, enough = heaviestSubtrees(crd, excess, isOwnTopField)
	}
	fix, marker := "cut the descriptions of the heaviest subtrees, or all with crd:maxDescLen=N:", ": +cel:trimDescriptions"
	if !enough {
		fix = "take fields out with +cel:omit, or serve fewer versions; cutting the descriptions is not enough:"
	}
	if len(crd.Versions) > 0 && crd.Versions[0].Package == nil {
		marker = ""
	}
	for _, s := range heaviest {
		fix += fmt.Sprintf("\n%s, %d KiB (%s)%s", s.field, kibibytes(s.bytes), report.Where(s.decl.Pos), marker)
	}
	return fix
}

func heaviestSubtrees(crd *schema.CRD, excess int, isCandidate func(*schema.Version, *rule.Node) bool) (heaviest []subtree, enough bool) {
	var all []subtree
	for _, v := range crd.Versions {
		for n := range v.Nodes() {
			if !n.IsField() || !isCandidate(v, n) {
				continue
			}
			i := slices.IndexFunc(all, func(s subtree) bool { return s.decl.Pos == v.Decl(n).Pos })
			if i < 0 {
				i, all = len(all), append(all, subtree{field: n, decl: v.Decl(n)})
			}
			for below := range schema.Subtree(n) {
				if below != n && below.Schema.Description != "" {
					all[i].bytes += len(`"description":,`) + jsonSize(below.Schema.Description)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b subtree) int { return cmp.Compare(b.bytes, a.bytes) })
	for _, s := range all {
		if excess > 0 && s.bytes > 0 {
			heaviest, excess = append(heaviest, s), excess-s.bytes
		}
	}
	return heaviest, excess <= 0
}
