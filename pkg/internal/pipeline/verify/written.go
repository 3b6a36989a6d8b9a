package verify

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Written checks all but the cost of a rule that a person wrote. It returns the oldest release, from the floor
// upward, that compiles the rule, or 0 if none does.
func (c *Compiler) Written(v *schema.Version, w schema.Written, floor schema.Floor, problems *report.List) schema.Kube {
	checkFields(w, problems)
	if strings.TrimSpace(w.Rule.Rule) == "" {
		return 0
	}
	compiles := func(kube schema.Kube) (Compiled, bool) {
		result := c.Compile(Target{Node: w.Node, Kube: kube}, *w.Rule)
		return result, result.Error == "" && result.MessageError == ""
	}
	needs := floor.Kube
	result, ok := compiles(needs)
	if !ok {
		if newest, ok := compiles(schema.NewestKube); !ok {
			reportCompileError(w, newest, problems)
			return 0
		}
		atFloor := result
		for !ok {
			needs++
			result, ok = compiles(needs)
		}
		reportTooNew(w, atFloor, floor, needs, problems)
	}

	if list := schema.AtomicListAbove(w.Node); list != nil && result.UsesOldSelf {
		ReportUncorrelatable(v, w.Marker, "oldSelf", list, problems)
	} else if w.Rule.OptionalOldSelf != nil && !result.UsesOldSelf {
		problems.Errorf(w.Marker.Pos, diag.CodeInvalidRule, "optionalOldSelf is set, but the rule does not mention oldSelf")
	}
	return needs
}

// ReportUncorrelatable reports something that needs an old value below a list that has none to give.
func ReportUncorrelatable(v *schema.Version, m *schema.Marker, what string, list *rule.Node, problems *report.List) {
	problems.Errorf(m.Pos, diag.CodeUncorrelatable, "%s cannot be used below %s: the server cannot match old and new items of an atomic or set list", what, list).
		Fix = fmt.Sprintf("mark %s (%s) with +listType=map and +listMapKey=FIELD, or put the rule on the list itself", list, report.Where(v.Decl(list).Pos))
}

var reasons = []string{
	string(apiextensionsv1.FieldValueInvalid), string(apiextensionsv1.FieldValueRequired),
	string(apiextensionsv1.FieldValueForbidden), string(apiextensionsv1.FieldValueDuplicate),
}

// checkFields checks the parts of a rule that are not CEL.
func checkFields(w schema.Written, problems *report.List) {
	r, at := w.Rule, w.Marker.Pos
	blank := func(text string) bool { return text != "" && strings.TrimSpace(text) == "" }
	broken := func(text string) bool { return strings.ContainsAny(strings.TrimSpace(text), "\r\n") }
	switch {
	case strings.TrimSpace(r.Rule) == "":
		problems.Errorf(at, diag.CodeInvalidRule, "the rule is empty")
	case blank(r.Message), blank(r.MessageExpression), blank(r.FieldPath):
		problems.Errorf(at, diag.CodeInvalidRule, "message, messageExpression and fieldPath must not be blank")
	case broken(r.Message), strings.ContainsAny(r.FieldPath, "\r\n"):
		problems.Errorf(at, diag.CodeInvalidRule, "message and fieldPath must not hold a line break")
	case broken(r.Rule) && r.Message == "" && w.Marker.Use == nil:
		problems.Errorf(at, diag.CodeInvalidRule, "a rule that holds a line break needs a message")
	case r.Reason != nil && !slices.Contains(reasons, string(*r.Reason)):
		problems.Errorf(at, diag.CodeInvalidRule, "reason must be %s%s", rule.Words(reasons, "or"), rule.DidYouMean(string(*r.Reason), reasons))
	case r.FieldPath != "":
		if _, _, err := servercel.ValidFieldPath(r.FieldPath, new(outline(w.Node, r.FieldPath, w.Marker.Use != nil))); err != nil {
			problems.Errorf(at, diag.CodeInvalidRule, "fieldPath %q is not valid: %s", r.FieldPath, whyNoField(w.Node, r.FieldPath, err)).
				Caret = w.Marker.Inside(r.FieldPath, 0)
		}
	}
}

// outline returns as much of a schema as ValidFieldPath needs for a path. The object's name counts as declared only
// for a +cel: marker, which declares it.
func outline(n *rule.Node, path string, declaresName bool) structuralschema.Structural {
	var out structuralschema.Structural
	switch n.Kind {
	case rule.Map:
		out.AdditionalProperties = &structuralschema.StructuralOrBool{Structural: new(outline(n.Elem, path, declaresName))}
	case rule.Struct:
		out.Properties = map[string]structuralschema.Structural{}
		for _, field := range n.Fields {
			if _, declared := n.Schema.Properties[field.Name]; (declared || declaresName) && strings.Contains(path, field.Name) {
				out.Properties[field.Name] = outline(field, path, declaresName)
			}
		}
	default:
	}
	return out
}

func whyNoField(n *rule.Node, path string, refusal error) string {
	dotted, hasDot := strings.CutPrefix(path, ".")
	if strings.Contains(path, "[") {
		return refusal.Error()
	}
	if !hasDot {
		return "it must start with a dot, as in ." + path
	}
	if _, err := n.Member(dotted); err != nil {
		return err.Error()
	}
	return refusal.Error()
}
