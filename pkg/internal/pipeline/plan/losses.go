package plan

import (
	"fmt"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/rule"
)

// loss says what an encoding gives up.
func (c choice) loss() string {
	switch {
	case c.losesRatchet && c.serverMissesOrder():
		return "a stored object that breaks the constraint " + c.blocked() + "; and the server does not check an update that only reorders a map list"
	case c.losesRatchet:
		return "a stored object that breaks the constraint " + c.blocked()
	}
	var losses []string
	if len(c.approximated) > 0 {
		losses = append(losses, some(c.approximated)+" can only be compared as stored, so it counts as a change when a Go client rewrites a quantity, duration, time or zero value there")
	}
	if len(c.widened) > 0 {
		losses = append(losses, some(c.widened)+" can only be compared as stored and as a whole, so any edit there counts as a change")
	}
	if len(c.reordered) > 0 {
		losses = append(losses, some(c.reordered)+" can only be compared as stored or in order, so reordering may count as a change")
	}
	if len(c.flawed) > 0 {
		losses = append(losses, "part of "+c.Subject.String()+" can only be compared as stored, with ==, and "+c.flawed[0].String())
	}
	if losses == nil {
		return fmt.Sprintf("users will not see the message for %s: no encoding that carries it fits here", c.Subject)
	}
	return strings.Join(losses, "; ")
}

// blocked says which updates an encoding with no guard refuses.
func (c choice) blocked() string {
	statusWrites := fmt.Sprintf("status writes before Kubernetes %s", kube.StatusRatcheting.Since)
	blocks := "is refused when a Go client rewrites " + c.host.String()
	switch holdsMore := c.host.Kind == rule.Struct || c.host != c.Subject; {
	case c.promise.Ratchet == Never:
		return "cannot be updated at all"
	case holdsMore:
		blocks = "blocks every edit to " + c.host.String()
	case c.promise.BlocksStatusWrites && !c.isRewritten():
		return "blocks " + statusWrites
	}
	if c.promise.BlocksStatusWrites {
		blocks += ", and blocks " + statusWrites
	}
	return blocks
}

// some names the first few nodes.
func some(nodes []*rule.Node) string {
	const shown = 3
	names := each(nodes[:min(len(nodes), shown)], (*rule.Node).String)
	if more := len(nodes) - shown; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return rule.Words(names, "and")
}
