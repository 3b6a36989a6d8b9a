package example

import (
	"context"
	"math"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Accepted returns a small object that the CRD accepts, or nil if it finds none. It has each field that has an example, and the
// first few of some wanted ones, as far as it stays valid with them.
func (f *Finder) Accepted(ctx context.Context, wanted []*rule.Node) *admission.Object {
	const restarts, fewestFields, always = 8, 3, math.MaxInt
	s := &search{Finder: f, editor: newEditor(f.version, f.memory, f.clues, f.clues)}
	best := &candidate{faults: 1}
	for i := 0; i < restarts && best.faults > 0 && s.goesOn(ctx); i++ {
		s.plainOdds = always
		content := s.freshObject()
		if spec := f.version.Root.Field("spec"); spec != nil && content["spec"] == nil {
			content["spec"] = s.fresh(spec)
		}
		s.plainOdds = 2
		best = s.mend(ctx, content)
	}
	if best.faults > 0 {
		return nil
	}
	s.plainOdds = always
	content := best.content
	for _, field := range wanted {
		spec, _ := content["spec"].(fields)
		if _, isSet := spec[field.Name]; !isSet && (len(spec) < fewestFields || field.Schema.Example != nil) && s.goesOn(ctx) {
			if more := withField(content, "spec", withField(spec, field.Name, s.filled(field))); s.judge(ctx, more).faults == 0 {
				content = more
			}
		}
	}
	return s.object(content)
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
	rule.IntOrString: {int64(1), "1Gi"}, rule.Time: {"2030-01-01T00:00:00Z"},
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
