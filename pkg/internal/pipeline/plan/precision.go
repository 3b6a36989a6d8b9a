package plan

// precision is how closely an equality follows the meaning of "unchanged". Each step gives up what costs most.
type precision int

const (
	everywhere precision = iota
	// onlyInOrder no longer sees through a Go client's rewriting of a set or map list that is also reordered.
	onlyInOrder
	notInUnbounded
	notInContainers
	noParsing
	notInStructs
	// onlyEquals uses == even where the server gets that wrong.
	onlyEquals
	precisions
)

// precisionUse is a precision that notes what it is asked, so that the steps that would change nothing can be skipped.
type precisionUse struct {
	level precision
	// next is the first lower precision that would have given another answer.
	next precision
}

// above reports whether what a step gives up is still kept.
func (p *precisionUse) above(step precision) bool {
	if p.level < step {
		p.next = min(p.next, step)
	}
	return p.level < step
}
