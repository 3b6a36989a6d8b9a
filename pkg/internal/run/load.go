package run

import (
	"context"
	"go/parser"
	"go/token"
	"os"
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
	config.Env = append([]string{"GOGC=400"}, os.Environ()...) // go list is short-lived, and a tenth of its time is collecting.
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
	for _, root := range roots {
		if err := parseOverlay(root, fset, request.Overlay); err != nil {
			return nil, err
		}
	}
	return runtime, nil
}

// parseOverlay gives a package with edited files its syntax, which controller-tools would read from disk.
func parseOverlay(pkg *packages.Package, fset *token.FileSet, overlay map[string][]byte) error {
	if !slices.ContainsFunc(pkg.CompiledGoFiles, func(path string) bool { return overlay[path] != nil }) {
		return nil
	}
	for _, path := range pkg.CompiledGoFiles {
		content, err := overlay[path], error(nil)
		if content == nil {
			if content, err = os.ReadFile(path); err != nil {
				return err
			}
		}
		file, err := parser.ParseFile(fset, path, content, parser.ParseComments)
		if err != nil {
			return err
		}
		pkg.Syntax = append(pkg.Syntax, file)
	}
	return nil
}

// irrelevant reports whether a file of an imported package is known to hold nothing that a generator reads.
func irrelevant(pkg, file string) bool {
	switch {
	case strings.HasPrefix(pkg, "k8s.io/api/"), strings.HasPrefix(pkg, "k8s.io/apimachinery/"), strings.HasPrefix(pkg, "k8s.io/apiextensions-api"):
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
