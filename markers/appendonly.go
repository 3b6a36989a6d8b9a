package markers

import "github.com/crdcel/crdcel/pkg/rule"

func init() {
	registerBuiltIn(Marker{
		Name:    "appendOnly",
		Summary: "Entries are never changed or removed. A list that is not a set or map list also keeps its order.",
		Example: "+cel:appendOnly",
		Role:    OnUpdate,
		Kinds:   []rule.Kind{rule.List, rule.Map},
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			message, keeps := "items can only be added at the end, not changed, moved or removed", keepsPrefix
			if listType := s.Node.Schema.XListType; s.Node.Kind == rule.Map {
				message, keeps = "entries can only be added, not changed or removed", keepsEntries
			} else if listType != nil && *listType != "atomic" {
				message, keeps = "items can only be added, not changed or removed", keepsItems
			}
			grows := whileSet(message, func(c rule.Change) rule.Expr { return rule.Or(c.Untouched(c.New, c.Old), keeps(c)) })
			return []rule.Constraint{neverRemoved, grows}, nil
		},
	})
}

// sameAt compares the old and new entries at a key or index.
func sameAt(c rule.Change, key rule.Expr) rule.Expr {
	entry := c.New.Node.Elem
	return c.Same(rule.Bind(entry, c.New.Expr.Index(key)), rule.Bind(entry, c.Old.Expr.Index(key)))
}

func keepsEntries(c rule.Change) rule.Expr {
	return c.Old.Expr.Macro("all", "k", func(key rule.Expr) rule.Expr {
		return rule.And(rule.Compare(key, "in", c.New.Expr), sameAt(c, key))
	})
}

func keepsItems(c rule.Change) rule.Expr {
	return c.Old.Expr.Macro("all", "x", func(item rule.Expr) rule.Expr { return c.Contains(c.New, rule.Bind(c.Old.Node.Elem, item)) })
}

func keepsPrefix(c rule.Change) rule.Expr {
	return rule.And(
		rule.Compare(rule.Call("size", c.New.Expr), ">=", rule.Call("size", c.Old.Expr)),
		c.EachIndex(c.Old, func(index rule.Expr) rule.Expr { return sameAt(c, index) }))
}
