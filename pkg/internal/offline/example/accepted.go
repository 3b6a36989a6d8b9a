package example

import (
	"cmp"
	"context"
	"maps"
	"math"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Accepted returns a small object that a version of a CRD accepts, or nil if it finds none. Of some wanted fields of the spec, it
// has those with an example and the first few others, as far as it stays valid with them.
func Accepted(
	ctx context.Context, crd *apiextensionsv1.CustomResourceDefinition, version string, wanted []string,
) (*admission.Object, error) {
	const fewestFields = 3
	slim := skeleton(crd, version, wanted)
	f, err := NewFinder(slim, slim.Versions[0])
	if err != nil {
		return nil, err
	}
	s := &search{Finder: f, editor: newEditor(f.version, f.memory, f.clues, f.clues)}
	content := s.valid(ctx)
	if content == nil {
		return nil, ctx.Err()
	}
	for _, name := range wanted {
		field := f.version.Root.Field("spec").Field(name)
		spec, _ := content["spec"].(fields)
		if _, isSet := spec[field.Name]; isSet || len(spec) >= fewestFields && field.Schema.Example == nil || !s.goesOn(ctx) {
			continue
		}
		added := s.filled(field)
		if more := withField(content, "spec", withField(spec, field.Name, added)); !isHollow(added) && s.judge(ctx, more).faults == 0 {
			content = more
		}
	}
	return s.object(content), ctx.Err()
}

// skeleton returns a CRD with one version, and without the optional fields that an example has no need of. An object that it
// accepts, the whole CRD accepts too, and it takes a fraction of the time to set up.
func skeleton(crd *apiextensionsv1.CustomResourceDefinition, version string, wanted []string) *schema.CRD {
	slim := new(*crd)
	slim.Spec.Versions = slices.DeleteFunc(slices.Clone(crd.Spec.Versions), func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return v.Name != version
	})
	root, read := schema.NewCRD(slim).Versions[0].Root, celexpr.Inputs{}
	isNeeded := func(n *rule.Node) bool {
		holder := n.Parent.Schema
		isWanted := n.Parent == root || schema.IsMetadata(n.Parent) || n.Parent == root.Field("spec") && slices.Contains(wanted, n.Name)
		return isWanted || n.Required || n.Schema.Default != nil || read.Reach(n, celexpr.Crossed) ||
			holder.MinProperties != nil || len(schema.JunctorParts(holder)) > 0
	}
	kept := schema.Build(root, func(n *rule.Node) *rule.Schema {
		if n.IsField() && (!isNeeded(n) || !schema.IsListed(n)) {
			return nil
		}
		for _, r := range celexpr.RulesOf(n) {
			if r.Tree != nil {
				read.Add(r.Inputs())
			}
		}
		own := new(*n.Schema)
		own.Description = ""
		return own
	})
	slim.Spec.Versions[0].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: kept}
	return schema.NewCRD(slim)
}

// valid returns the content of a plain and valid object, with a spec if the kind has one. It is nil if none is found.
func (s *search) valid(ctx context.Context) fields {
	const restarts, always = 8, math.MaxInt
	spec := s.version.Root.Field("spec")
	isValid := func(v value) bool {
		return s.goesOn(ctx) && (spec == nil || v.(fields)["spec"] != nil) && s.judge(ctx, v.(fields)).faults == 0
	}
	for i := 0; i < restarts && s.goesOn(ctx); i++ {
		s.plainOdds = always
		start := s.freshObject()
		if spec != nil && start["spec"] == nil {
			start["spec"] = s.fresh(spec)
		}
		s.plainOdds = 2
		mended := s.mend(ctx, start)
		if s.plainOdds = always; mended.faults == 0 && reflect.DeepEqual(mended.content, start) {
			return start
		}
		if mended.faults == 0 {
			s.work = 0
			return s.plainest(shrunk(mended.content, isValid), s.version.Root, isValid).(fields)
		}
	}
	return nil
}

// plainest gives each scalar in a value the plain value of its node, as far as the whole still passes a test.
func (e *editor) plainest(v value, n *rule.Node, passes func(value) bool) value {
	switch v := v.(type) {
	case fields:
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if inner := cmp.Or(n.Field(name), n.Elem); inner != nil {
				v = withField(v, name, e.plainest(v[name], inner, func(other value) bool { return passes(withField(v, name, other)) }))
			}
		}
		return v
	case items:
		for i := 0; i < len(v) && n.Elem != nil; i++ {
			v = withItem(v, i, e.plainest(v[i], n.Elem, func(other value) bool { return passes(withItem(v, i, other)) }))
		}
		return v
	}
	if plain, exists := e.plainValue(n); exists && passes(plain) {
		return plain
	}
	return v
}

// isHollow reports whether a value holds no scalar, and so would show a reader nothing.
func isHollow(v value) bool {
	inner, _ := schema.SplitJSON([]value{v})
	_, isStruct := v.(fields)
	_, isList := v.(items)
	return (isStruct || isList) && !slices.ContainsFunc(inner, func(v value) bool { return !isHollow(v) })
}

// filled is fresh, but gives a list an item.
func (e *editor) filled(n *rule.Node) value {
	if list, isList := e.fresh(n).(items); isList && len(list) == 0 {
		return items{e.fresh(n.Elem)}
	}
	return e.fresh(n)
}

var plainValues = map[rule.Kind][]value{
	rule.String: {"example", "example.com", "https://example.com"}, rule.Integer: {int64(1)}, rule.Number: {int64(1)}, rule.Boolean: {true},
	rule.IntOrString: {int64(1), "1Gi"}, rule.Quantity: {"1Gi", int64(1)}, rule.Duration: {"1h", "1m", "1s"},
	rule.Time: {"2030-01-01T00:00:00Z"},
}

// plainValue returns the value that a person would write first for a node: its example, its default, or a common one.
func (e *editor) plainValue(n *rule.Node) (v value, exists bool) {
	if e.plainOdds == 0 || e.oneIn(e.plainOdds) {
		return nil, false
	}
	for _, given := range slices.Concat([]*apiextensionsv1.JSON{n.Schema.Example, n.Schema.Default}, lists.Map(n.Schema.Enum, ptr.To)) {
		if given != nil && utiljson.Unmarshal(given.Raw, &v) == nil {
			return v, true
		}
	}
	candidates := plainValues[n.Kind]
	if n.Schema.Minimum != nil {
		candidates = append(slices.Clip(candidates), int64(math.Ceil(*n.Schema.Minimum)))
	}
	if len(candidates) == 0 {
		return nil, false
	}
	if i := slices.IndexFunc(candidates, e.memory.keywordTest(n)); i >= 0 {
		return candidates[i], true
	}
	return nil, false
}
