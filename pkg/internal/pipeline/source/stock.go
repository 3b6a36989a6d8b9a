package source

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	crdmarkers "sigs.k8s.io/controller-tools/pkg/crd/markers"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// orderedKey holds a node's schema markers in source order. Under their own names they would apply in map order.
const orderedKey = "crdcel:ordered"

// extensionKeywords are the keywords that are not named after their marker.
var extensionKeywords = map[string]string{
	"listType": "x-kubernetes-list-type", "listMapKey": "x-kubernetes-list-map-keys",
	"mapType": "x-kubernetes-map-type", "structType": "x-kubernetes-map-type",
	"xPreserveUnknownFields": "x-kubernetes-preserve-unknown-fields", "preserveUnknownFields": "x-kubernetes-preserve-unknown-fields",
	"xEmbeddedResource": "x-kubernetes-embedded-resource", "embeddedResource": "x-kubernetes-embedded-resource",
	"xIntOrString": "x-kubernetes-int-or-string",
}

func keywordOf(markerName string) string {
	last := markerName[strings.LastIndex(markerName, ":")+1:]
	last = strings.ToLower(last[:1]) + last[1:]
	return cmp.Or(extensionKeywords[last], last)
}

func (p *packageReader) placeStock(decl *schema.Decl, definition *toolmarkers.Definition, m *schema.Marker, values toolmarkers.MarkerValues) {
	m.Keyword = keywordOf(definition.Name)
	value, err := definition.Parse(m.Text)
	if name, list, _ := strings.Cut(m.Text, "="); err != nil && m.Keyword == "enum" {
		if braced, bracedErr := definition.Parse(name + "={" + list + "}"); bracedErr == nil {
			value, err, m.Repair = braced, nil, "read the commas as a list, where controller-gen fails"
		}
	}
	if err != nil {
		p.reportUnparsable(m, err)
		return
	}
	forItems := strings.HasPrefix(definition.Name, crdmarkers.ValidationItemsPrefix)
	if forItems {
		if decl.Items == nil {
			decl.Items = &schema.Decl{Name: decl.Name, Pos: decl.Pos, Owner: decl.Owner, Package: decl.Package}
		}
		decl = decl.Items
	}
	p.checkQuotes(m)
	p.checkRepeat(decl, m)
	decl.Markers = append(decl.Markers, m)

	schemaMarker, forSchema := value.(crd.SchemaMarker)
	if !forSchema {
		values[definition.Name] = append(values[definition.Name], value)
		return
	}
	noteEffect(m, schemaMarker)
	if len(m.Names) > 0 {
		// The parser looks the OneOf markers up by name, and their priorities order them.
		values[definition.Name] = append(values[definition.Name], value)
		return
	}
	// It looks some others up too, but only to see that they are there.
	if !forItems {
		values[definition.Name] = append(values[definition.Name], struct{}{})
	}
	values[orderedKey] = append(values[orderedKey], &stockMarker{reader: p.Reader, source: m, inner: schemaMarker, forItems: forItems})
}

// noteEffect records what later stages need to know about a marker's effect on the schema.
func noteEffect(m *schema.Marker, marker crd.SchemaMarker) {
	switch value := marker.(type) {
	case crdmarkers.ExactlyOneOf:
		m.Names = value
	case crdmarkers.AtMostOneOf:
		m.Names = value
	case crdmarkers.AtLeastOneOf:
		m.Names = value
	case crdmarkers.XValidation, crdmarkers.Immutable, crdmarkers.Enum:
	default:
		return
	}
	var scratch rule.Schema
	// An error comes up again when the parser applies the marker.
	_ = marker.ApplyToSchema(nil, &scratch)
	m.Enum = scratch.Enum
	for _, written := range scratch.XValidations {
		m.Rules = append(m.Rules, written.Rule)
	}
}

