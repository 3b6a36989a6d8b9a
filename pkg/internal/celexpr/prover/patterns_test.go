package prover_test

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/celexpr/prover"
)

func TestWiderPatterns(t *testing.T) {
	for _, c := range []struct {
		old, new string
		// lost is a shortest text that only the old pattern matches, or "none".
		lost string
	}{
		{`^[a-z]+$`, `^[a-z]+\.?$`, "none"},
		{`^[a-z]+\.?$`, `^[a-z]+$`, "a."},
		{`^[a-z]+$`, `[a-z]`, "none"},
		{`[a-z]`, `^[a-z]+$`, "a0"},
		{`^(?i)k$`, `^[kK]$`, "\u212a"},
		{`(?m)^a$`, `^a$`, "a\n"},
		{`^\pL+$`, `^[^0-9]+$`, "none"},
		{`^a*$`, `^a+$`, ""},
		{`^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$`, `^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`, "none"},
	} {
		found, complete := prover.PatternMatches(c.old, c.new)
		lost := "none"
		if i := slices.IndexFunc(found, func(c prover.PatternMatch) bool { return c.Matches[0] && !c.Matches[1] }); i >= 0 {
			lost = found[i].Text
		}
		if !complete || lost != c.lost {
			t.Errorf("%s to %s: lost %q, want %q; complete: %t", c.old, c.new, lost, c.lost, complete)
		}
	}
}

func TestPatternsGiveUp(t *testing.T) {
	for _, pattern := range []string{`(`, `[ab]*a[ab]{30}$`} {
		if _, complete := prover.PatternMatches(pattern); complete {
			t.Errorf("%s was decided", pattern)
		}
	}
}

func TestPatternsAgreeWithRegexp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	join := func(pieces []string, most int) (text string) {
		for range random.IntN(most + 1) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	pieces := []string{"a", "b+", "[a-c]*", "^", "$", `\b`, `\B`, "(a|é)", ".", `\W?`, "(?i:A)", "(?m:^)", "(?m:$)", "|", "[^a]{2}"}
	for range 300 {
		patterns := []string{join(pieces, 5), join(pieces, 5)}
		first, second := regexp.MustCompile(patterns[0]), regexp.MustCompile(patterns[1])
		fare := func(text string) []bool { return []bool{first.MatchString(text), second.MatchString(text)} }
		found, complete := prover.PatternMatches(patterns...)
		for _, c := range found {
			if !complete || !slices.Equal(fare(c.Text), c.Matches) {
				t.Fatalf("%q: %+v is wrong; complete: %t", patterns, c, complete)
			}
		}
		for range 100 {
			text := join([]string{"a", "A", "b", "c", "é", " ", "\n", "世"}, 5)
			if !slices.ContainsFunc(found, func(c prover.PatternMatch) bool { return slices.Equal(fare(text), c.Matches) }) {
				t.Fatalf("%q: %q fares in a way that is not listed", patterns, text)
			}
		}
	}
}
