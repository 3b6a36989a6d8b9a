package equality

// Precision is how closely a comparison follows the meaning of "unchanged". Each is cheaper than the one before it, and
// gives up one thing more.
type Precision int

// The precisions.
const (
	Exact Precision = iota
	// ItemsTogether compares a map list as one input, where a check reads something outside its items.
	ItemsTogether
	// InOrder counts a set or map list as changed if it is both reordered and rewritten by Go.
	InOrder
	// UnboundedAsStored uses == on a list or map that has no bound.
	UnboundedAsStored
	// ContainersAsStored uses == on every list and map.
	ContainersAsStored
	// ScalarsAsStored uses == on quantities and durations.
	ScalarsAsStored
	// StructsAsStored uses == on structs.
	StructsAsStored
	// OnlyEquals uses == even where the server gets that wrong.
	OnlyEquals
	// Precisions is their number.
	Precisions
)

// NextPrecision returns the first coarser precision that would change what has been built. For example, a comparison of
// one quantity is the same at every precision before ScalarsAsStored.
func (b *Builder) NextPrecision() Precision { return *b.nextPrecision }

// isFinerThan reports whether the builder's precision comes before another. It remembers the question for NextPrecision.
func (b *Builder) isFinerThan(other Precision) bool {
	if b.options.Precision >= other {
		return false
	}
	*b.nextPrecision = min(*b.nextPrecision, other)
	return true
}
