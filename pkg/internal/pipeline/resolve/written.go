package resolve

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// compileWritten checks all but the cost of a rule that a person wrote. If it compiles, the check gets its syntax tree,
// its release and, unless it mentions oldSelf, its predicate. fields are the names that controller-tools composed it from.
func (r *resolver) compileWritten(c *Check, fields []string) {
	checkRuleFields(c, &r.problems)
	if strings.TrimSpace(c.CEL.Rule) == "" {
		return
	}
	from := func(release kube.Release) compile.Result {
		return r.compiler.CompileOnward(compile.Target{Node: c.Subject, Release: release}, *c.CEL)
	}
	result := from(c.Release)
	if atFloor := result; !atFloor.Compiles() {
		refusing := c.Release.Onward().Where(func(release kube.Release) bool {
			return !r.compiler.Compile(compile.Target{Node: c.Subject, Release: release}, *c.CEL).Compiles()
		})
		if slices.Contains(refusing, kube.Newest) {
			reportCompileError(c, fields, from(kube.Newest), refusing, &r.problems)
			return
		}
		c.Release = slices.Max(refusing) + 1
		result = from(c.Release)
		reportTooNew(c, atFloor, refusing[0], r.Floor, &r.problems)
	}
	if list := schema.AtomicListAbove(c.Subject); list != nil && result.UsesOldSelf {
		r.reportUncorrelatable(c.Source, "oldSelf", list)
	} else if c.CEL.OptionalOldSelf != nil && !result.UsesOldSelf {
		r.problems.Errorf(c.Source.Pos, diag.CodeInvalidRule, "optionalOldSelf is set, but the rule does not mention oldSelf")
	}

	tree, err := celexpr.Parse(c.CEL.Rule)
	if err != nil {
		r.problems.Errorf(c.Source.Pos, diag.CodeCELCompile, "rule does not compile: %v", err)
		return
	}
	if c.Written = tree; !tree.Mentions("oldSelf") {
		c.Holds = func(v rule.Value) rule.Expr { return v.Expr.Into(tree.Template()) }
		c.Message, c.OwnMessage = c.CEL.Message, true
	}
}

var reasons = []string{
	string(apiextensionsv1.FieldValueInvalid), string(apiextensionsv1.FieldValueRequired),
	string(apiextensionsv1.FieldValueForbidden), string(apiextensionsv1.FieldValueDuplicate),
}

// checkRuleFields checks the parts of a rule that are not CEL.
func checkRuleFields(c *Check, problems *report.List) {
	r, at := c.CEL, c.Source.Pos
	blank := func(text string) bool { return text != "" && strings.TrimSpace(text) == "" }
	broken := func(text string) bool { return strings.ContainsAny(strings.TrimSpace(text), "\r\n") }
	switch {
	case strings.TrimSpace(r.Rule) == "":
		problems.Errorf(at, diag.CodeInvalidRule, "the rule is empty")
	case blank(r.Message), blank(r.MessageExpression), blank(r.FieldPath):
		problems.Errorf(at, diag.CodeInvalidRule, "message, messageExpression and fieldPath must not be blank")
	case broken(r.Message), strings.ContainsAny(r.FieldPath, "\r\n"):
		problems.Errorf(at, diag.CodeInvalidRule, "message and fieldPath must not hold a line break")
	case broken(r.Rule) && r.Message == "" && c.Marker == nil:
		problems.Errorf(at, diag.CodeInvalidRule, "a rule that holds a line break needs a message")
	case r.Reason != nil && !slices.Contains(reasons, string(*r.Reason)):
		problems.Errorf(at, diag.CodeInvalidRule, "reason must be %s%s", rule.Words(reasons, "or"), rule.DidYouMean(string(*r.Reason), reasons))
	case r.FieldPath != "":
		if _, _, err := servercel.ValidFieldPath(r.FieldPath, new(outline(c.Subject, r.FieldPath, c.Marker != nil))); err != nil {
			problems.Errorf(at, diag.CodeInvalidRule, "fieldPath %q is not valid: %s", r.FieldPath, whyNoField(c.Subject, r.FieldPath, err)).
				Caret = c.Source.InString(r.FieldPath, 0)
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
			if (schema.IsListed(field) || declaresName) && strings.Contains(path, field.Name) {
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
