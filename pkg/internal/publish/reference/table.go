package reference

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// table returns the table of a struct's fields. linkTo returns the link to the section of a struct inside.
func (p *part) table(n *rule.Node, linkTo func(*rule.Node) string) string {
	rows := [][]string{{"Field", "Type", "Required", "Default", "Description"}}
	for _, field := range fieldsOf(p.Version, n) {
		row := []string{report.MarkdownCode(field.Name), p.typeWords(field, linkTo), "", "", p.description(field)}
		isBuiltIn := n.Schema.XEmbeddedResource && (field.Name == "apiVersion" || field.Name == "kind")
		if field.Required && field.Schema.Default == nil || isBuiltIn || slices.ContainsFunc(p.ofField[field], isRequirement) {
			row[requiredColumn] = "yes"
		}
		if field.Schema.Default != nil {
			row[defaultColumn] = defaultText(field)
		}
		if n.Parent == nil && schema.IsBuiltIn(field.Name) {
			row = p.builtInRow(row, field)
		}
		rows = append(rows, row)
	}
	if len(rows) == 1 {
		return "It has no fields.\n"
	}
	// An empty column only takes room from the descriptions.
	for _, column := range []int{defaultColumn, requiredColumn} {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			rows = lists.Map(rows, func(row []string) []string { return slices.Delete(row, column, column+1) })
		}
	}
	lines := lists.Map(rows, func(row []string) string { return "| " + strings.Join(row, " | ") + " |\n" })
	return strings.Join(slices.Insert(lines, 1, strings.Repeat("|---", len(rows[0]))+"|\n"), "")
}

const (
	typeColumn = iota + 1
	requiredColumn
	defaultColumn
	descriptionColumn
)

// builtInRow replaces what Kubernetes says of apiVersion, kind and metadata by what holds for this kind.
func (p *part) builtInRow(row []string, field *rule.Node) []string {
	row[requiredColumn] = "yes"
	switch field.Name {
	case "apiVersion":
		row[descriptionColumn] = report.MarkdownCode(p.spec.Group + "/" + p.Name)
	case "kind":
		row[descriptionColumn] = report.MarkdownCode(p.spec.Names.Kind)
	default:
		row[typeColumn] = linkToGo("k8s.io/apimachinery/pkg/apis/meta/v1", "ObjectMeta")
		row[descriptionColumn] = strings.TrimSuffix("The name, labels and other metadata.<br>"+p.constraints(field), "<br>")
	}
	return row
}

// fieldsOf returns the fields of a struct in the order of the source, but apiVersion before kind.
func fieldsOf(v *schema.Version, n *rule.Node) []*rule.Node {
	var first []*rule.Node
	if n.Parent == nil {
		first = []*rule.Node{n.Field("apiVersion"), n.Field("kind"), n.Field("metadata")}
	}
	isGone := func(field *rule.Node) bool { return !slices.Contains(n.Fields, field) }
	return slices.DeleteFunc(lists.AppendNew(nil, slices.Concat(first, v.Origin(n).Declared, n.Fields)...), isGone)
}

// defaultText returns a default as code, with spaces at which a long one can wrap.
func defaultText(n *rule.Node) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, n.Schema.Default.Raw, "", "") // It is JSON.
	return report.MarkdownCode(strings.NewReplacer(",\n", ", ", "\n", "").Replace(schema.PlainJSON(indented.Bytes())))
}

var kindWords = map[rule.Kind]string{
	rule.IntOrString: "integer or string", rule.Bytes: "base64 string", rule.Opaque: "any value", rule.Struct: "object",
	rule.Quantity: "quantity, such as `2Gi`", rule.Duration: "duration, such as `1h30m`", rule.Time: "time",
}

func (p *part) typeWords(n *rule.Node, linkTo func(*rule.Node) string) string {
	switch foreign := kubernetesType(p.Version, n); {
	case schema.IsMetadata(n):
		return ""
	case n.Kind == rule.List:
		return "list of " + p.typeWords(n.Elem, linkTo)
	case n.Kind == rule.Map:
		return "map of " + p.typeWords(n.Elem, linkTo)
	case foreign != nil:
		return linkToGo(foreign.Package.Path, foreign.Name)
	case n.Kind == rule.Struct && typeOf(p.Version, n) != nil && schema.PreservesUnknown(n):
		return linkTo(n) + ", with any other fields"
	case n.Kind == rule.Struct && typeOf(p.Version, n) != nil:
		return linkTo(n)
	case n.Schema.Format == "date":
		return "date"
	}
	return cmp.Or(kindWords[n.Kind], string(n.Kind))
}

func linkToGo(path, name string) string {
	return fmt.Sprintf("[%s](https://pkg.go.dev/%s#%s)", report.MarkdownText(name), path, name)
}

// typeOf returns the named Go type of a node, or nil. Through an alias, that is the type that it stands for.
func typeOf(v *schema.Version, n *rule.Node) *schema.Decl {
	for _, decl := range v.OwnDecls(n) {
		if decl.Owner == nil && !decl.IsAlias {
			return decl
		}
	}
	return nil
}

// kubernetesType returns the type of a struct if that is one of Kubernetes' own, which has a reference already. Else it is nil.
func kubernetesType(v *schema.Version, n *rule.Node) *schema.Decl {
	named := cmp.Or(typeOf(v, n), v.Origin(n).WellKnown)
	if n.Kind == rule.Struct && named != nil && named.Package.Imported && strings.HasPrefix(named.Package.Path, "k8s.io/") {
		return named
	}
	return nil
}

func innermostEntry(n *rule.Node) *rule.Node {
	for n.Elem != nil {
		n = n.Elem
	}
	return n
}

// deprecated starts the paragraph that says so, in Go's convention.
const deprecated = "Deprecated:"

func isDeprecated(n *rule.Node) bool {
	return strings.Contains("\n"+n.Schema.Description, "\n"+deprecated)
}

// description returns the cell with a field's description and constraints.
func (p *part) description(n *rule.Node) string {
	parts, text := p.gateNotes(n), n.Schema.Description
	if entry := innermostEntry(n); text == "" && entry.Kind != rule.Struct {
		text = entry.Schema.Description // Such a type has no section.
	}
	for _, block := range blocksOf(strings.ReplaceAll(text, "\n"+deprecated, "\n\n"+deprecated)) {
		if why, isDeprecation := strings.CutPrefix(block, deprecated); isDeprecation {
			parts = slices.Insert(parts, 0, "**"+deprecated+"** "+strings.TrimSpace(why))
		} else {
			parts = append(parts, block)
		}
	}
	return strings.TrimSuffix(strings.Join(append(parts, p.constraints(n)), "<br><br>"), "<br><br>")
}

func (p *part) gateNotes(n *rule.Node) []string {
	return lists.Map(p.Origin(n).Gates, func(gate string) string { return "**Feature gate: " + report.MarkdownText(gate) + ".**" })
}

// isRequirement reports whether a sentence is that of +cel:required, for which the table has a column.
func isRequirement(s words.Sentence) bool { return s.Text == "Must be set." }

func (p *part) constraints(n *rule.Node) string {
	sentences := slices.DeleteFunc(slices.Clone(p.ofField[n]), isRequirement)
	return strings.Join(lists.Map(sentences, func(s words.Sentence) string { return "• " + sentenceText(s) }), "<br>")
}
