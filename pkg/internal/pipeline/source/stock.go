package source

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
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

func (p *packageReader) placeStock(decl *schema.Decl, definition *toolmarkers.Definition, m *schema.Span, values toolmarkers.MarkerValues) {
	forItems := strings.HasPrefix(definition.Name, crdmarkers.ValidationItemsPrefix)
	if forItems {
		if decl.Items == nil {
			decl.Items = &schema.Decl{Name: decl.Name, Pos: decl.Pos, Owner: decl.Owner, Package: decl.Package}
		}
		decl = decl.Items
	}
	keyword := &schema.Keyword{Span: m, Name: keywordOf(definition.Name)}
	value, err := definition.Parse(m.Text)
	if name, list, _ := strings.Cut(m.Text, "="); err != nil && keyword.Name == "enum" {
		withBraces := name + "={" + list + "}"
		if braced, bracedErr := definition.Parse(withBraces); bracedErr == nil {
			value, err = braced, nil
			const what = "read the commas as a list, where controller-gen fails"
			noteRepair(decl, schema.Repair{Pos: m.Pos, What: what, Marker: m, Respelt: withBraces})
		}
	}
	if err != nil {
		p.reportUnparsable(m, err)
		return
	}
	p.checkJoinedText(m)
	marker, forSchema := value.(crd.SchemaMarker)
	effect, fields := effectOf(marker)
	if len(effect.XValidations) > 0 {
		written := effect.XValidations[0]
		validation := &schema.Validation{Span: m, Rule: written.Rule, Message: written.Message, Fields: fields, Compose: composer(marker)}
		if decl.Validations = append(decl.Validations, validation); !p.decl.Imported {
			p.Validations = append(p.Validations, validation)
		}
	} else {
		keyword.Enum = effect.Enum
		p.checkQuotes(keyword)
		p.checkRepeat(decl, keyword)
		decl.Keywords = append(decl.Keywords, keyword)
	}

	// The parser looks the OneOf markers up by name, and their priorities order them.
	if !forSchema || len(fields) > 0 {
		values[definition.Name] = append(values[definition.Name], value)
		return
	}
	// It looks some others up too, but only to see that they are there.
	if !forItems {
		values[definition.Name] = append(values[definition.Name], struct{}{})
	}
	ordered := &stockMarker{reader: p.Reader, decl: decl, keyword: keyword, inner: marker, forItems: forItems}
	values[orderedKey] = append(values[orderedKey], ordered)
}

// effectOf returns the enum or rule that a marker writes, if it does, and the fields that a OneOf marker lists.
func effectOf(marker crd.SchemaMarker) (effect rule.Schema, fields []string) {
	switch value := marker.(type) {
	case crdmarkers.ExactlyOneOf:
		fields = value
	case crdmarkers.AtMostOneOf:
		fields = value
	case crdmarkers.AtLeastOneOf:
		fields = value
	case crdmarkers.XValidation, crdmarkers.Immutable, crdmarkers.Enum:
	default:
		return effect, nil
	}
	// An error comes up again when the parser applies the marker.
	_ = marker.ApplyToSchema(nil, &effect)
	return effect, fields
}

// composer returns the schema.Validation.Compose of a marker.
func composer(marker crd.SchemaMarker) func([]string) apiextensionsv1.ValidationRule {
	if _, fields := effectOf(marker); len(fields) == 0 {
		return nil
	}
	return func(fields []string) apiextensionsv1.ValidationRule {
		effect, _ := effectOf(reflect.ValueOf(fields).Convert(reflect.TypeOf(marker)).Interface().(crd.SchemaMarker))
		return effect.XValidations[0]
	}
}

// noteImmutable records the rule that +k8s:immutable makes the parser write on the field's struct.
func noteImmutable(f fieldDecl) {
	for _, own := range f.Validations {
		if strings.HasPrefix(own.Text, "+k8s:immutable") {
			f.Validations = append(f.Validations, &schema.Validation{
				Span: own.Span, Rule: fmt.Sprintf("!has(oldSelf.%[1]s) || has(self.%[1]s)", f.jsonName), Fields: []string{f.jsonName}, OnParent: true,
			})
		}
	}
}

// noteRepair records, once, what crdcel does for a stock marker that controller-gen loses or fails on.
func noteRepair(decl *schema.Decl, repair schema.Repair) {
	if !slices.Contains(decl.Repairs, repair) {
		decl.Repairs = append(decl.Repairs, repair)
	}
}

// stockMarker applies one of controller-tools' markers, and reports its errors at its own line.
type stockMarker struct {
	reader   *Reader
	decl     *schema.Decl
	keyword  *schema.Keyword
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
	problems, m := &s.reader.Problems, s.keyword
	if s.applyIntegerEnum(ctx, props) {
		return nil
	}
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
	wanted := schema.DomainOf(m.Name).Type
	if wanted != "" && wanted != "array" && props.Type == "" {
		s.reader.deferred[m], props.Type = true, wanted
		if wanted != "string" || !props.XIntOrString {
			const what = "applied this marker to a named type, where controller-gen fails"
			noteRepair(s.decl, schema.Repair{Pos: m.Pos, Kind: schema.OnNamedType, What: what})
		}
		defer func() { props.Type = "" }()
	}
	if err := s.inner.ApplyToSchema(ctx, props); err != nil {
		d := problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%v", err)
		if props.Type == "array" && wanted != "" && wanted != "array" {
			d.Fix = "for the items, write " + m.ForItems() + "; for the length of the list, MinItems and MaxItems"
		}
	}
	m.Applied = new(*props)
	return nil
}

// checkDeferred checks the markers that were let through, now that the node's type is known.
func (r *Reader) checkDeferred(v *schema.Version, n *rule.Node) {
	for _, m := range v.Origin(n).Keywords() {
		domain := schema.DomainOf(m.Name)
		if !r.deferred[m] || slices.Contains(domain.Kinds, n.Kind) {
			continue
		}
		d := r.Problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%s does not apply to %s, which is of type %s", m.Name, n, n.Kind)
		if domain.Type == "integer" && (n.Kind == rule.Quantity || n.Kind == rule.Duration) {
			d.Fix = "compare by value with +cel:range:min=...,max=..."
		}
	}
}
