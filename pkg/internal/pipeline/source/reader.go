// Package source reads markers from Go packages, and ties the schemas that controller-tools builds back to them.
//
// Scan finds the markers, and changes nothing. The rest is the adapter to controller-tools. It leaves schema generation
// to an unchanged crd.Parser, and only prepares what that parser sees: folded comment lines, stock markers in a fixed
// order, and aliases that keep their markers. No +cel: marker reaches the parser, so nothing of crdcel's can leak into
// another generator's output.
package source

import (
	"cmp"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Reader reads each package that a crd.Parser loads.
type Reader struct {
	Problems report.List
	// Validations are the stock markers that write a rule, in the packages that the user named.
	Validations []*schema.Validation
	// Unattached are the markers in those packages that stand on no field or type.
	Unattached []*schema.Span

	parser *crd.Parser
	// stock holds the definitions of the markers that the parser's owner registered.
	stock *toolmarkers.Registry
	// roots holds the files of the packages that the user named.
	roots map[string]bool
	types map[*types.TypeName]*typeDecl
	// waivers holds the codes that +cel:ignore names, by line; line 0 is the whole file.
	waivers map[diag.Position][]string
	// ends holds where each marker of the user's packages ends, by where it starts.
	ends map[diag.Position]diag.Position
	// deferred holds the keywords that controller-tools applied before it knew the type.
	deferred map[*schema.Keyword]bool
	// clashes are the pairs of fields that share a JSON name.
	clashes []clash
	// generated holds the stock markers that crdcel has written, by the +cel:generated above them.
	generated map[*schema.Span][]*schema.Span
	// packages are those that have been read, without their types, and used the types that some kind has a value of.
	packages []*schema.Package
	used     map[*typeDecl]bool
	// undo and unfold restore the types and the comments that were changed for the parser.
	undo, unfold []func()
	// gates are the declared feature gates, and gated the markers that name one and have not been checked yet.
	gates []string
	gated []*schema.Marker
	// needsConstants says that some marker takes the constants of a type, or is checked against them.
	needsConstants bool
}

// Attach makes the parser's packages pass through a new Reader. The parser must have its known types, and must not
// have loaded a package yet.
func Attach(parser *crd.Parser, roots []*loader.Package) (*Reader, error) {
	r := &Reader{
		parser: parser, stock: parser.Collector.Registry, roots: map[string]bool{},
		types: map[*types.TypeName]*typeDecl{}, waivers: map[diag.Position][]string{}, deferred: map[*schema.Keyword]bool{},
		ends: map[diag.Position]diag.Position{}, generated: map[*schema.Span][]*schema.Span{}, used: map[*typeDecl]bool{},
	}
	for _, target := range targets {
		if err := r.stock.Define(anchorName, target, anchor(0)); err != nil {
			return nil, err
		}
	}
	// A collector that another generator has used would answer from its cache.
	parser.Collector = &toolmarkers.Collector{Registry: r.stock}

	overrides := maps.Clone(parser.PackageOverrides)
	for pkg := range packages.Postorder(RawPackages(roots)) {
		path := loader.NonVendorPath(pkg.PkgPath)
		parser.PackageOverrides[path] = func(p *crd.Parser, pkg *loader.Package) {
			r.read(pkg)
			if override := overrides[formerPath(path)]; override != nil {
				override(p, pkg)
			} else {
				p.AddPackage(pkg)
			}
			r.unroll(pkg)
		}
	}
	for _, root := range roots {
		for _, file := range root.CompiledGoFiles {
			r.roots[file] = true
		}
	}
	return r, nil
}

// RawPackages unwraps packages for go/packages.
func RawPackages(roots []*loader.Package) []*packages.Package {
	raw := make([]*packages.Package, len(roots))
	for i, root := range roots {
		raw[i] = root.Package
	}
	return raw
}

// Detach restores the type information that the Reader changed, for the generators that run later.
func (r *Reader) Detach() {
	for _, undo := range r.undo {
		undo()
	}
	r.undo = nil
}

// Unfold restores the comments that the Reader has folded, for a later run on the same packages.
func (r *Reader) Unfold() {
	for _, unfold := range r.unfold {
		unfold()
	}
	r.unfold = nil
}

// Waived reports whether a +cel:ignore covers a diagnostic, or it is a warning about a package that was not named.
func (r *Reader) Waived(d diag.Diagnostic) bool {
	if d.Severity == diag.Warning && strings.HasSuffix(d.File, ".go") && !r.roots[d.File] {
		return true
	}
	return slices.Contains(r.waivers[diag.Position{File: d.File, Line: d.Line}], string(d.Code)) ||
		slices.Contains(r.waivers[diag.Position{File: d.File}], string(d.Code))
}

// SetEnds gives the diagnostics that are about a marker their End.
func (r *Reader) SetEnds(problems report.List) {
	for i, d := range problems {
		problems[i].End = cmp.Or(d.End, r.ends[d.Position])
	}
}

func (r *Reader) read(pkg *loader.Package) {
	r.parser.Checker.Check(pkg)
	r.reportInvalidCycles(pkg)
	found := map[*ast.Comment]*schema.Span{}
	read := &schema.Package{Decl: &schema.Decl{Name: pkg.Name, Path: loader.NonVendorPath(pkg.PkgPath)}}
	for _, file := range pkg.Syntax {
		scanned, problems := Scan(pkg.Fset, file)
		r.Problems = append(r.Problems, problems...)
		r.unfold = append(r.unfold, Fold(file, scanned))
		for _, c := range scanned {
			switch {
			case c.Below != nil:
				r.noteGenerated(c)
			case !c.Malformed:
				if found[c.First] = c.Span; len(c.Rest) > 0 {
					read.Continued = append(read.Continued, c.Span)
				}
			}
			if r.roots[c.Pos.File] {
				r.ends[c.Pos] = c.End()
			}
		}
	}
	byNode, values := r.associate(pkg, found)
	if values == nil {
		return
	}
	r.packages = append(r.packages, read)
	p := &packageReader{Reader: r, pkg: pkg, decl: read.Decl, byNode: byNode, values: values, placed: map[*schema.Span]bool{}}
	p.decl.Imported = len(pkg.CompiledGoFiles) > 0 && !r.roots[pkg.CompiledGoFiles[0]]
	p.commentedOut = commentedOut(pkg.Syntax, found)
	for _, file := range pkg.Syntax {
		for _, m := range byNode[file] {
			if !p.commentedOut[m] || p.onlyForPackages(m) {
				p.place(p.decl, toolmarkers.DescribesPackage, m, nil)
			}
		}
	}
	loader.EachType(pkg, p.readType)
	for _, file := range pkg.CompiledGoFiles {
		r.waive(p.decl, []diag.Position{{File: file}})
	}
	p.reportUnattached(found)
	if !p.decl.Imported {
		r.Unattached = append(r.Unattached, unattached(found, byNode)...)
	}
	p.keepAliases()
}

// waive records a declaration's +cel:ignore markers for some places.
func (r *Reader) waive(decl *schema.Decl, places []diag.Position) {
	for _, m := range decl.Markers {
		if !m.Has(markers.Waives) {
			continue
		}
		for _, place := range places {
			place.Column = 0
			r.waivers[place] = append(r.waivers[place], m.Use.Texts("")...)
		}
	}
}
