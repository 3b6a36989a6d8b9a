package source

import (
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Kubernetes 1.38 moves the types of CRDs to a module of their own, which controller-tools does not know.
const (
	movedTypes  = "k8s.io/apiextensions-api/"
	formerTypes = "k8s.io/apiextensions-apiserver/"
)

// formerPath returns the path under which controller-tools knows a package.
func formerPath(path string) string {
	if rest, isMoved := strings.CutPrefix(path, movedTypes); isMoved {
		return formerTypes + rest
	}
	return path
}

// repairsOf notes that the moved type JSON gets the schema of the former one.
func repairsOf(pkg *loader.Package, typeName string) []schema.Repair {
	if typeName != "JSON" || !strings.HasPrefix(loader.NonVendorPath(pkg.PkgPath), movedTypes) {
		return nil
	}
	const what = "kept the content of k8s.io/apiextensions-api's JSON, of which controller-gen makes a bare object"
	return []schema.Repair{{Kind: schema.MovedType, What: what}}
}
