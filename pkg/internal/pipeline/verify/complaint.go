package verify

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/ast"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

var (
	firstIssue     = regexp.MustCompile(`ERROR: <input>:(-?\d+):(\d+): (.*)`)
	undefinedField = regexp.MustCompile(`^undefined field '(.*)'`)
	undeclaredName = regexp.MustCompile(`^undeclared reference to '([^']*)'`)
	scopeTypeName  = regexp.MustCompile(`selfType\d+`)
)

// issue is the first complaint of the compiler.
type issue struct {
	part, text, message string
	// character is the offset in text, or -1.
	character int
}

func issueOf(r *apiextensionsv1.ValidationRule, result Compiled) issue {
	found := issue{part: "rule", text: r.Rule, message: result.Error, character: -1}
	if result.Error == "" {
		found = issue{part: "messageExpression", text: r.MessageExpression, message: result.MessageError, character: -1}
	}
	if parts := firstIssue.FindStringSubmatch(found.message); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		column, _ := strconv.Atoi(parts[2])
		lines := strings.SplitAfter(found.text, "\n")
		found.character = len([]rune(strings.Join(lines[:min(max(line-1, 0), len(lines))], ""))) + max(column-1, 0)
		found.message = strings.TrimSuffix(scopeTypeName.ReplaceAllString(parts[3], "self"), " (in container '')")
		// The list of all tokens that could have come next helps nobody.
		found.message, _, _ = strings.Cut(found.message, " expecting {")
	}
	return found
}

func (i issue) caret(m *schema.Marker) diag.Position {
	if i.character < 0 {
		return diag.Position{}
	}
	return m.Inside(i.text, i.character)
}

func reportCompileError(w schema.Written, result Compiled, problems *report.List) {
	for _, name := range w.Marker.Names {
		if _, err := w.Node.Member(name); err != nil && w.Marker.Keyword != "immutable" {
			problems.Errorf(w.Marker.Pos, diag.CodeInvalidMarker, "%v", err).Caret = w.Marker.Inside(name, 0)
			return
		}
	}
	found := issueOf(w.Rule, result)
	d := problems.Errorf(w.Marker.Pos, diag.CodeCELCompile, "%s does not compile: %s", found.part, found.message)
	d.Caret = found.caret(w.Marker)
	switch {
	case strings.ContainsAny(found.text, "“”"):
		d.Fix = schema.CurlyQuotesFix
	case strings.HasPrefix(found.text, "'") && strings.HasSuffix(found.text, "'") && found.part == "rule":
		d.Fix = "single quotes do not quote in a marker; use double quotes or backticks"
	case undefinedField.MatchString(found.message):
		if message := unknownField(w, found); message != "" {
			d.Message = message
		}
	case undeclaredName.MatchString(found.message):
		name := undeclaredName.FindStringSubmatch(found.message)[1]
		d.Message += rule.DidYouMean(name, []string{"self", "oldSelf"})
		for _, field := range w.Node.Fields {
			if escaped, ok := apiservercel.Escape(field.Name); ok && (field.Name == name || strings.HasSuffix(field.Name, "-"+name)) {
				d.Fix = fmt.Sprintf("the field %s is self.%s in CEL", field.Name, escaped)
			}
		}
	}
}

// unknownField says which struct lacks the field that a rule reads, and what it may have meant.
func unknownField(w schema.Written, found issue) string {
	tree, err := celexpr.Parse(found.text)
	if err != nil {
		return ""
	}
	missing := undefinedField.FindStringSubmatch(found.message)[1]
	var message string
	tree.Walk(w.Node, func(e ast.Expr, scope celexpr.Scope) {
		operand, name, selects := celexpr.Selection(e)
		if escaped, _ := apiservercel.Escape(name); !selects || name != missing && escaped != missing || message != "" {
			return
		}
		holder := scope.Node(operand)
		if holder == nil {
			return
		}
		if holder.Field(name) != nil {
			message = fmt.Sprintf("%s reads %s, which has no declared type, so CEL cannot see it", found.part, holder.Field(name))
			return
		}
		var names []string
		for _, field := range holder.Fields {
			if escaped, ok := apiservercel.Escape(field.Name); ok {
				names = append(names, escaped)
			}
		}
		message = fmt.Sprintf("%s reads %s, which %s does not have%s", found.part, celexpr.Text(e), holder, rule.DidYouMean(missing, names))
	})
	return message
}

func reportTooNew(w schema.Written, atFloor Compiled, floor schema.Floor, needs schema.Kube, problems *report.List) {
	severity := diag.Warning
	if floor.Stated {
		severity = diag.Error
	}
	found := issueOf(w.Rule, atFloor)
	d := problems.Addf(severity, w.Marker.Pos, diag.CodeCELVersion,
		"%s needs Kubernetes %s or later; %s refuses the CRD: %s", found.part, needs, floor.Kube, found.message)
	d.Caret = found.caret(w.Marker)
	d.Fix = fmt.Sprintf("rewrite it, or state the floor with +cel:minKubeVersion=%s on the package", needs)
	if parts := undefinedField.FindStringSubmatch(found.message); parts != nil {
		d.Fix = fmt.Sprintf("write __%s__, which works on every release", parts[1])
	}
}
