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
		Effect:  CountsEntries,
		Kinds:   []rule.Kind{rule.List},
		Args:    []Arg{{Type: Texts, Required: true, Names: Members, Help: "The fields of the items."}},
		Propose: func(h Hint) []Arguments { return listing(h.members(h.Node.Elem)) },
		Build: func(s Site) ([]rule.Constraint, error) {
			item := s.Node.Elem
			if item.Kind != rule.Struct {
				return nil, fmt.Errorf("the items of %s are of type %s, and have no fields; use +cel:unique", s.Node, item.Kind)
			}
			keys, err := s.listedFields(item.Member)
			if err != nil || len(keys) == 0 {
				return nil, err
			}
			names := each(keys, func(key *rule.Node) string { return key.PathFrom(item) })
			return one(s.noTwoAgree(keys, "must not have two items with the same "+rule.Words(names, "and")))
		},
	})
}

// noTwoAgree is the constraint that no two of the items that count agree on all of some nodes.
func (s Site) noTwoAgree(keys []*rule.Node, message string) rule.Constraint {
	item := s.Node.Elem
	return rule.Constraint{
		Holds: func(list rule.Value) rule.Expr {
			return list.Expr.Macro("all", "a", func(first rule.Expr) rule.Expr {
				a := rule.Bind(item, first)
				return rule.Or(rule.Not(s.counts(a)), list.Expr.Macro("exists_one", "b", func(second rule.Expr) rule.Expr {
					b := rule.Bind(item, second)
					return rule.And(s.counts(b), rule.And(each(keys, func(key *rule.Node) rule.Expr { return s.agree(a.At(key), b.At(key)) })...))
				}))
			})
		},
		Message:  message + s.whereWords(", among those"),
		Pairwise: true, Names: keys,
	}
}
