package diff_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/diff"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/emit"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/plan"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

type definition = apiextensionsv1.CustomResourceDefinition

// TestCases stores each object of each case under a CRD with no constraints, and then tightens the CRD.
func TestCases(t *testing.T) {
	cases := slices.DeleteFunc(testkit.Cases(t), func(c testkit.Case) bool { return len(c.With("error")) > 0 })
	server := servers.Start(t)
	var judged, calledSafe, calledBlocked, refused atomic.Int64
	t.Cleanup(func() {
		t.Logf("Kubernetes %s, %d cases: %d updates called safe; %d of a kind that some tightening blocks, of which %d were refused",
			server.Kube(), judged.Load(), calledSafe.Load(), calledBlocked.Load(), refused.Load())
	})
	for name, c := range testkit.GenerateCases(t, cases) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.MustHaveLoaded(t)
			tight := c.Definition
			if !strings.Contains(c.Source, "oldSelf") && !readsBytes(c) {
				checkGuardsAreRecognised(t, c)
			}
			c.SkipIfTooOld(t, server)
			loose := stripped(tight, withoutConstraints)
			findings := compare(t, loose, tight, server.Kube())
			updates := harmlessUpdates(t, c.Case, loose)
			trials := make([]testkit.Trial, len(updates))
			for i, u := range updates {
				trials[i] = u.Trial
			}
			verdicts, err := server.Judge(t.Context(), tight, trials)
			testkit.Must(t, err)
			judged.Add(1)
			for i, u := range updates {
				if !mayBlock(findings, u.kind) {
					if calledSafe.Add(1); !verdicts[i].Accepted {
						t.Errorf("called safe: %s, %v => %v\n    server: %s", u.kind, u.Old, u.New, verdicts[i])
					}
				} else if calledBlocked.Add(1); !verdicts[i].Accepted {
					refused.Add(1)
				}
			}
		})
	}
}

// readsBytes reports whether crdcel has warned that the case's rules can fail.
func readsBytes(c testkit.Generated) bool {
	return slices.ContainsFunc(c.Diagnostics, func(d diag.Diagnostic) bool { return d.Code == diag.CodeUnreadableBytes })
}

// checkGuardsAreRecognised demands a proof for each generated rule that reads oldSelf, whatever was stored.
func checkGuardsAreRecognised(t *testing.T, c testkit.Generated) {
	tight := c.Definition
	warnedOfItems := slices.ContainsFunc(c.Diagnostics, func(d diag.Diagnostic) bool { return strings.Contains(d.Message, "forgiven only together") })
	guardsOnly := stripped(tight, func(n *rule.Node) {
		n.Schema.XValidations = slices.DeleteFunc(n.Schema.XValidations, func(r apiextensionsv1.ValidationRule) bool {
			return !strings.Contains(r.Rule, "oldSelf")
		})
	})
	for _, f := range compare(t, stripped(tight, withoutConstraints), guardsOnly, kube.Oldest) {
		// Only +cel:ratchetItems forgives an atomic list by item.
		byList := len(f.Blocks) == 1 && f.Blocks[0].Update == diff.Items && (strings.Contains(f.Fix, "ratchetItems") || warnedOfItems)
		if strings.HasPrefix(f.Change, "new rule") && f.Verdict != diff.Safe && !byList {
			t.Errorf("not recognised: %+v", f)
		}
	}
}

func compare(t *testing.T, older, newer *definition, floor kube.Release) []diff.Finding {
	t.Helper()
	findings, err := diff.Compare(t.Context(), []*schema.CRD{schema.NewCRD(older)}, []*schema.CRD{schema.NewCRD(newer)}, floor)
	testkit.Must(t, err)
	return findings
}

// lowerCaseTime matches a time that neither Go nor CEL parses. The manual says that diff takes it that Go can read each time.
var lowerCaseTime = regexp.MustCompile(`\d\dt\d\d:`)

func mayBlock(findings []diff.Finding, kind diff.Update) bool {
	return slices.ContainsFunc(findings, func(f diff.Finding) bool {
		return f.Verdict == diff.Unknown || slices.ContainsFunc(f.Blocks, func(b diff.Block) bool { return b.Update == kind })
	})
}

