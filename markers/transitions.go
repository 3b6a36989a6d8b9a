package markers

import (
	"slices"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "transitions",
		Summary: "A change must follow an edge that one of these markers lists. " +
			"The field may start with any value, and may never be removed. A stored value that no marker mentions may change to any.",
		Example: "+cel:transitions:from=Pending,to=Running;Failed",
		Role:    OnUpdate,
		Kinds:   []rule.Kind{rule.String},
		Args: []Arg{
			{Name: "from", Type: Texts, Required: true, Help: "The stored value."},
			{Name: "to", Type: Texts, Required: true, Help: "The values that it may change to."},
		},
		Build: buildTransitions,
	})
}

// buildTransitions returns a constraint for each state that this line is the first to speak for.
func buildTransitions(s Site) ([]rule.Constraint, error) {
	for _, arg := range []string{"from", "to"} {
		if _, err := s.Constants(s.Node, s.Literals(arg)); err != nil {
			return nil, err
		}
	}
	lines := slices.DeleteFunc(s.Siblings("transitions"), func(other Site) bool {
		return other.Node != s.Node || slices.ContainsFunc(conditions, func(arg string) bool { return other.Text(arg) != s.Text(arg) })
	})
	firstWith := func(arg, state string) *Use {
		if i := slices.IndexFunc(lines, func(line Site) bool { return slices.Contains(line.Texts(arg), state) }); i >= 0 {
			return lines[i].Use
		}
		return nil
	}
	var constraints []rule.Constraint
	if lines[0].Use == s.Use {
		constraints = append(constraints, neverRemoved)
	}
	for _, state := range s.Texts("from") {
		if firstWith("from", state) == s.Use {
			constraints = append(constraints, leaving(s.Node, state, lines))
		}
	}
	for _, state := range s.Texts("to") {
		if firstWith("from", state) == nil && firstWith("to", state) == s.Use {
			constraints = append(constraints, leaving(s.Node, state, lines))
		}
	}
	return constraints, nil
}

// leaving constrains the changes away from one state.
func leaving(n *rule.Node, state string, lines []Site) rule.Constraint {
	states := []string{state}
	for _, line := range lines {
		for _, next := range line.Texts("to") {
			if slices.Contains(line.Texts("from"), state) && !slices.Contains(states, next) {
				states = append(states, next)
			}
		}
	}
	allowed := rule.Constants(each(states, func(text string) rule.Constant {
		constant, _ := rule.Literal{Text: text}.For(n) // Any text is a string.
		return constant
	}))
	message := "cannot change from " + allowed[0].Label
	if len(allowed) > 1 {
		message = "can change from " + allowed[0].Label + " only to " + allowed[1:].Words()
	}
	return whileSet(message, func(c rule.Change) rule.Expr {
		return rule.Or(rule.Not(allowed[:1].Include(c.Old)), allowed.Include(c.New))
	})
}
