package markers

import (
	"fmt"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// labelsFormat says what apimachinery's ValidateLabels does.
func labelsFormat(_ Site, labels *rule.Node) ([]rule.Constraint, error) {
	if err := needsStringMap(labels); err != nil {
		return nil, err
	}
	return []rule.Constraint{about(labels.Key, qualifiedName(subdomain)), about(labels.Elem, labelValue())}, nil
}

// annotationsFormat says what apimachinery's ValidateAnnotations does.
func annotationsFormat(_ Site, annotations *rule.Node) ([]rule.Constraint, error) {
	if err := needsStringMap(annotations); err != nil {
		return nil, err
	}
	const mostBytes = 256 << 10
	bytesOf := func(text rule.Expr) rule.Expr { return rule.Call("size", rule.Call("bytes", text)) }
	size := rule.Constraint{
		Message: "must have at most 256 KiB of keys and values, as annotations do",
		Holds: func(v rule.Value) rule.Expr {
			sizes := v.Expr.Macro("map", "k", func(key rule.Expr) rule.Expr {
				// Read directly, each value would be priced as if it filled a request.
				return rule.ListOf(key, v.Expr.Index(key)).Macro("map", "t", bytesOf).Method("sum")
			})
			return rule.Compare(sizes.Method("sum"), "<=", rule.Int(mostBytes))
		},
	}
	return []rule.Constraint{about(annotations.Key, qualifiedName(strings.ReplaceAll(subdomain, "a-z", "a-zA-Z"))), size}, nil
}

// selectorFormat says what apimachinery's ValidateLabelSelector does.
func selectorFormat(s Site, selector *rule.Node) ([]rule.Constraint, error) {
	labels, _ := selector.Find("matchLabels")
	key, _ := selector.Find("matchExpressions.key")
	operator, _ := selector.Find("matchExpressions.operator")
	values, _ := selector.Find("matchExpressions.values")
	if selector.Kind != rule.Struct || labels == nil || key == nil || operator == nil || values == nil {
		return nil, fmt.Errorf("the format labelSelector needs all the fields of a metav1.LabelSelector, and %s lacks some", selector)
	}
	constraints, err := labelsFormat(s, labels)
	if err != nil {
		return nil, err
	}
	operators, err := rule.ConstantsAmong(operator, nil, words("In", "NotIn", "Exists", "DoesNotExist"))
	if err != nil {
		return nil, err
	}
	requirement := operator.Parent
	hasValues, hasNone := mustBeNonZero(s, values), about(values, rule.Constraint{
		Holds:   func(v rule.Value) rule.Expr { return rule.Not(v.NonZero()) },
		Message: "must be empty", Keywords: &rule.Schema{MaxItems: new(int64)},
	})
	hasValues.When = []rule.Condition{s.FieldIs(requirement, operator, operators[:2])}
	hasNone.When = []rule.Condition{s.FieldIs(requirement, operator, operators[2:])}
	return append(constraints, about(key, qualifiedName(subdomain)), about(operator, isOneOf(operator, operators)),
		hasValues, hasNone, about(values.Elem, labelValue())), nil
}

func needsStringMap(n *rule.Node) error {
	if n.Kind != rule.Map || n.Elem.Kind != rule.String {
		return fmt.Errorf("the formats labels and annotations need a map of strings, and %s is none", n)
	}
	return nil
}

func about(subject *rule.Node, c rule.Constraint) rule.Constraint {
	c.Subject = subject
	return c
}
