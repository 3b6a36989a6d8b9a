package diff

import (
	"cmp"
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/offline/example"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// trial is one constraint of a new schema, for which to find an object that the old one accepts.
type trial struct {
	versions *versionPair
	node     *rule.Node
	// keywords hold the constraint, which may be rules.
	keywords rule.Schema
	// reads reports whether the constraint looks at a node below its own.
	reads func(*rule.Node) bool
	// withScale says that the constraint is the scale subresource.
	withScale bool
}

// versionPair has what the trials of one version share. The finder starts when it is first needed.
type versionPair struct {
	after  *schema.CRD
	newer  *schema.Version
	finder func() (*example.Finder, error)
}

func newVersionPair(before, after *schema.CRD, older, newer *schema.Version) *versionPair {
	return &versionPair{
		after: after, newer: newer,
		finder: sync.OnceValues(func() (*example.Finder, error) { return example.NewFinder(before, older) }),
	}
}

// AddExamples gives each tightening an object that shows it, where one is found.
func AddExamples(ctx context.Context, findings []Finding) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range findings {
		if f := &findings[i]; f.trial != nil {
			group.Go(report.Recovering(f.CRD, func() error {
				report.Doing(ctx, "looking for an example of finding %d of %d", i+1, len(findings))
				f.Example = f.trial.example(ctx)
				return ctx.Err()
			}))
		}
	}
	return group.Wait()
}

// example returns nil if it finds no object, or if no server would take one of the schemas.
func (t *trial) example(ctx context.Context) json.RawMessage {
	finder, err := t.versions.finder()
	if err != nil {
		return nil
	}
	obj, err := finder.RefusedBy(ctx, t.crd(t.outline))
	if obj == nil || err != nil {
		return nil
	}
	confirming := t.crd(t.meeting(obj))
	if server, err := admission.New(confirming, t.versions.newer.Name); err != nil || example.Refusal(ctx, server, obj) == nil {
		return nil
	}
	encoded, err := report.Marshal(obj.Object)
	if err != nil {
		return nil
	}
	return encoded
}

// crd returns the new version by itself, with the keywords that a function gives each node.
func (t *trial) crd(keywordsOf func(*rule.Node) *rule.Schema) *apiextensionsv1.CustomResourceDefinition {
	spec, version := t.versions.after.Definition.Spec, t.versions.newer
	only := versionSpec{
		Name: version.Name, Served: true, Storage: true,
		Schema:       &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: schema.Build(version.Root, keywordsOf)},
		Subresources: version.Subresources.DeepCopy(),
	}
	if only.Subresources != nil && !t.withScale {
		only.Subresources.Scale = nil
	}
	return &apiextensionsv1.CustomResourceDefinition{Spec: apiextensionsv1.CustomResourceDefinitionSpec{
		Group: spec.Group, Names: spec.Names, Scope: spec.Scope, Versions: []versionSpec{only},
	}}
}

// outline keeps this constraint and no other, so that an example shows this one. Of the values on the way to it and of
// those that it reads, it keeps what decides how the server reads them.
func (t *trial) outline(n *rule.Node) *rule.Schema {
	if n.IsField() && !t.needs(n) {
		return nil
	}
	s := schema.Shape(n)
	if n == t.node {
		shape := *s
		*s = t.keywords
		s.Type, s.Nullable, s.Format = shape.Type, shape.Nullable, cmp.Or(shape.Format, s.Format)
		s.XIntOrString, s.XPreserveUnknownFields = shape.XIntOrString, shape.XPreserveUnknownFields
	}
	s.Default = n.Schema.Default
	return s
}

// meeting keeps the part of the new schema that an object meets, but for the other rules. Those can only refuse more, and
// the whole schema for each example would take quadratic time.
func (t *trial) meeting(obj *admission.Object) func(*rule.Node) *rule.Schema {
	valuesOf := map[*rule.Node][]any{t.versions.newer.Root: {obj.Object}}
	return func(n *rule.Node) *rule.Schema {
		s, values := *n.Schema, valuesOf[n]
		isMet := values != nil || valuesOf[n.Parent] != nil && (n.Required || s.Default != nil)
		if n.IsField() && !isMet && !t.needs(n) {
			return nil
		}
		if s.XValidations = nil; n == t.node {
			s.XValidations = t.keywords.XValidations
		}
		if s.Default != nil {
			values = append(slices.Clip(values), schema.Default(n))
		}
		isUnused := func(member apiextensionsv1.JSON) bool {
			text, isString := schema.EnumString(member)
			return isString && !slices.Contains(values, any(text))
		}
		if used := slices.DeleteFunc(slices.Clone(s.Enum), isUnused); len(used) > 0 {
			s.Enum = used
		}
		entries, fields := schema.SplitJSON(values)
		valuesOf[n] = values
		if n.Elem != nil {
			valuesOf[n.Elem] = entries
		}
		for _, field := range n.Fields {
			valuesOf[field] = fields[field.Name]
		}
		return &s
	}
}

// needs reports whether a field is on the way to the constraint, or is read by it.
func (t *trial) needs(field *rule.Node) bool {
	return schema.Contains(field, t.node) || schema.Contains(t.node, field.Parent) && t.reads(field)
}

// keywordTrial is the trial of some keywords on a node.
func (c *comparison) keywordTrial(n *rule.Node, keywords rule.Schema) *trial {
	whole := len(schema.JunctorParts(&keywords)) > 0 || len(keywords.Enum) > 0 || keywords.XListType != nil && len(keywords.XListMapKeys) == 0
	return &trial{versions: c.versions, node: n, keywords: keywords, reads: func(field *rule.Node) bool {
		counted := field.Parent == n && cmp.Or(keywords.MinProperties, keywords.MaxProperties) != nil
		return whole || counted || slices.Contains(keywords.Required, field.Name) || slices.Contains(keywords.XListMapKeys, field.Name)
	}}
}

// ruleTrial is the trial of a rule, or nil if no single object can fail it.
func (c *comparison) ruleTrial(r celexpr.Rule) *trial {
	if first, paired := r.CreateHalf(c.newRules[r.Node]); paired {
		r = first
	}
	if r.Tree == nil || r.IsTransition() && !r.OptionalOldSelf {
		return nil
	}
	inputs := r.Inputs()
	keywords := rule.Schema{XValidations: r.Node.Schema.XValidations[r.Index : r.Index+1]}
	reads := func(field *rule.Node) bool { return inputs.Reach(field, celexpr.Crossed) }
	return &trial{versions: c.versions, node: r.Node, keywords: keywords, reads: reads}
}
