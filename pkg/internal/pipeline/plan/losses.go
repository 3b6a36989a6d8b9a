package plan

import (
	"fmt"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/rule"
)

// loss says what an encoding gives up.
func (c choice) loss() string {
	switch {
	case c.losesRatchet && c.serverMissesOrder():
		return "a stored object that breaks the constraint " + c.blocked() +
			"; and the server does not check an update that only reorders a map list"
	case c.losesRatchet:
		return "a stored object that breaks the constraint " + c.blocked()
	}
	var losses []string
	add := func(nodes []*rule.Node, how string) {
		if len(nodes) > 0 {
			losses = append(losses, firstNames(nodes)+" can only be compared as stored"+how)
		}
	}
	add(c.AsStored, ", so it counts as a change when a Go client rewrites a quantity, duration, time or zero value there")
	add(c.Widened, " and as a whole, so any edit there counts as a change")
	add(c.InOrder, " or in order, so reordering may count as a change")
	if len(c.Together) > 0 {
		losses = append(losses, "the items of "+firstNames(c.Together)+" can be forgiven only together, so a stored one that breaks "+
			"the constraint blocks adding another")
	}
	if len(c.Flaws) > 0 {
		losses = append(losses, "part of "+c.Subject.String()+" can only be compared as stored, with ==, and "+c.Flaws[0].String())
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
	switch holdsMore := c.host.Kind == rule.Struct || c.host != c.Subject || c.host.Elem != nil && !c.isRewritten(); {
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

// firstNames names the first few nodes.
func firstNames(nodes []*rule.Node) string {
	const shown = 3
	names := lists.Map(nodes[:min(len(nodes), shown)], (*rule.Node).String)
	if more := len(nodes) - shown; more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return rule.Words(names, "and")
}
