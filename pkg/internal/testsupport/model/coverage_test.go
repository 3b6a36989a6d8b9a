package model

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/markers"
)

// checkCoverage fails a run that proves little.
func checkCoverage(t *testing.T, indexes []int, products []*product, results [][]result) {
	// The share of each verdict is checked on single writes, because in a walk it hangs on the number of steps.
	var counts, single [refused + 1]int
	var judged strings.Builder
	walked := map[bool]int{}
	skipped, uncounted, excuses, broken := 0, 0, map[loss]int{}, map[string]bool{}
	for i, p := range products {
		if p.errors != nil {
			skipped++
			t.Logf("API %d: crdcel refuses it: %s [%s]", indexes[i], p.errors[0].Message, p.errors[0].Code)
			for _, problem := range p.unearned {
				t.Errorf("API %d should generate: %s\n%s", indexes[i], problem, p.design)
			}
			continue
		}
		judged.WriteString(p.String())
		for _, r := range results[i] {
			if r.walked {
				walked[r.server.Accepted]++
			}
			if r.excuse != 0 {
				uncounted++
				excuses[r.excuse]++
				continue
			}
			if counts[r.model.verdict]++; !r.walked {
				single[r.model.verdict]++
			}
			for m := range r.model.broken {
				broken[m.name] = true
			}
		}
	}
	verdicts := counts[valid] + counts[forgiven] + counts[refused]
	share := 100 * float64(uncounted) / float64(verdicts+uncounted)
	t.Logf("%d verdicts on %d APIs: %d valid, %d invalid but forgiven, %d refused. crdcel refused another %d APIs",
		verdicts, len(products)-skipped, counts[valid], counts[forgiven], counts[refused], skipped)
	t.Logf("%d of them are steps of random walks, and %d of those were accepted", walked[true]+walked[false], walked[true])
	t.Logf("not counted, because a warning names the loss: %d writes, %.2f%%: %v", uncounted, share, excuses)
	if len(products) < 100 {
		t.Log("the run is too small to check what it covers")
		return
	}
	if share > 2 {
		t.Error("want at most 2% of writes uncounted")
	}
	if skipped*10 > len(products) || slices.Min(single[:])*10 < single[valid]+single[forgiven]+single[refused] {
		t.Error("want at most 10% of APIs refused, and at least 10% of each verdict")
	}
	for _, name := range markerNames {
		if !broken[name] {
			t.Errorf("no write violates +cel:%s", name)
		}
	}
	wanted := []string{
		`from=""`, `from=[ab].*when=`, `path=.*if=`, "items:", "some:", "keys:", "values:", "XValidation",
		`path=.*where=`, `(size|sum|unique).*where=`, `(items|values|keys|some):.*where=`, "as=", "only=presence", "only=value", `size:m..=[a-z]`, "const ",
		`(items|values):(items|values|keys|some):`, `\.all\(`, `\.optMap\(`, `\[0\]`,
		`\[\]byte`, "uint32", `\]runtime.RawExtension`, "PreserveUnknownFields", "structType=atomic", "listMapKey=namespace",
		`listMapKey=.*\n.*listMapKey=`, "omitzero", `\*\w+ .json:",inline"`, "nullable", `type \w+ string`, "MaxItems=150",
		"above=", "below=", "as=text", `required:.*nonZero`, "items:noRemove", "keys:noRemove", `required:.*key=`, `(immutable|writeOnce):.*key=`,
	}
	// The registry only lists the names here; the model knows nothing of it.
	for _, m := range markers.All() {
		// The other settings decide no verdict, or only choose the schema.
		if slices.Contains(markerNames, m.Name) || m.Name == "ratchet" || m.Name == "ratchetItems" || m.Name == "discriminator" {
			wanted = append(wanted, `\+cel:(\w+:)*`+m.Name+`\b`)
		}
	}
	for _, modifier := range markers.New("range").Marker.Modifiers() {
		if modifier.Name != "gate" && modifier.Name != "warn" {
			wanted = append(wanted, `\b`+modifier.Name+"=")
		}
	}
	for _, pattern := range wanted {
		if !regexp.MustCompile(pattern).MatchString(judged.String()) {
			t.Errorf("no API uses %s", pattern)
		}
	}
}
