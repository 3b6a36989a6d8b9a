package migrate

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Cause is what users' tests assert of an error, beside its message.
type Cause struct {
	Field string `json:"field"`
	// Reason is a rule's, or "keyword" for an OpenAPI keyword, which has the server's own reason and message.
	Reason string `json:"reason"`
}

// ChangedError is an error of a rule that its markers report at another field, or for another reason.
type ChangedError struct {
	Before Cause `json:"before"`
	After  Cause `json:"after"`
}

func causeOf(host *rule.Node, r apiextensionsv1.ValidationRule) Cause {
	withRule := *host
	withRule.Schema = &rule.Schema{XValidations: apiextensionsv1.ValidationRules{r}}
	return Cause{cmp.Or(celexpr.RulesOf(&withRule)[0].Path(), "the object"), string(ptr.Deref(r.Reason, apiextensionsv1.FieldValueInvalid))}
}

// markerAt finds a marker again after the edits have moved its line.
type markerAt struct{ file, decl, text string }

// entriesByMarker returns what has become of each +cel: marker, at all its uses.
func entriesByMarker(outcome run.Outcome) map[markerAt][]plan.Entry {
	entries := map[markerAt][]plan.Entry{}
	for _, crd := range outcome.CRDs {
		for _, v := range crd.Versions {
			for _, e := range v.Entries {
				if c := e.Check; c.Marker != nil {
					key := markerAt{c.Decl.Pos.File, c.Decl.Name, c.Marker.Text}
					entries[key] = append(entries[key], e)
				}
			}
		}
	}
	return entries
}

// changedErrors returns how the errors differ at the first use of the rule.
func (t *translation) changedErrors(entries map[markerAt][]plan.Entry) (changed []ChangedError) {
	before := causeOf(t.use.Subject, *t.use.CEL)
	for _, p := range t.markers {
		decl := t.declOf(p)
		for _, e := range entries[markerAt{decl.Pos.File, decl.Name, p.String()}] {
			// A member has two errors, and each may come from a rule of its own.
			isOwn := func(m meaning) bool { return slices.Contains(m.reasons, e.Check.Reason) }
			field := t.use.version.Counterpart(e.Check.Field().InSchema())
			if !slices.ContainsFunc(t.chosen, isOwn) || !schema.Contains(t.use.home(), field) {
				continue
			}
			after := lists.Map(e.Rules, func(r apiextensionsv1.ValidationRule) Cause { return causeOf(e.Host, r) })
			if len(e.Rules) == 0 {
				after = []Cause{{e.Check.Field().String(), "keyword"}}
			}
			for _, cause := range after {
				if cause != before {
					changed = lists.AppendNew(changed, ChangedError{before, cause})
				}
			}
		}
	}
	return changed
}
