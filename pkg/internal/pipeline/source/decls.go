package source

import (
	"cmp"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// typeDecl is a Go type declaration.
type typeDecl struct {
	*schema.Decl
	pkg    *loader.Package
	spec   *ast.TypeSpec
	fields []fieldDecl
	// allFields has those with no JSON form too.
	allFields []*schema.Decl
	// maxDepth is the depth to which the type's schema has been written out, or 0.
	maxDepth int64
	// constants is nil until they are needed.
	constants *schema.Constants
}

// fieldDecl is a struct field that has a JSON form.
type fieldDecl struct {
	*schema.Decl
	syntax *ast.Field
	// jsonName is empty for a field that is inlined.
	jsonName            string
	omitEmpty, omitZero bool
	schemaless          bool
}

// packageReader turns one package's markers into declarations.
type packageReader struct {
	*Reader
	pkg    *loader.Package
	decl   *schema.Decl
	byNode map[ast.Node][]*schema.Span
	values map[ast.Node]toolmarkers.MarkerValues
	// placed holds the markers that were accepted, or reported, at a declaration.
	placed map[*schema.Span]bool
	// commentedOut holds the markers of fields and types that are themselves comments.
	commentedOut map[*schema.Span]bool
}

func (p *packageReader) readType(_ *ast.File, group *ast.GenDecl, spec *ast.TypeSpec) {
	t := &typeDecl{Decl: p.newDecl(spec.Name.Name, spec), pkg: p.pkg, spec: spec}
	t.Repairs = repairsOf(p.pkg, t.Name)
	if name, ok := p.pkg.TypesInfo.Defs[spec.Name].(*types.TypeName); ok {
		p.types[name] = t
		if alias, isAlias := name.Type().(*types.Alias); isAlias {
			_, isBuiltIn := alias.Rhs().(*types.Basic)
			t.IsAlias = !isBuiltIn
		}
	}
	if group.Lparen.IsValid() {
		t.SharesLine = p.sharesLine(t.Decl, group.Lparen)
	} else {
		t.Start = position(p.pkg.Fset, group.Pos())
	}
	doc := spec.Doc
	if doc == nil {
		doc = group.Doc
	}
	// A package's marker may stand anywhere that is not a doc comment, and so also just above a type's.
	p.byNode[spec] = slices.DeleteFunc(p.byNode[spec], func(m *schema.Span) bool {
		inDoc := doc != nil && m.Pos.Line >= position(p.pkg.Fset, doc.Pos()).Line
		if !inDoc && p.onlyForPackages(m) {
			p.place(p.decl, toolmarkers.DescribesPackage, m, nil)
		}
		return p.placed[m]
	})
	t.Deprecation = deprecationIn(doc)
	p.readMarkers(t.Decl, spec, toolmarkers.DescribesType)
	p.checkKindMarkers(t)

	structType, isStruct := spec.Type.(*ast.StructType)
	if !isStruct {
		return
	}
	before := structType.Fields.Opening
	for _, field := range structType.Fields.List {
		f := fieldDecl{Decl: p.newDecl(FieldName(t.Name, field), field), syntax: field}
		f.Owner, f.SharesLine, before = t.Decl, p.sharesLine(f.Decl, before), field.End()
		f.Deprecation = deprecationIn(field.Doc)
		t.allFields = append(t.allFields, f.Decl)
		p.readMarkers(f.Decl, field, toolmarkers.DescribesField)
		tag, tagged := loader.ParseAstTag(field.Tag).Lookup("json")
		if !tagged || tag == "-" {
			p.reportUnreachable(f.Decl, "has no JSON form")
			continue
		}
		options := strings.Split(tag, ",")
		if !slices.Contains(options[1:], "inline") {
			f.jsonName = options[0]
		}
		f.omitEmpty, f.omitZero = slices.Contains(options[1:], "omitempty"), slices.Contains(options[1:], "omitzero")
		f.schemaless = slices.ContainsFunc(f.Keywords, func(k *schema.Keyword) bool { return k.Name == "schemaless" })
		noteImmutable(f)
		p.checkOptionality(f)
		t.fields = append(t.fields, f)
	}
}

// FieldName returns the schema.Decl.Name of a field of a struct type.
func FieldName(typeName string, field *ast.Field) string {
	if len(field.Names) == 0 {
		return typeName + "." + types.ExprString(field.Type)
	}
	return typeName + "." + field.Names[0].Name
}

func (p *packageReader) newDecl(name string, node ast.Node) *schema.Decl {
	at := position(p.pkg.Fset, node.Pos())
	return &schema.Decl{Name: name, Pos: at, Start: at, Package: p.decl}
}

func (p *packageReader) sharesLine(decl *schema.Decl, with token.Pos) bool {
	return position(p.pkg.Fset, with).Line == decl.Pos.Line
}

func (p *packageReader) onlyForPackages(m *schema.Span) bool {
	if use, err := markers.Parse(m.Text); err == nil {
		return use.Marker.Scope == markers.PackageOnly
	}
	return allStock().Lookup(m.Text, toolmarkers.DescribesPackage) != nil && allStock().Lookup(m.Text, toolmarkers.DescribesType) == nil
}

func (p *packageReader) readMarkers(decl *schema.Decl, node ast.Node, target toolmarkers.TargetType) {
	if len(p.byNode[node]) == 0 {
		return
	}
	values := toolmarkers.MarkerValues{}
	places := []diag.Position{decl.Pos}
	for _, m := range p.byNode[node] {
		p.place(decl, target, m, values)
		places = append(places, m.Pos)
	}
	p.values[node] = values
	p.waive(decl, places)
}

var upstreamTag = regexp.MustCompile(`^\+(k8s:|(enum|union|unionDiscriminator)$)`)

// place adds a marker to a declaration, and a stock marker's value to what the parser will see.
func (p *packageReader) place(decl *schema.Decl, target toolmarkers.TargetType, m *schema.Span, values toolmarkers.MarkerValues) {
	if strings.HasPrefix(m.Text, "+cel:") {
		p.placed[m] = true
		if marker := p.parseCEL(m, target); marker != nil {
			decl.Markers = append(decl.Markers, marker)
		}
		return
	}
	definition := p.stock.Lookup(m.Text, target)
	if definition == nil && upstreamTag.MatchString(m.Text) {
		decl.Tags = append(decl.Tags, m)
	}
	if definition != nil && target != toolmarkers.DescribesPackage {
		p.placeStock(decl, definition, m, values)
	}
	p.placed[m] = definition != nil || allStock().Lookup(m.Text, target) != nil || p.reportMisplaced(m, target)
}

// parseCEL reads a +cel: marker. It reports one that cannot stand there, and returns nil.
func (p *packageReader) parseCEL(m *schema.Span, target toolmarkers.TargetType) *schema.Marker {
	use, err := markers.Parse(m.Text)
	if syntax, failed := errors.AsType[*markers.SyntaxError](err); failed {
		code := diag.CodeMarkerSyntax
		if syntax.Unknown {
			code = diag.CodeUnknownMarker
		}
		d := p.Problems.Errorf(m.Pos, code, "%s", syntax.Message)
		d.Caret = m.At(syntax.Offset)
		if !offerSeparated(m, d) {
			correct(m, d, meantCEL(m.Text))
		}
		return nil
	}
	p.checkJoinedText(m)
	marker, scope := &schema.Marker{Span: m, Use: use, Generated: p.generated[m]}, use.Marker.Scope
	switch onPackage := target == toolmarkers.DescribesPackage; {
	case scope == markers.PackageOnly && !onPackage:
		p.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "%s belongs on the package", marker.Name()).Fix = "move it above the package clause"
		return nil
	case scope == markers.TypeOnly && target != toolmarkers.DescribesType:
		p.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "%s belongs on a type", marker.Name()).Fix = "move it above the type's declaration"
		return nil
	case onPackage && (use.Moved() || use.Conditional() || len(use.Prefixes) > 0 || scope == markers.FieldOrType):
		p.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "%s stands on no field or type", marker.Name()).Fix = moveAbove
		return nil
	case marker.Has(markers.SetsFloor):
		if _, err = kube.Parse(use.Text("")); err == nil && kube.PastNewest(use.Text("")) != "" {
			p.Problems.Warnf(m.Pos, diag.CodeUnknownRelease, "%s", kube.PastNewest(use.Text(""))).Fix = "upgrade crdcel"
		}
	case marker.Has(markers.Unrolls) && (use.Int("", 0) < 1 || use.Int("", 0) > deepest):
		err = fmt.Errorf("%s takes a depth from 1 to %d", marker.Name(), deepest)
	case marker.Has(markers.Waives):
		_, err = report.ParseCodes(use.Texts(""))
	case marker.Has(markers.LimitsValues):
		p.needsConstants = true
	}
	if err = cmp.Or(err, p.noteGates(marker)); err != nil {
		p.Problems.Errorf(m.Pos, diag.CodeInvalidMarker, "%v", err)
		return nil
	}
	return marker
}

// reportUnreachable reports the +cel: constraints on a field that is not in the schema.
func (r *Reader) reportUnreachable(field *schema.Decl, why string) {
	for _, m := range field.Markers {
		if m.Use.Marker.Role != markers.Setting {
			r.Problems.Errorf(m.Pos, diag.CodeMisplacedMarker, "%s %s, so the marker cannot be honoured", field.Name, why)
		}
	}
}
