package plan

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// equality builds the expressions that say whether values are unchanged. The server's == is not enough, for two
// reasons. Controllers rewrite what they read, so 2048Mi must equal 2Gi, and a field's zero value its absence. And ==
// has flaws, which kube lists. Where either matters, a value is opened: compared by its parts, or by its meaning.
type equality struct {
	version   *schema.Version
	release   kube.Release
	overlay   schema.Bounded
	precision *precisionUse
	// preferCheap prefers the cheaper spelling to the shorter one.
	preferCheap bool
	// subject is the node that the check is about.
	subject *rule.Node
	// forUpdate says that the comparison is an update marker's, and not a guard.
	forUpdate bool
	// generated says that the check is not a hand-written rule.
	generated bool
	// ordered holds the lists on whose order the check can depend.
	ordered map[*rule.Node]bool
	items   itemComparisons

	// read limits a comparison that is not of whole values to these inputs.
	read celexpr.Inputs

	shortfalls
	// length is that of the comparisons of fields that have been built.
	length int
}

// shortfalls are where an equality falls short of its meaning.
type shortfalls struct {
	// approximated are compared as stored, although Go may rewrite them.
	approximated []*rule.Node
	// widened are compared as stored and as a whole, although only a part of them is read.
	widened []*rule.Node
	// reordered are set and map lists whose order counts, unless they are equal as stored.
	reordered []*rule.Node
	// flawed are compared with ==, although the server gets that wrong.
	flawed []kube.Flaw
	// unknown holds content that no encoding can compare, under an update marker.
	unknown *rule.Node
	// needsBound says that the result is unusable, for want of a maxItems.
	needsBound bool
}

func (s shortfalls) exact() bool {
	return len(s.approximated)+len(s.widened)+len(s.reordered)+len(s.flawed) == 0
}

// addShortfalls adds those of another guard.
func (s *shortfalls) addShortfalls(other shortfalls) {
	note(&s.approximated, other.approximated...)
	note(&s.widened, other.widened...)
	note(&s.reordered, other.reordered...)
	note(&s.flawed, other.flawed...)
}

func note[T comparable](list *[]T, items ...T) {
	for _, item := range items {
		if !slices.Contains(*list, item) {
			*list = append(*list, item)
		}
	}
}

// whole is true when two values are equal throughout.
func (e *equality) whole(a, b rule.Value) rule.Expr { return e.same(a, b, true) }

// inputs is true when two values agree on all that an expression over self reads.
func (e *equality) inputs(expr rule.Expr, a, b rule.Value) rule.Expr {
	e.read = inputsOf(expr, a.Node)
	// +cel:size on a string is a keyword where it can be, so it forgives no more than that elsewhere.
	if e.generated && e.read[e.subject] == celexpr.Counted && e.subject.Elem == nil {
		e.read[e.subject] = celexpr.Whole
	}
	return e.same(a, b, false)
}

// access returns how much of a node is compared. whole says that all of some node at or above it is.
func (e *equality) access(n *rule.Node, whole bool) celexpr.Access {
	switch {
	case n.IsField() && n.Parent.Parent == nil && (n.Name == "apiVersion" || n.Name == "kind"),
		n.Name == "name" && schema.IsMetadata(n.Parent):
		return celexpr.Unread // These never change.
	case whole, n.Elem != nil && e.read[n] == celexpr.Iterated && e.access(n.Elem, false) == celexpr.Whole:
		return celexpr.Whole
	case n.Kind == rule.List && e.read[n] == celexpr.Iterated && e.access(n.Elem, false) == celexpr.Unread:
		return celexpr.Counted
	}
	return e.read[n]
}

// same is true when two values, which may be unset, agree on what is compared.
func (e *equality) same(a, b rule.Value, whole bool) rule.Expr {
	n := a.Node
	access := e.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread:
		return rule.True
	case n.Kind == rule.Struct && e.opens(n, whole):
		return e.sameStruct(a, b, access)
	case access <= celexpr.Tested:
		return e.samePresence(a, b)
	case access == celexpr.Counted:
		return e.whereSet(a, b, sameSize(a, b))
	case n.Kind != rule.Struct && e.opens(n, whole):
		return e.whereSet(a, b, e.sameContent(a.Known(), b.Known(), whole))
	}
	return e.sameAsStored(a, b)
}

func (e *equality) sameStruct(a, b rule.Value, access celexpr.Access) rule.Expr {
	n, whole := a.Node, access == celexpr.Whole
	sameFields := func(a, b rule.Value) rule.Expr {
		return rule.And(e.eachField(keysFirst(e.compared(n, whole)), func(field *rule.Node) []rule.Expr {
			return []rule.Expr{e.same(storedField(a, field), storedField(b, field), whole)}
		})...)
	}
	switch {
	case e.standsForDefault(n):
		// Its absence is not that of each field.
		return rule.If(rule.And(a.Set, b.Set), sameFields(a.Known(), b.Known()), rule.And(e.blankFor(a, access), e.blankFor(b, access)))
	case access == celexpr.Tested && !e.forUpdate && schema.Contains(n, e.subject):
		return rule.And(e.isNotCreated(a, b), sameFields(a, b))
	case access == celexpr.Tested:
		return rule.And(e.samePresence(a, b), sameFields(a, b))
	case whole && !e.zeroable(n):
		return rule.And(rule.Iff(a.Set, b.Set), sameFields(a, b))
	}
	return sameFields(a, b)
}

