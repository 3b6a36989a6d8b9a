package schema

import (
	"iter"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Decl is a Go package, type or field, or a node of a CRD that was read from YAML.
type Decl struct {
	// Name is "Spec" for a type, and "Spec.Port" for a field.
	Name string
	Pos  diag.Position
	// Doc is the comment of a type, without its markers.
	Doc string
	// Deprecation is the paragraph of the comment that starts with "Deprecated:", on one line and without that word.
	Deprecation string
	// Start is where a type or field begins, with the keyword "type". SharesLine says that other code comes before that.
	Start      diag.Position
	SharesLine bool
	// IsAlias says that the type is an alias of more than a built-in type. controller-gen reads no marker on one.
	IsAlias bool
	// MarshalsItself says that the type has a MarshalJSON which does not just encode its fields.
	MarshalsItself bool

	Markers     []*Marker
	Keywords    []*Keyword
	Validations []*Validation
	Repairs     []Repair
	// Tags are the markers of Kubernetes' own generators that controller-tools does not read, such as +enum.
	Tags []*Span

	// Owner is the struct type that declares a field.
	Owner   *Decl
	Package *Decl
	// Path is the import path of a package.
	Path string
	// Imported marks a package that the user did not name, and probably cannot edit.
	Imported bool
	// Items holds the +kubebuilder:validation:items: markers, which are about another node.
	Items *Decl
}

// Constants are the values of a Go type's constants, in the order of their declarations.
type Constants struct {
	Type   string
	Values []rule.Literal
	// Err says why they are not all known.
	Err error
}

// Marker is a +cel: marker.
type Marker struct {
	*Span
	Use *markers.Use
	// Generated are the stock markers that follow a +cel:generated.
	Generated []*Span
}

// Has reports whether the marker has an effect.
func (m *Marker) Has(effect markers.Effect) bool { return m.Use.Marker.Effect == effect }

// Name returns the marker's name as messages show it.
func (m *Marker) Name() string { return "+cel:" + m.Use.Marker.Name }

// Waives reports whether a +cel:ignore on the declaration, or on its package, names a code.
func (d *Decl) Waives(code diag.Code) bool {
	names := func(m *Marker) bool { return m.Has(markers.Waives) && slices.Contains(m.Use.Texts(""), string(code)) }
	return d != nil && (slices.ContainsFunc(d.Markers, names) || d.Package != d && d.Package.Waives(code))
}

// IsNamed reports whether a type has a name, alone or after that of its package. Packages named v1 go by metav1, corev1
// and the like.
func (d *Decl) IsNamed(name string) bool {
	pkg, typeName, isQualified := strings.Cut(name, ".")
	return name == d.Name || isQualified && typeName == d.Name && strings.HasSuffix(pkg, d.Package.Name)
}

// Setting returns the last marker with an effect that is about the declaration itself, or nil.
func (d *Decl) Setting(effect markers.Effect) *Marker {
	if d == nil {
		return nil
	}
	for _, m := range slices.Backward(d.Markers) {
		if m.Has(effect) && !m.Use.Moved() {
			return m
		}
	}
	return nil
}

// Keyword is a stock marker, or a key in YAML, that writes no rule.
type Keyword struct {
	*Span
	// Name is the OpenAPI keyword that it sets, or else the last word of the marker.
	Name string
	// Enum holds the values of an Enum marker.
	Enum []apiextensionsv1.JSON
	// Applied is the schema of the declaration just after the marker was applied, or nil.
	Applied *rule.Schema
}

// ValidationPrefix starts the stock markers that write a keyword or a rule.
const ValidationPrefix = "+kubebuilder:validation:"

// StockMarker returns the name of the stock marker that sets an OpenAPI keyword, on a value or on the items of a list.
func StockMarker(keyword string, forItems bool) string {
	name := strings.ToUpper(keyword[:1]) + keyword[1:]
	if forItems {
		name = "items:" + name
	}
	return ValidationPrefix + name
}

// ForItems returns the stock marker that does for a list's items what k does for a value.
func (k *Keyword) ForItems() string { return StockMarker(k.Name, true) }

// AllRepairs returns the repairs of the declaration and of its items: markers.
func (d *Decl) AllRepairs() []Repair {
	if d.Items == nil {
		return d.Repairs
	}
	return slices.Concat(d.Repairs, d.Items.Repairs)
}

// Keyword returns the last stock marker of the declaration that sets a keyword, or nil. It replaces any before it.
func (d *Decl) Keyword(name string) *Keyword {
	if d == nil {
		return nil
	}
	for _, k := range slices.Backward(d.Keywords) {
		if k.Name == name {
			return k
		}
	}
	return nil
}

// Validation is a stock marker that writes a rule, or an item of x-kubernetes-validations in YAML.
type Validation struct {
	*Span
	Rule, Message string
	// Fields are the JSON names from which controller-tools composed the rule, if it did.
	Fields []string
	// OnParent says that the rule goes on the struct that holds the field, as one of +k8s:immutable's does.
	OnParent bool
	// Compose returns the rule that a OneOf marker writes for other fields. It is nil for any other.
	Compose func(fields []string) apiextensionsv1.ValidationRule
}

// Repair is a place where the schema differs from controller-gen's, so that a stock marker means what it says.
type Repair struct {
	// Pos is empty for a repair that belongs to each use of a type.
	Pos  diag.Position
	Kind RepairKind
	What string
	// Respelt is a marker that controller-gen reads as crdcel reads Marker. Both are set for the kind Unreadable.
	Respelt string
	Marker  *Span
}

// RepairKind says what is wrong without a repair.
type RepairKind int

// The kinds of repair.
const (
	// Unreadable is a marker that controller-gen fails on.
	Unreadable RepairKind = iota
	// OnNamedType is a keyword that controller-gen applies before it knows the type.
	OnNamedType
	// OnAlias is a marker that controller-gen loses.
	OnAlias
	// BesideEnum is an Enum that controller-gen drops for that of the type.
	BesideEnum
	// Unescaped is a marker whose rule controller-gen writes with names that CEL cannot read.
	Unescaped
	// MovedType is a type that controller-gen knows only under its former path.
	MovedType
)

// Origin is where a node comes from.
type Origin struct {
	// Decls go from the field to the type that it has, and on to what that is defined as or inlines.
	Decls []*Decl
	// Declared are the fields of a struct in the order of the source.
	Declared []*rule.Node
	// Inlined holds, for each of Decls that is inlined, the fields that it brings.
	Inlined map[*Decl][]*rule.Node
	// WellKnown is the type, such as resource.Quantity, that has no place in Decls because its schema is not derived from it.
	WellKnown *Decl
	// Keys are the declarations of a map's key type, for which the schema has no node.
	Keys []*Decl
	// Constants are those of the node's Go type, and KeyConstants of a map's key type, if the node may have an enum.
	Constants, KeyConstants *Constants
	// Gates say in words what the node needs to exist, beyond what its parent does.
	Gates []string
	// Removed are the fields that are gated off or omitted.
	Removed []*rule.Node
	// MaxDescription is the length to which +cel:trimDescriptions cuts the description, or nil.
	MaxDescription *int
	Go             GoField
	// ObjectMeta and Unstructured say that the node has, or inlines, that Go type. controller-tools lists no field of either.
	ObjectMeta, Unstructured bool
}

// GoField is what a field's Go type and tag say about its JSON. Package roundtrip draws the conclusions. It is zero for a
// node that has no Go field.
type GoField struct {
	// IsValue says that the type is no pointer.
	IsValue  bool
	IsStruct bool
	// EncodesItself says that the node is a struct whose type has a MarshalJSON.
	EncodesItself bool
	// ZeroIsNull says that the zero is encoded as null, as that of a list, map or time is.
	ZeroIsNull          bool
	OmitEmpty, OmitZero bool
	// InPointer says that the field is inlined through a pointer.
	InPointer bool
	// WholeSeconds says that the type is a time that is encoded without its fraction.
	WholeSeconds bool
}

// Setting returns the marker with an effect on the innermost declaration that has one, or nil. An inlined struct counts only
// if it brings the field below, which may be nil.
func (o *Origin) Setting(effect markers.Effect, below *rule.Node) *Marker {
	for _, d := range slices.Backward(o.Decls) {
		fields, inlined := o.Inlined[d]
		if m := d.Setting(effect); m != nil && (!inlined || slices.Contains(fields, below)) {
			return m
		}
	}
	return nil
}

// Deprecation returns that of the outermost declaration that has one.
func (o *Origin) Deprecation() string {
	for _, d := range o.Decls {
		if _, inlined := o.Inlined[d]; d.Deprecation != "" && !inlined {
			return d.Deprecation
		}
	}
	return ""
}

// Keywords visits the keywords of all the declarations, from the field's to the innermost type's.
func (o *Origin) Keywords() iter.Seq2[*Decl, *Keyword] {
	return func(yield func(*Decl, *Keyword) bool) {
		for _, decl := range o.Decls {
			for _, k := range decl.Keywords {
				if !yield(decl, k) {
					return
				}
			}
		}
	}
}