func stripped(crd *definition, strip func(*rule.Node)) *definition {
	result := schema.NewCRD(crd.DeepCopy())
	for _, v := range result.Versions {
		for n := range v.Nodes() {
			strip(n)
		}
	}
	return emit.CRD(result, make([]plan.Plan, len(result.Versions)))
}

// withoutConstraints keeps what the Go types alone decide, and the keys of map lists.
func withoutConstraints(n *rule.Node) {
	s := n.Schema
	loose := rule.Schema{
		Type: s.Type, Nullable: s.Nullable, Properties: s.Properties, Items: s.Items, AdditionalProperties: s.AdditionalProperties,
		XIntOrString: s.XIntOrString, XPreserveUnknownFields: s.XPreserveUnknownFields, XEmbeddedResource: s.XEmbeddedResource,
	}
	if len(s.XListMapKeys) > 0 {
		loose.XListType, loose.XListMapKeys = s.XListType, s.XListMapKeys
	}
	if n.Parent != nil {
		loose.Required = n.Parent.Schema.XListMapKeys
	}
	if n.Kind == rule.Time || n.Kind == rule.Bytes || n.Kind == rule.Integer {
		loose.Format = s.Format
	}
	*s = loose
}

type update struct {
	testkit.Trial
	kind diff.Update
}

// harmlessUpdates edits each object of a case that the loose CRD can store.
func harmlessUpdates(t *testing.T, c testkit.Case, loose *definition) []update {
	var objects []testkit.Trial
	seen := map[string]bool{}
	for _, e := range c.Expectations(t) {
		for _, object := range []map[string]any{e.Old, e.New} {
			object = maps.Clone(object)
			if object == nil {
				continue
			}
			// A name can be stored only once, so it is the key of an object that has one.
			key, _, _ := unstructured.NestedString(object, "metadata", "name")
			if key == "" {
				delete(object, "metadata")
				encoded, err := json.Marshal(object)
				testkit.Must(t, err)
				key = string(encoded)
			}
			if !seen[key] {
				seen[key], objects = true, append(objects, testkit.Trial{New: object})
			}
		}
	}
	// Without the subresource, a create checks the status too.
	storable, err := servers.Offline{}.Judge(t.Context(), withoutStatus(loose), objects)
	testkit.Must(t, err)
	// A case that has a "stored" line vouches that these two fields are inputs of nothing.
	spare := len(c.With("stored")) > 0 || !strings.Contains(c.Source, "OneOf") && !strings.Contains(c.Source, "allOrNone") && !slices.Contains(c.With("kind"), "// +cel:immutable")
	var updates []update
	for i, object := range objects {
		if storable[i].Accepted && !lowerCaseTime.MatchString(fmt.Sprint(object.New)) {
			updates = append(updates, slices.DeleteFunc(editsOf(t, object.New), func(u update) bool { return u.kind == diff.Siblings && !spare })...)
		}
	}
	return updates
}

func withoutStatus(crd *definition) *definition {
	crd = crd.DeepCopy()
	crd.Spec.Versions[0].Subresources = nil
	return crd
}

func editsOf(t *testing.T, object map[string]any) []update {
	old := with(t, object, []any{"example.com/hold"}, "metadata", "finalizers")
	updates := []update{
		{testkit.Trial{Old: old, New: with(t, old, "b", "metadata", "labels", "a")}, diff.Metadata},
		{testkit.Trial{Old: old, New: with(t, old, []any{}, "metadata", "finalizers")}, diff.Metadata},
	}
	// Adding the enclosing object counts as creating it.
	if old["spec"] != nil {
		updates = append(updates, update{testkit.Trial{Old: old, New: with(t, old, "changed", "spec", "note")}, diff.Siblings})
	}
	written := old
	if old["status"] != nil {
		written = with(t, old, int64(7), "status", "seen")
	}
	return append(updates, update{testkit.Trial{Old: old, New: written, Status: true}, diff.Status})
}

func with(t *testing.T, object map[string]any, value any, path ...string) map[string]any {
	encoded, err := json.Marshal(object)
	testkit.Must(t, err)
	var edited map[string]any
	testkit.Must(t, utiljson.Unmarshal(encoded, &edited))
	testkit.Must(t, unstructured.SetNestedField(edited, value, path...))
	return edited
}
