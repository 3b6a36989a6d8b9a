package schema

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRD is a definition and the trees of its versions.
type CRD struct {
	Definition *apiextensionsv1.CustomResourceDefinition
	Versions   []*Version
	// Pos is where problems of the CRD as a whole are reported.
	Pos diag.Position
}

// Version is the schema of one version of a CRD. Changes to its nodes reach the definition with Store.
type Version struct {
	*apiextensionsv1.CustomResourceDefinitionVersion
	Root *rule.Node
	// Package is the Go package that declares the kind, or nil.
	Package *Decl
	origins map[*rule.Node]*Origin
	// undeclared are the fields of metadata that rules can read although the schema does not list them.
	undeclared []*rule.Node
}

// Origin is where a node comes from.
type Origin struct {
	// Decls go from the field to the type that it has, and on to what that is defined as or inlines.
	Decls []*Decl
	// Inlined holds, for each of Decls that is inlined, the fields that it brings.
	Inlined map[*Decl][]*rule.Node
	// Keys are the declarations of a map's key type, for which the schema has no node.
	Keys []*Decl
	// Zeroable says that Go cannot tell this field's zero value from its absence.
	Zeroable bool
	// WritesZero says that Go writes the zero value where the field was absent.
	WritesZero bool
	// WholeSeconds says that Go drops the fraction of this time.
	WholeSeconds bool
}

// NewCRD builds the trees for the versions of a definition that have a schema.
func NewCRD(definition *apiextensionsv1.CustomResourceDefinition) *CRD {
	crd := &CRD{Definition: definition}
	for i := range definition.Spec.Versions {
		spec := &definition.Spec.Versions[i]
		if spec.Schema == nil || spec.Schema.OpenAPIV3Schema == nil {
			continue
		}
		v := &Version{CustomResourceDefinitionVersion: spec, origins: map[*rule.Node]*Origin{}}
		v.Root = newNode(nil, "", spec.Schema.OpenAPIV3Schema)
		markMissing(v.Root, nil)
		if metadata := v.Root.Field("metadata"); metadata != nil && len(metadata.Fields) == 0 {
			for _, name := range []string{"generateName", "name"} {
				v.undeclared = append(v.undeclared, newNode(metadata, name, &rule.Schema{Type: "string"}))
			}
			metadata.Fields = v.undeclared
		}
		crd.Versions = append(crd.Versions, v)
	}
	return crd
}

func newNode(parent *rule.Node, name string, schema *rule.Schema) *rule.Node {
	n := &rule.Node{Name: name, Kind: kindOf(schema), Schema: schema, Parent: parent, Enum: schema.Enum}
	switch n.Kind {
	case rule.List:
		n.Elem = newNode(n, "", schema.Items.Schema)
	case rule.Map:
		n.Elem = newNode(n, "", schema.AdditionalProperties.Schema)
	case rule.Struct:
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			field := newNode(n, name, new(schema.Properties[name]))
			field.Required = slices.Contains(schema.Required, name)
			n.Fields = append(n.Fields, field)
		}
	default:
	}
	return n
}

// markMissing sets MissingFromDefault. values are what the defaults further up hold for n.
func markMissing(n *rule.Node, values []any) {
	var own any
	if n.Schema.Default != nil && (n.Elem != nil || n.Fields != nil) && json.Unmarshal(n.Schema.Default.Raw, &own) == nil {
		values = append(values, own)
	}
	entries, fields := Inside(values)
	for _, field := range n.Fields {
		field.MissingFromDefault = len(fields[field.Name]) < len(values)
		markMissing(field, fields[field.Name])
	}
	if n.Elem != nil {
		markMissing(n.Elem, entries)
	}
}

// Inside returns what decoded JSON values hold: all their items and members, and the members by name.
func Inside(values []any) (entries []any, fields map[string][]any) {
	if len(values) > 0 {
		fields = map[string][]any{}
	}
	for _, value := range values {
		switch value := value.(type) {
		case []any:
			entries = append(entries, value...)
		case map[string]any:
			for name, inner := range value {
				entries, fields[name] = append(entries, inner), append(fields[name], inner)
			}
		}
	}
	return entries, fields
}

