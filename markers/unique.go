package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name:    "unique",
		Summary: "No two items of a list are equal. Unlike +listType=set, it does not change how the list is merged.",
		Example: "+cel:unique",
		Effect:  CountsEntries,
		Kinds:   []rule.Kind{rule.List},
		Propose: bare,
		Build: func(s Site) ([]rule.Constraint, error) {
			if listType := s.Node.Schema.XListType; listType != nil && *listType == "map" {
				s.Pointless(fmt.Sprintf("the items of %s already differ in their keys", s.Node))
			}
			return one(s.noTwoAgree([]*rule.Node{s.Node.Elem}, "must not have the same item twice"))
		},
	})
}
