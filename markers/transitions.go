package markers

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "transitions",
		Summary: "A change must follow an edge that one of these markers lists. An edge with a condition exists while that holds. " +
			"The field may start with any value, and may never be removed. A stored value that no marker mentions may change to any.",
		Example: "+cel:transitions:from=Pending,to=Running;Failed",
		Role:    OnUpdate,
		Kinds:   []rule.Kind{rule.String},
		Args: []Arg{
			{Name: "from", Type: Texts, Required: true, Names: OwnValues, Help: "The stored value."},
			{Name: "to", Type: Texts, Required: true, Names: OwnValues, Help: "The values that it may change to."},
		},
		Build: buildTransitions,
	})
}

// edges are those that one marker lists.
type edges struct {
	Site
	// when are their conditions, apart from those that the whole graph has.
	when []rule.Condition
}

func (e edges) leave(state string) bool { return slices.Contains(e.Texts("from"), state) }

func (e edges) enter(state string) bool { return slices.Contains(e.Texts("to"), state) }

func (e edges) message() string { return e.Text("message") }

// graph is all the transitions markers of a field.
type graph struct {
	node  *rule.Node
	lines []edges
	// when are the conditions that all markers have, if they have the same. The graph applies only under those.
	when []rule.Condition
	// unsetIsState says that "" is a state, and one value with absence.
	unsetIsState bool
}

// buildTransitions returns the constraints for the states that this marker is the first to speak for.
func buildTransitions(s Site) ([]rule.Constraint, error) {
	for _, arg := range []string{"from", "to"} {
		// An enum need not list the "" that stands for absence.
		isUnset := func(state rule.Literal) bool { return state.Text == "" && s.zeroIsUnset(s.Node) }
		if _, err := s.Constants(s.Node, slices.DeleteFunc(slices.Clone(s.Literals(arg)), isUnset)); err != nil {
			return nil, err
		}
	}
	g := graphOf(s)
	var constraints []rule.Constraint
	if g.lines[0].Use == s.Use && !g.unsetIsState {
		constraints = append(constraints, g.withModifiers(neverRemoved, nil))
	}
	for _, state := range distinct(s.Texts("from"), s.Texts("to")) {
		leaving := g.where(func(e edges) bool { return e.leave(state) })
		if speakers := append(slices.Clip(leaving), g.where(func(e edges) bool { return e.enter(state) })...); speakers[0].Use == s.Use {
			constraints = append(constraints, g.constraintsFor(state, leaving)...)
		}
	}
	return constraints, nil
}

// distinct returns some states, and after them those others that are new.
func distinct(states, others []string) []string {
	return slices.Concat(states, slices.DeleteFunc(others, func(state string) bool { return slices.Contains(states, state) }))
}

func graphOf(s Site) graph {
	g, sameConditions := graph{node: s.Node}, true
	for _, other := range s.Siblings("transitions") {
		if other.Node != s.Node {
			continue
		}
		if when, canHold := other.Conditions(); canHold {
			line := edges{other, when}
			g.lines, g.unsetIsState = append(g.lines, line), g.unsetIsState || s.zeroIsUnset(s.Node) && (line.leave("") || line.enter(""))
			sameConditions = sameConditions && !slices.ContainsFunc(conditions, func(arg string) bool { return other.Text(arg) != s.Text(arg) })
		}
	}
	if sameConditions {
		g.when, _ = s.Conditions()
		for i := range g.lines {
			g.lines[i].when = nil
		}
	}
	return g
}

func (g graph) where(test func(edges) bool) []edges {
	return slices.DeleteFunc(slices.Clone(g.lines), func(e edges) bool { return !test(e) })
}

// constraintsFor constrains the changes away from a state, given the markers whose edges leave it.
func (g graph) constraintsFor(state string, leaving []edges) []rule.Constraint {
	reachable := []string{state}
	for _, line := range leaving {
		reachable = distinct(reachable, line.Texts("to"))
	}
	message := "cannot change from " + g.states(state).Words()
	if len(reachable) > 1 {
		message = "can change from " + g.states(state).Words() + " only to " + g.states(reachable[1:]...).Words()
	}
	staysOnGraph := g.from(state, message, func(c rule.Change) rule.Expr { return g.isIn(c.New, reachable...) })
	constraints := []rule.Constraint{g.withModifiers(staysOnGraph, leaving)}
	for _, target := range reachable[1:] {
		ways := slices.DeleteFunc(slices.Clone(leaving), func(e edges) bool { return !e.enter(target) })
		message := "cannot change from " + g.states(state).Words() + " to " + g.states(target).Words()
		// The first test lets crdcel diff see that an unchanged value passes.
		avoidsTarget := func(c rule.Change) rule.Expr { return rule.Or(g.isIn(c.New, state), rule.Not(g.isIn(c.New, target))) }
		closed := g.withModifiers(g.from(state, message, avoidsTarget), ways)
		for _, closed.When = range noneHolds(ways) {
			constraints = append(constraints, closed)
		}
	}
	return constraints
}

// noneHolds returns the ways in which each of some markers can have a condition that does not hold.
func noneHolds(lines []edges) [][]rule.Condition {
	if len(lines) == 0 {
		return [][]rule.Condition{nil}
	}
	var ways [][]rule.Condition
	for _, rest := range noneHolds(lines[1:]) {
		for _, condition := range lines[0].when {
			ways = append(ways, append([]rule.Condition{condition.Not()}, rest...))
		}
	}
	return ways
}

// from constrains the updates of an object that is stored in a state.
func (g graph) from(state, message string, allowed func(rule.Change) rule.Expr) rule.Constraint {
	ifLeaving := func(c rule.Change) rule.Expr { return rule.Or(rule.Not(g.isIn(c.Old, state)), allowed(c)) }
	if g.unsetIsState {
		return forbidChange(message, ifLeaving)
	}
	return whileSet(message, ifLeaving)
}

func (g graph) isIn(v rule.Value, states ...string) rule.Expr {
	if g.unsetIsState && slices.Contains(states, "") {
		return rule.Or(rule.Not(v.Set), g.states(states...).Include(v))
	}
	return rule.And(v.Set, g.states(states...).Include(v))
}

func (g graph) states(names ...string) rule.Constants {
	return each(names, func(text string) rule.Constant {
		constant, _ := rule.Literal{Text: text}.For(g.node) // Any text is a string.
		return constant
	})
}

// withModifiers gives a constraint the conditions of the graph, and the message of some markers if they agree on one. A
// constraint that is about no marker's edges gets only a message that several markers all share.
func (g graph) withModifiers(c rule.Constraint, about []edges) rule.Constraint {
	c.IgnoresModifiers, c.When = true, g.when
	if len(about) == 0 && len(g.lines) > 1 {
		about = g.lines
	}
	if messages := slices.Compact(each(about, edges.message)); len(messages) == 1 && messages[0] != "" {
		c.Message, c.OwnMessage = messages[0], true
	}
	return c
}
