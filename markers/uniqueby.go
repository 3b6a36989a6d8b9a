package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "uniqueBy",
		Summary: "No two items of a list of structs agree on all of these fields. Two absent values agree.",
		Example: "+cel:uniqueBy=number;protocol",
		Kinds:   []rule.Kind{rule.List},
		Args:    []Arg{{Type: Texts, Required: true, Help: "The fields of the items."}},
		Build: func(s Site) ([]rule.Constraint, error) {
			item := s.Node.Elem
			if item.Kind != rule.Struct {
				return nil, fmt.Errorf("the items of %s are of type %s, and have no fields; use +listType=set", s.Node, item.Kind)
			}
			keys, err := s.members(item, "")
			if err != nil {
				return nil, err
			}
			return one(rule.Constraint{
				Holds: func(list rule.Value) rule.Expr {
					return list.Expr.Macro("all", "a", func(a rule.Expr) rule.Expr {
						return list.Expr.Macro("exists_one", "b", func(b rule.Expr) rule.Expr {
							return rule.And(each(keys, func(key *rule.Node) rule.Expr {
								return agree(rule.Bind(item, a).At(key), rule.Bind(item, b).At(key))
							})...)
						})
					})
				},
				Message:  "must not have two items with the same " + rule.Words(s.Texts(""), "and"),
				Pairwise: true,
			})
		},
	})
}

func agree(a, b rule.Value) rule.Expr {
	left, right := a.Expr, b.Expr
	schema := a.Node.Schema
	if schema.XIntOrString || schema.Type == "string" && schema.MaxLength == nil && schema.Enum == nil || a.Node.Elem != nil || a.Node.Kind == rule.Opaque {
		// The server prices == by the length of the outermost value, so this needs no bound on the key.
		left, right = rule.ListOf(left), rule.ListOf(right)
	}
	same := rule.Compare(left, "==", right)
	if a.Node.Kind == rule.Quantity || a.Node.Kind == rule.Duration {
		same = rule.Or(same, rule.CompareValues(a, "==", b))
	}
	return rule.If(a.Set, rule.And(b.Set, same), rule.Not(b.Set))
}
