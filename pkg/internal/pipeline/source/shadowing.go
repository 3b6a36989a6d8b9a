package source

import (
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// declaredField is a Go field, and the number of inlined structs through which it reaches its node.
type declaredField struct {
	*schema.Decl
	depth int
	pkg   *loader.Package
}

// clash is two Go fields with one JSON name.
type clash struct {
	outer, hidden declaredField
	jsonName      string
	// at is the nearer of them to the user's own code.
	at diag.Position
}

// checkShadowing warns about two Go fields with one JSON name. controller-tools merges their schemas, while Go fills
// only the less deeply inlined one, and neither if they are level.
func (d describer) checkShadowing(n *rule.Node, pkg *loader.Package, f fieldDecl) {
	outer := declaredField{f.Decl, d.inlineDepth, pkg}
	hidden, clashes := d.declared[n]
	if clashes && hidden.depth < outer.depth {
		outer, hidden = hidden, outer
	}
	d.declared[n] = outer
	if !clashes {
		return
	}
	// The second field's type is walked next, and what it holds does not clash with what the first one's does.
	for below := range schema.Subtree(n) {
		if below != n {
			delete(d.declared, below)
		}
	}
	at := outer.Pos
	if outer.Package.Imported {
		at = d.version.Decl(n.Parent).Pos
	}
	d.clashes = append(d.clashes, clash{outer, hidden, n.Name, at})
	if outer.depth < hidden.depth {
		d.Problems.Warnf(outer.Pos, diag.CodeShadowedField,
			"%s shadows %s (%s): Go fills only this field, but the schema of %s has the constraints of both",
			outer.Name, hidden.Name, report.Where(hidden.Pos), n).
			Fix = "remove this field, and constrain the other with path=" + n.Name + " on a +cel: marker; or give it another JSON name"
		return
	}
	d.Problems.Warnf(at, diag.CodeShadowedField, "%s and %s (%s) hide each other: both are %s in JSON, so Go reads and writes neither",
		outer.Name, hidden.Name, report.Where(hidden.Pos), n).
		Fix = "remove one, or give it another JSON name"
}

// typeConflicts returns an error for each clash of two fields whose schemas cannot be merged. controller-tools reports that
// at no place.
func (r *Reader) typeConflicts() (problems report.List) {
	schemaOf := func(f declaredField, name string) rule.Schema {
		own := r.parser.Schemata[crd.TypeIdent{Package: f.pkg, Name: f.Owner.Name}].Properties[name]
		return *(&crd.Flattener{Parser: r.parser}).FlattenSchema(own, f.pkg)
	}
	for _, c := range r.clashes {
		var conflicts errorCount
		crd.FlattenEmbedded(&rule.Schema{AllOf: []rule.Schema{schemaOf(c.outer, c.jsonName), schemaOf(c.hidden, c.jsonName)}}, &conflicts)
		if conflicts > 0 {
			problems.Errorf(c.at, diag.CodeLoad, "%s and %s (%s) are both %q in JSON, and no schema has both their types",
				c.outer.Name, c.hidden.Name, report.Where(c.hidden.Pos), c.jsonName).
				Fix = "remove one, or give it another JSON name"
		}
	}
	return problems
}

// errorCount is a crd.ErrorRecorder.
type errorCount int

func (c *errorCount) AddError(error) { *c++ }
