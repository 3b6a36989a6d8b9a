package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// Schema is an OpenAPI schema, or some keywords of one.
type Schema = apiextensionsv1.JSONSchemaProps

// Kind is what a node holds, as far as constraints care. Its text is how messages name it.
type Kind string

// The kinds.
const (
	String      Kind = "string"
	Integer     Kind = "integer"
	Number      Kind = "float"
	Boolean     Kind = "bool"
	Bytes       Kind = "[]byte"
	IntOrString Kind = "IntOrString"
	Quantity    Kind = "Quantity"
	Duration    Kind = "Duration"
	Time        Kind = "Time"
	List        Kind = "list"
	Map         Kind = "map"
	Struct      Kind = "struct"
	// Opaque is a value with no declared type.
	Opaque Kind = "untyped value"
)

// Node is one place in a CRD's schema. A Go type that is used twice gives two nodes.
type Node struct {
	// Name is a field's JSON name. It is empty for the root, list items, and map keys and values.
	Name   string
	Kind   Kind
	Schema *Schema
	Parent *Node
	// Fields are a struct's fields, sorted by name.
	Fields []*Node
	// OnlyInPolicies are the fields of the object's metadata that no rule of a CRD can read. Walks of the tree pass them by.
	OnlyInPolicies []*Node
	// Removed says, by name, why each field that the Go type has is not in this schema.
	Removed map[string]string
	// Elem is a list's item or a map's value.
	Elem *Node
	// Key stands for the keys of a map. The schema has no such node, so walks of the tree pass it by.
	Key *Node
	// Entry returns the node for a map's value at one key. That acts as an optional field of the map, but can carry no rule
	// or keyword. It is the same node at each call, and walks of the tree pass it by too.
	Entry func(key string) *Node
	// CopyOf is set in an entry and all below it. It is the node of the map's values that this one is a copy of.
	CopyOf   *Node
	Required bool
	// Unsigned says that the Go type of an integer is.
	Unsigned bool
	// GoType names the type that a scalar is decoded into, such as "int16" or "MicroTime". It is empty if that is not
	// known, or if the type has a decoder that crdcel does not know.
	GoType string
	// MissingFromDefault says that a default further up has the field's struct, but not the field. The server runs
	// rules on that default as it is written.
	MissingFromDefault bool
	// TooDeep says that the node nests its type deeper than +cel:maxDepth allows, so that no valid object has it.
	TooDeep bool
	// Enum holds the values that the node is limited to, by its schema or by a marker. One use of its type may allow
	// fewer; markers.Site.Constants knows that too.
	Enum []apiextensionsv1.JSON
}

// IsField reports whether the node is a field of a struct, or an entry of a map.
func (n *Node) IsField() bool { return n.Parent != nil && n.Parent.Kind == Struct || n.IsEntry() }

// IsEntry reports whether the node is a map's value at one key, which is its Name.
func (n *Node) IsEntry() bool { return n.Parent != nil && n.Parent.Kind == Map && n.Name != "" }

// InSchema returns the node that has n's keywords. That is n, unless it is or lies in an entry.
func (n *Node) InSchema() *Node {
	if n == nil || n.CopyOf == nil {
		return n
	}
	return n.CopyOf
}

// Holder returns the node in which a field is set or unset. That is its struct. For an entry it is the struct that has the
// map, since an absent map has no entries either.
func (n *Node) Holder() *Node {
	if n.IsEntry() && n.Parent.IsField() {
		return n.Parent.Holder()
	}
	return n.Parent
}

// AlwaysSet reports whether a valid object has the field wherever it has its parent.
func (n *Node) AlwaysSet() bool {
	return (n.Required || n.Schema.Default != nil) && !n.Schema.Nullable
}

// Field returns the field of that JSON name, or nil.
func (n *Node) Field(name string) *Node {
	i, found := slices.BinarySearchFunc(n.Fields, name, func(f *Node, name string) int { return strings.Compare(f.Name, name) })
	if found {
		return n.Fields[i]
	}
	if i := slices.IndexFunc(n.OnlyInPolicies, func(f *Node) bool { return f.Name == name }); i >= 0 {
		return n.OnlyInPolicies[i]
	}
	return nil
}

// ErrRemoved is in the error for a path through a field that is gated off or omitted.
var ErrRemoved = errors.New("is not in this schema")

// Find returns the field that a dotted path of JSON names leads to. Steps pass through lists and maps, and a field
// whose own name has dots wins over a nested one.
func (n *Node) Find(path string) (*Node, error) {
	for n.Elem != nil {
		n = n.Elem
	}
	for end := len(path); end > 0; end = strings.LastIndex(path[:end], ".") {
		switch field := n.Field(path[:end]); {
		case n.Removed[path[:end]] != "":
			return nil, fmt.Errorf("%s %w: %s", &Node{Name: path[:end], Parent: n}, ErrRemoved, n.Removed[path[:end]])
		case field == nil:
		case end == len(path):
			return field, nil
		default:
			return field.Find(path[end+1:])
		}
	}
	first, _, _ := strings.Cut(path, ".")
	names := lists.Map(slices.Concat(n.Fields, n.OnlyInPolicies), func(f *Node) string { return f.Name })
	return nil, fmt.Errorf("%s has no field %q%s", n, first, DidYouMean(first, names))
}

// Member is Find for a field that has one value in each n, so that no step may be a list or a map.
func (n *Node) Member(path string) (*Node, error) {
	field, err := n.Find(path)
	if err != nil {
		return nil, err
	}
	for _, step := range field.Below(n) {
		if !step.IsField() {
			return nil, fmt.Errorf("%s lies inside the %s %s, so it has no single value", path, step.Parent.Kind, step.Parent)
		}
	}
	return field, nil
}

// Below returns the nodes on the way down from an ancestor, which is left out, to n. A nil ancestor is above the root.
func (n *Node) Below(ancestor *Node) []*Node {
	var steps []*Node
	for ; n != ancestor && n != nil; n = n.Parent {
		steps = append(steps, n)
	}
	slices.Reverse(steps)
	return steps
}

// InContainerBelow reports whether the way from an ancestor down to the node enters a list or map.
func (n *Node) InContainerBelow(ancestor *Node) bool {
	return slices.ContainsFunc(n.Below(ancestor), func(step *Node) bool { return !step.IsField() })
}

// PathFrom returns the path from an ancestor, such as "rules[*].name".
func (n *Node) PathFrom(ancestor *Node) string {
	var path strings.Builder
	for _, step := range n.Below(ancestor) {
		switch {
		case step.IsEntry():
			path.WriteString("[" + step.Name + "]")
		case step.IsField():
			path.WriteString("." + step.Name)
		case step.Parent != nil && step.Parent.Key == step:
			path.WriteString("[key]")
		case step.Parent != nil:
			path.WriteString("[*]")
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// String returns the path from the root.
func (n *Node) String() string {
	if n.Parent == nil {
		return "the object"
	}
	return n.PathFrom(nil)
}
