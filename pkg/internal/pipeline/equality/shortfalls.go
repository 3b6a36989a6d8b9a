package equality

import (
	"cmp"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Shortfalls are where the comparisons that were built fall short of "unchanged".
type Shortfalls struct {
	// AsStored are compared with ==, although Go may rewrite them.
	AsStored []*rule.Node
	// Widened are compared with == as a whole, although only a part of them is read.
	Widened []*rule.Node
	// InOrder are set and map lists in which a new order may count as a change.
	InOrder []*rule.Node
	// Together are map lists whose items are not forgiven one by one.
	Together []*rule.Node
	// Flaws are those of == on the values that it compares.
	Flaws []kube.Flaw
	// Unknown holds content that no rule can compare, under an update marker.
	Unknown *rule.Node
	// Rounded is a number that is compared, and that Go may round.
	Rounded *rule.Node
	// NeedsBound says that the result is unusable, for want of a maxItems.
	NeedsBound bool
}

// IsExact reports whether no finer precision would do better.
func (s Shortfalls) IsExact() bool {
	return len(s.AsStored)+len(s.Widened)+len(s.InOrder)+len(s.Together)+len(s.Flaws) == 0
}

func (s *Shortfalls) add(other Shortfalls) {
	note(&s.AsStored, other.AsStored...)
	note(&s.Widened, other.Widened...)
	note(&s.InOrder, other.InOrder...)
	note(&s.Flaws, other.Flaws...)
	s.Rounded = cmp.Or(s.Rounded, other.Rounded)
}

func note[T comparable](list *[]T, items ...T) { *list = lists.AppendNew(*list, items...) }