var (
	scalarKinds = map[string]rule.Kind{"string": rule.String, "integer": rule.Integer, "number": rule.Number, "boolean": rule.Boolean}
	formatKinds = map[string]rule.Kind{"byte": rule.Bytes, "date": rule.Time, "date-time": rule.Time, "duration": rule.Duration}
)

func kindOf(s *rule.Schema) rule.Kind {
	switch {
	case s.XIntOrString:
		return rule.IntOrString
	case s.Type == "string" && formatKinds[s.Format] != "":
		return formatKinds[s.Format]
	case scalarKinds[s.Type] != "":
		return scalarKinds[s.Type]
	case s.Type == "array" && s.Items != nil && s.Items.Schema != nil:
		return rule.List
	case s.Type == "object" && s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil:
		return rule.Map
	case s.Type == "object":
		return rule.Struct
	}
	return rule.Opaque
}

// Store writes the nodes' schemas back to the definition.
func (v *Version) Store() {
	// The server honours a bound on the name only if both are declared, so they come and go together.
	declare := slices.ContainsFunc(v.undeclared, func(n *rule.Node) bool { return v.Origin(n).Decls != nil })
	for _, n := range slices.Backward(slices.Collect(v.Nodes())) {
		if !n.IsField() || !declare && slices.Contains(v.undeclared, n) {
			continue
		}
		if n.Parent.Schema.Properties == nil {
			n.Parent.Schema.Properties = map[string]rule.Schema{}
		}
		n.Parent.Schema.Properties[n.Name] = *n.Schema
	}
}

// Declare makes Store list a field of metadata, because a marker in decl is about it.
func (v *Version) Declare(n *rule.Node, decl *Decl) {
	if slices.Contains(v.undeclared, n) {
		v.SetOrigin(n, &Origin{Decls: []*Decl{{Name: decl.Name, Pos: decl.Pos}}})
	}
}

// Nodes visits all nodes, parents first.
func (v *Version) Nodes() iter.Seq[*rule.Node] { return Subtree(v.Root) }

// Subtree visits n and all nodes below it, parents first.
func Subtree(n *rule.Node) iter.Seq[*rule.Node] {
	return func(yield func(*rule.Node) bool) { visit(n, yield) }
}

func visit(n *rule.Node, yield func(*rule.Node) bool) bool {
	if !yield(n) || n.Elem != nil && !visit(n.Elem, yield) {
		return false
	}
	for _, field := range n.Fields {
		if !visit(field, yield) {
			return false
		}
	}
	return true
}

var noOrigin = &Origin{}

// Origin returns where a node comes from. It is empty for a node that controller-tools made up.
func (v *Version) Origin(n *rule.Node) *Origin {
	if origin := v.origins[n]; origin != nil {
		return origin
	}
	return noOrigin
}

// SetOrigin records where a node comes from.
func (v *Version) SetOrigin(n *rule.Node, origin *Origin) { v.origins[n] = origin }

// UnderStatus reports whether n is written through the status subresource.
func (v *Version) UnderStatus(n *rule.Node) bool {
	steps := n.Below(v.Root)
	return v.HasStatus() && len(steps) > 0 && steps[0].Name == "status"
}

// HasStatus reports whether the version has the status subresource.
func (v *Version) HasStatus() bool { return v.Subresources != nil && v.Subresources.Status != nil }

// IsAtomicList reports whether n is a list whose old and new items the server cannot match.
func IsAtomicList(n *rule.Node) bool {
	return n.Kind == rule.List && (n.Schema.XListType == nil || *n.Schema.XListType != "map")
}

// AtomicListAbove returns the outermost atomic or set list that holds n, or nil.
func AtomicListAbove(n *rule.Node) *rule.Node {
	var outermost *rule.Node
	for n = n.Parent; n != nil; n = n.Parent {
		if IsAtomicList(n) {
			outermost = n
		}
	}
	return outermost
}
