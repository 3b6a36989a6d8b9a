package prover

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"unicode/utf8"

	"k8s.io/utils/lru"

	"github.com/crdcel/crdcel/pkg/rule"
)

// textTests are the literals and patterns that a string has been compared with.
type textTests struct {
	value              value
	literals, patterns []string
}

func (ev *evaluator) isLiteral(v value, literal string) formula {
	if tests := ev.textTestsOf(v); tests != nil && !slices.Contains(tests.literals, literal) {
		tests.literals = append(tests.literals, literal)
	}
	return ev.unknownTruth(callKey("is", v, text(literal)))
}

// isOnlyCompared reports whether a value is a string of which no pattern and no length has been tested so far.
func (ev *evaluator) isOnlyCompared(v value) bool {
	return v.kind == rule.String && len(ev.textTestsOf(v).patterns) == 0 && len(ev.notes.thresholdsOf(sizeOf(v))) == 0
}

func (ev *evaluator) matches(v value, pattern string) formula {
	if c := v.choice; c != nil {
		return ev.ifThenElse(c.test, ev.matches(c.then, pattern), ev.matches(c.otherwise, pattern))
	}
	if v.isText() {
		if compiled := compilePattern(pattern); compiled != nil {
			return truth(compiled.MatchString(v.constant))
		}
	}
	if tests := ev.textTestsOf(v); tests != nil && !slices.Contains(tests.patterns, pattern) {
		tests.patterns = append(tests.patterns, pattern)
	}
	return ev.unknownTruth(callKey("matches", v, text(pattern)))
}

// compiledPatterns holds the latest, since each of hundreds of proofs about a field asks for them.
var compiledPatterns = lru.New(1 << 8)

// compilePattern returns nil for a pattern that is not valid.
func compilePattern(pattern string) *regexp.Regexp {
	compiled, known := compiledPatterns.Get(pattern)
	if !known {
		compiled, _ = regexp.Compile(pattern)
		compiledPatterns.Add(pattern, compiled)
	}
	return compiled.(*regexp.Regexp)
}

// patternFor returns the pattern that says what a function of strings does with a constant.
func patternFor(function, constant string) string {
	switch function {
	case "startsWith":
		return "^" + regexp.QuoteMeta(constant)
	case "endsWith":
		return regexp.QuoteMeta(constant) + "$"
	case "contains":
		return regexp.QuoteMeta(constant)
	}
	return constant
}

// literalFacts says that a string equals at most one of the literals that it was compared with, and that it then has
// that literal's length and matches the same patterns.
func (ev *evaluator) literalFacts(tests *textTests) formula {
	facts, later, size := always, never, sizeOf(tests.value)
	for _, literal := range slices.Backward(tests.literals) {
		is, follows := ev.isLiteral(tests.value, literal), ev.not(later)
		for _, pattern := range tests.patterns {
			follows = ev.and(follows, ev.iff(ev.matches(tests.value, pattern), ev.matches(text(literal), pattern)))
		}
		for _, c := range ev.notes.thresholdsOf(size) {
			length := big.NewRat(int64(utf8.RuneCountInString(literal)), 1)
			follows = ev.and(follows, ev.iff(ev.isAbove(size, c), truth(c.at.Cmp(length) < 0)))
		}
		if literal == "" {
			facts = ev.and(facts, ev.iff(is, ev.not(ev.exceeds(size, 0))))
		}
		facts, later = ev.and(facts, ev.implies(is, follows)), ev.or(later, is)
	}
	return facts
}

// patternFacts says which results of a string's tests can occur together: no string matches both ^a and ^b. If that is
// too much work to find out, it leaves out the lengths, and then the literals.
func (ev *evaluator) patternFacts(tests *textTests) formula {
	if len(tests.patterns) == 0 {
		return always
	}
	var patterns []string
	var truths []formula
	for _, pattern := range tests.patterns {
		patterns, truths = append(patterns, pattern), append(truths, ev.matches(tests.value, pattern))
	}
	for _, literal := range tests.literals {
		patterns, truths = append(patterns, "^"+regexp.QuoteMeta(literal)+"$"), append(truths, ev.isLiteral(tests.value, literal))
	}
	size := sizeOf(tests.value)
	for _, c := range ev.notes.thresholdsOf(size) {
		if length, _ := c.at.Float64(); length < LongestRepeat {
			patterns, truths = append(patterns, fmt.Sprintf("(?s)^.{%d}", int(length)+1)), append(truths, ev.isAbove(size, c))
		}
	}
	for _, count := range slices.Compact([]int{len(patterns), len(tests.patterns) + len(tests.literals), len(tests.patterns)}) {
		combinations, complete := PatternMatches(patterns[:count]...)
		if !complete {
			continue
		}
		possible := never
		for _, c := range combinations {
			fares := always
			for i, matches := range slices.Backward(c.Matches) {
				fares = ev.and(fares, ev.iff(truths[i], truth(matches)))
			}
			possible = ev.or(possible, fares)
		}
		return possible
	}
	return always
}
