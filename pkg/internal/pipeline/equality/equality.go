// Package equality writes the CEL that says whether a value is unchanged by an update. Update markers need that, and so do
// guards, which let a stored object off a constraint while what that reads is unchanged.
//
// The server's == is not enough, for two reasons. Controllers rewrite what they read, so 2048Mi must equal 2Gi, and a
// field's zero must equal its absence. And == has flaws, which package kube lists. Where either matters, a value is
// compared by its parts, or by its meaning. That costs more, so the caller chooses a Precision.
package equality

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/roundtrip"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// LongestRule is far below the server's limit, and far above what anyone can review.
const LongestRule = 20_000

// Check is what a comparison must know of the check that it is for.
type Check struct {
	Version *schema.Version
	// Release is the oldest on which the comparison must work.
	Release kube.Release
	Subject *rule.Node
	// IsUpdate says that the comparison is an update marker's, and not a guard.
	IsUpdate bool
	// IsGenerated says that the check is not a hand-written rule.
	IsGenerated bool
	// IsInPolicy says that == will not know the schema, and so take a new order of a set or map list for a change.
	IsInPolicy bool
	// Ordered holds the lists on whose order the check can depend.
	Ordered map[*rule.Node]bool
}

// Options choose among the ways to write a comparison, which differ in cost.
type Options struct {
	Bounds    schema.Bounded
	Precision Precision
	// PreferCheap prefers the cheaper spelling to the shorter one.
	PreferCheap bool
	// Shared is needed by CompareItems. Builders with the same Bounds may have the same one.
	Shared ItemComparisons
}

// Builder builds the comparisons for one encoding of a check, and notes where they fall short.
type Builder struct {
	check   Check
	options Options
	client  roundtrip.Client
	// inputs limits what is compared, outside of values that are compared whole.
	inputs celexpr.Inputs

	Shortfalls
	// nextPrecision is shared with the builder's copies.
	nextPrecision *Precision
	// length is that of the comparisons of fields that have been built.
	length int
}

// NewBuilder returns a builder that has built nothing yet.
func NewBuilder(check Check, options Options) *Builder {
	// To an update marker, a list that is still empty has not been written yet.
	client := roundtrip.ClientOf(check.Version)
	client.EmptyIsUnset = check.IsUpdate
	return &Builder{check: check, options: options, client: client, nextPrecision: new(Precisions)}
}

// Same is true when two values, which may be unset, are equal throughout.
func (b *Builder) Same(x, y rule.Value) rule.Expr { return b.same(x, y, true) }

// SameInputs is true when two values agree on all that an expression over self reads.
func (b *Builder) SameInputs(expr rule.Expr, x, y rule.Value) rule.Expr {
	b.inputs = celexpr.InputsOf(expr, x.Node)
	// +cel:size on a string is a keyword where it can be, so it forgives no more than that elsewhere.
	if subject := b.check.Subject; b.check.IsGenerated && b.inputs[subject] == celexpr.Counted && subject.Elem == nil {
		b.inputs[subject] = celexpr.Whole
	}
	return b.same(x, y, false)
}

// ReadsWhole reports whether an expression over the self of a node depends on all that the node holds.
func (b *Builder) ReadsWhole(expr rule.Expr, n *rule.Node) bool {
	b.inputs = celexpr.InputsOf(expr, n)
	return b.access(n, false) == celexpr.Whole
}

// access returns how much of a node is compared. Here and below, whole says that the node is, or lies in, a value that
// is compared whole.
func (b *Builder) access(n *rule.Node, whole bool) celexpr.Access {
	switch isIterated := b.inputs[n] == celexpr.Iterated; {
	case neverChanges(n):
		return celexpr.Unread
	case whole, isIterated && n.Elem != nil && b.access(n.Elem, false) == celexpr.Whole:
		return celexpr.Whole
	case isIterated && n.Kind == rule.List && b.access(n.Elem, false) == celexpr.Unread:
		return celexpr.Counted
	}
	return b.inputs[n]
}

func neverChanges(n *rule.Node) bool {
	isTypeMeta := n.IsField() && n.Parent.Parent == nil && (n.Name == "apiVersion" || n.Name == "kind")
	return isTypeMeta || (n.Name == "name" || n.Name == "namespace") && schema.IsMetadata(n.Parent)
}

