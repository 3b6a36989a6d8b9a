package run

import (
	"context"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/source"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// listing is the packages that go list has found. controller-tools parses and checks each when it first needs it.
type listing struct {
	*genall.Runtime
	fset *token.FileSet
	// listErrors are those that each package had before it was read.
	listErrors map[*packages.Package][]packages.Error
	hasErrors  bool
	// folders are those of all the packages.
	folders map[string]bool
	// overlay is that of the last run.
	overlay Overlay
}

// list returns nil after reporting a problem. Without withCgo, go list neither runs cgo nor hashes every source file,
// which is half of its time.
func list(ctx context.Context, request Request, overlay Overlay, withCgo bool, problems *report.List) *listing {
	if _, err := exec.LookPath("go"); err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "the go command is not on PATH, and crdcel needs it to find packages").
			Fix = "install Go, or add its bin folder to PATH"
		return nil
	}
	report.Doing(ctx, "loading packages")
	config := &packages.Config{Context: ctx, Dir: request.Dir, Fset: token.NewFileSet(), Overlay: overlay}
	config.Env = append([]string{"GOGC=400"}, os.Environ()...) // go list is short-lived, and a tenth of its time is collecting.
	if config.BuildFlags = []string{"-tags=" + strings.Join(request.BuildTags, ",")}; !withCgo {
		config.BuildFlags = append(config.BuildFlags, "-compiled=false")
	}
	runtime, err := genall.FromOptionsWithConfig(config, optionRegistry(), request.Args)
	if err != nil {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "%s", strings.Join(strings.Fields(err.Error()), " "))
		return nil
	}
	l := &listing{Runtime: runtime, fset: config.Fset, listErrors: map[*packages.Package][]packages.Error{}, folders: map[string]bool{}}
	roots := source.RawPackages(runtime.Roots)
	for pkg := range packages.Postorder(roots) {
		for i, err := range pkg.Errors {
			// go list gives paths from its own folder.
			if request.Dir != "" && strings.Contains(err.Pos, ".go:") && !filepath.IsAbs(err.Pos) {
				pkg.Errors[i].Pos = filepath.Join(request.Dir, err.Pos)
			}
		}
		l.listErrors[pkg], l.hasErrors, l.folders[pkg.Dir] = slices.Clip(pkg.Errors), l.hasErrors || len(pkg.Errors) > 0, true
		if !slices.Contains(roots, pkg) {
			isIrrelevant := func(file string) bool { return irrelevant(pkg.PkgPath, filepath.Base(file)) }
			pkg.CompiledGoFiles = slices.DeleteFunc(slices.Clone(pkg.CompiledGoFiles), isIrrelevant)
		}
	}
	return l
}

// irrelevant reports whether a file of an imported package is known to hold nothing that a generator reads.
func irrelevant(pkg, file string) bool {
	isBelow := func(prefix string) bool { return strings.HasPrefix(pkg, prefix) }
	switch {
	case isBelow("k8s.io/api/"), isBelow("k8s.io/apimachinery/"), isBelow("k8s.io/apiextensions-api"):
		// Only methods and tables, but most of these packages' text.
		return file == "generated.pb.go" || file == "types_swagger_doc_generated.go"
	case pkg == "net", pkg == "os/user":
		return strings.HasPrefix(file, "cgo_") || strings.HasPrefix(file, "getgrouplist_")
	}
	return false
}

// refresh forgets what the last run has read of the packages that may have changed, and of those that import one.
func (l *listing) refresh(overlay Overlay) {
	roots, isStale := source.RawPackages(l.Roots), map[*packages.Package]bool{}
	for pkg := range packages.Postorder(roots) {
		pkg.Errors = l.listErrors[pkg]
		isStale[pkg] = slices.Contains(roots, pkg) || overlay.edits(pkg) || l.overlay.edits(pkg)
		for _, imported := range pkg.Imports {
			isStale[pkg] = isStale[pkg] || isStale[imported]
		}
		if !isStale[pkg] {
			continue
		}
		for _, file := range pkg.Syntax {
			l.fset.RemoveFile(l.fset.File(file.FileStart))
		}
		if pkg.Syntax, pkg.Types, pkg.TypesInfo = nil, nil, nil; overlay.edits(pkg) {
			l.parse(pkg, overlay)
		}
	}
	l.overlay = overlay
	if l.Checker != nil {
		l.Checker = &loader.TypeChecker{NodeFilters: l.Checker.NodeFilters}
	}
}

func (o Overlay) edits(pkg *packages.Package) bool {
	return slices.ContainsFunc(pkg.CompiledGoFiles, func(path string) bool { return o[path] != nil })
}

// parse gives a package with edited files its syntax, which controller-tools would read from disk.
func (l *listing) parse(pkg *packages.Package, overlay Overlay) {
	for _, path := range pkg.CompiledGoFiles {
		var content any // For nil, the parser reads the file.
		if overlay[path] != nil {
			content = overlay[path]
		}
		file, err := parser.ParseFile(l.fset, path, content, parser.ParseComments)
		if err != nil {
			(&loader.Package{Package: pkg}).AddError(err)
		}
		if file != nil {
			pkg.Syntax = append(pkg.Syntax, file)
		}
	}
}

// lacksAnImport reports whether a file that has been checked imports a package which go list did not name.
func (l *listing) lacksAnImport() bool {
	for pkg := range packages.Postorder(source.RawPackages(l.Roots)) {
		isUnlisted := func(spec *ast.ImportSpec) bool {
			path, err := strconv.Unquote(spec.Path.Value)
			return err == nil && pkg.Imports[path] == nil
		}
		hasUnlisted := func(file *ast.File) bool { return slices.ContainsFunc(file.Imports, isUnlisted) }
		if pkg.Types != nil && slices.ContainsFunc(pkg.Syntax, hasUnlisted) {
			return true
		}
	}
	return false
}
