package manifest

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/json"
	strictjson "sigs.k8s.io/json"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// CRDs reads the CRDs in files and folders, with crdcel's policies for them, and passes over other objects.
// Their positions are lines of YAML.
func CRDs(paths []string, stdin io.Reader) ([]*schema.CRD, report.List) {
	return collect(Input{Stdin: stdin}.Read(paths))
}

// ParseCRDs is CRDs for the content of one file.
func ParseCRDs(name string, content []byte) ([]*schema.CRD, report.List) {
	return collect(Split(name, bytes.NewReader(content)))
}

func collect(texts iter.Seq2[Text, *Error]) ([]*schema.CRD, report.List) {
	var c Collection
	problems := c.Add(texts)
	crds, _ := c.Finish()
	return crds, problems
}

// Collection gathers CRDs and their policies, which may be in different files.
type Collection struct {
	crds     []*schema.CRD
	policies []policyDocument
	bindings []admissionv1.ValidatingAdmissionPolicyBinding
}

// Add reads some more documents.
func (c *Collection) Add(texts iter.Seq2[Text, *Error]) report.List {
	var problems report.List
	for text, err := range texts {
		// Kustomize's patches, which are lists, often lie beside CRDs.
		if bytes.HasPrefix(content(text.Bytes), []byte("- op:")) {
			continue
		}
		for _, d := range Documents(text, err, &problems) {
			if crd := d.crd(&problems); crd != nil {
				c.crds = append(c.crds, crd)
			}
			c.addPolicy(d, &problems)
		}
	}
	return problems
}

const crdKind = "CustomResourceDefinition"

// looksLikeCRD reports whether a document with another kind, or with none, was meant to be a CRD. Other groups have kinds
// of the same shape, such as Crossplane's CompositeResourceDefinition.
func (d Document) looksLikeCRD() bool {
	own := headerOf(d.Object)
	group, _, _ := strings.Cut(own.apiVersion, "/")
	if spec, _ := d.Object["spec"].(map[string]any); spec["names"] == nil || spec["versions"] == nil {
		return group == apiextensionsv1.GroupName && own.kind != "ConversionReview" && !own.isList()
	}
	isNear := func(word, right string) bool { return word == "" || rule.DidYouMean(word, []string{right}) != "" }
	return isNear(own.kind, crdKind) || isNear(group, apiextensionsv1.GroupName)
}

func (d Document) crd(problems *report.List) *schema.CRD {
	if kind := d.Object["kind"]; kind != crdKind {
		if d.looksLikeCRD() && kind == nil {
			problems.Errorf(d.Pos(""), diag.CodeLoad, "this looks like a CRD, but it lacks kind: %s", crdKind)
		} else if d.looksLikeCRD() {
			problems.Errorf(d.Pos("kind"), diag.CodeLoad, "this looks like a CRD, but its kind is %q and not %s", fmt.Sprint(kind), crdKind)
		}
		return nil
	}
	if version := d.Object["apiVersion"]; version != apiextensionsv1.SchemeGroupVersion.String() {
		problems.Errorf(d.Pos("apiVersion"), diag.CodeLoad,
			"a CRD must have the apiVersion %s, not %v", apiextensionsv1.SchemeGroupVersion, version)
		return nil
	}
	definition := &apiextensionsv1.CustomResourceDefinition{}
	text, err := json.Marshal(d.Object)
	var unknown []error
	if err == nil {
		unknown, err = strictjson.UnmarshalStrict(text, definition, strictjson.DisallowUnknownFields)
	}
	if err != nil {
		problems.Errorf(d.Pos(""), diag.CodeLoad, "cannot read the CRD: %s", strings.TrimPrefix(err.Error(), "json: "))
		return nil
	}
	for _, err := range unknown {
		if field, ok := err.(strictjson.FieldError); ok { //nolint:errorlint // They are not wrapped.
			problems.Errorf(d.Pos(field.FieldPath()), diag.CodeInvalidCRD, "kubectl refuses the CRD: %v", err)
		}
	}

	crd := schema.NewCRD(definition)
	crd.Pos = d.Pos("")
	for _, v := range crd.Versions {
		for i := range definition.Spec.Versions {
			if v.CustomResourceDefinitionVersion == &definition.Spec.Versions[i] {
				key, value := d.find(d.syntax, fmt.Sprintf("spec.versions[%d].schema.openAPIV3Schema", i))
				d.describe(v, v.Root, key, value)
			}
		}
	}
	return crd
}

// describe gives a node a declaration at its key, with the place of each keyword and rule of its schema.
func (d Document) describe(v *schema.Version, n *rule.Node, key, value *yamlv3.Node) {
	decl := &schema.Decl{Name: n.String(), Pos: d.position(key)}
	v.SetOrigin(n, &schema.Origin{Decls: []*schema.Decl{decl}})
	for _, keyword := range entries(value) {
		switch keyword.name {
		case "properties":
			for _, property := range entries(keyword.value) {
				if field := n.Field(property.name); field != nil {
					d.describe(v, field, property.key, property.value)
				}
			}
		case "items", "additionalProperties":
			if n.Elem != nil {
				d.describe(v, n.Elem, keyword.key, keyword.value)
			}
		case "x-kubernetes-validations":
			for i, item := range entries(keyword.value) {
				if i < len(n.Schema.XValidations) {
					decl.Validations = append(decl.Validations, &schema.Validation{Span: d.ruleSpan(item.value), Rule: n.Schema.XValidations[i].Rule})
				}
			}
		default:
			decl.Keywords = append(decl.Keywords, &schema.Keyword{Span: &schema.Span{Pos: d.position(keyword.key)}, Name: keyword.name})
		}
	}
}

func (d Document) ruleSpan(item *yamlv3.Node) *schema.Span {
	key, _ := d.find(item, "rule")
	span := &schema.Span{Pos: d.position(key)}
	// With the line as its text, a rule that is not folded gets a caret.
	l := d.line(key.Line)
	span.Text, span.Lines = l.text, []schema.Line{{Pos: d.text.position(l.number, 0)}}
	return span
}
