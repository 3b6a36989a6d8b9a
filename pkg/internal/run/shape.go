package run

import (
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// valueChecks are the stock markers that crdcel takes in more forms and places than controller-tools does.
var valueChecks = []string{
	"enum", "minimum", "maximum", "exclusiveminimum", "exclusivemaximum", "multipleof",
	"pattern", "minlength", "maxlength", "minproperties", "maxproperties",
}

// shapeOnlyCollector returns a collector for a stock generator that builds its own schemas and needs only their shape.
func shapeOnlyCollector(generator genall.Generator) *toolmarkers.Collector {
	all, kept := &toolmarkers.Registry{}, &toolmarkers.Registry{}
	must(generator.RegisterMarkers(all))
	for _, definition := range all.AllDefinitions() {
		last := definition.Name[strings.LastIndex(definition.Name, ":")+1:]
		if !slices.Contains(valueChecks, strings.ToLower(last)) {
			must(kept.Register(definition))
		}
	}
	return &toolmarkers.Collector{Registry: kept}
}
