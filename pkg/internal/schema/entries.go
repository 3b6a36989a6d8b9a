package schema

import (
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// entriesOf returns the function Entry of a map.
func entriesOf(m *rule.Node) func(key string) *rule.Node {
	var entries sync.Map
	return func(key string) *rule.Node {
		entry, known := entries.Load(key)
		if !known {
			entry, _ = entries.LoadOrStore(key, newEntry(m, key))
		}
		return entry.(*rule.Node) //nolint:forcetypeassert // Nothing else is stored.
	}
}

func newEntry(m *rule.Node, key string) *rule.Node {
	entry := copyBelow(m, m.Elem)
	entry.Name, entry.Schema = key, new(*entry.Schema)
	entry.Schema.Default = nil // The default of a map's values adds no entry.
	return entry
}

// copyBelow returns a copy of a node and of all below it, for another parent.
func copyBelow(parent, n *rule.Node) *rule.Node {
	if n == nil {
		return nil
	}
	c := new(*n)
	c.Parent, c.CopyOf = parent, n.InSchema()
	c.Key, c.Elem = copyBelow(c, n.Key), copyBelow(c, n.Elem)
	c.Fields = lists.Map(n.Fields, func(field *rule.Node) *rule.Node { return copyBelow(c, field) })
	if c.Kind == rule.Map {
		c.Entry = entriesOf(c)
	}
	return c
}
