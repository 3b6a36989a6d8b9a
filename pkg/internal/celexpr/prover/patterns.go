package prover

import (
	"encoding/binary"
	"slices"
	"strings"

	"k8s.io/utils/lru"
)

// PatternMatch is one way in which a text can fare against some patterns.
type PatternMatch struct {
	// Matches says for each pattern whether it is found in the text.
	Matches []bool
	// Text is a shortest text that fares so.
	Text string
}

// LongestRepeat is the largest count that a pattern may have, as in a{1000}.
const LongestRepeat = 1000

// mostPatternSteps bounds the work for one set of patterns. An automaton can grow exponentially.
const mostPatternSteps = 400_000

type exploration struct {
	combinations []PatternMatch
	complete     bool
}

// explored holds the latest results by their patterns, since a type's patterns come up at each use of the type.
var explored = lru.New(1 << 12)

// PatternMatches returns the ways in which a text can fare against the patterns. If the list is complete, there is no
// other way. It is not if a pattern is invalid, or if the work ran out.
func PatternMatches(patterns ...string) (found []PatternMatch, complete bool) {
	var key strings.Builder
	for _, pattern := range patterns {
		key.Write(binary.AppendUvarint(nil, uint64(len(pattern))))
		key.WriteString(pattern)
	}
	cached, ok := explored.Get(key.String())
	if !ok {
		cached = explore(patterns)
		explored.Add(key.String(), cached)
	}
	return cached.(exploration).combinations, cached.(exploration).complete
}

// explore runs the automata side by side on ever longer texts, until no text leads to new states.
func explore(patterns []string) exploration {
	automata, steps := make([]*automaton, len(patterns)), 0
	for i, pattern := range patterns {
		var err error
		if automata[i], err = newAutomaton(pattern, &steps); err != nil {
			return exploration{}
		}
	}
	type reached struct {
		states []state
		text   string
	}
	var r exploration
	letters := alphabet(automata)
	queue := []reached{{states: make([]state, len(automata))}}
	seen := map[string]bool{keyOf(queue[0].states): true}
	for ; len(queue) > 0 && steps < mostPatternSteps; queue = queue[1:] {
		from, matches := queue[0], make([]bool, len(automata))
		for i, a := range automata {
			matches[i] = a.next(from.states[i], endOfText) == matched
		}
		steps += len(r.combinations) + len(letters)*len(automata)
		if !slices.ContainsFunc(r.combinations, func(c PatternMatch) bool { return slices.Equal(c.Matches, matches) }) {
			r.combinations = append(r.combinations, PatternMatch{matches, from.text})
		}
		for _, letter := range letters {
			states := make([]state, len(automata))
			for i, a := range automata {
				states[i] = a.next(from.states[i], letter)
			}
			if key := keyOf(states); !seen[key] {
				seen[key], queue = true, append(queue, reached{states, from.text + string(letter)})
			}
		}
	}
	r.complete = len(queue) == 0
	return r
}

func keyOf[T state | uint32](numbers []T) string {
	var key []byte
	for _, n := range numbers {
		key = binary.AppendUvarint(key, uint64(n))
	}
	return string(key)
}
