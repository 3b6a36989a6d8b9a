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
	return orWith(proposals, asArgument.Name, slices.Sorted(maps.Keys(readings))...)[len(proposals):]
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

// bounding proposes the values as min=, as max= and as both. A rule's bound may be exclusive and a marker's is not, so
// an integer also stands for the next one inside.
func bounding(values []rule.Literal) []Arguments {
	limits := func(value rule.Literal, inward int64) []rule.Literal {
		if n, err := strconv.ParseInt(value.Text, 10, 64); err == nil {
			return words(value.Text, strconv.FormatInt(n+inward, 10))
		}
		return []rule.Literal{value}
	}
	var proposals []Arguments
	for _, value := range values {
		proposals = append(proposals, Arguments{"min": limits(value, 0)[:1], "max": limits(value, 0)[:1]})
		for _, high := range limits(value, -1) {
			proposals = append(proposals, Arguments{"max": {high}})
		}
		for _, low := range limits(value, 1) {
			proposals = append(proposals, Arguments{"min": {low}})
			for _, other := range slices.DeleteFunc(slices.Clone(values), func(other rule.Literal) bool { return other == value }) {
				proposals = append(proposals, each(limits(other, -1), func(high rule.Literal) Arguments { return Arguments{"min": {low}, "max": {high}} })...)
			}
		}
	}
	return proposals
}

// siblings returns the fields that a bound can name.
func (h Hint) siblings() []rule.Literal {
	return append(h.members(h.Node.Parent), h.members(h.Home)...)
}
