package lower

import (
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Refusal returns what a rule on a host tells the user: the message, the reason, and the field to fix. Its Rule is empty.
func (c *Check) Refusal(host *rule.Node) apiextensionsv1.ValidationRule {
	steps := c.stepsFrom(host)
	// A fieldPath cannot enter a list, nor a map without naming a key. The message tells the rest of the way.
	var fieldPath string
	for ; len(steps) > 0 && steps[0].Kind == schema.Field; steps = steps[1:] {
		fieldPath += fieldPathStep(steps[0].Node)
	}
	refusal, atField := apiextensionsv1.ValidationRule{Message: c.message(steps), FieldPath: fieldPath}, len(steps) == 0
	if c.Reason != "" && atField {
		refusal.Reason = new(c.Reason)
	}
	if c.CEL != nil {
		refusal.Reason = c.CEL.Reason
		if atField {
			refusal.FieldPath += c.CEL.FieldPath
			refusal.MessageExpression = c.messageExpression(host)
		}
	}
	return refusal
}

// ReportedAt returns the field at which Refusal reports an error.
func (c *Check) ReportedAt(host *rule.Node) *rule.Node {
	for _, step := range c.stepsFrom(host) {
		if step.Kind != schema.Field {
			break
		}
		host = step.Node
	}
	return host
}

// stepsFrom returns the way from a node on the check's path, or below its subject, to the field that the user should fix.
func (c *Check) stepsFrom(n *rule.Node) schema.Path {
	return slices.Concat(c.Path.Unfiltered(), schema.PathTo(c.Field()).From(c.Subject)).From(n)
}

// SubjectFrom names the check's field for a reader at a node above it, such as "each key of labels". At the field it is "".
func (c *Check) SubjectFrom(n *rule.Node) string { return c.subjectWords(c.stepsFrom(n)) }

// writtenMessage returns the messageExpression of a hand-written rule, or nil.
func (c *Check) writtenMessage() *syntax.Expr {
	if c.CEL == nil || c.CEL.MessageExpression == "" {
		return nil
	}
	tree, _ := syntax.Parse(c.CEL.MessageExpression) // If it does not parse, that has been reported.
	return tree
}

// messageExpression returns writtenMessage for a host at or above the check's subject, or "".
func (c *Check) messageExpression(host *rule.Node) string {
	message := c.writtenMessage()
	if message == nil {
		return ""
	}
	return celexpr.Written(message, celexpr.Self(host).At(c.Subject).Expr).String()
}

var plainName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_-]*$`)

func fieldPathStep(field *rule.Node) string {
	if plainName.MatchString(field.Name) && !field.IsEntry() {
		return "." + field.Name
	}
	return "[" + syntax.Quote(field.Name) + "]"
}

// Words returns the check in words, for a reader who knows its field.
func (c *Check) Words() string {
	switch {
	case c.CEL != nil && c.CEL.Message != "":
		return c.CEL.Message
	case c.CEL != nil:
		return "must satisfy " + c.CEL.Rule
	case c.Path.Has(schema.SomeItem):
		first := slices.IndexFunc(c.Path, func(step schema.Step) bool { return step.Kind == schema.SomeItem })
		return c.message(c.Path[first:].Unfiltered())
	}
	return c.message(nil)
}

var entryWords = map[schema.StepKind]string{
	schema.Items: "each item", schema.SomeItem: "at least one item", schema.Keys: "each key", schema.Values: "each value",
}

var namesCondition = regexp.MustCompile(`(?i)\b(when|unless|if)\b`)

// Statement returns the check in words, without its subject. Unlike an error's message, it must also be true where no error
// is, so an author's words get the check's conditions. For a rule with no message, it shows the CEL.
func (c *Check) Statement() string {
	own := c.Message
	if c.CEL != nil {
		own = c.CEL.Message
	}
	switch conditions := c.conditionWords(); {
	case own == "":
		return "must satisfy " + c.RuleText() + conditions
	case !c.OwnMessage && c.CEL == nil:
		return c.message(nil)
	case conditions == "" || namesCondition.MatchString(own):
		return own
	default:
		return strings.TrimRight(own, ". ") + conditions
	}
}

// MessageAtField returns the message of an error that is reported at the field itself.
func (c *Check) MessageAtField() string { return c.message(nil) }

// message returns the check's message, for an error that is reported some steps above its field.
func (c *Check) message(steps schema.Path) string {
	switch {
	case c.Message == "" && c.Path.Has(schema.SomeItem):
		return c.subjectWords(steps) + " must satisfy " + c.RuleText() + c.conditionWords()
	case c.Message == "":
		// The server's own fallback would show the guard too.
		return "failed rule: " + c.RuleText()
	case c.OwnMessage:
		return c.Message
	}
	message := strings.TrimSpace(c.subjectWords(steps)+" "+c.Message) + c.conditionWords()
	if c.Advice != "" {
		message += ": " + c.Advice
	}
	return message
}

// RuleText returns the rule on one line, as its author spelt it.
func (c *Check) RuleText() string {
	switch {
	case c.CEL == nil:
		return c.Holds(celexpr.Self(c.Subject)).String()
	case c.Written != nil && strings.Contains(c.CEL.Rule, "//"):
		return syntax.CRD.Print(c.Written) // On one line, a comment would swallow the rest.
	}
	return strings.Join(strings.Fields(c.CEL.Rule), " ")
}

// subjectWords name what some steps lead to, such as "each key of rules[*].labels".
func (c *Check) subjectWords(steps schema.Path) string {
	var subject []string
	for ; len(steps) > 0 && steps[len(steps)-1].Kind != schema.Field; steps = steps[:len(steps)-1] {
		last := steps[len(steps)-1]
		words := entryWords[last.Kind]
		if next := c.Path.From(last.Node); len(next) > 0 && next[0].Narrows() {
			words += " where " + next[0].Condition.Words
		}
		subject = append(subject, words)
	}
	if len(steps) > 0 {
		from := steps[0].Node.Parent
		path := steps[len(steps)-1].Node.PathFrom(from)
		if steps[0].Kind != schema.Field || steps[0].IsToEntry() {
			path = from.Name + path
		}
		subject = append(subject, path)
	}
	return strings.Join(subject, " of ")
}

// conditionWords end a message, such as " when mode is A and port is set".
func (c *Check) conditionWords() string {
	var conditions []rule.Condition
	for _, step := range c.Path {
		if step.Kind == schema.Filter && !step.Narrows() && step.Condition.Words != "" {
			conditions = append(conditions, step.Condition.Condition)
		}
	}
	if conditions == nil {
		return ""
	}
	return " " + rule.Clause(conditions...)
}
