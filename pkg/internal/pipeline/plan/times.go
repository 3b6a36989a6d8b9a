package plan

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// narrowTimes adds a pattern to each time that a generated rule reads. The format date-time admits texts that CEL cannot
// read, and once one was stored, the rule would fail on every update.
func (d *draft) narrowTimes(v *schema.Version, checks []*placement) {
	times := slices.DeleteFunc(slices.Collect(v.Nodes()), func(n *rule.Node) bool { return n.Schema.Format != "date-time" })
	for _, p := range checks {
		if p.verbatim || !slices.ContainsFunc(times, func(n *rule.Node) bool { return schema.Contains(p.firstHost, n) }) {
			continue
		}
		read := p.generatedInputs(d.Keywords)
		times = slices.DeleteFunc(times, func(n *rule.Node) bool {
			if !isRead(read, n) {
				return false
			}
			d.addKeywords(p, n, rule.ReadableTime(n))
			d.Notes = append(d.Notes, Note{n, "added a pattern, because the format date-time admits times that CEL cannot read"})
			return true
		})
	}
}

// isRead reports whether a rule with some inputs decodes a value. Testing its presence does, and so does looking its key up.
func isRead(inputs celexpr.Inputs, n *rule.Node) bool {
	return inputs.Reach(n, celexpr.Tested) || n.Parent.Kind == rule.Map && inputs[n.Parent] == celexpr.Iterated
}
