package plan

import "github.com/crdcel/crdcel/pkg/rule"

// NativeRatchet says how the server by itself ratchets a check on a node.
func NativeRatchet(n *rule.Node) Ratchet { return nativeRatchet(n) }
