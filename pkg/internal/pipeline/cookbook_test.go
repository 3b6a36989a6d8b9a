package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

var recipe = regexp.MustCompile("(?s)(?:`(\\+cel:minKubeVersion=[\\d.]+)` on the package.\n\n)?```go\n(.*?)```\n\nAccepts `(.*?)`. Refuses `(.*?)`:\n\n    (\\S+): (.*?)\n")

func TestCookbook(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(testkit.Root(), "docs", "cookbook.md"))
	testkit.Must(t, err)
	var cases []testkit.Case
	for i, parts := range recipe.FindAllStringSubmatch(string(page), -1) {
		c := testkit.NewCase(fmt.Sprint("recipe", i), "// "+parts[1], parts[2])
		c.Lines = [][2]string{{"accept", parts[3]}, {"refuse", parts[4] + " @ " + parts[5] + " ~ " + regexp.QuoteMeta(parts[6])}}
		cases = append(cases, c)
	}
	if want := strings.Count(string(page), "```go"); len(cases) != want {
		t.Fatalf("%d of the %d examples say what they accept and refuse", len(cases), want)
	}
	checkCases(t, cases)
}
