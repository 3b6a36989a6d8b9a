package schema

import (
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Path leads from a node to the values that a constraint is about.
type Path []Step

// Step is one move along a Path.
type Step struct {
	Kind StepKind
	// Node is where the step leads. A Filter stays where it is.
	Node *rule.Node
	// Condition is set for a Filter.
	Condition *Condition
}

// StepKind says how a step moves.
type StepKind int

// The kinds of step.
const (
	// Field goes to a field of a struct or to an entry of a map, if that is set.
	Field StepKind = iota
	// Items goes to every item of a list.
	Items
	// SomeItem goes to an item of a list. One that passes is enough.
	SomeItem
	// Keys goes to every key of a map.
	Keys
	// Values goes to every value of a map.
	Values
	// Filter goes on only if its condition holds.
	Filter
)

// Condition is what a filter tests.
type Condition struct {
	rule.Condition
	// Narrows says that the filter follows a SomeItem, and that an item which it stops does not count as passing.
	Narrows bool
	// Relates is set for a filter that lets everything through, and only shows its node to a constraint further down.
	Relates func(outer, v rule.Value) rule.Expr
}

// Narrows reports whether the step is a filter that picks the items of a SomeItem.
func (s Step) Narrows() bool { return s.Kind == Filter && s.Condition.Narrows }

// IsToEntry reports whether the step goes to a map's value at one key.
func (s Step) IsToEntry() bool { return s.Kind == Field && s.Node.IsEntry() }

// PathTo returns the path from the root to every value of a node.
func PathTo(n *rule.Node) Path {
	var path Path
	for _, next := range n.Below(nil)[1:] {
		step := Step{Kind: Field, Node: next}
		switch {
		case next.IsEntry():
		case IsKey(next):
			step.Kind = Keys
		case next.Parent.Kind == rule.Map:
			step.Kind = Values
		case next.Parent.Kind == rule.List:
			step.Kind = Items
		}
		path = append(path, step)
	}
	return path
}

// From returns the steps that are left once the path has come to n, with the filters at n.
func (p Path) From(n *rule.Node) Path {
	return p[slices.IndexFunc(p, func(s Step) bool { return s.Node == n && s.Kind != Filter })+1:]
}

// WithSome returns the path with one item of a list on it in the place of all.
func (p Path) WithSome(list *rule.Node) Path {
	changed := slices.Clone(p)
	changed[len(p)-len(p.From(list.Elem))-1].Kind = SomeItem
	return changed
}

// WithFilter returns the path with a condition on one of its nodes.
func (p Path) WithFilter(c *Condition) Path {
	return slices.Insert(slices.Clone(p), len(p)-len(p.From(c.On)), Step{Kind: Filter, Node: c.On, Condition: c})
}

// Has reports whether any step is of a kind.
func (p Path) Has(kind StepKind) bool {
	return slices.ContainsFunc(p, func(s Step) bool { return s.Kind == kind })
}

// IsConditional reports whether some values at the end of the path are not reached, or need not pass.
func (p Path) IsConditional() bool {
	return p.Has(Filter) || p.Has(SomeItem) || slices.ContainsFunc(p, Step.IsToEntry)
}

// Unfiltered returns the path without its filters.
func (p Path) Unfiltered() Path {
	return slices.DeleteFunc(slices.Clone(p), func(s Step) bool { return s.Kind == Filter })
}

// String returns a text such as "spec.rules[some].name", which is the same in every version that has the path.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch step.Kind {
		case Field:
			text.WriteString("." + step.Node.Name)
		case Items, Values:
			text.WriteString("[*]")
		case SomeItem:
			text.WriteString("[some]")
		case Keys:
			text.WriteString("[key]")
		case Filter:
			text.WriteString("[" + rule.Clause(step.Condition.Condition) + "]")
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// ValuesIn returns the values that the path leads to in decoded JSON.
func (p Path) ValuesIn(root any) []any {
	values := []any{root}
	for _, step := range p {
		entries, fields := SplitJSON(values)
		if values = entries; step.Kind == Field {
			values = fields[step.Node.Name]
		}
	}
	return values
}
