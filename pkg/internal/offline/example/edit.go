package example

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// value is decoded JSON, or absent.
type (
	value  = any
	fields = map[string]value
	items  = []value
	// absent stands for a field or an item that is not there.
	absent struct{}
)

func withField(v fields, name string, inner value) fields {
	edited := fields{}
	maps.Copy(edited, v)
	if edited[name] = inner; inner == (absent{}) {
		delete(edited, name)
	}
	return edited
}

func withItem(v items, i int, inner value) items {
	edited := slices.Clone(v)
	if edited[i] = inner; inner == (absent{}) {
		return slices.Delete(edited, i, i+1)
	}
	return edited
}

// editor makes and edits objects at random, within the keywords of the accepting CRD. It changes no value in place.
type editor struct {
	root   *rule.Node
	random *rand.Rand
	memory *memory
	// accepted and refused are the clues of the two CRDs.
	accepted, refused clues
	pools             map[*rule.Node]*pool
	// approach holds the nodes on the way to all that the search is about. For spec.ports[*].name, those are spec, ports and
	// its item. The search needs only one item in each list on the way.
	approach []*rule.Node
	// serial, unless it is 0, sets the fresh values of an entry apart from those of the others.
	serial int
	// plainOdds is 0, or says that the plainest value for a node is taken in all but one of that many times.
	plainOdds int
}

func newEditor(v *schema.Version, shared *memory, accepted, refused clues) *editor {
	random := rand.New(rand.NewPCG(1, 1))
	return &editor{root: v.Root, memory: shared, random: random, accepted: accepted, refused: refused, pools: map[*rule.Node]*pool{}}
}

func (e *editor) oneIn(n int) bool { return e.random.IntN(n) == 0 }

// counterpart returns the node at the place that a node of another tree has, or nil if no value can be there.
func (e *editor) counterpart(other *rule.Node) *rule.Node {
	if other.Parent == nil {
		return e.root
	}
	switch parent := e.counterpart(other.Parent); {
	case parent == nil:
		return nil
	case other.IsField() && parent.Field(other.Name) != nil:
		return parent.Field(other.Name)
	case parent.Kind == other.Parent.Kind && parent.Elem != nil:
		return parent.Elem
	case parent.Kind == rule.Opaque,
		other.IsField() && (schema.KeepsUnknown(parent) || schema.IsResource(parent) && schema.IsBuiltIn(other.Name)):
		return &rule.Node{Name: other.Name, Kind: rule.Opaque, Parent: parent, Schema: &rule.Schema{}}
	}
	return nil
}

func (e *editor) freshObject() fields { return e.fresh(e.root).(fields) }

// fresh returns a value with little more than a node requires.
func (e *editor) fresh(n *rule.Node) value {
	if v, exists := e.plainValue(n); exists {
		return v
	}
	switch n.Kind {
	case rule.Struct:
		v := fields{}
		if n.Schema.XEmbeddedResource {
			v = fields{"apiVersion": "v1", "kind": "ConfigMap"}
		}
		for _, field := range n.Fields {
			if _, isSet := v[field.Name]; field.Required && !isSet && isEditable(field) {
				v[field.Name] = e.fresh(field)
			}
		}
		return v
	case rule.List, rule.Map:
		least := ptr.Deref(cmp.Or(n.Schema.MinItems, n.Schema.MinProperties), 0)
		return e.resized(absent{}, n, int(min(least, mostEntries)))
	default:
		return e.draw(n)
	}
}

// resized returns a list or map with a number of entries. Those that it adds are all copies, or all different.
func (e *editor) resized(v value, n *rule.Node, size int) value {
	list, _ := v.(items)
	entries, _ := v.(fields)
	keys := slices.Sorted(maps.Keys(entries))
	for _, key := range keys {
		list = append(slices.Clip(list), entries[key])
	}
	list = slices.Clone(list[:min(size, len(list))])
	defer func(outer int) { e.serial = outer }(e.serial)
	for copies := e.oneIn(3); len(list) < size; {
		if copies && len(list) > 0 {
			list = append(list, pick(e.random, list))
		} else {
			e.serial = len(list)
			list = append(list, e.fresh(n.Elem))
		}
	}
	if n.Kind == rule.List {
		return append(items{}, list...)
	}
	entries = fields{}
	for i, entry := range list {
		if i == len(keys) {
			keys = append(keys, "key"+strconv.Itoa(i))
		}
		entries[keys[i]] = entry
	}
	return entries
}

// edit returns an object with another value at a node, in one place. It adds what lacks on the way there.
func (e *editor) edit(object fields, target *rule.Node) fields {
	return e.editAt(object, e.root, target.Below(nil)[1:]).(fields)
}

func (e *editor) editAt(v value, n *rule.Node, path []*rule.Node) value {
	if len(path) == 0 {
		return e.changed(v, n)
	}
	if v == (absent{}) || v == nil {
		v = e.fresh(n)
	}
	next := path[0]
	if next.Name == "" && n.Kind != rule.Map {
		list, _ := v.(items)
		i := e.random.IntN(max(len(list), 1))
		if len(list) == 0 || !slices.Contains(e.approach, next) && e.oneIn(6) {
			i, list = len(list), append(slices.Clip(list), absent{})
			if i > 0 && e.oneIn(2) {
				list[i] = list[i-1]
			}
		}
		return withItem(list, i, e.editAt(list[i], next, path[1:]))
	}
	entries, _ := v.(fields)
	name := next.Name
	if keys := slices.Sorted(maps.Keys(entries)); n.Kind == rule.Map && len(keys) > 0 && !e.oneIn(4) {
		name = pick(e.random, keys)
	} else if n.Kind == rule.Map {
		name = e.drawKey(n)
	}
	inner, isSet := entries[name]
	if !isSet {
		inner = absent{}
	}
	return withField(entries, name, e.editAt(inner, next, path[1:]))
}

func (e *editor) changed(v value, n *rule.Node) value {
	switch {
	case v != (absent{}) && !n.Required && e.oneIn(3):
		return absent{}
	case n.Schema.Nullable && e.oneIn(4):
		return nil
	case n.Elem != nil && e.oneIn(2):
		return e.resized(v, n, pick(e.random, e.poolOf(n).sizes))
	case n.Elem != nil:
		return e.editAt(v, n, []*rule.Node{n.Elem})
	case len(n.Fields) > 0 && e.oneIn(3):
		return e.editAt(v, n, []*rule.Node{pick(e.random, n.Fields)})
	}
	return e.fresh(n)
}