// same is true when two values, which may be unset, agree on what is compared.
func (b *Builder) same(x, y rule.Value, whole bool) rule.Expr {
	sameEntry := func(entry *rule.Node) rule.Expr { return b.same(StoredField(x, entry), StoredField(y, entry), false) }
	return rule.And(b.sameButForEntries(x, y, whole), rule.And(lists.Map(b.comparedEntries(x.Node, whole), sameEntry)...))
}

// comparedEntries returns the entries of a map that are read by their keys, unless the whole map is compared.
func (b *Builder) comparedEntries(n *rule.Node, whole bool) []*rule.Node {
	if n.Kind != rule.Map || b.access(n, whole) == celexpr.Whole {
		return nil
	}
	return slices.DeleteFunc(b.comparedFields(n, false), func(input *rule.Node) bool { return !input.IsEntry() })
}

func (b *Builder) sameButForEntries(x, y rule.Value, whole bool) rule.Expr {
	n := x.Node
	access := b.access(n, whole)
	whole = access == celexpr.Whole
	switch {
	case access == celexpr.Unread, access == celexpr.Crossed && n.Kind == rule.Map:
		return rule.True
	case n.Kind == rule.Struct && b.comparesByParts(n, whole):
		return b.sameStruct(x, y, access)
	case access <= celexpr.Tested:
		return b.SamePresence(x, y)
	case access == celexpr.Counted:
		return b.whereSet(x, y, sameSize(x, y))
	case n.Kind != rule.Struct && b.comparesByParts(n, whole):
		return b.whereSet(x, y, b.sameContent(x.Known(), y.Known(), whole))
	}
	return b.sameAsStored(x, y)
}

// sameStruct compares two structs, which may be unset, field by field.
func (b *Builder) sameStruct(now, old rule.Value, access celexpr.Access) rule.Expr {
	n, whole := now.Node, access == celexpr.Whole
	sameFields := func(x, y rule.Value) rule.Expr {
		return rule.And(b.eachField(keysFirst(b.comparedFields(n, whole)), func(field *rule.Node) []rule.Expr {
			return []rule.Expr{b.same(StoredField(x, field), StoredField(y, field), whole)}
		})...)
	}
	switch {
	case b.absentStructIsDefault(n):
		// Its absence is not that of each field.
		return rule.If(rule.And(now.Set, old.Set),
			sameFields(now.Known(), old.Known()), rule.And(b.isBlankFor(now, access), b.isBlankFor(old, access)))
	case access == celexpr.Tested && !b.check.IsUpdate && schema.Contains(n, b.check.Subject):
		return rule.And(b.samePresenceIgnoringZero(now, old), sameFields(now, old))
	case access == celexpr.Tested:
		return rule.And(b.SamePresence(now, old), sameFields(now, old))
	case whole && !b.client.AbsenceHasValue(n):
		return rule.And(rule.Iff(now.Set, old.Set), sameFields(now, old))
	}
	return sameFields(now, old)
}

// comparedFields returns the fields of a struct that may be compared. A rule reads few of a wide struct's.
func (b *Builder) comparedFields(n *rule.Node, whole bool) []*rule.Node {
	if whole {
		return n.Fields
	}
	var fields []*rule.Node
	for input := range b.inputs {
		if input.Parent == n {
			fields = append(fields, input)
		}
	}
	slices.SortFunc(fields, func(x, y *rule.Node) int { return strings.Compare(x.Name, y.Name) })
	return fields
}

// eachField collects the expressions for some fields. It gives up once no rule could hold all that has been built.
func (b *Builder) eachField(fields []*rule.Node, build func(*rule.Node) []rule.Expr) []rule.Expr {
	var all []rule.Expr
	for _, field := range fields {
		length := b.length
		for _, expr := range build(field) {
			all, length = append(all, expr), length+celexpr.TreeOf(expr).Len()
		}
		if b.GaveUp() {
			return nil
		}
		b.length = length
	}
	return all
}

