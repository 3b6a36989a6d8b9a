package migrate

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/celexpr"
	"github.com/crdcel/crdcel/pkg/internal/celexpr/syntax"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// proposer guesses markers from the inputs and constants of a rule.
type proposer struct {
	use
	demands []demand
	// nodes are those that a marker may be about, in the rule's order. fields are the innermost fields that it reads.
	nodes, fields []*rule.Node
}

func newProposer(u use) *proposer {
	p := &proposer{use: u, demands: demandsOf(u.Subject, u.Written)}
	p.findNodes()
	return p
}

// mostProposals bounds the work on a rule.
const mostProposals = 2000

// propose returns the markers to try for a rule, the best to read first.
func (p *proposer) propose() []proposal {
	type ranked struct {
		proposal
		rank []int
	}
	var all []ranked
	seen := map[string]bool{}
	for _, m := range markers.All() {
		if m.Propose == nil || (m.Role == markers.OnUpdate) != p.isTransition() {
			continue
		}
		for i, n := range p.nodes {
			proposals, misdirects := p.at(m, n), 0
			if proposals != nil && p.isAgainstMessage(m, n) {
				misdirects = 1
			}
			for _, one := range proposals {
				if text := one.String(); !seen[one.field+text] {
					seen[one.field+text] = true
					all = append(all, ranked{one, []int{misdirects, conditionRank(one.args), slices.Index(bestRoles, m.Role), i, len(text)}})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return slices.Compare(a.rank, b.rank) })
	proposals := make([]proposal, min(len(all), mostProposals))
	for i := range proposals {
		proposals[i] = all[i].proposal
	}
	return proposals
}

// bestRoles come first: "port must be set when mode is A" is clearer than "mode must not be A unless port is set".
var bestRoles = []markers.Role{markers.OnMembers, markers.OnField, markers.OnValue}

func conditionRank(args markers.Arguments) int {
	return len(args["when"]) + 2*len(args["where"]) + 3*len(args["if"])
}

func (p *proposer) findNodes() {
	var all []*rule.Node
	for _, d := range p.demands {
		for _, n := range d.operands() {
			p.nodes = lists.AppendNew(p.nodes, n.Below(p.Subject.Parent)...)
		}
		d.scope.Walk(d.expr, func(e *syntax.Expr, scope celexpr.Scope) { all = lists.AppendNew(all, scope.Node(e)) })
	}
	for _, n := range all {
		isInner := func(other *rule.Node) bool { return other != nil && other.Parent == n && other.IsField() }
		if n != nil && n.IsField() && !slices.ContainsFunc(all, isInner) {
			p.fields = append(p.fields, n)
		}
	}
}

// at returns the proposals of one marker about one node.
func (p *proposer) at(m markers.Marker, n *rule.Node) []proposal {
	if len(m.Kinds) > 0 && !slices.Contains(m.Kinds, n.Kind) && (!m.ReadsText() || n.Kind != rule.String) {
		return nil
	}
	var all []proposal
	hints, places := p.hintsOn(n), p.placesOf(n)
	conditions := []condition{{}}
	if isAboutPresence(m) || p.mayBlame(n) {
		conditions = p.conditions(m, n)
	}
	for _, c := range conditions {
		fields := slices.DeleteFunc(slices.Clone(p.fields), func(field *rule.Node) bool { return field == n || slices.Contains(c.reads, field) })
		for _, hint := range hints {
			hint.Fields = fields
			for _, args := range m.Propose(hint) {
				for _, place := range places {
					place.name, place.counts = m.Name, m.Effect == markers.CountsEntries
					all = append(all, place.with(args).with(c.args))
				}
			}
		}
	}
	return all
}

// hintsOn returns a hint for each kind of test of a node, with the constants of those tests. The first has no constants.
func (p *proposer) hintsOn(n *rule.Node) []markers.Hint {
	kinds, hints := []string{"none"}, []markers.Hint{{Node: n, Home: p.home()}}
	for _, d := range p.demands {
		if !slices.Contains(d.operands(), n) {
			continue
		}
		e, _ := d.expr.WithoutNot()
		var functions []string
		d.scope.Walk(e, func(inner *syntax.Expr, _ celexpr.Scope) { functions = lists.AppendNew(functions, inner.Function()) })
		kind, values := e.Function(), constants(e)
		switch {
		case slices.Contains(functions, "size"):
			kind = "size"
		case strings.HasPrefix(kind, "exists"):
			kind, values = "size", append(word("0"), word("1")...)
		case slices.Contains(functions, "duration") && n.Kind == rule.String:
			kind = syntax.Less // Such a text can only be bounded.
		case kind == syntax.In || kind == syntax.NotEquals:
			kind = syntax.Equals
		case syntax.IsOperator(kind) && kind != syntax.Equals:
			kind = syntax.Less
		case kind == "" && n.Kind == rule.Boolean:
			kind, values = syntax.Equals, word("true")
		}
		if kinds = lists.AppendNew(kinds, kind); len(hints) < len(kinds) {
			hints = append(hints, markers.Hint{Node: n, Home: p.home()})
		}
		hint := &hints[slices.Index(kinds, kind)]
		hint.Values, hint.Functions = lists.AppendNew(hint.Values, values...), lists.AppendNew(hint.Functions, functions...)
		hints[0].Functions = lists.AppendNew(hints[0].Functions, functions...)
	}
	return hints
}

// valuesOf returns the constants of each hint on a node.
func (p *proposer) valuesOf(n *rule.Node) [][]rule.Literal {
	return lists.Map(p.hintsOn(n), func(h markers.Hint) []rule.Literal { return h.Values })
}

// placesOf returns the ways to write a marker about a node, as proposals with no name.
func (p *proposer) placesOf(n *rule.Node) []proposal {
	var place proposal
	steps := n.Below(p.start)
	if len(steps) > 0 && p.ownField(steps[0]) != nil {
		place.field, steps = steps[0].Name, steps[1:]
	}
	var path []string
	for _, step := range steps {
		switch {
		case step.IsEntry() && step == n:
			place = place.with(markers.Arguments{"key": word(step.Name)})
		case step.IsEntry():
			return nil
		case step.IsField():
			path, place.prefixes = append(path, step.Name), nil
		case schema.IsKey(step):
			place.prefixes = append(place.prefixes, markers.Keys)
		case step.Parent.Kind == rule.Map:
			place.prefixes = append(place.prefixes, markers.Values)
		default:
			place.prefixes = append(place.prefixes, markers.Items)
		}
	}
	if path != nil {
		place = place.with(markers.Arguments{"path": word(strings.Join(path, "."))})
	}
	last := len(place.prefixes) - 1
	if last < 0 || place.prefixes[last] != markers.Items {
		return []proposal{place}
	}
	some := place
	some.prefixes = append(slices.Clone(place.prefixes[:last]), markers.Some)
	return []proposal{place, some}
}
