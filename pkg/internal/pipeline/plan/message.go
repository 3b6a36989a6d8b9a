package plan

import (
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/rule"
)

// describe gives a form's rules what the user is told: the message, the reason, and the field to fix.
func (b *binding) describe(f *form) {
	steps := b.Subject.Below(f.host)
	if b.Blame != nil {
		steps = b.Blame.Below(f.host)
	}
	// A fieldPath cannot enter a list, nor a map without naming a key. The message tells the rest of the way.
	reach := slices.IndexFunc(steps, func(n *rule.Node) bool { return !n.IsField() })
	if reach < 0 {
		reach = len(steps)
	}
	told := celRule{Message: b.message(steps[reach:]), FieldPath: strings.Join(each(steps[:reach], fieldPathStep), "")}
	if b.Reason != "" && reach == len(steps) {
		told.Reason = new(b.Reason)
	}
	if b.CEL != nil {
		told.Reason = b.CEL.Reason
		if reach == len(steps) {
			told.FieldPath += b.CEL.FieldPath
		}
		if tree, err := celexpr.Parse(b.CEL.MessageExpression); err == nil && reach == len(steps) {
			told.MessageExpression = tree.With(self(f.host).At(b.Subject).Expr).String()
		}
		f.losesMessage = b.CEL.MessageExpression != "" && told.MessageExpression == "" && b.Message == ""
	}
	for i := range f.rules {
		told.Rule, told.OptionalOldSelf = f.rules[i].Rule, f.rules[i].OptionalOldSelf
		f.rules[i] = told
		f.void = f.void || len(told.Rule) > longestRule && (b.CEL == nil || len(told.Rule) > longestRule+len(b.CEL.Rule))
	}
}

var plainName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]*$`)

func fieldPathStep(field *rule.Node) string {
	if plainName.MatchString(field.Name) {
		return "." + field.Name
	}
	return "[" + rule.Quote(field.Name).String() + "]"
}

// meaning returns the constraint in words, for a reader who knows its subject.
func (b *binding) meaning() string {
	switch {
	case b.CEL != nil && b.CEL.Message != "":
		return b.CEL.Message
	case b.CEL != nil:
		return "must satisfy " + b.CEL.Rule
	case len(b.some) > 0 && !b.ownMessage:
		return "at least one " + b.message(nil)
	}
	return b.message(nil)
}

// message returns the constraint's message, for an error that is reported some steps above its field.
func (b *binding) message(steps []*rule.Node) string {
	message := b.Message
	if message == "" {
		// The server's own fallback would show the guard too.
		message = "failed rule: " + strings.Join(strings.Fields(b.CEL.Rule), " ")
	}
	if b.ownMessage {
		return message
	}
	var subject []string
	for ; len(steps) > 0 && !steps[len(steps)-1].IsField(); steps = steps[:len(steps)-1] {
		switch entry := steps[len(steps)-1]; {
		case isKey(entry):
			subject = append(subject, "each key")
		case entry.Parent.Kind == rule.Map:
			subject = append(subject, "each value")
		case slices.Contains(b.some, entry.Parent):
			subject = append(subject, "at least one item")
		default:
			subject = append(subject, "each item")
		}
	}
	if len(steps) > 0 {
		container := steps[0].Parent
		subject = append(subject, container.Name+steps[len(steps)-1].PathFrom(container))
	}
	if len(subject) > 0 {
		message = strings.Join(subject, " of ") + " " + message
	}
	if b.when != nil {
		message += b.when.words()
	}
	return message
}
