package generator_test

import (
	"context"
	"fmt"
	"log"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/loader"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/generator"
	"github.com/crdcel/crdcel/pkg/rule"
)

// specSchema is a generator of one's own. Only generator.Attach and the methods of post are crdcel's.
func specSchema(path string, gates ...string) rule.Schema {
	roots, err := loader.LoadRoots(path)
	if err != nil {
		log.Fatal(err)
	}
	registry := &toolmarkers.Registry{}
	if err := (crd.Generator{}).RegisterMarkers(registry); err != nil {
		log.Fatal(err)
	}
	parser := &crd.Parser{
		Collector: &toolmarkers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: []loader.NodeFilter{crd.Generator{}.CheckFilter()}},
	}
	crd.AddKnownTypes(parser)

	post, err := generator.Attach(parser, roots)
	if err != nil {
		log.Fatal(err)
	}
	if gates != nil {
		if err := post.SetFeatureGates(strings.Join(gates, ",")); err != nil {
			log.Fatal(err)
		}
	}

	kind := schema.GroupKind{Group: "example.com", Kind: "Thing"}
	parser.NeedPackage(roots[0])
	parser.NeedCRDFor(kind, nil)
	definition := parser.CustomResourceDefinitions[kind]
	crd.FixTopLevelMetadata(definition)

	for _, problem := range post.Process(context.Background(), &definition) {
		fmt.Println(problem)
	}
	return definition.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["spec"]
}

// The field port has the marker +cel:notIn=22.
func Example() {
	for _, r := range specSchema("./testdata/plain/v1").Properties["port"].XValidations {
		fmt.Println(r.Message)
		fmt.Println(r.Rule)
	}
	// Output:
	// must not be 22
	// oldSelf.hasValue() && oldSelf.value() == self || self != 22
}

// The field retries has the marker +cel:gate=Retries.
func ExamplePostProcessor_SetFeatureGates() {
	fmt.Println(slices.Sorted(maps.Keys(specSchema("./testdata/plain/v1").Properties)))
	fmt.Println(slices.Sorted(maps.Keys(specSchema("./testdata/plain/v1", "Retries").Properties)))
	// Output:
	// [port strict]
	// [port retries strict]
}

// The field port has the marker +cel:multipleOf=10,when=strict. The modifier and the ratcheting come for free.
func Example_ownMarker() {
	markers.Register(markers.Marker{
		Name:    "multipleOf",
		Summary: "Is a multiple of a number.",
		Example: "+cel:multipleOf=10",
		Kinds:   []rule.Kind{rule.Integer},
		Args:    []markers.Arg{{Type: markers.Int, Required: true, Help: "The number."}},
		Build: func(s markers.Site) ([]rule.Constraint, error) {
			factor := s.Int("", 0)
			if factor < 1 {
				return nil, fmt.Errorf("%d is not positive", factor)
			}
			return []rule.Constraint{{
				Holds: func(v rule.Value) rule.Expr {
					return rule.Compare(rule.Arithmetic(v.Expr, "%", rule.Int(factor)), "==", rule.Int(0))
				},
				Message: fmt.Sprintf("must be a multiple of %d", factor),
			}}, nil
		},
	})

	onCreate := specSchema("./testdata/custom/v1").XValidations[0]
	fmt.Println(onCreate.FieldPath, onCreate.Message)
	fmt.Println(onCreate.Rule)
	// Output:
	// .port must be a multiple of 10 when strict is true
	// oldSelf.hasValue() || !has(self.strict) || !self.strict || !has(self.port) || self.port % 10 == 0
}
