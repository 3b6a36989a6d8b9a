package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// withMessage gives an encoding's rules what the user is told: the message, the reason, and the field to fix.
func (p *placement) withMessage(e encoding) encoding {
	steps := slices.Concat(p.Path.From(e.host).Unfiltered(), schema.PathTo(p.Field()).From(p.Subject))
	// A fieldPath cannot enter a list, nor a map without naming a key. The message tells the rest of the way.
	var fieldPath string
	for ; len(steps) > 0 && steps[0].Kind == schema.Field; steps = steps[1:] {
		fieldPath += fieldPathStep(steps[0].Node)
	}
	refusal, atField := celRule{Message: p.message(steps), FieldPath: fieldPath}, len(steps) == 0
	if p.Reason != "" && atField {
		refusal.Reason = new(p.Reason)
	}
	longest := longestRule
	if p.CEL != nil {
		refusal.Reason = p.CEL.Reason
		if atField {
			refusal.FieldPath += p.CEL.FieldPath
			refusal.MessageExpression = p.messageExpression(e.host)
		}
		e.losesMessage = p.CEL.MessageExpression != "" && refusal.MessageExpression == "" && p.Message == ""
		longest += len(p.CEL.Rule)
	}
	e.rules = each(e.rules, func(r celRule) celRule {
		refusal.Rule, refusal.OptionalOldSelf = r.Rule, r.OptionalOldSelf
		return refusal
	})
	e.unusable = e.unusable || slices.ContainsFunc(e.rules, func(r celRule) bool { return len(r.Rule) > longest })
	return e
}

// writtenMessage returns the messageExpression of a hand-written rule, or nil.
func (p *placement) writtenMessage() *syntax.Expr {
	if p.CEL == nil || p.CEL.MessageExpression == "" {
		return nil
	}
	tree, _ := syntax.Parse(p.CEL.MessageExpression) // If it does not parse, that has been reported.
	return tree
}

// messageExpression returns writtenMessage for a host at or above the check's subject, or "".
func (p *placement) messageExpression(host *rule.Node) string {
	message := p.writtenMessage()
	if message == nil {
		return ""
	}
	return celexpr.Written(message, self(host).At(p.Subject).Expr).String()
}

var plainName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]*$`)

func fieldPathStep(field *rule.Node) string {
	if plainName.MatchString(field.Name) {
		return "." + field.Name
	}
	return "[" + syntax.Quote(field.Name) + "]"
}

// meaning returns the check in words, for a reader who knows its field.
func (p *placement) meaning() string {
	switch {
	case p.CEL != nil && p.CEL.Message != "":
		return p.CEL.Message
	case p.CEL != nil:
		return "must satisfy " + p.CEL.Rule
	case p.Path.Has(schema.SomeItem):
		first := slices.IndexFunc(p.Path, func(step schema.Step) bool { return step.Kind == schema.SomeItem })
		return p.message(p.Path[first:].Unfiltered())
	}
	return p.message(nil)
}

var entryWords = map[schema.StepKind]string{
	schema.Items: "each item", schema.SomeItem: "at least one item", schema.Keys: "each key", schema.Values: "each value",
}

// message returns the check's message, for an error that is reported some steps above its field.
func (p *placement) message(steps schema.Path) string {
	switch {
	case p.Message == "" && p.Path.Has(schema.SomeItem):
		return p.subjectWords(steps) + " must satisfy " + p.ruleText() + p.conditionWords()
	case p.Message == "":
		// The server's own fallback would show the guard too.
		return "failed rule: " + p.ruleText()
	case p.OwnMessage:
		return p.Message
	}
	return strings.TrimSpace(p.subjectWords(steps)+" "+p.Message) + p.conditionWords()
}

// ruleText returns the rule on one line, as its author spelt it.
func (p *placement) ruleText() string {
	switch {
	case p.CEL == nil:
		return p.Holds(self(p.Subject)).String()
	case p.Written != nil && strings.Contains(p.CEL.Rule, "//"):
		return syntax.CRD.Print(p.Written) // On one line, a comment would swallow the rest.
	}
	return strings.Join(strings.Fields(p.CEL.Rule), " ")
}

// subjectWords name what some steps lead to, such as "each key of rules[*].labels".
func (p *placement) subjectWords(steps schema.Path) string {
	var subject []string
	for ; len(steps) > 0 && steps[len(steps)-1].Kind != schema.Field; steps = steps[:len(steps)-1] {
		last := steps[len(steps)-1]
		words := entryWords[last.Kind]
		if next := p.Path.From(last.Node); len(next) > 0 && next[0].Narrows() {
			words += " " + next[0].Condition.Words
		}
		subject = append(subject, words)
	}
	if len(steps) > 0 {
		container := steps[0].Node.Parent
		subject = append(subject, container.Name+steps[len(steps)-1].Node.PathFrom(container))
	}
	return strings.Join(subject, " of ")
}

// conditionWords end a message, such as " when mode is A and port is set".
func (p *placement) conditionWords() string {
	var all, last string
	for _, step := range p.Path {
		if step.Kind != schema.Filter || step.Narrows() || step.Condition.Words == "" {
			continue
		}
		switch clause, isWhen := strings.CutPrefix(step.Condition.Words, "when "); {
		case last == "":
			all = " " + step.Condition.Words
		case isWhen && strings.HasPrefix(last, "when ") && !strings.Contains(last+clause, " or "):
			all += " and " + clause
		case isWhen:
			all += ", and only when " + clause
		default:
			all += ", " + step.Condition.Words
		}
		last = step.Condition.Words
	}
	return all
}
