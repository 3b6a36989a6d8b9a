package example

import (
	"context"
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/admission"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// A struct with many rules is slow to judge: the server runs them all, and goes through all its fields each time that
// one is read. So they are judged in parts, each of which sees only its own fields, and mostly as it has seen them before.
const (
	manyRules    = 24
	rulesPerPart = 6
)

// part is some of the rules of a struct.
type part struct {
	path schema.Path
	// spec is the struct with those rules, and with the fields that they read.
	spec   rule.Schema
	server func() (*admission.Resource, error)
	memory memory
}

// takeParts takes the rules of each struct that has many out of a version, and returns them.
func takeParts(v *schema.Version) (parts []*part) {
	for n := range v.Nodes() {
		if n.Kind != rule.Struct || len(n.Schema.XValidations) < manyRules || schema.IsResource(n) {
			continue
		}
		movable := slices.DeleteFunc(celexpr.RulesOf(n), func(r celexpr.Rule) bool { return r.Tree == nil || r.Inputs()[n] > celexpr.Crossed })
		for rules := range slices.Chunk(movable, rulesPerPart) {
			parts = append(parts, newPart(n, rules))
		}
		for _, r := range movable {
			// A node shares its list of rules with the definition. The server skips an empty one.
			n.Schema.XValidations[r.Index].Rule = ""
		}
	}
	return parts
}

func newPart(n *rule.Node, rules []celexpr.Rule) *part {
	p := &part{path: schema.PathTo(n), spec: rule.Schema{Type: "object", Properties: map[string]rule.Schema{}}}
	for _, r := range rules {
		p.spec.XValidations = append(p.spec.XValidations, n.Schema.XValidations[r.Index])
		for input := range r.Inputs() {
			if input.Parent == n {
				p.spec.Properties[input.Name] = *input.Schema.DeepCopy()
			}
		}
	}
	p.server = sync.OnceValues(func() (*admission.Resource, error) { return serverFor(p.spec) })
	return p
}

// blame is Finder.blame for the rules of a part, on an object that has its defaults.
func (p *part) blame(ctx context.Context, f *Finder, obj *admission.Object) (faults int, suspects []*rule.Node) {
	for _, v := range p.path.ValuesIn(obj.Object) {
		whole, isStruct := v.(fields)
		if !isStruct {
			continue
		}
		read := fields{}
		for name := range p.spec.Properties {
			if inner, isSet := whole[name]; isSet {
				read[name] = inner
			}
		}
		more, others := p.memory.faults(read, func() (int, []*rule.Node) {
			server, err := p.server()
			if err == nil {
				err = Refusal(ctx, server, withSpec(server, read))
			}
			return f.blame(err)
		})
		faults, suspects = faults+more, append(suspects, others...)
	}
	return faults, suspects
}

// serverFor returns a server for objects whose spec has a schema.
func serverFor(spec rule.Schema) (*admission.Resource, error) {
	root := &rule.Schema{Type: "object", Properties: map[string]rule.Schema{"spec": spec}}
	version := apiextensionsv1.CustomResourceDefinitionVersion{
		Name: "v1", Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
	}
	return admission.New(&apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: "example.com", Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Example"},
		Versions: []apiextensionsv1.CustomResourceDefinitionVersion{version},
	}}, version.Name)
}

func withSpec(server *admission.Resource, spec value) *admission.Object {
	obj := &admission.Object{Object: fields{"spec": spec}}
	obj.SetGroupVersionKind(server.Kind)
	obj.SetName("example")
	return obj
}
