package compile

import (
	"encoding/json"
	"fmt"
	"strings"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scope builds the type of self for a rule. It leaves out the fields that the rule does not name and that do not
// count toward the least size of a value, so that a rule on a large struct compiles fast, and is compiled only once.
type scope struct {
	Target
	text string
	// signature is equal for scopes that give the same result.
	signature strings.Builder
}

func (s *scope) structural(n *rule.Node) structuralschema.Structural {
	out := structuralschema.Structural{
		Generic:         structuralschema.Generic{Type: n.Schema.Type},
		ValueValidation: &structuralschema.ValueValidation{Format: s.Overlay.Of(n).Format},
		Extensions:      structuralschema.Extensions{XIntOrString: n.Schema.XIntOrString, XEmbeddedResource: n.Schema.XEmbeddedResource},
	}
	fmt.Fprintf(&s.signature, "(%s %s %t %t", out.Type, s.Overlay.Of(n).Format, out.XIntOrString, out.XEmbeddedResource)
	bound := s.Overlay.Bound(n)
	if out.XIntOrString && !s.Release.Has(kube.IntOrStringLength) {
		bound = nil
	}
	if bound != nil {
		fmt.Fprintf(&s.signature, " max %d", *bound)
	}
	if n.Schema.Default != nil {
		out.Default.Object = true // Only its presence counts.
		s.signature.WriteString(" default")
	}
	switch n.Kind {
	case rule.List:
		out.ValueValidation.MaxItems, out.Items = bound, new(s.structural(n.Elem))
	case rule.Map:
		out.ValueValidation.MaxProperties = bound
		out.AdditionalProperties = &structuralschema.StructuralOrBool{Bool: true, Structural: new(s.structural(n.Elem))}
	case rule.Struct:
		s.addFields(n, &out)
	default:
		out.ValueValidation.MaxLength = bound
		for _, member := range s.Overlay.Of(n).Enum {
			var text string
			_ = json.Unmarshal(member.Raw, &text) // Only the length of a string member counts.
			out.ValueValidation.Enum = append(out.ValueValidation.Enum, structuralschema.JSON{Object: text})
			fmt.Fprintf(&s.signature, " %d", len(text))
		}
	}
	s.signature.WriteByte(')')
	return out
}

func (s *scope) addFields(n *rule.Node, out *structuralschema.Structural) {
	out.Properties = map[string]structuralschema.Structural{}
	for _, field := range n.Fields {
		objectMeta := n.Parent == nil && schema.IsBuiltIn(field.Name) || schema.IsMetadata(n)
		if !field.Required && !objectMeta && !s.names(field) {
			continue
		}
		fmt.Fprintf(&s.signature, " %q %t", field.Name, field.Required)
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
	if properties["apiVersion"].Type != "" && properties["kind"].Type != "" && metadata["name"].Type != "" && metadata["generateName"].Type != "" {
		return
	}
	properties["apiVersion"], properties["kind"] = text, text
	properties["metadata"] = structuralschema.Structural{
		Generic: structuralschema.Generic{Type: "object"}, Properties: map[string]structuralschema.Structural{"name": text, "generateName": text},
	}
}

func (s *scope) names(field *rule.Node) bool {
	if strings.Contains(s.text, field.Name) {
		return true
	}
	escaped, escapable := apiservercel.Escape(field.Name)
	return escapable && strings.Contains(s.text, escaped)
}
