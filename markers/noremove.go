package markers

import (
	"fmt"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "noRemove",
		Summary: "May change; once set, it is never removed. " +
			"With items: on a map list, or keys: on a map, entries may be added and edited, but never removed.",
		Example: "+cel:noRemove",
		Role:    OnUpdate, Effect: KeepsEntries,
		Propose: bare,
		Build:   buildNoRemove,
	})
}

var neverRemoved = rule.Constraint{
	Update:  func(c rule.Change) rule.Expr { return rule.Or(c.Present(c.New), rule.Not(c.Present(c.Old))) },
	Message: "cannot be removed once set", Reason: apiextensionsv1.FieldValueRequired,
}

func buildNoRemove(s Site) ([]rule.Constraint, error) {
	switch n, container := s.Node, s.Node.Parent; {
	case n.IsField():
		if n.Schema.Default != nil {
			s.Pointless(fmt.Sprintf("%s has a default, so removing it only resets it", n))
		}
		return one(neverRemoved)
	case len(s.Prefixes) == 0:
		return nil, fmt.Errorf("applies to a field, and %s is not one; on its list or map, write %s or %s",
			n, New("noRemove", Items), New("noRemove", Keys))
	case container.Kind == rule.Map && n != container.Key:
		return nil, fmt.Errorf("a value goes with its key; write %s", New("noRemove", Keys))
	case container.Kind == rule.List && len(container.Schema.XListMapKeys) == 0:
		return nil, fmt.Errorf("%s has no +listMapKey that tells an edited item from a removed one; "+
			"add one, or write %s for items that never change", container, New("appendOnly"))
	}
	return one(entriesStay(s))
}

// entriesStay is the constraint for the items of a map list, or the keys of a map. It is about the list or map, so it
// applies the conditions on the entries itself.
func entriesStay(s Site) rule.Constraint {
	entry, container := s.Node, s.Node.Parent
	c := rule.Constraint{
		Subject: container, Reason: apiextensionsv1.FieldValueForbidden, IgnoresModifiers: true,
		Names: []*rule.Node{entry},
	}
	if container.Kind == rule.List {
		c.Names = each(container.Schema.XListMapKeys, entry.Field)
	}
	conditions, _ := s.Conditions()
	var picking []rule.Condition
	for _, condition := range conditions {
		if condition.On == entry {
			picking = append(picking, condition)
		} else {
			c.When = append(c.When, condition)
		}
	}
	c.Message = "must keep its " + rule.Units(container, 2)
	if picking != nil {
		c.Message += " where " + strings.Join(each(picking, func(where rule.Condition) string { return where.Words }), " and ")
	}
	if c.OwnMessage = s.Has("message"); c.OwnMessage {
		c.Message = s.Text("message")
	}
	c.Update = func(c rule.Change) rule.Expr {
		allStay := c.Old.Expr.Macro("all", "x", func(variable rule.Expr) rule.Expr {
			stored := rule.Bind(entry, variable)
			isPicked := rule.And(each(picking, func(where rule.Condition) rule.Expr { return where.Holds(stored.Stored()) })...)
			return rule.Or(rule.Not(isPicked), rule.And(c.New.Set, hasKeyOf(c.New, stored)))
		})
		return rule.Or(rule.Not(c.Old.Set), allStay)
	}
	return c
}

// hasKeyOf is true when a map has a key, or a map list has an item with the key of the given one.
func hasKeyOf(container, entry rule.Value) rule.Expr {
	if container.Node.Kind == rule.Map {
		return rule.Compare(entry.Expr, "in", container.Expr)
	}
	return container.Expr.Macro("exists", "n", func(item rule.Expr) rule.Expr { return rule.SameKey(entry, rule.Bind(entry.Node, item)) })
}
