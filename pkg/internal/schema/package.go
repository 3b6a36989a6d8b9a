package schema

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
)

// Package is a Go package with its types. Of an imported one, it has only the types that some kind uses.
type Package struct {
	*Decl
	Types []Type
	// Continued are the markers that have continuation lines.
	Continued []*Span
}

// Type is a Go type with its fields.
type Type struct {
	*Decl
	Fields []*Decl
	// IsUsed says that some kind has a value of the type.
	IsUsed bool
	// Alone is a made-up version that holds only an atomic list of the type, the place where the least is allowed. It is
	// nil unless the type needs stock markers that do not depend on its uses.
	Alone *Version
	// Err says why there is no such version although one is needed.
	Err error
}

// Decls returns the type and its fields.
func (t Type) Decls() []*Decl { return slices.Concat([]*Decl{t.Decl}, t.Fields) }

// Decls returns the package itself, its types and their fields.
func (p *Package) Decls() []*Decl {
	decls := []*Decl{p.Decl}
	for _, t := range p.Types {
		decls = append(decls, t.Decls()...)
	}
	return decls
}

// KeepsStockMarkers reports whether the user named the package, and it has +cel:stockMarkers.
func (p *Package) KeepsStockMarkers() bool {
	return !p.Imported && p.Setting(markers.KeepsStockMarkers) != nil
}
