package lower

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// DetailedMessage returns a messageExpression for one of the check's rules on a host, if that can say more than Refusal. It
// names the entry that fails, which a fieldPath cannot, or says that a value does not parse.
func (c *Check) DetailedMessage(host *rule.Node, of rule.Expr) (message rule.Expr, isKnown bool) {
	plain, loop := c.Refusal(host).Message, lastLoop(celexpr.TreeOf(of), celexpr.On(host))
	switch {
	case loop != nil && schema.IsKey(c.Subject) && celexpr.On(host).Node(loop.Operands[0]) == c.Subject.Parent:
		return c.namingKey(loop), true
	case c.CEL != nil:
	case loop != nil && (c.Update == nil || c.Names != nil) && !c.OwnMessage && loop.Len() <= longestRepeated:
		return c.namingEntries(plain, loop, celexpr.On(host), nil)
	case c.Syntax != nil && !c.Field().InContainerBelow(host):
		value := celexpr.Self(host).At(c.Field()).Known()
		return rule.If(c.Syntax.Holds(value), rule.Quote(plain), rule.Quote(c.Syntax.Message)), true
	}
	return message, false
}

// longestRepeated is the length of a rule that is not worth repeating in a message.
const longestRepeated = 1500

// lastLoop returns the last alternative of an expression, if that tests all entries of a list or map. Else it returns nil.
func lastLoop(e *syntax.Expr, scope celexpr.Scope) *syntax.Expr {
	alternatives := e.Disjuncts()
	last := alternatives[len(alternatives)-1]
	if last.Function() != "all" || len(last.Operands) != 3 || scope.Node(last.Operands[0]) == nil {
		return nil
	}
	return last
}

func (c *Check) namingKey(loop *syntax.Expr) rule.Expr {
	layout := `key "%s" %s`
	if c.OwnMessage && c.Message != "" {
		layout = `key "%s": %s`
	}
	parts := lists.Map(loop.Operands, celexpr.ExprOf)
	refused := parts[0].Method("filter", parts[1], rule.Not(parts[2])).Index(rule.Int(0))
	return rule.Quote(layout).Method("format", rule.ListOf(refused, rule.Quote(c.MessageAtField())))
}

// label is a value that tells a failing entry from the others, with its place in a format, such as: name "%s".
type label struct {
	layout string
	value  rule.Expr
}

// namingEntries returns a message with the labels of the first entry that fails a loop, and of those in the loops inside.
// For example: must not have the same item twice, but found "writer".
func (c *Check) namingEntries(plain string, loop *syntax.Expr, scope celexpr.Scope, outer []label) (message rule.Expr, isKnown bool) {
	parts, container := lists.Map(loop.Operands, celexpr.ExprOf), scope.Node(loop.Operands[0])
	labels := slices.Concat(outer, c.labelsOf(container, parts[1]))
	body := scope.Body(loop)
	if inner := lastLoop(loop.Operands[2], body); inner != nil && schema.Contains(body.Node(inner.Operands[0]), c.Subject) {
		message, isKnown = c.namingEntries(plain, inner, body, labels)
	} else {
		layout := "%s, but found "
		if c.Update != nil {
			layout = "%s, but this removes "
		}
		layout += strings.Join(lists.Map(labels, func(l label) string { return l.layout }), " with ")
		values := append([]rule.Expr{rule.Quote(plain)}, lists.Map(labels, func(l label) rule.Expr { return l.value })...)
		message, isKnown = rule.Quote(layout).Method("format", rule.ListOf(values...)), len(labels) > 0
	}
	return parts[0].Method("map", parts[1], rule.Not(parts[2]), message).Index(rule.Int(0)), isKnown
}

// labelsOf returns the labels for the variable of a loop over a list or map.
func (c *Check) labelsOf(container *rule.Node, variable rule.Expr) []label {
	if container.Kind == rule.Map {
		return []label{{`key "%s"`, variable}}
	}
	const mostLabels = 4
	item, named := container.Elem, slices.Concat(c.Names, []*rule.Node{c.Field()})
	if c.Reason == apiextensionsv1.FieldValueRequired {
		named = c.Names // The field has no value to show.
	}
	if slices.Contains(c.Names, item) {
		named = append(named, item.Fields...)
	}
	if c.Names == nil {
		named = append(lists.Map(container.Schema.XListMapKeys, item.Field), named...)
	}
	var labels []label
	for _, n := range lists.AppendNew(nil, named...) {
		isOfItem := schema.Contains(item, n) && !n.InContainerBelow(item)
		if isOfItem && slices.Contains(printable, n.Kind) && len(labels) < mostLabels {
			labels = append(labels, labelOf(rule.Bind(item, variable).Stored().At(n), n.PathFrom(item)))
		}
	}
	return labels
}

var printable = []rule.Kind{rule.String, rule.Integer, rule.Number, rule.Boolean, rule.IntOrString, rule.Quantity, rule.Duration}

func labelOf(v rule.Value, name string) label {
	layout, unset := "%s", "unset"
	if v.Node.Kind == rule.String {
		layout, unset = `"%s"`, ""
	}
	value := v.Expr
	if !v.Set.Is(rule.True) {
		value = rule.If(v.Set, rule.Call("dyn", v.Expr), rule.Quote(unset))
	}
	return label{strings.TrimSpace(strings.ReplaceAll(name, "%", "%%") + " " + layout), value}
}
