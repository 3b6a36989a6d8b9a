package markers

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/rule"
)

func init() {
	registerBuiltIn(Marker{
		Name: "refersTo",
		Summary: "Equals some value at a path from the struct where the marker is written. " +
			"Steps pass through lists, and a map at the end stands for its keys.",
		Example: "+cel:refersTo=volumes.name,path=volume",
		Kinds:   listable,
		Args:    []Arg{{Type: Text, Required: true, Names: Siblings, Help: "The path."}},
		Build:   buildRefersTo,
		Propose: func(h Hint) []Arguments {
			return oneByOne(words(each(h.Fields, func(field *rule.Node) string { return strings.ReplaceAll(field.PathFrom(h.Home), "[*]", "") })...))
		},
	})
}

func buildRefersTo(s Site) ([]rule.Constraint, error) {
	target, err := s.Home.Find(s.Text(""))
	if err != nil {
		return nil, fmt.Errorf("%w (the path starts where the marker is written; to start further up, write it there with path=)", err)
	}
	for target.Kind == rule.List {
		target = target.Elem
	}
	kind := target.Kind
	if kind == rule.Map {
		kind = rule.String
	}
	switch {
	case target == s.Node || target == s.Node.Parent && target.Kind == rule.Map && target.Elem != s.Node:
		return nil, errors.New("refers to itself, so every value is valid")
	case !canEqual(s.Node.Kind, kind) && !canEqual(kind, s.Node.Kind):
		return nil, fmt.Errorf("%s is of type %s, and cannot equal %s, of type %s", s.Node, s.Node.Kind, target, kind)
	}
	return one(rule.Constraint{
		Outer: s.Home, Message: "must " + referenceWords(s.Home, target),
		Pairwise: s.Node.InContainerBelow(s.Home) && target.InContainerBelow(s.Home),
		Relates: func(home, v rule.Value) rule.Expr {
			refersToNothing := rule.False
			if s.zeroMayBeLeftOut(s.Node) {
				refersToNothing = rule.Not(s.IsSet(v))
			}
			return rule.Or(refersToNothing, s.occursAlong(target.Below(s.Home), home, v))
		},
	})
}

func canEqual(a, b rule.Kind) bool {
	return a == b || a == rule.IntOrString && (b == rule.String || b == rule.Integer)
}

// occursAlong is true when the steps from a set value lead to one that equals wanted, or to a map with that key.
func (s Site) occursAlong(steps []*rule.Node, from, wanted rule.Value) rule.Expr {
	switch {
	case len(steps) == 0 && from.Node.Kind == rule.Map && wanted.Node.Kind == rule.IntOrString:
		return rule.And(rule.Not(isInteger(wanted)), rule.Compare(wanted.Expr, "in", from.Expr))
	case len(steps) == 0 && from.Node.Kind == rule.Map:
		return rule.Compare(wanted.Expr, "in", from.Expr)
	case len(steps) == 0:
		return s.equal(from, wanted)
	case steps[0].IsField():
		// The server forgives a stored object that lacks a required field, so each is tested.
		field := from.Stored().At(steps[0])
		return rule.If(field.Set, s.occursAlong(steps[1:], field.Known(), wanted), s.isLeftOut(steps, wanted))
	}
	return overEntries(from, "exists", func(entry rule.Value) rule.Expr { return s.occursAlong(steps[1:], entry, wanted) })
}

// isLeftOut is true when wanted is the zero for which the absence of the first of some fields stands.
func (s Site) isLeftOut(fields []*rule.Node, wanted rule.Value) rule.Expr {
	last := fields[len(fields)-1]
	if slices.ContainsFunc(fields, func(n *rule.Node) bool { return !s.zeroIsUnset(n) }) || fields[0].Required || last.Elem != nil {
		return rule.False
	}
	if s.zeroMayBeLeftOut(s.Node) && s.Node.Kind == last.Kind {
		return rule.False // That zero needs no target.
	}
	return rule.Not(s.IsSet(rule.Bind(last, wanted.Expr)))
}

func referenceWords(home, target *rule.Node) string {
	entry := target
	for entry != home && entry.IsField() {
		entry = entry.Parent
	}
	switch {
	case target.Kind == rule.Map:
		return "be a key of " + target.PathFrom(home)
	case entry == home:
		return "equal " + target.PathFrom(home)
	case entry == target:
		return "be listed in " + entry.Parent.PathFrom(home)
	}
	return fmt.Sprintf("be the %s of an %s of %s", target.PathFrom(entry), rule.Units(entry.Parent, 1), entry.Parent.PathFrom(home))
}
