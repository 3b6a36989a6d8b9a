package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// scale is a bound for lists and maps, and one for strings.
type scale struct{ entries, length int64 }

func (s scale) of(n *rule.Node) int64 {
	if n.Elem != nil {
		return s.entries
	}
	return s.length
}

// bounds applies the scale to the nodes that have no bound and, if asked, to the lists and maps with a higher one.
func (s scale) bounds(nodes []*rule.Node, lowering bool) verify.Bounds {
	bounds := verify.Bounds{}
	for _, n := range nodes {
		if has := bounds.Of(n); has == nil || lowering && *has > s.of(n) && n.Elem != nil {
			bounds[n] = s.of(n)
		}
	}
	return bounds
}

// scales are tried in turn, the most generous first.
var scales = []scale{
	{256, 1024}, {128, 256}, {64, 256}, {32, 256}, {32, 64}, {16, 256}, {16, 64}, {8, 64}, {4, 64}, {2, 32}, {1, 16},
}

// mostFeeders is more bounds than anyone would add for the sake of one rule.
const mostFeeders = 32

// feeders returns the lists, maps and strings whose size may count toward a constraint's cost.
func (p *planner) feeders(b *binding) []*rule.Node {
	nodes := b.Subject.Below(nil)
	inputs := celexpr.Inputs{b.Subject: celexpr.Whole}
	switch {
	case b.lifted != nil:
		inputs = celexpr.Inputs{b.lifted: celexpr.Whole}
	case b.Holds != nil:
		inputs = inputsOf(b.holds(self(b.host)), b.host)
	case b.CEL != nil:
		inputs = inputsOf(rule.Source(b.CEL.Rule, ""), b.Subject)
	}
	if b.CEL != nil && b.CEL.MessageExpression != "" {
		for n, use := range inputsOf(rule.Source(b.CEL.MessageExpression, ""), b.Subject) {
			inputs[n] = max(inputs[n], use)
		}
	}
	for n := range schema.Subtree(b.host) {
		switch inputs[n] {
		case celexpr.Whole:
			nodes = slices.AppendSeq(nodes, schema.Subtree(n))
		case celexpr.Iterated:
			nodes = append(nodes, n)
		default:
		}
	}
	seen := map[*rule.Node]bool{}
	return slices.DeleteFunc(nodes, func(n *rule.Node) bool {
		sized := n.Elem != nil || n.Schema.Type == "string" && n.Kind != rule.Time && len(n.Schema.Enum) == 0 || n.Schema.XIntOrString
		repeated := seen[n]
		seen[n] = true
		return !sized || repeated || isKey(n)
	})
}

// cures tries bounds out on the whole schema, and returns for each ailing constraint that they cure the ones that it
// depends on. All are cured by one set of bounds, so that following every fix gives a schema that fits.
func (p *planner) cures(all []*binding, ailing []int, cured func(pick) bool) map[*binding]verify.Bounds {
	if len(ailing) == 0 {
		return nil
	}
	feeders := map[*binding][]*rule.Node{}
	for _, i := range ailing {
		if nodes := p.feeders(all[i]); len(nodes) <= mostFeeders {
			feeders[all[i]] = nodes
		}
	}
	nodes := slices.DeleteFunc(slices.Collect(p.Version.Nodes()), func(n *rule.Node) bool {
		return !slices.ContainsFunc(ailing, func(i int) bool { return slices.Contains(feeders[all[i]], n) })
	})
	var best []pick
	var bestBounds verify.Bounds
	// try keeps bounds that cure at least some number of constraints.
	try := func(trial verify.Bounds, least int) bool {
		healed := healedBy(p.choose(all, trial), ailing, cured)
		if len(healed) >= least {
			best, bestBounds = healed, trial
		}
		return len(healed) >= least
	}
	for _, lowering := range []bool{false, true} {
		for _, s := range scales {
			if trial := s.bounds(nodes, lowering); len(trial) > 0 && len(best) < len(feeders) {
				try(trial, len(best)+1)
			}
		}
	}
	// One tight place must not make all bounds tiny. Each is doubled in turn, for as long as that fits.
	const mostTrials = 64
	queue := slices.DeleteFunc(nodes, func(n *rule.Node) bool { return bestBounds[n] == 0 })
	for trials := 0; len(queue) > 0 && trials < mostTrials; queue = queue[1:] {
		n, raised := queue[0], maps.Clone(bestBounds)
		if raised[n] *= 2; raised[n] > scales[0].of(n) {
			continue
		}
		has := verify.Bounds{}.Of(n)
		if has != nil && raised[n] >= *has {
			delete(raised, n)
		}
		if trials++; try(raised, len(best)) && raised[n] > 0 {
			queue = append(queue, n)
		}
	}
	result := map[*binding]verify.Bounds{}
	for _, picked := range best {
		result[picked.binding] = p.needed(picked, feeders[picked.binding], bestBounds)
	}
	return result
}