// GaveUp reports whether the comparisons grew too long for a rule, and so are incomplete. It leaves a margin, because the
// text shrinks later, when repeated tests are dropped.
func (b *Builder) GaveUp() bool { return b.length > LongestRule+LongestRule/2 }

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
func (b *Builder) whereSet(x, y rule.Value, comparison rule.Expr) rule.Expr {
	return rule.If(rule.And(x.Set, y.Set), comparison, rule.And(b.isBlank(x), b.isBlank(y)))
}

func sameSize(x, y rule.Value) rule.Expr {
	return rule.Compare(rule.Call("size", x.Expr), "==", rule.Call("size", y.Expr))
}

// sameContent compares two lists or maps by their entries, and two scalars by their meaning. Both are set.
func (b *Builder) sameContent(x, y rule.Value, whole bool) rule.Expr {
	switch n := x.Node; n.Kind {
	case rule.List:
		return b.sameList(x, y, whole)
	case rule.Map:
		sameEntries := celexpr.ForEach(x, n.Elem, func(value rule.Value, key rule.Expr) rule.Expr {
			return rule.And(rule.Compare(key, "in", y.Expr), b.same(value, rule.Bind(n.Elem, y.Expr.Index(key)), whole))
		})
		return rule.Or(b.equalIfSound(x, y), rule.And(sameSize(x, y), sameEntries))
	case rule.Time:
		return rule.Or(b.equal(x, y), rule.Compare(rule.Call("int", x.Expr), "==", rule.Call("int", y.Expr)))
	default:
		return rule.Or(b.equal(x, y), rule.CompareValues(x, "==", y))
	}
}

// sameAsStored compares values that may be unset with ==, and so with no regard for what Go does inside them.
func (b *Builder) sameAsStored(x, y rule.Value) rule.Expr {
	n := x.Node
	_, hasLiteral := b.zeroLiteral(n)
	absentIsZero, oneIsSet := b.client.AbsenceHasValue(n), x.Set.Is(rule.True) || y.Set.Is(rule.True)
	hasFixedSize := n.Kind == rule.Integer || n.Kind == rule.Number || n.Kind == rule.Boolean
	switch {
	case x.Set.Is(rule.True) && y.Set.Is(rule.True):
		return b.equal(x, y)
	case absentIsZero && n.Kind == rule.Boolean && n.Schema.Default == nil && !isOptionalChain(x):
		return rule.Iff(x.NonZero(), y.NonZero())
	case absentIsZero && hasLiteral && hasFixedSize:
		return rule.Compare(b.orZero(x), "==", b.orZero(y))
	case absentIsZero && !hasLiteral, b.options.PreferCheap && !b.isCostlyToCompare(n), oneIsSet:
		return b.whereSet(x, y, b.equal(x, y))
	}
	return equalInLists(b.orZero(x), b.orZero(y))
}

// equal is == on two set values.
func (b *Builder) equal(x, y rule.Value) rule.Expr {
	if b.options.PreferCheap && b.isCostlyToCompare(x.Node) || !schema.HasType(x.Node) {
		return equalInLists(x.Expr, y.Expr)
	}
	return rule.Compare(x.Expr, "==", y.Expr)
}

// equalIfSound is == where that is never true by mistake, and else false. It costs next to nothing at run time.
func (b *Builder) equalIfSound(x, y rule.Value) rule.Expr {
	if !b.equalIsSound(x.Node) {
		return rule.False
	}
	return b.equal(x, y)
}

// equalInLists returns [x] == [y]. The server prices that by the length of the lists, and not by that of the values.
func equalInLists(x, y rule.Expr) rule.Expr {
	return rule.Compare(rule.ListOf(x), "==", rule.ListOf(y))
}

// isCostlyToCompare reports whether the server charges more for == on a node than for equalInLists.
func (b *Builder) isCostlyToCompare(n *rule.Node) bool {
	const breakEven = 64
	switch bound := b.options.Bounds.Bound(n); n.Kind {
	case rule.Integer, rule.Number, rule.Boolean, rule.Time, rule.Struct:
		return false
	case rule.IntOrString, rule.Quantity, rule.Opaque:
		return true
	default:
		return bound == nil && len(b.options.Bounds.Of(n).Enum) == 0 || bound != nil && *bound > breakEven
	}
}
