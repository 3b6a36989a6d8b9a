package resolve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/internal/upstream"
	"github.com/crdcel/crdcel/pkg/rule"
)

// issue is the first that the compiler found.
type issue struct {
	part, text, message string
	// character is the offset in text, or -1.
	character int
}

func issueOf(w written, result compile.Result) issue {
	found := issue{part: w.name, text: w.Rule, message: result.Error, character: -1}
	if result.Error == "" {
		found = issue{part: "messageExpression", text: w.MessageExpression, message: result.MessageError, character: -1}
	}
	var line, column int
	if found.message, line, column = upstream.FirstCELIssue(found.message); line > 0 {
		lines := strings.SplitAfter(found.text, "\n")
		found.character = len([]rune(strings.Join(lines[:min(line-1, len(lines))], ""))) + column - 1
	}
	return found
}

func (i issue) caret(source *schema.Span) diag.Position {
	if i.character < 0 {
		return diag.Position{}
	}
	return source.InString(i.text, i.character)
}

func (r *resolver) reportCompileError(w written, result compile.Result, refusing kube.Releases) {
	for _, name := range w.fields {
		if _, err := w.self.Member(name); err != nil {
			r.problems.Errorf(w.source.Pos, diag.CodeInvalidMarker, "%v", err).Caret = w.source.InString(name, 0)
			return
		}
	}
	found := issueOf(w, result)
	var where string
	if !slices.Equal(refusing, r.Floor.Onward()) {
		where = " on Kubernetes " + refusing.String()
	}
	d := r.problems.Errorf(w.source.Pos, diag.CodeCELCompile, "%s does not compile%s: %s", found.part, where, found.message)
	d.Caret = found.caret(w.source)
	switch hidden := r.onlyInPolicies(found); {
	case strings.ContainsAny(found.text, "“”"):
		d.Fix = schema.CurlyQuotesFix
	case strings.HasPrefix(found.text, "'") && strings.HasSuffix(found.text, "'") && found.part == w.name:
		d.Fix = "single quotes do not quote in a marker; use double quotes or backticks"
	case hidden != nil:
		d.Message = fmt.Sprintf("%s reads %s, which no rule of a CRD can see", found.part, hidden)
		d.Fix = fmt.Sprintf("put a +cel: marker with path=%s on the kind, and run the generator policy", hidden)
	case upstream.UndefinedField(found.message) != "":
		if message := unknownField(w.self, found); message != "" {
			d.Message = message
		}
		if outer := structWith(w.self.Parent, upstream.UndefinedField(found.message)); outer != nil && w.name == "if=" {
			d.Fix = fmt.Sprintf("%s has that field; write the marker there, and lead back down with path=", outer)
		}
	case upstream.UndeclaredName(found.message) != "":
		name := upstream.UndeclaredName(found.message)
		d.Message += rule.DidYouMean(name, []string{"self", "oldSelf"})
	}
	for _, field := range w.self.Fields {
		escaped, ok := apiservercel.Escape(field.Name)
		hasDash := strings.Contains(field.Name, "-") && strings.Contains(found.text, "."+field.Name)
		if ok && (field.Name == upstream.UndeclaredName(found.message) || hasDash) {
			d.Fix = fmt.Sprintf("the field %s is self.%s in CEL", field.Name, escaped)
		}
	}
}

// unknownField says which struct lacks the field that a rule reads, and what it may have meant.
func unknownField(self *rule.Node, found issue) string {
	tree, err := syntax.Parse(found.text)
	if err != nil {
		return ""
	}
	missing := upstream.UndefinedField(found.message)
	var message string
	celexpr.On(self).Walk(tree, func(e *syntax.Expr, scope celexpr.Scope) {
		operand, name, selects := e.Selection()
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
		if _, err := holder.Find(name); errors.Is(err, rule.ErrRemoved) {
			message = fmt.Sprintf("%s reads %s, but %v", found.part, e.String(), err)
			return
		}
		var names []string
		for _, field := range holder.Fields {
			if escaped, ok := apiservercel.Escape(field.Name); ok {
				names = append(names, escaped)
			}
		}
		message = fmt.Sprintf("%s reads %s, which %s does not have%s", found.part, e.String(), holder, rule.DidYouMean(missing, names))
	})
	return message
}

func (r *resolver) reportTooNew(w written, atFloor compile.Result, firstRefusing, needed kube.Release) {
	found := issueOf(w, atFloor)
	d := r.problems.Addf(r.severityAboveFloor(), w.source.Pos, diag.CodeCELVersion,
		"%s needs Kubernetes %s or later; %s refuses the CRD: %s", found.part, needed, firstRefusing, found.message)
	d.Caret = found.caret(w.source)
	d.Fix = fmt.Sprintf("rewrite it, or state the floor with %s on the package", needed.FloorMarker())
	if field := upstream.UndefinedField(found.message); field != "" {
		d.Fix = fmt.Sprintf("write __%s__, which works on every release", field)
	}
}

// needRelease raises a check's release to the one that its constraint names, and reports that it is above the floor.
func (r *resolver) needRelease(c *Check) {
	if c.Since == "" {
		return
	}
	needed, err := kube.Parse(c.Since)
	if err != nil || needed <= c.Release {
		return
	}
	c.Release = needed
	r.problems.Addf(r.severityAboveFloor(), c.Source.Pos, diag.CodeCELVersion, "%s needs Kubernetes %s or later here; %s refuses the CRD",
		c.Marker.Name(), needed, r.Floor.Release).Fix = fmt.Sprintf("state the floor with %s on the package", needed.FloorMarker())
}

// severityAboveFloor is that of a rule which the floor refuses. It is a warning if nobody has chosen the floor.
func (r *resolver) severityAboveFloor() diag.Severity {
	if r.Floor.Stated {
		return diag.Error
	}
	return diag.Warning
}

// onlyInPolicies returns the labels, annotations or namespace, if a rule does not compile because it reads them. Else it is nil.
func (r *resolver) onlyInPolicies(found issue) *rule.Node {
	name := strings.Trim(upstream.UndefinedField(found.message), "_")
	field, err := r.Version.Root.Member("metadata." + name)
	if err != nil || !schema.IsOnlyInPolicies(field) || !strings.Contains(found.text, "metadata") {
		return nil
	}
	return field
}
