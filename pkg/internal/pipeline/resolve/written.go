package resolve

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	servercel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// written is CEL that a person wrote: a rule, or a condition.
type written struct {
	apiextensionsv1.ValidationRule
	// name is what messages call Rule.
	name   string
	self   *rule.Node
	source *schema.Span
	// fields are the names that controller-tools composed the rule from, if it did.
	fields []string
}

// compileWritten checks all but the cost of a rule that a person wrote. If it compiles, the check gets its syntax tree,
// its release and, unless it mentions oldSelf, its predicate.
func (r *resolver) compileWritten(c *Check, at place, fields []string) {
	checkRuleFields(c, &r.problems)
	if strings.TrimSpace(c.CEL.Rule) == "" {
		return
	}
	tree, release := r.compile(written{ValidationRule: *c.CEL, name: "rule", self: c.Subject, source: c.Source, fields: fields})
	if tree == nil {
		return
	}
	c.Written, c.Release = tree, max(c.Release, release)
	r.checkComparedValues(at, celexpr.Rule{Node: c.Subject, Text: c.CEL.Rule, Tree: tree})
	if tree.Mentions("oldSelf") {
		return
	}
	c.Holds = func(v rule.Value) rule.Expr { return celexpr.Written(tree, v.Expr) }
	c.Message, c.OwnMessage = c.CEL.Message, true
	if c.CEL.OptionalOldSelf != nil {
		r.problems.Errorf(c.Source.Pos, diag.CodeInvalidRule, "optionalOldSelf is set, but the rule does not mention oldSelf")
	}
}

// compile returns the syntax tree of CEL, and the oldest release from the floor upward that takes it. If none does, it
// reports why, and the tree is nil.
func (r *resolver) compile(w written) (*syntax.Expr, kube.Release) {
	on := func(release kube.Release) compile.Target { return compile.Target{Node: w.self, Release: release} }
	release := r.Floor.Release
	if atFloor := r.compiler.CompileOnward(on(release), w.ValidationRule); !atFloor.Compiles() {
		// Setting a release up is slow, so those that are sure to take the rule are not asked.
		takenOnward := false
		refusing := release.Onward().Where(func(release kube.Release) bool {
			takenOnward = takenOnward || r.compiler.CompileOnward(on(release), w.ValidationRule).Compiles()
			return !takenOnward && !r.compiler.Compile(on(release), w.ValidationRule).Compiles()
		})
		if slices.Contains(refusing, kube.Newest) {
			r.reportCompileError(w, r.compiler.Compile(on(kube.Newest), w.ValidationRule), refusing)
			return nil, 0
		}
		release = slices.Max(refusing) + 1
		r.reportTooNew(w, atFloor, refusing[0], release)
	}
	tree, err := syntax.Parse(w.Rule)
	if err != nil {
		r.problems.Errorf(w.source.Pos, diag.CodeCELCompile, "%s does not compile: %v", w.name, err)
	}
	return tree, release
}

// Reasons are those that a rule can give.
var Reasons = []string{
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
	case r.Reason != nil && !slices.Contains(Reasons, string(*r.Reason)):
		problems.Errorf(at, diag.CodeInvalidRule, "reason must be %s%s", rule.Words(Reasons, "or"), rule.DidYouMean(string(*r.Reason), Reasons))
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
