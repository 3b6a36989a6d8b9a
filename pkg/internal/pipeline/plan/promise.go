package plan

import (
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Promise says which updates are accepted on a stored object that fails a check.
type Promise struct {
	Ratchet Ratchet
	// BlocksStatusWrites says that servers before kube.StatusRatcheting refuse status writes even so.
	BlocksStatusWrites bool
	// Approximate says that a Go client's rewriting of a value counts as a change.
	Approximate bool
}

// Ratchet says what must be unchanged. The values appear in the JSON of crdcel explain.
type Ratchet string

// The ways to ratchet.
const (
	Guarded     Ratchet = "guarded"
	PerItem     Ratchet = "per-item"
	ByValue     Ratchet = "value"
	ByObject    Ratchet = "object"
	ByList      Ratchet = "list"
	Never       Ratchet = "never"
	OnlyUpdates Ratchet = "transition"
	OnlyWarns   Ratchet = "warning"
)

// WithoutGuard returns the promise of a keyword or plain rule on a node, which is left to the server.
func WithoutGuard(v *schema.Version, n *rule.Node, by kube.Mechanism, floor kube.Release) Promise {
	native := kube.RatchetingOf(v, n, by)
	promise := Promise{Ratchet: ByValue, BlocksStatusWrites: native.BlocksStatusWrites(floor)}
	switch {
	case native.Never != "":
		promise.Ratchet = Never
	case native.InList:
		promise.Ratchet = ByList
	case n.Kind == rule.Struct:
		promise.Ratchet = ByObject
	}
	return promise
}
