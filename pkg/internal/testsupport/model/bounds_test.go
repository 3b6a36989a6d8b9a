package model

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// boundLine matches a line of a fix that names a bound: the file and line of a field, and its marker.
var boundLine = regexp.MustCompile(`(?m)^\S+ \(\S*?(api\d+/v1/types.go):(\d+)\): (\+.*?=)(.*)$`)

// Random APIs lose most of their bounds. Following the first advice that is printed for one must end all such advice.
func TestAdviceOnBoundsIsComplete(t *testing.T) {
	sources := map[string]string{}
	for _, i := range chosenAPIs(t) {
		r := random{rand.New(rand.NewPCG(*seed, uint64(i)))}
		d := r.design(30)
		for _, p := range d.places() {
			p.node().unbounded = r.chance(70)
		}
		sources[fmt.Sprintf("api%d/v1/types.go", i)], _ = d.source("").file(fmt.Sprintf("api%d.example.com", i))
	}
	module, followed, incurable := testkit.Module(t, sources), map[string]bool{}, map[string]bool{}
	for _, d := range testkit.Generate(t, module).Problems {
		bounds := boundLine.FindAllStringSubmatch(d.Fix, -1)
		incurable[d.File] = incurable[d.File] || strings.HasPrefix(d.Fix, "no bounds")
		if bounds != nil && !followed[d.File] {
			followed[d.File] = true
			testkit.Must(t, os.WriteFile(d.File, []byte(withBounds(sources[bounds[0][1]], bounds)), 0o666))
		}
	}
	left := map[string]bool{}
	for _, d := range testkit.Generate(t, module).Problems {
		hasAdvice := boundLine.MatchString(d.Fix)
		if !followed[d.File] || !hasAdvice && d.Code != diag.CodeCELCost {
			continue
		}
		if left[d.File] = true; hasAdvice || !incurable[d.File] && d.Severity == diag.Error {
			source, _ := os.ReadFile(d.File)
			t.Errorf("the advice was followed, and now: %s\n%s\n%s", d, d.Fix, source)
		}
	}
	t.Logf("%d of %d APIs got advice; %d of those still have a cost diagnostic, which no bounds cure", len(followed), len(sources), len(left))
	if len(followed)*4 < len(sources) || len(left)*4 > len(followed) {
		t.Error("want advice for a quarter of the APIs, and three quarters of those cured")
	}
}

// withBounds does what a user would: it lowers the number in a stock marker that a field has, or else adds the marker.
func withBounds(source string, bounds [][]string) string {
	lines := strings.Split(source, "\n")
	for _, bound := range bounds {
		number, _ := strconv.Atoi(bound[2])
		for above := number - 2; strings.Contains(lines[above], "//") && !strings.Contains(lines[above], "`json"); above-- {
			if strings.HasPrefix(bound[3], "+kubebuilder") && strings.Contains(lines[above], bound[3]) {
				lines[above] = "//"
			}
		}
		lines[number-1] = "// " + bound[3] + bound[4] + "\n" + lines[number-1]
	}
	return strings.Join(lines, "\n")
}
