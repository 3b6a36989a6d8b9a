package run

import (
	"context"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
)

// load lists the packages. Without withCgo, go list neither runs cgo nor hashes every source file, which is half of
// its time.
func load(ctx context.Context, request Request, fset *token.FileSet, withCgo bool) (*genall.Runtime, error) {
	config := &packages.Config{Context: ctx, Fset: fset, BuildFlags: []string{"-tags=" + strings.Join(request.BuildTags, ",")}}
	if !withCgo {
		config.BuildFlags = append(config.BuildFlags, "-compiled=false")
	}
	runtime, err := genall.FromOptionsWithConfig(config, optionRegistry(), request.Args)
	if err != nil {
		return nil, err
	}
	roots := source.RawPackages(runtime.Roots)
	for pkg := range packages.Postorder(roots) {
		if !slices.Contains(roots, pkg) {
			pkg.CompiledGoFiles = slices.DeleteFunc(slices.Clone(pkg.CompiledGoFiles), func(file string) bool { return irrelevant(pkg.PkgPath, filepath.Base(file)) })
		}
	}
	return runtime, nil
}

// irrelevant reports whether a file of an imported package is known to hold nothing that a generator reads.
func irrelevant(pkg, file string) bool {
	switch {
	case strings.HasPrefix(pkg, "k8s.io/api/"), strings.HasPrefix(pkg, "k8s.io/apimachinery/"), strings.HasPrefix(pkg, "k8s.io/apiextensions-apiserver/"):
		// Only methods and tables, but most of these packages' text.
		return file == "generated.pb.go" || file == "types_swagger_doc_generated.go"
	case pkg == "net", pkg == "os/user":
		return strings.HasPrefix(file, "cgo_") || strings.HasPrefix(file, "getgrouplist_")
	}
	return false
}

// metCgo reports whether controller-tools stumbled on an import "C", which only a listing with cgo removes.
func metCgo(problems report.List) bool {
	return slices.ContainsFunc(problems, func(d diag.Diagnostic) bool { return d.Code == diag.CodeLoad && upstream.IsUnlistedImport(d.Message) })
}
