package markers

import (
	"maps"
	"slices"
	"strconv"

	"github.com/crdcel/crdcel/pkg/rule"
)

// Hint is what a hand-written rule suggests about one of the nodes that it reads.
type Hint struct {
	// Node and Home are as in Site.
	Node, Home *rule.Node
	// Values are constants that the rule holds the node against.
	Values []rule.Literal
	// Functions are those that it calls in its tests of the node, by their names in cel-go, such as "size" and "_<_".
	Functions []string
	// Fields are the other fields that it reads.
	Fields []*rule.Node
}

// Arguments are the values of a use's arguments, by name.
type Arguments map[string][]rule.Literal

func bare(Hint) []Arguments { return []Arguments{{}} }

func words(texts ...string) []rule.Literal {
	return each(texts, func(text string) rule.Literal { return rule.Literal{Text: text} })
}

// listing proposes some values as the marker's own, if there are any.
func listing(values []rule.Literal) []Arguments {
	if len(values) == 0 {
		return nil
	}
	return []Arguments{{"": values}}
}

// oneByOne proposes each of some values as the marker's own.
func oneByOne(values []rule.Literal) []Arguments {
	return each(values, func(value rule.Literal) Arguments { return Arguments{"": {value}} })
}

// listingValues proposes those of the values that the node can have.
func listingValues(h Hint) []Arguments {
	return listing(slices.DeleteFunc(slices.Clone(h.Values), func(value rule.Literal) bool {
		_, err := rule.ConstantsFor(h.Node, []rule.Literal{value})
		return err != nil
	}))
}

// orWith returns the proposals, and each again with one more argument.
func orWith(proposals []Arguments, name string, texts ...string) []Arguments {
	all := slices.Clone(proposals)
	for _, text := range texts {
		for _, proposal := range proposals {
			longer := Arguments{name: words(text)}
			maps.Copy(longer, proposal)
			all = append(all, longer)
		}
	}
	return all
}

// asAnyKind adds the ways to read a string to the proposals of a marker that takes as=.
func (h Hint) asAnyKind(proposals []Arguments) []Arguments {
	if h.Node.Kind != rule.String {
		return proposals
	}
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(readings)), func(name string) bool { return !h.calls(name) })
	if len(names) == 0 && !h.calls("size") && h.calls("_<_", "_<=_", "_>_", "_>=_") {
		names = []string{"text"}
	}
	return orWith(proposals, asArgument.Name, names...)[len(proposals):]
}

// calls reports whether the rule tests the node with any of some functions.
func (h Hint) calls(functions ...string) bool {
	return slices.ContainsFunc(functions, func(name string) bool { return slices.Contains(h.Functions, name) })
}

// members returns the paths of those fields that have one value in a struct.
func (h Hint) members(of *rule.Node) []rule.Literal {
	if of == nil {
		return nil
	}
	var paths []string
	for _, field := range h.Fields {
		if found, err := of.Member(field.PathFrom(of)); err == nil && found == field {
			paths = append(paths, field.PathFrom(of))
		}
	}
	return words(paths...)
}

// bounding proposes the values as min=, as max= and as both.
func bounding(values []rule.Literal) []Arguments {
	var proposals []Arguments
	for _, value := range values {
		lows, highs := asLimit(value, 1), asLimit(value, -1)
		proposals = append(proposals, Arguments{"min": lows[:1], "max": highs[:1]})
		for _, high := range highs {
			proposals = append(proposals, Arguments{"max": {high}})
		}
		others := slices.DeleteFunc(slices.Clone(values), func(other rule.Literal) bool { return other == value })
		otherHighs := slices.Concat(each(others, func(other rule.Literal) []rule.Literal { return asLimit(other, -1) })...)
		for _, low := range lows {
			proposals = append(proposals, Arguments{"min": {low}})
			for _, high := range otherHighs {
				proposals = append(proposals, Arguments{"min": {low}, "max": {high}})
			}
		}
	}
	return proposals
}

// asLimit returns a value, and for an integer the next one inward: a rule's bound may be exclusive, and min= is not.
func asLimit(value rule.Literal, inward int64) []rule.Literal {
	if n, err := strconv.ParseInt(value.Text, 10, 64); err == nil {
		return words(value.Text, strconv.FormatInt(n+inward, 10))
	}
	return []rule.Literal{value}
}

// siblings returns the fields that a bound can name.
func (h Hint) siblings() []rule.Literal {
	return append(h.members(h.Node.Parent), h.members(h.Home)...)
}
