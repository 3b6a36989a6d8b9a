// Package suite reads and runs suites of create and update cases, in the format of OpenShift's API repository.
package suite

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/json"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Suite is the cases for one CRD.
type Suite struct {
	Name  string
	File  string
	CRD   *schema.CRD
	Cases []Case
	// Skip says which feature gates do not hold. If it is set, there may be no CRD, and the cases have only their names.
	Skip string
}

// Case is a create, or with Updated an update. Its objects have their apiVersion and kind.
type Case struct {
	Name string
	Pos  diag.Position

	Initial, Updated, Expected *admission.Object
	// Stored says that Initial is stored as it is. Patches instead weaken the CRD while it is created.
	Stored  bool
	Patches []byte

	ExpectedError, ExpectedStatusError, ExpectedField, ExpectedWarning string
}

// Found is what Load found.
type Found struct {
	Suites []Suite
	// Others counts the documents in folders that are no suites.
	Others int
}

// Load reads suites. One that has a mistake is reported and left out. With nil for gates, none is skipped.
func Load(installed *catalog.Catalog, texts iter.Seq2[manifest.Text, *manifest.Error], gates schema.Gates) (Found, report.List) {
	var found Found
	var problems report.List
	for text, err := range texts {
		for _, document := range manifest.Documents(text, err, &problems) {
			if document.InFolder && !looksLikeSuite(document.Object) {
				found.Others++
				continue
			}
			r := &reader{document: document}
			if s := r.suite(installed, gates); len(r.problems) == 0 {
				s.File = text.File
				found.Suites = append(found.Suites, s)
			}
			problems = append(problems, r.problems...)
		}
	}
	return found, problems
}

// looksLikeSuite takes any one sign, so that a misspelt key is reported.
func looksLikeSuite(document map[string]any) bool {
	tests, _ := document["tests"].(map[string]any)
	return document["crdName"] != nil || tests["onCreate"] != nil || tests["onUpdate"] != nil
}

type reader struct {
	document manifest.Document
	problems report.List
}

func (r *reader) failf(path, format string, args ...any) {
	r.problems.Errorf(r.document.Pos(path), diag.CodeLoad, format, args...)
}

// section is a mapping of the suite, and its path.
type section struct {
	path   string
	values map[string]any
}

// get returns a key's value, which must be absent or of type T.
func get[T any](r *reader, s section, key, want string) T {
	value, ok := s.values[key].(T)
	if !ok && s.values[key] != nil {
		r.failf(s.path+"."+key, "%s must be %s", key, want)
	}
	return value
}

func (r *reader) checkKeys(s section, known []string) {
	for _, key := range slices.Sorted(maps.Keys(s.values)) {
		if !slices.Contains(known, key) {
			r.failf(s.path+"."+key, "unknown key %q%s", key, cmp.Or(rule.DidYouMean(key, known), "; here there are "+rule.Words(known, "and")))
		}
	}
}

var (
	createKeys = []string{"name", "initial", "expected", "expectedError", "expectedField", "expectedWarning"}
	updateKeys = slices.Concat(createKeys, []string{"updated", "stored", "initialCRDPatches", "expectedStatusError"})
)

// unmetGates names the terms of featureGates that do not hold. A term is a gate that must be on, or after a - off.
func (r *reader) unmetGates(top section, gates schema.Gates) string {
	if gates == nil {
		return ""
	}
	var unmet []string
	for i, item := range get[[]any](r, top, "featureGates", "a list such as [A, -B]") {
		term, _ := item.(string)
		name, off := strings.CutPrefix(term, "-")
		switch err := schema.CheckGateName(name); {
		case err != nil:
			r.failf(fmt.Sprintf("featureGates[%d]", i), "featureGates: %v", err)
		case off && gates.IsOn(name):
			unmet = append(unmet, name+" is on")
		case !off && !gates.IsOn(name):
			unmet = append(unmet, name+" is off")
		}
	}
	return strings.Join(unmet, ", ")
}

