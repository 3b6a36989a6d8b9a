package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// isValue is true when a set value is one that is given as decoded JSON, such as a default. Unless whole is
// set, it leaves out the fields that the check does not read.
func (e *equality) isValue(v rule.Value, value any, whole bool) rule.Expr {
	n := v.Node
	whole = e.access(n, whole) == celexpr.Whole
	items, _ := value.([]any)
	members, _ := value.(map[string]any)
	hasSize := rule.Compare(rule.Call("size", v.Expr), "==", rule.Int(int64(len(items)+len(members))))
	var terms []rule.Expr
	switch n.Kind {
	case rule.List:
		terms = append(terms, hasSize)
		for i, item := range items {
			terms = append(terms, e.isValue(rule.Bind(n.Elem, v.Expr.Index(rule.Int(int64(i)))), item, whole))
		}
	case rule.Map:
		terms = append(terms, hasSize)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			key := rule.Quote(name)
			terms = append(terms, rule.Compare(key, "in", v.Expr), e.isValue(rule.Bind(n.Elem, v.Expr.Index(key)), members[name], whole))
		}
	case rule.Struct:
		for _, field := range n.Fields {
			switch at, access := storedField(v, field), e.access(field, whole); {
			case access == celexpr.Unread:
			case members[field.Name] == nil:
				terms = append(terms, e.blankFor(at, access))
			default:
				terms = append(terms, at.Set, e.isValue(at.Known(), members[field.Name], whole))
			}
		}
	default:
		return e.isScalar(v, literalOf(value))
	}
	return rule.And(terms...)
}

func (e *equality) isScalar(v rule.Value, literal rule.Literal) rule.Expr {
	n := v.Node
	constant, err := literal.For(n)
	switch parsed := n.Kind == rule.Quantity || n.Kind == rule.Duration && n.Schema.Format == ""; {
	case n.Kind == rule.Time:
		return rule.Compare(v.Expr, "==", rule.Call("timestamp", rule.Quote(literal.Text)))
	case n.Kind == rule.Bytes && !kube.IsUnreadable(n, e.overlay.Overlay):
		return rule.Compare(v.Expr, "==", rule.Quote(literal.Text))
	case err != nil, parsed && !e.precision.above(noParsing):
		note(&e.approximated, n)
		return rule.False
	}
	return rule.Constants{constant}.Include(v)
}

func literalOf(scalar any) rule.Literal {
	_, quoted := scalar.(string)
	return rule.Literal{Text: fmt.Sprint(scalar), Quoted: quoted}
}
