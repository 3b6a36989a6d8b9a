package jsonschema

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/dlclark/regexp2"
)

var (
	patternParts = []string{
		"a", "k", "é", "😀", ".", `\.`, `\s`, `\S`, `\d`, `\w`, `\W`, `\pL`, `\PL`, `\p{Greek}`, "[[:alpha:]]", `[\w-.]`, "[^a]", "[]a]", `[a\-^]`,
		"[^é]", "[µμ]", "[😀-😎]", "^", "$", `\A`, `\z`, `\b`, `\Qa.b\E`, `\n`, `\x00`, "}", "{", "/", "-", "|", "()", "(?i)", "(?s)", "(?m)",
	}
	patternTexts = []string{"", "a", "k", "K", "\u212a", "é", "μ", "😀", "\r", "\n", "\u2028", "\u00a0", "\v", " ", ".", "-", "]", "{", "1", "a.b"}
)

func randomPattern(r *rand.Rand, depth int) string {
	var pattern string
	for range 1 + r.IntN(3) {
		part := patternParts[r.IntN(len(patternParts))]
		if depth > 0 && r.IntN(3) == 0 {
			part = []string{"(", "(?:", "(?P<n>", "(?i:"}[r.IntN(4)] + randomPattern(r, depth-1) + ")"
		}
		pattern += part + []string{"", "", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "*?"}[r.IntN(10)]
	}
	return pattern
}

// In Go and in an ECMAScript engine, each side's pattern must err only to its own side, and mostly not at all.
func TestPortablePatterns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var exact, all int
	for range 3000 {
		original, err := regexp.Compile(randomPattern(r, 2))
		if err != nil {
			continue
		}
		for _, e := range []side{atLeast, atMost} {
			pattern, isPortable := portablePattern(original.String(), e)
			if !isPortable {
				continue
			}
			inGo, inScript := regexp.MustCompile(pattern), regexp2.MustCompile(pattern, regexp2.ECMAScript)
			for range 12 {
				var text strings.Builder
				for range r.IntN(4) {
					text.WriteString(patternTexts[r.IntN(len(patternTexts))])
				}
				want, got := original.MatchString(text.String()), inGo.MatchString(text.String())
				// This engine differs from ECMAScript on \b past ASCII.
				if byScript, _ := inScript.MatchString(text.String()); byScript != got && !strings.Contains(pattern, `\b`) {
					t.Fatalf("%s on %q: %t in Go, %t in ECMAScript", pattern, &text, got, byScript)
				}
				if all++; got == want {
					exact++
				} else if got != bool(e) {
					t.Fatalf("%s became %s, which gives %t for %q", original, pattern, got, &text)
				}
			}
		}
	}
	if all < 30_000 || exact*100 < all*95 {
		t.Errorf("%d of %d verdicts are exact", exact, all)
	}
}
