package diff

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// Finding is one tightening. Its JSON form is stable.
type Finding struct {
	diag.Position
	CRD     string `json:"crd"`
	Version string `json:"version,omitempty"`
	// Path is empty for the object as a whole.
	Path    string  `json:"path,omitempty"`
	Change  string  `json:"change"`
	Verdict Verdict `json:"verdict"`
	Blocks  []Block `json:"blocks,omitempty"`
	Reason  string  `json:"reason"`
	Fix     string  `json:"fix,omitempty"`
}

// Verdict says whether a change can block an update that does not touch the invalid value.
type Verdict string

// The verdicts.
const (
	Safe     Verdict = "safe"
	Blocking Verdict = "blocking"
	Unknown  Verdict = "unknown"
)

// Update is a kind of update that leaves the invalid value as it is.
type Update string

// The kinds of update.
const (
	// Siblings edits another field of the object that the constraint stands on.
	Siblings Update = "siblings"
	// Items changes anything else in the list or map that holds the invalid value.
	Items Update = "items"
	// Metadata edits a label or removes a finalizer.
	Metadata Update = "metadata"
	// Status writes to the status subresource.
	Status Update = "status"
)

// Block is a kind of update that servers refuse.
type Block struct {
	Update Update `json:"update"`
	// Through is the last release that refuses it. It is empty if all do.
	Through string `json:"through,omitempty"`
}

// AllSafe reports whether no finding can lock a stored object out.
func AllSafe(findings []Finding) bool {
	return !slices.ContainsFunc(findings, func(f Finding) bool { return f.Verdict != Safe })
}

// judgement is what a change does to stored objects.
type judgement struct {
	blocks      []Block
	unknown     bool
	reason, fix string
}

func (j judgement) verdict() Verdict {
	switch {
	case j.unknown:
		return Unknown
	case len(j.blocks) > 0:
		return Blocking
	}
	return Safe
}

func (j *judgement) block(update Update) { j.blocks = append(j.blocks, Block{Update: update}) }

func (j *judgement) blockOldStatusWrites() {
	j.blocks = append(j.blocks, Block{Update: Status, Through: (kube.StatusRatcheting.Since - 1).String()})
}