// compared returns the fields of a struct that may be compared. A rule reads few of a wide struct's.
func (e *equality) compared(n *rule.Node, whole bool) []*rule.Node {
	if whole {
		return n.Fields
	}
	var fields []*rule.Node
	for input := range e.read {
		if input.Parent == n {
			fields = append(fields, input)
		}
	}
	slices.SortFunc(fields, func(a, b *rule.Node) int { return strings.Compare(a.Name, b.Name) })
	return fields
}

// eachField collects the expressions for some fields. It gives up once no rule could hold all that has been built.
func (e *equality) eachField(fields []*rule.Node, build func(*rule.Node) []rule.Expr) []rule.Expr {
	var all []rule.Expr
	for _, field := range fields {
		length := e.length
		for _, expr := range build(field) {
			all, length = append(all, expr), length+celexpr.TreeOf(expr).Len()
		}
		if e.tooLong() {
			return nil
		}
		e.length = length
	}
	return all
}

// tooLong leaves a margin, because the text shrinks later: variables get short names, and repeated tests are dropped.
func (e *equality) tooLong() bool { return e.length > longestRule+longestRule/2 }

// keysFirst puts the keys of a map list before its other fields, because they tell items apart soonest.
func keysFirst(fields []*rule.Node) []*rule.Node {
	var keys, others []*rule.Node
	for _, field := range fields {
		if list := field.Parent.Parent; list != nil && slices.Contains(list.Schema.XListMapKeys, field.Name) {
			keys = append(keys, field)
		} else {
			others = append(others, field)
		}
	}
	return append(keys, others...)
}

// whereSet applies a comparison of two set values to values that may be unset.
func (e *equality) whereSet(a, b rule.Value, comparison rule.Expr) rule.Expr {
	return rule.If(rule.And(a.Set, b.Set), comparison, rule.And(e.blank(a), e.blank(b)))
}

func sameSize(a, b rule.Value) rule.Expr {
	return rule.Compare(rule.Call("size", a.Expr), "==", rule.Call("size", b.Expr))
}

// sameContent compares two set values that are opened, and are no structs.
func (e *equality) sameContent(a, b rule.Value, whole bool) rule.Expr {
	switch n := a.Node; n.Kind {
	case rule.List:
		return e.sameList(a, b, whole)
	case rule.Map:
		return rule.Or(e.shortcut(a, b), rule.And(sameSize(a, b), forEach(a, n.Elem, func(value rule.Value, key rule.Expr) rule.Expr {
			return rule.And(rule.Compare(key, "in", b.Expr), e.same(value, rule.Bind(n.Elem, b.Expr.Index(key)), whole))
		})))
	case rule.Time:
		return rule.Or(e.equal(a, b), rule.Compare(rule.Call("int", a.Expr), "==", rule.Call("int", b.Expr)))
	default:
		return rule.Or(e.equal(a, b), rule.CompareValues(a, "==", b))
	}
}

// sameAsStored compares values that may be unset, with no regard for what Go does inside them.
func (e *equality) sameAsStored(a, b rule.Value) rule.Expr {
	n := a.Node
	_, hasLiteral := e.zeroLiteral(n)
	fixedSize := n.Kind == rule.Integer || n.Kind == rule.Number
	switch {
	case a.Set.Is(rule.True) && b.Set.Is(rule.True):
		return e.equal(a, b)
	case e.zeroable(n) && n.Kind == rule.Boolean && n.Schema.Default == nil && !isOptionalChain(a):
		return rule.Iff(a.NonZero(), b.NonZero())
	case e.zeroable(n) && hasLiteral && (fixedSize || n.Kind == rule.Boolean):
		return rule.Compare(e.orZero(a), "==", e.orZero(b))
	case e.zeroable(n) && !hasLiteral, e.preferCheap && !e.isExpensive(n), a.Set.Is(rule.True), b.Set.Is(rule.True):
		return e.whereSet(a, b, e.equal(a, b))
	}
	return wrapped(e.orZero(a), e.orZero(b))
}

// equal is == on two set values.
func (e *equality) equal(a, b rule.Value) rule.Expr {
	if e.preferCheap && e.isExpensive(a.Node) || !schema.HasType(a.Node) {
		return wrapped(a.Expr, b.Expr)
	}
	return rule.Compare(a.Expr, "==", b.Expr)
}

// shortcut is == where that is never true by mistake, and else false. It costs next to nothing at run time.
func (e *equality) shortcut(a, b rule.Value) rule.Expr {
	if !e.equalMeansSame(a.Node) {
		return rule.False
	}
	return e.equal(a, b)
}

// wrapped compares two values inside lists of one item, which the server prices by that length and not by theirs.
func wrapped(a, b rule.Expr) rule.Expr { return rule.Compare(rule.ListOf(a), "==", rule.ListOf(b)) }

// isExpensive reports whether the server charges more for == on a node than for wrapped.
func (e *equality) isExpensive(n *rule.Node) bool {
	const breakEven = 64
	switch bound := e.overlay.Bound(n); n.Kind {
	case rule.Integer, rule.Number, rule.Boolean, rule.Time, rule.Struct:
		return false
	case rule.IntOrString, rule.Quantity, rule.Opaque:
		return true
	default:
		return bound == nil && len(e.overlay.Of(n).Enum) == 0 || bound != nil && *bound > breakEven
	}
}
