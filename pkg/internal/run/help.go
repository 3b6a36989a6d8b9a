package run

import (
	"encoding/json"
	"io"
	"reflect"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/genall/help"
	"sigs.k8s.io/controller-tools/pkg/genall/help/pretty"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/markers"
)

// How often -h or -w was given.
const (
	summaryLevel = 1
	fullLevel    = 3
	jsonLevel    = 4
)

// PrintOptions prints controller-gen's help on generators and output rules.
func PrintOptions(stdout, stderr io.Writer, level int) error {
	return printHelp(stdout, stderr, level, help.ByCategory(optionRegistry(), help.SortByOption))
}

// PrintMarkers prints controller-gen's help on the markers of the generators in args, with the +cel: ones.
func PrintMarkers(stdout, stderr io.Writer, level int, args []string) error {
	registry, err := genall.RegistryFromOptions(optionRegistry(), args)
	if err != nil {
		return err
	}
	if registry.Lookup("+kubebuilder:validation:XValidation", toolmarkers.DescribesField) != nil {
		for _, m := range markers.All() {
			describe(registry, m)
		}
	}
	return printHelp(stdout, stderr, level, help.ByCategory(registry, help.SortByCategory))
}

var argumentTypes = map[markers.ArgType]toolmarkers.Argument{
	markers.Text:  {Type: toolmarkers.StringType},
	markers.Int:   {Type: toolmarkers.IntType},
	markers.Bool:  {Type: toolmarkers.BoolType},
	markers.Texts: {Type: toolmarkers.SliceType, ItemType: &toolmarkers.Argument{Type: toolmarkers.StringType}},
}

// describe registers a +cel: marker for the sake of help alone.
func describe(registry *toolmarkers.Registry, m markers.Marker) {
	definition := &toolmarkers.Definition{
		Name: "cel:" + m.Name, Target: toolmarkers.DescribesField, Output: reflect.TypeFor[struct{}](),
		Fields: map[string]toolmarkers.Argument{}, FieldNames: map[string]string{},
	}
	if m.Scope == markers.PackageOnly {
		definition.Target = toolmarkers.DescribesPackage
	}
	summary, _, _ := strings.Cut(m.Summary, ". ")
	text := toolmarkers.SimpleHelp("crdcel", summary)
	text.Details, text.FieldHelp = m.Summary+"\nExample: "+m.Example, map[string]toolmarkers.DetailedHelp{}
	for _, arg := range m.Args {
		argument := argumentTypes[arg.Type]
		argument.Optional = !arg.Required
		definition.Fields[arg.Name], definition.FieldNames[arg.Name] = argument, arg.Name
		text.FieldHelp[arg.Name] = toolmarkers.DetailedHelp{Summary: arg.Help}
	}
	must(registry.Register(definition))
	registry.AddHelp(definition, text)
}

func printHelp(stdout, stderr io.Writer, level int, categories []help.CategoryDoc) error {
	if level >= jsonLevel {
		return json.NewEncoder(stdout).Encode(categories)
	}
	for _, category := range categories {
		if category.Category == "" {
			continue
		}
		text := pretty.MarkersSummary(category.Category, category.Markers)
		if level > summaryLevel {
			text = pretty.MarkersDetails(level == fullLevel, category.Category, category.Markers)
		}
		if err := text.Write(stderr); err != nil {
			return err
		}
	}
	return nil
}
