package compile_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"
)

// sample is a rule of testdata/expressions.txtar, which describes the format.
type sample struct {
	place, line string
	bounded     bool
	// self is the schema at place. It is nil at the root.
	self *rule.Schema
}

func (s sample) String() string {
	return fmt.Sprintf("%s (on %s, bounded=%t)", s.line, s.place, s.bounded)
}

var bounds = regexp.MustCompile(`, max\w+: \d+`)

func corpus(t *testing.T) []sample {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join(testkit.Root(), "testdata", "expressions.txtar"))
	testkit.Must(t, err)
	var samples []sample
	for i, text := range [][]byte{archive.Files[0].Data, bounds.ReplaceAll(archive.Files[0].Data, nil)} {
		var whole rule.Schema
		testkit.Must(t, yaml.UnmarshalStrict(text, &whole))
		places := map[string]*rule.Schema{"struct": &whole}
		for name, field := range whole.Properties {
			places[name] = &field
		}
		for _, section := range archive.Files[1:] {
			for line := range strings.Lines(string(section.Data)) {
				if strings.HasPrefix(line, "#") {
					continue
				}
				for _, expanded := range expand(strings.TrimSpace(line)) {
					if strings.Contains(strings.ReplaceAll(expanded, "||", ""), "|") {
						t.Fatalf("a choice must not hold < or >: %s", line)
					}
					samples = append(samples, sample{place: section.Name, line: expanded, bounded: i == 0, self: places[section.Name]})
				}
			}
		}
	}
	return samples
}

var choices = regexp.MustCompile(`<([^<>]*\|[^<>]*)>`)

func expand(line string) []string {
	at := choices.FindStringSubmatchIndex(line)
	if at == nil {
		return []string{line}
	}
	var lines []string
	for choice := range strings.SplitSeq(line[at[2]:at[3]], "|") {
		lines = append(lines, expand(line[:at[0]]+choice+strings.ReplaceAll(line[at[1]:], "$", choice))...)
	}
	return lines
}

func (s sample) rule() apiextensionsv1.ValidationRule {
	if text, found := strings.CutPrefix(s.line, "optional: "); found {
		return apiextensionsv1.ValidationRule{Rule: text, OptionalOldSelf: new(true)}
	}
	if text, found := strings.CutPrefix(s.line, "message: "); found {
		return apiextensionsv1.ValidationRule{Rule: "true", MessageExpression: text}
	}
	return apiextensionsv1.ValidationRule{Rule: s.line}
}

// crd returns a CRD in which the rule runs on count values, unless it is at the root.
func (s sample) crd(count int64) *apiextensionsv1.CustomResourceDefinition {
	rules := apiextensionsv1.ValidationRules{s.rule()}
	root := rule.Schema{Type: "object", XValidations: rules, Properties: map[string]rule.Schema{"metadata": {Type: "object"}}}
	if s.self != nil {
		self := *s.self
		self.XValidations = rules
		values := &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: &self}
		root = rule.Schema{Type: "object", Properties: map[string]rule.Schema{"spec": {Type: "object", MaxProperties: &count, AdditionalProperties: values}}}
	}
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: "things.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Thing", Plural: "things"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{
				{Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &root}},
			},
		},
	}
}

// target returns the rule's place in crd(count).
func (s sample) target(release kube.Release, count int64) compile.Target {
	n := schema.NewCRD(s.crd(count)).Versions[0].Root
	if s.self != nil {
		n = n.Field("spec").Elem
	}
	return compile.Target{Node: n, Release: release}
}