// healedBy returns the ailing constraints that a choice cures, or none if it breaks anything else.
func healedBy(c choice, ailing []int, cured func(pick) bool) []pick {
	var healed []pick
	for i, picked := range c.picks {
		switch isAiling := slices.Contains(ailing, i); {
		case c.overflows(), !isAiling && picked.fails():
			return nil
		case isAiling && cured(picked):
			healed = append(healed, picked)
		}
	}
	return healed
}

// needed returns those of the bounds that make a difference to a pick.
func (p *planner) needed(picked pick, feeders []*rule.Node, bounds verify.Bounds) verify.Bounds {
	kept, needed := maps.Clone(bounds), verify.Bounds{}
	for _, n := range feeders {
		bound, tried := kept[n]
		if !tried {
			continue
		}
		delete(kept, n)
		if without := p.best(picked.binding, kept); without.rank != picked.rank || without.total != picked.total || !without.fits {
			kept[n], needed[n] = bound, bound
		}
	}
	return needed
}

// boundLines returns a line for each bound: where to add it, and the marker.
func (p *planner) boundLines(bounds verify.Bounds) string {
	var lines []string
	for n := range p.Version.Nodes() {
		if bound, needed := bounds[n]; needed {
			lines = append(lines, p.boundLine(n, bound))
		}
	}
	return strings.Join(lines, "\n")
}

func (p *planner) boundLine(n *rule.Node, bound int64) string {
	// The marker goes on the nearest field that the user can edit.
	field := n
	for field.Parent != nil && (!field.IsField() || !p.editable(field)) {
		field = field.Parent
	}
	target := n
	var prefixes string
	for ; target != field && !target.IsField(); target = target.Parent {
		prefixes = map[rule.Kind]string{rule.List: "items:", rule.Map: "values:"}[target.Parent.Kind] + prefixes
	}
	keyword, isContainer := map[rule.Kind]string{rule.List: "MaxItems", rule.Map: "MaxProperties"}[n.Kind]
	if !isContainer {
		keyword = "MaxLength"
	}
	decl := p.Version.Decl(field)
	marker := fmt.Sprintf("+kubebuilder:validation:%s%s=%d", prefixes, keyword, bound)
	// A stock items: marker does not reach into a named list type.
	stockReaches := prefixes == "" || prefixes == "items:" && len(p.Version.Origin(field).Decls) == 1
	switch {
	case decl.Package == nil:
		marker = fmt.Sprintf("%s%s: %d", strings.ToLower(keyword[:1]), keyword[1:], bound)
		decl = p.Version.Decl(n)
	case target != field || !stockReaches:
		marker = fmt.Sprintf("+cel:%ssize:max=%d", prefixes, bound)
		if target != field {
			marker += ",path=" + strings.TrimPrefix(strings.ReplaceAll(target.PathFrom(field), "[*]", ""), ".")
		}
		// A guarded size is a rule, and only the keyword counts as a bound.
		if p.liftedList(n) != nil || p.Version.UnderStatus(n) && p.Floor.Kube < schema.StatusRatchetKube {
			marker += ",ratchet=false"
		}
	}
	return fmt.Sprintf("%s (%s): %s", n, report.Where(decl.Pos), marker)
}

// editable reports whether a field is declared in a package that the user named, or in YAML.
func (p *planner) editable(field *rule.Node) bool {
	decls := p.Version.Origin(field).Decls
	if len(decls) == 0 || aboveMetadata(field.Parent) != field.Parent {
		return false
	}
	return decls[0].Package == nil || !decls[0].Package.Imported && aboveMetadata(field) == field
}
