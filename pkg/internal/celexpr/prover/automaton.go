package prover

import (
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"
)

// state is a state of an automaton.
type state int

const (
	start state = iota
	// matched is never left: a pattern may be found anywhere in a text.
	matched
)

const endOfText rune = -1

// automaton is the deterministic form of a pattern, built as far as it is run.
type automaton struct {
	program *syntax.Prog
	threads []threads
	byKey   map[string]state
	moves   map[move]state
	// steps counts the work of all automata that run side by side.
	steps *int
}

// threads are where the program can be after some text.
type threads struct {
	instructions []uint32
	// last stands for the text's last character, which ^ and \b look at.
	last rune
}

type move struct {
	from   state
	letter rune
}

func newAutomaton(pattern string, steps *int) (*automaton, error) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	program, err := syntax.Compile(parsed.Simplify())
	return &automaton{
		program: program, threads: []threads{start: {last: endOfText}, matched: {}},
		byKey: map[string]state{}, moves: map[move]state{}, steps: steps,
	}, err
}

func (a *automaton) next(from state, letter rune) state {
	if from == matched {
		return matched
	}
	to, known := a.moves[move{from, letter}]
	if !known {
		to = a.advance(a.threads[from], letter)
		a.moves[move{from, letter}] = to
	}
	return to
}

func (a *automaton) advance(from threads, letter rune) state {
	var after []uint32
	context, visited := syntax.EmptyOpContext(from.last, letter), map[uint32]bool{}
	for pending := append([]uint32{uint32(a.program.Start)}, from.instructions...); len(pending) > 0; pending = pending[1:] {
		if visited[pending[0]] {
			continue
		}
		visited[pending[0]] = true
		*a.steps++
		switch instruction := &a.program.Inst[pending[0]]; instruction.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^context == 0 {
				pending = append(pending, instruction.Out)
			}
		default:
			if instruction.MatchRune(letter) {
				after = append(after, instruction.Out)
			}
		}
	}
	slices.Sort(after)
	return a.intern(threads{slices.Compact(after), standIn(letter)})
}

func (a *automaton) intern(t threads) state {
	key := string(t.last) + keyOf(t.instructions)
	s, known := a.byKey[key]
	if !known {
		s = state(len(a.threads))
		a.byKey[key], a.threads = s, append(a.threads, t)
	}
	return s
}

// standIn returns one character for all that ^ and \b take alike.
func standIn(letter rune) rune {
	switch {
	case letter == '\n':
		return letter
	case syntax.IsWordChar(letter):
		return 'a'
	}
	return ' '
}

// readable are the characters to build a text from, the best first.
const readable = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:*@ !\"#$%&'()+,;<=>?[\\]^`{|}~é\n"

// alphabet returns one character for each set of characters that no automaton tells apart.
func alphabet(automata []*automaton) []rune {
	var tests []*syntax.Inst
	candidates := []rune(readable + "\x00\v\x7f\ue000")
	for _, a := range automata {
		for i := range a.program.Inst {
			test := &a.program.Inst[i]
			isSame := func(other *syntax.Inst) bool { return other.Arg == test.Arg && slices.Equal(other.Rune, test.Rune) }
			if len(test.Rune) == 0 || slices.ContainsFunc(tests, isSame) {
				continue
			}
			tests = append(tests, test)
			for _, edge := range test.Rune {
				candidates = append(candidates, edge, edge+1)
				for folded := unicode.SimpleFold(edge); folded != edge; folded = unicode.SimpleFold(folded) {
					candidates = append(candidates, folded, folded+1)
				}
			}
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(candidates, func(letter rune) bool {
		if !utf8.ValidRune(letter) {
			return true
		}
		signature := []uint32{uint32(standIn(letter))}
		for i, test := range tests {
			if test.MatchRune(letter) {
				signature = append(signature, uint32(i))
			}
		}
		known := seen[keyOf(signature)]
		seen[keyOf(signature)] = true
		return known
	})
}
