package migrate

import (
	"maps"
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/rule"
)

// proposal is a marker that may say what a rule says, or a part of that.
type proposal struct {
	// field is the field of the rule's struct that the marker goes on. If it is "", the marker takes the rule's place.
	field    string
	prefixes []markers.Prefix
	name     string
	args     markers.Arguments
	// counts says that a where= picks what the marker counts, which no other modifier can.
	counts bool
	// isShared says that the edit for another rule writes the marker.
	isShared bool
}

// hasConditionInCEL reports whether the proposal has a modifier that when= might say more plainly.
func (p proposal) hasConditionInCEL() bool {
	return p.args["if"] != nil || p.args["where"] != nil && !p.counts
}

func word(text string) []rule.Literal { return []rule.Literal{{Text: text}} }

// with returns the proposal with more arguments.
func (p proposal) with(more markers.Arguments) proposal {
	args := markers.Arguments{}
	maps.Copy(args, p.args)
	maps.Copy(args, more)
	p.args = args
	return p
}

func (p proposal) without(names ...string) proposal {
	p.args = maps.Clone(p.args)
	maps.DeleteFunc(p.args, func(name string, _ []rule.Literal) bool { return slices.Contains(names, name) })
	return p
}

func (p proposal) String() string { return markers.New(p.name, p.prefixes...).WithAll(p.args).String() }
