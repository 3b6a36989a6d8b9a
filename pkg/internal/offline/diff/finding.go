package diff

import (
	"encoding/json"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
)

// Finding is one change that tightens a CRD, loses data or breaks clients. Its JSON form is stable.
type Finding struct {
	diag.Position
	Code    Code   `json:"code"`
	CRD     string `json:"crd"`
	Version string `json:"version,omitempty"`
	// Path is empty for the object as a whole. For a rule, it leads on to the field at which that reports its errors.
	Path   string `json:"path,omitempty"`
	Change string `json:"change"`
	// Old and New are a rule or a keyword in full, where Change may abridge it.
	Old     string  `json:"old,omitempty"`
	New     string  `json:"new,omitempty"`
	Verdict Verdict `json:"verdict"`
	Blocks  []Block `json:"blocks,omitempty"`
	Breaks  Victim  `json:"breaks,omitempty"`
	Reason  string  `json:"reason"`
	Fix     string  `json:"fix,omitempty"`
	// Example is an object that OLD accepts and NEW refuses.
	Example json.RawMessage `json:"example,omitempty"`

	// nodePath is that of the node which has changed.
	nodePath string
	// trial is set for a tightening that an object can show.
	trial *trial
	// onlyBreaks says that the change tightens nothing.
	onlyBreaks bool
}

// Victim is what a change breaks.
type Victim string

// The victims.
const (
	// Data means that stored values are lost.
	Data Victim = "data"
	// Clients means that a request that worked now fails or means something else, with no constraint to blame.
	Clients Victim = "clients"
)

// Verdict is the worst that a change can do.
type Verdict string

// The verdicts.
const (
	// Safe refuses only an update that changes the invalid value.
	Safe Verdict = "safe"
	// Breaking blocks no update, but loses data or breaks clients.
	Breaking Verdict = "breaking"
	// Blocking can refuse an update that does not touch the invalid value.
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

// Fails reports whether a finding should stop a release.
func (f Finding) Fails() bool { return f.Verdict != Safe }

// judgement is what a change does to stored objects.
type judgement struct {
	blocks      []Block
	unknown     bool
	breaks      Victim
	reason, fix string
}

// on returns a finding with the judgement filled in.
func (j judgement) on(f Finding) Finding {
	f.Verdict, f.Blocks, f.Breaks, f.Reason, f.Fix = j.verdict(), j.blocks, j.breaks, j.reason, j.fix
	return f
}

func (j judgement) verdict() Verdict {
	switch {
	case j.unknown:
		return Unknown
	case len(j.blocks) > 0:
		return Blocking
	case j.breaks != "":
		return Breaking
	}
	return Safe
}

func (j *judgement) block(update Update) { j.blocks = append(j.blocks, Block{Update: update}) }

func (j *judgement) blockOldStatusWrites() {
	j.blocks = append(j.blocks, Block{Update: Status, Through: (kube.StatusRatcheting.Since - 1).String()})
}