// noteImmutable records the rule that +k8s:immutable makes the parser write on the field's struct.
func noteImmutable(f fieldDecl) {
	for _, m := range f.Markers {
		if m.Keyword == "immutable" {
			m.Rules = append(m.Rules, fmt.Sprintf("!has(oldSelf.%[1]s) || has(self.%[1]s)", f.jsonName))
			m.Names = []string{f.jsonName}
		}
	}
}

// stockMarker applies one of controller-tools' markers, and reports its errors at its own line.
type stockMarker struct {
	reader   *Reader
	source   *schema.Marker
	inner    crd.SchemaMarker
	forItems bool
}

var (
	_ crd.SchemaMarker               = (*stockMarker)(nil)
	_ crdmarkers.ApplyPriorityMarker = (*stockMarker)(nil)
)

func (s *stockMarker) ApplyPriority() crdmarkers.ApplyPriority {
	priority := crdmarkers.ApplyPriorityDefault
	switch inner := s.inner.(type) {
	case crdmarkers.ApplyPriorityMarker:
		priority = inner.ApplyPriority()
	case interface{ ApplyFirst() }:
		priority = crdmarkers.ApplyPriorityFirst
	}
	if s.forItems {
		const afterAllOthers = 1 << 20
		priority += afterAllOthers
	}
	return priority
}

func (s *stockMarker) ApplyToSchema(ctx *crdmarkers.SchemaContext, props *rule.Schema) error {
	problems, m := &s.reader.Problems, s.source
	if s.forItems {
		if props.Type != "array" {
			problems.Errorf(m.Pos, diag.CodeInvalidMarker, "an items: marker must stand on a list")
			return nil
		}
		if props.Items == nil {
			problems.Errorf(m.Pos, diag.CodeInvalidMarker, "an items: marker cannot reach into a named list type").
				Fix = "move it to that type, or use +cel:items:"
			return nil
		}
		props = props.Items.Schema
	}
	// A named type is still a reference here. The marker is let through, and checked once the type is known.
	if wanted := typedKeywords[m.Keyword].schemaType; wanted != "" && props.Type == "" {
		m.Unchecked, props.Type = true, wanted
		if wanted != "string" || !props.XIntOrString {
			m.Repair = "applied this marker to a named type, where controller-gen fails"
		}
		defer func() { props.Type = "" }()
	}
	if err := s.inner.ApplyToSchema(ctx, props); err != nil {
		d := problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%v", err)
		if wanted := typedKeywords[m.Keyword].schemaType; props.Type == "array" && wanted != "" {
			d.Fix = "for the items, write " + schema.ForItems(m) + "; for the length of the list, MinItems and MaxItems"
		}
	}
	return nil
}

// keywordDomain is what a keyword can stand on.
type keywordDomain struct {
	schemaType string
	kinds      []rule.Kind
}

var (
	numeric = keywordDomain{"integer", []rule.Kind{rule.Integer, rule.Number, rule.IntOrString}}
	textual = keywordDomain{"string", []rule.Kind{rule.String, rule.IntOrString, rule.Quantity, rule.Duration, rule.Time, rule.Bytes}}
	keyed   = keywordDomain{"object", []rule.Kind{rule.Struct, rule.Map}}

	typedKeywords = map[string]keywordDomain{
		"minimum": numeric, "maximum": numeric, "exclusiveMinimum": numeric, "exclusiveMaximum": numeric, "multipleOf": numeric,
		"pattern": textual, "minLength": textual, "maxLength": textual,
		"minProperties": keyed, "maxProperties": keyed,
	}
)

// checkDeferred checks the markers that were let through, now that the node's type is known.
func (r *Reader) checkDeferred(v *schema.Version, n *rule.Node) {
	for _, m := range v.Markers(n) {
		domain := typedKeywords[m.Keyword]
		if !m.Unchecked || slices.Contains(domain.kinds, n.Kind) {
			continue
		}
		d := r.Problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%s does not apply to %s, which is of type %s", m.Keyword, n, n.Kind)
		if domain.schemaType == "integer" && (n.Kind == rule.Quantity || n.Kind == rule.Duration) {
			d.Fix = "compare by value with +cel:range:min=...,max=..."
		}
	}
}
