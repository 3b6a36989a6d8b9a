package example

import (
	"context"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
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
	spec      rule.Schema
	validator func() (*admission.Validator, error)
	memory    memory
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
	p.validator = sync.OnceValues(func() (*admission.Validator, error) { return admission.NewValidator(&p.spec, kube.Libraries) })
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
			validator, err := p.validator()
			if err != nil {
				return f.blame(admission.Causes(err))
			}
			return f.blame(validator.Refusals(ctx, p.path.String(), read))
		})
		faults, suspects = faults+more, append(suspects, others...)
	}
	return faults, suspects
}
