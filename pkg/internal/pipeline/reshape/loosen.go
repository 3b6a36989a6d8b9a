package reshape

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// loosening is one value of a +cel:loosen.
type loosening struct {
	marker *schema.Marker
	what   string
}

func (r *reshaper) loosen(e edit) {
	for _, what := range e.marker.Use.Texts("") {
		took := false
		switch field := fieldAbove(e.Node); {
		case what == "required":
			if took = field.Required; took {
				setOptional(field)
			}
		case what == "rules":
			took = r.takeRules(e)
		case slices.Contains(schema.RemovableKeywords(), what):
			for n := e.Node; n != nil; n = n.Elem {
				took = r.takeKeyword(n, what, e.decl) || took
			}
		default:
			known := append([]string{"required", "rules"}, schema.RemovableKeywords()...)
			r.refuse(e.marker, "cannot take %q off a field%s", what, cmp.Or(rule.DidYouMean(what, known), "; it takes "+rule.Words(known, "and")))
			continue
		}
		key := loosening{e.marker, what}
		r.loosened[key] = r.loosened[key] || took
	}
}

// warnOfIdleLoosenings warns about what no field had, wherever the marker acts.
func (r *reshaper) warnOfIdleLoosenings() {
	for l, took := range r.loosened {
		if !took {
			r.problems.Warnf(l.marker.Pos, diag.CodePointlessMarker, "%s: the field has no %s to take off", l.marker.Name(), l.what)
		}
	}
}

// takeRules leaves only the rules that stand beside the marker.
func (r *reshaper) takeRules(e edit) (took bool) {
	for n := e.Node; n != nil; n = n.Elem {
		took = r.dropRules(n, func(stock schema.StockRule) bool { return !standsBeside(stock.Decl, e.decl) }) || took
	}
	if n := e.Node; n.IsField() {
		took = r.dropRules(n.Parent, func(stock schema.StockRule) bool {
			return stock.Source.OnParent && stock.Source.Fields[0] == n.Name && !standsBeside(stock.Decl, e.decl)
		}) || took
	}
	return took
}

// standsBeside reports whether a declaration is another, a changed copy of it, or its items: markers.
func standsBeside(a, b *schema.Decl) bool { return a.Pos == b.Pos }

// takeKeyword leaves only the value that a stock marker in one declaration gives the keyword.
func (r *reshaper) takeKeyword(n *rule.Node, keyword string, own *schema.Decl) (took bool) {
	before, kept := *n.Schema, &rule.Schema{}
	isKeyword := func(k *schema.Keyword) bool { return k.Name == keyword }
	r.replaceDecls(n, func(decl *schema.Decl) *schema.Decl {
		switch i := slices.IndexFunc(decl.Keywords, isKeyword); {
		case i < 0:
		case standsBeside(decl, own):
			kept = cmp.Or(decl.Keywords[i].Applied, kept)
		default:
			took, decl = true, new(*decl)
			decl.Keywords = slices.DeleteFunc(slices.Clone(decl.Keywords), isKeyword)
		}
		return decl
	})
	schema.ResetKeyword(n.Schema, keyword, kept)
	if (n.Kind == rule.Time || n.Kind == rule.Bytes) && !schema.IsDecoded(n.Schema.Format) {
		n.Kind = rule.String
	}
	if keyword == "default" {
		r.version.RereadDefaults()
	}
	return took || !reflect.DeepEqual(before, *n.Schema)
}