func (r *reader) suite(installed *catalog.Catalog, gates schema.Gates) Suite {
	top := section{values: r.document.Object}
	crdName, version := get[string](r, top, "crdName", "a string"), get[string](r, top, "version", "a string")
	s := Suite{Name: cmp.Or(get[string](r, top, "name", "a string"), crdName), CRD: installed.Named(crdName), Skip: r.unmetGates(top, gates)}
	tests := section{"tests", get[map[string]any](r, top, "tests", "a mapping with onCreate and onUpdate")}
	switch {
	case crdName == "" || len(tests.values) == 0:
		r.failf("", "a suite needs crdName, and tests with onCreate or onUpdate")
		return s
	case s.Skip != "":
		for c := range r.caseSections(tests) {
			s.Cases = append(s.Cases, Case{Name: get[string](r, c, "name", "a string; put it in quotes"), Pos: r.document.Pos(c.path)})
		}
		return s
	case s.CRD == nil:
		names := make([]string, len(installed.CRDs))
		for i, crd := range installed.CRDs {
			names[i] = crd.Definition.Name
		}
		r.failf("crdName", "there is no CRD %s%s", crdName, rule.DidYouMean(crdName, names))
		return s
	}
	for _, v := range s.CRD.Versions {
		if v.Storage && version == "" {
			version = v.Name
		}
	}
	implied := map[string]any{"apiVersion": s.CRD.Definition.Spec.Group + "/" + version, "kind": s.CRD.Definition.Spec.Names.Kind}

	for c, update := range r.caseSections(tests) {
		s.Cases = append(s.Cases, r.testCase(c, update, implied))
	}
	return s
}

// caseSections visits each case, with whether it is an update.
func (r *reader) caseSections(tests section) iter.Seq2[section, bool] {
	return func(yield func(section, bool) bool) {
		lists := []string{"onCreate", "onUpdate"}
		r.checkKeys(tests, lists)
		for _, list := range lists {
			for i, item := range get[[]any](r, tests, list, "a list of cases") {
				values, _ := item.(map[string]any)
				if !yield(section{fmt.Sprintf("tests.%s[%d]", list, i), values}, list == "onUpdate") {
					return
				}
			}
		}
	}
}

func (r *reader) testCase(s section, update bool, implied map[string]any) Case {
	if update {
		r.checkKeys(s, updateKeys)
	} else {
		r.checkKeys(s, createKeys)
	}
	text := func(key string) string { return get[string](r, s, key, "a string; put it in quotes") }
	c := Case{
		Name: text("name"), Pos: r.document.Pos(s.path), Stored: get[bool](r, s, "stored", "true or false"),
		Initial: r.object(s, "initial", implied), Updated: r.object(s, "updated", implied), Expected: r.object(s, "expected", implied),
		ExpectedError: text("expectedError"), ExpectedStatusError: text("expectedStatusError"), ExpectedField: text("expectedField"),
		ExpectedWarning: text("expectedWarning"),
	}
	if patches := get[[]any](r, s, "initialCRDPatches", "a JSON Patch"); len(patches) > 0 {
		c.Patches, _ = json.Marshal(patches) // It was decoded from JSON.
	}
	switch {
	case c.Name == "" || s.values["initial"] == nil || update && s.values["updated"] == nil:
		r.failf(s.path, "a case needs name and initial, and under onUpdate also updated")
	case c.Stored && c.Patches != nil:
		r.failf(s.path+".stored", "stored and initialCRDPatches exclude each other")
	case c.ExpectedError != "" && c.ExpectedStatusError != "":
		r.failf(s.path+".expectedStatusError", "expectedError and expectedStatusError exclude each other: the first refusal ends a case")
	}
	return c
}

// object reads an object that is written inline, or as YAML in a string.
func (r *reader) object(s section, key string, implied map[string]any) *admission.Object {
	path, content := s.path+"."+key, maps.Clone(implied)
	switch value := s.values[key].(type) {
	case nil:
		return nil
	case map[string]any:
		maps.Copy(content, value)
	case string:
		var documents []manifest.Document
		var problems report.List
		for text, err := range manifest.Split("", strings.NewReader(value)) {
			documents = append(documents, manifest.Documents(text, err, &problems)...)
		}
		switch {
		case len(problems) > 0:
			// The text of a block scalar starts on the line after its key.
			at := r.document.Pos(path)
			at.Line, at.Column = at.Line+min(problems[0].Line, strings.Count(value, "\n")), 0
			r.problems.Errorf(at, diag.CodeLoad, "%s: %s", key, problems[0].Message)
		case len(documents) == 0 && key == "expected":
			return nil
		case len(documents) != 1:
			r.failf(path, "%s must hold one object", key)
		default:
			maps.Copy(content, documents[0].Object)
		}
	default:
		r.failf(path, "%s must be an object, inline or as YAML in a string", key)
	}
	obj := &admission.Object{Object: content}
	if wanted := (&admission.Object{Object: implied}).GroupVersionKind().GroupKind(); obj.GroupVersionKind().GroupKind() != wanted {
		r.failf(path, "%s is a %s, but the suite is about %s", key, obj.GroupVersionKind().GroupKind(), wanted)
	}
	return obj
}
