package model

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
)

// checkCoverage fails a run that proves little.
func checkCoverage(t *testing.T, products []*product, results [][]result) {
	var counts [refused + 1]int
	var judged strings.Builder
	skipped, broken := 0, map[string]bool{}
	for i, p := range products {
		if p.errors != nil {
			skipped++
			checkRefusal(t, i, p)
			continue
		}
		judged.WriteString(p.source().String())
		for _, r := range results[i] {
			counts[r.model.verdict]++
			for _, m := range r.model.broken {
				broken[m.name] = true
			}
		}
	}
	verdicts := counts[valid] + counts[forgiven] + counts[refused]
	t.Logf("%d verdicts on %d APIs: %d valid, %d invalid but forgiven, %d refused. Not counted: %d open writes, %d APIs that crdcel refused",
		verdicts, len(products)-skipped, counts[valid], counts[forgiven], counts[refused], counts[open], skipped)
	if len(products) < 100 {
		t.Log("the run is too small to check what it covers")
		return
	}
	if skipped*10 > len(products) || counts[open]*20 > verdicts || min(counts[valid], counts[forgiven], counts[refused])*10 < verdicts {
		t.Error("want at most 10% of APIs refused, at most 5% of writes open, and at least 10% of each verdict")
	}
	for _, name := range markerNames {
		if !broken[name] {
			t.Errorf("no write violates +cel:%s", name)
		}
	}
	wanted := []string{"when=", "is=", "isNot=", "path=", "within=", "message=", "items:", "some:", "keys:", "values:", "XValidation"}
	// The registry only lists the names here; the model knows nothing of it.
	for _, m := range markers.All() {
		// The first decides no verdict, and the second cannot be used on a server before 1.33.
		if m.Name != "ignore" && m.Name != "minKubeVersion" {
			wanted = append(wanted, `\+cel:(\w+:)*`+m.Name+`\b`)
		}
	}
	for _, pattern := range wanted {
		if !regexp.MustCompile(pattern).MatchString(judged.String()) {
			t.Errorf("no API uses %s", pattern)
		}
	}
}

// checkRefusal allows the errors that random markers earn: they may cost too much, or contradict each other.
func checkRefusal(t *testing.T, index int, p *product) {
	for _, problem := range p.errors {
		if !slices.Contains([]diag.Code{diag.CodeCELCost, diag.CodeInvalidMarker}, problem.Code) {
			t.Errorf("API %d: %s\n%s", index, problem, p.source())
		}
	}
}
