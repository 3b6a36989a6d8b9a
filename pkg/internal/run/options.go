package run

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	toolmarkers "sigs.k8s.io/controller-tools/pkg/markers"
	"sigs.k8s.io/controller-tools/pkg/rbac"
	"sigs.k8s.io/controller-tools/pkg/schemapatcher"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/crdcel/crdcel/pkg/rule"
)

var generators = map[string]genall.Generator{
	"applyconfiguration": applyconfiguration.Generator{},
	"crd":                crd.Generator{},
	"docs":               docsGenerator{},
	"jsonschema":         jsonSchemaGenerator{},
	"policy":             policyGenerator{},
	"object":             deepcopy.Generator{},
	"rbac":               rbac.Generator{},
	"schemapatch":        schemapatcher.Generator{},
	"webhook":            webhook.Generator{},
}

var outputRules = map[string]genall.OutputRule{
	"artifacts": genall.OutputArtifacts{},
	"dir":       genall.OutputToDirectory(""),
	"none":      genall.OutputToNothing,
	"stdout":    genall.OutputToStdout,
}

// optionRegistry holds controller-gen's arguments, which it parses as markers.
var optionRegistry = sync.OnceValue(func() *toolmarkers.Registry {
	registry := &toolmarkers.Registry{}
	for name, generator := range generators {
		define(registry, name, generator)
	}
	for name, output := range outputRules {
		define(registry, "output:"+name, output)
		for generator := range generators {
			define(registry, "output:"+generator+":"+name, output)
		}
	}
	must(genall.RegisterOptionsMarkers(registry))
	return registry
})

func define(registry *toolmarkers.Registry, name string, option any) {
	definition := toolmarkers.Must(toolmarkers.MakeDefinition(name, toolmarkers.DescribesPackage, option))
	must(registry.Register(definition))
	if documented, ok := option.(genall.HasHelp); ok {
		registry.AddHelp(definition, documented.Help())
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

// CheckArgs returns an error for arguments that are not controller-gen's. Others are the other words that the user
// may have meant.
func CheckArgs(args, others []string) error {
	named := false
	for _, arg := range args {
		option := "+" + strings.TrimPrefix(arg, "+")
		definition := optionRegistry().Lookup(option, toolmarkers.DescribesPackage)
		if definition == nil {
			name, _, _ := strings.Cut(arg, "=")
			for _, known := range optionRegistry().AllDefinitions() {
				others = append(others, known.Name)
			}
			slices.Sort(others)
			return fmt.Errorf("unknown option %q%s", arg, rule.DidYouMean(name, others))
		}
		named = named || generators[definition.Name] != nil
	}
	if _, err := genall.RegistryFromOptions(optionRegistry(), args); err != nil {
		return err
	}
	if !named {
		return errors.New("name a generator: " + rule.Words(slices.Sorted(maps.Keys(generators)), "or"))
	}
	return nil
}

// WithCRDGenerator adds crd to arguments that name no generator of CRDs.
func WithCRDGenerator(args []string) []string {
	for _, arg := range args {
		if name, _, _ := strings.Cut(strings.TrimPrefix(arg, "+"), ":"); name == "crd" || name == "schemapatch" {
			return args
		}
	}
	return append([]string{"crd"}, args...)
}

// ControllerGenVersion returns the release of controller-gen whose output crdcel matches.
func ControllerGenVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range info.Deps {
			if module.Path == "sigs.k8s.io/controller-tools" {
				return module.Version
			}
		}
	}
	return pinnedControllerTools
}

// pinnedControllerTools is the version in go.mod, for builds that record no dependencies.
const pinnedControllerTools = "v0.23.0"

// OptionNames returns the words that an argument can start with.
func OptionNames() []string {
	var names []string
	for _, definition := range optionRegistry().AllDefinitions() {
		if definition.AnonymousField() {
			names = append(names, definition.Name+"=")
		} else {
			names = append(names, definition.Name)
		}
	}
	slices.Sort(names)
	return names
}

// OnlyCRDGenerator returns the arguments with no generator but crd, and no output rule.
func OnlyCRDGenerator(args []string) []string {
	return WithCRDGenerator(slices.DeleteFunc(slices.Clone(args), func(arg string) bool {
		name, _, _ := strings.Cut(strings.TrimPrefix(arg, "+"), ":")
		return name != "crd" && !strings.HasPrefix(name, "paths=")
	}))
}

// NamesPackages reports whether one of the arguments is paths=.
func NamesPackages(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(strings.TrimPrefix(arg, "+"), "paths=") })
}
