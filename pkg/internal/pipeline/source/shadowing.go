package source

import (
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// declaredField is a Go field, and the number of inlined structs through which it reaches its node.
type declaredField struct {
	*schema.Decl
	depth int
}

// checkShadowing warns about two Go fields with one JSON name. controller-tools merges their schemas, while Go fills
// only the less deeply inlined one, and neither if they are level.
func (d describer) checkShadowing(n *rule.Node, f fieldDecl) {
	outer := declaredField{f.Decl, d.inlineDepth}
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
	if outer.depth < hidden.depth {
		d.Problems.Warnf(outer.Pos, diag.CodeShadowedField,
			"%s shadows %s (%s): Go fills only this field, but the schema of %s has the constraints of both",
			outer.Name, hidden.Name, report.Where(hidden.Pos), n).
			Fix = "remove this field, and constrain the other with path=" + n.Name + " on a +cel: marker; or give it another JSON name"
		return
	}
	at := outer.Pos
	if outer.Package.Imported {
		at = d.version.Decl(n.Parent).Pos
	}
	d.Problems.Warnf(at, diag.CodeShadowedField, "%s and %s (%s) hide each other: both are %s in JSON, so Go reads and writes neither",
		outer.Name, hidden.Name, report.Where(hidden.Pos), n).
		Fix = "remove one, or give it another JSON name"
}
