package compile

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel/model"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scope is the part of a schema that bears on a rule: the fields that the rule names, and those that count toward the
// least size of an entry of a list or map. So a rule on a large struct compiles fast, and only once for all its uses.
type scope struct {
	Target
	// names are the words of the rule, sorted, as the fields that they may stand for.
	names []string
}

func namesIn(texts ...string) []string {
	var names []string
	for _, text := range texts {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if strings.Contains(word, "__") {
				word, _ = apiservercel.Unescape(word)
			}
			if i, known := slices.BinarySearch(names, word); !known {
				names = slices.Insert(names, i, word)
			}
		}
	}
	return names
}

// fields returns those of a struct that are in scope.
func (s scope) fields(n *rule.Node) []*rule.Node {
	var fields []*rule.Node
	if isInEntry(n) || n.Parent == nil || schema.IsMetadata(n) {
		for _, field := range n.Fields {
			objectMeta := n.Parent == nil && schema.IsBuiltIn(field.Name) || schema.IsMetadata(n)
			if _, named := slices.BinarySearch(s.names, field.Name); named || objectMeta || field.Required && isInEntry(n) {
				fields = append(fields, field)
			}
		}
		return fields
	}
	for _, name := range s.names {
		if field := n.Field(name); field != nil {
			fields = append(fields, field)
		}
	}
	return fields
}

// isInEntry reports whether a node is an entry of a list or map, or lies in one.
func isInEntry(n *rule.Node) bool {
	for n.IsField() {
		n = n.Parent
	}
	return n.Parent != nil
}

func (s scope) bound(n *rule.Node) *int64 {
	if n.Schema.XIntOrString && !s.Release.Has(kube.IntOrStringLength) {
		return nil
	}
	return s.Overlay.Bound(n)
}

// signature returns two texts. The first is equal for scopes with the same types, and both for those with the same
// sizes too. They hold all that structural reads.
func (s scope) signature() (types, sizes string) {
	var typeText, sizeText []byte
	var add func(n *rule.Node)
	add = func(n *rule.Node) {
		keywords := s.Overlay.Of(n)
		typeText = append(append(append(typeText, '('), n.Schema.Type...), ' ')
		typeText = strconv.AppendQuote(typeText, keywords.Format)
		typeText = strconv.AppendBool(strconv.AppendBool(typeText, n.Schema.XIntOrString), n.Schema.XEmbeddedResource)
		sizeText = strconv.AppendBool(strconv.AppendBool(append(sizeText, '('), n.Required && n != s.Node), n.Schema.Default != nil)
		if bound := s.bound(n); bound != nil {
			sizeText = strconv.AppendInt(sizeText, *bound, 10)
		} else if n.Schema.Type == "string" && len(keywords.Enum) > 0 {
			sizeText = strconv.AppendInt(append(sizeText, '='), int64(len(longestMember(keywords.Enum))), 10)
		}
		if n.Elem != nil {
			typeText = append(typeText, '*')
			add(n.Elem)
		}
		for _, field := range s.fields(n) {
			typeText = strconv.AppendQuote(typeText, field.Name)
			add(field)
		}
		typeText = append(typeText, ')')
	}
	add(s.Node)
	return string(typeText), string(sizeText)
}

// longestMember returns the member of an enum that gives a string with no bound its size.
func longestMember(enum []apiextensionsv1.JSON) string {
	var longest string
	for _, member := range enum {
		if text, _ := schema.EnumString(member); len(text) > len(longest) {
			longest = text
		}
	}
	return longest
}

// declType returns the type of self, or nil if CEL cannot see the value.
func (s scope) declType() *apiservercel.DeclType {
	return model.SchemaDeclType(new(s.structural(s.Node)), s.Node.Parent == nil || s.Node.Schema.XEmbeddedResource)
}

func (s scope) structural(n *rule.Node) structuralschema.Structural {
	keywords := s.Overlay.Of(n)
	out := structuralschema.Structural{
		Generic:         structuralschema.Generic{Type: n.Schema.Type},
		ValueValidation: &structuralschema.ValueValidation{Format: keywords.Format},
		Extensions:      structuralschema.Extensions{XIntOrString: n.Schema.XIntOrString, XEmbeddedResource: n.Schema.XEmbeddedResource},
	}
	if n.Schema.Default != nil {
		out.Default.Object = true // Only its presence counts.
	}
	switch n.Kind {
	case rule.List:
		out.ValueValidation.MaxItems, out.Items = s.bound(n), new(s.structural(n.Elem))
	case rule.Map:
		out.ValueValidation.MaxProperties = s.bound(n)
		out.AdditionalProperties = &structuralschema.StructuralOrBool{Bool: true, Structural: new(s.structural(n.Elem))}
	case rule.Struct:
		s.addFields(n, &out)
	default:
		out.ValueValidation.MaxLength = s.bound(n)
		if len(keywords.Enum) > 0 {
			out.ValueValidation.Enum = []structuralschema.JSON{{Object: longestMember(keywords.Enum)}}
		}
	}
	return out
}

func (s scope) addFields(n *rule.Node, out *structuralschema.Structural) {
	out.Properties = map[string]structuralschema.Structural{}
	for _, field := range s.fields(n) {
		out.Properties[field.Name] = s.structural(field)
		if field.Required {
			out.ValueValidation.Required = append(out.ValueValidation.Required, field.Name)
		}
	}
	if (n.Parent == nil || n.Schema.XEmbeddedResource) && !s.Release.Has(kube.BoundedName) {
		unboundName(out.Properties)
	}
}

// unboundName makes the library price metadata.name as servers up to 1.36 do: with no bound, unless the schema
// declares all of an object's own fields. The library would assume 253 characters.
func unboundName(properties map[string]structuralschema.Structural) {
	text := structuralschema.Structural{Generic: structuralschema.Generic{Type: "string"}}
	metadata := properties["metadata"].Properties
	declaresTypeMeta := properties["apiVersion"].Type != "" && properties["kind"].Type != ""
	if declaresTypeMeta && metadata["name"].Type != "" && metadata["generateName"].Type != "" {
		return
	}
	properties["apiVersion"], properties["kind"] = text, text
	properties["metadata"] = structuralschema.Structural{
		Generic: structuralschema.Generic{Type: "object"}, Properties: map[string]structuralschema.Structural{"name": text, "generateName": text},
	}
}
