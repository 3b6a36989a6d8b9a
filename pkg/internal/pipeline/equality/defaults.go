package equality

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// isValue is true when a set value is one that is given as decoded JSON, such as a default. Unless whole is
// set, it leaves out the fields that the check does not read.
func (b *Builder) isValue(v rule.Value, value any, whole bool) rule.Expr {
	n := v.Node
	whole = b.access(n, whole) == celexpr.Whole
	items, _ := value.([]any)
	members, _ := value.(map[string]any)
	hasSize := rule.Compare(rule.Call("size", v.Expr), "==", rule.Int(int64(len(items)+len(members))))
	var terms []rule.Expr
	switch n.Kind {
	case rule.List:
		terms = append(terms, hasSize)
		for i, item := range items {
			terms = append(terms, b.isValue(rule.Bind(n.Elem, v.Expr.Index(rule.Int(int64(i)))), item, whole))
		}
	case rule.Map:
		terms = append(terms, hasSize)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			key := rule.Quote(name)
			terms = append(terms, rule.Compare(key, "in", v.Expr), b.isValue(rule.Bind(n.Elem, v.Expr.Index(key)), members[name], whole))
		}
	case rule.Struct:
		for _, field := range n.Fields {
			switch at, access := StoredField(v, field), b.access(field, whole); {
			case access == celexpr.Unread:
			case members[field.Name] == nil:
				terms = append(terms, b.isBlankFor(at, access))
			default:
				terms = append(terms, at.Set, b.isValue(at.Known(), members[field.Name], whole))
			}
		}
	default:
		return b.isScalar(v, celexpr.LiteralOf(value))
	}
	return rule.And(terms...)
}

func (b *Builder) isScalar(v rule.Value, literal rule.Literal) rule.Expr {
	n := v.Node
	constant, err := literal.For(n)
	switch parsed := n.Kind == rule.Quantity || n.Kind == rule.Duration && n.Schema.Format == ""; {
	case n.Kind == rule.Time:
		return rule.Compare(v.Expr, "==", rule.Call("timestamp", rule.Quote(literal.Text)))
	case n.Kind == rule.Bytes && !kube.IsUnreadable(n, b.options.Bounds.Overlay):
		return rule.Compare(v.Expr, "==", rule.Quote(literal.Text))
	case err != nil, parsed && !b.isFinerThan(ScalarsAsStored):
		note(&b.AsStored, n)
		return rule.False
	}
	return rule.Constants{constant}.Include(v)
}
