package pipeline_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// placedMarker matches a line of a fix that gives a marker and the line that it goes above.
var placedMarker = regexp.MustCompile(`(?m)types\.go:(\d+)\): (\+.*)$`)

func TestPastingTheOfferedMarkersMendsTheFault(t *testing.T) {
	pods := func(count int) (fields string) {
		for i := range count {
			fields += fmt.Sprintf("P%[1]d *corev1.PodSpec 'json:\"p%[1]d,omitempty\"'\n", i)
		}
		return fields
	}
	for _, row := range []struct {
		fields, want string
		// after is a warning that may be left.
		after string
	}{
		{fields: `Jobs []batchv1.JobTemplateSpec 'json:"jobs,omitempty"'`, want: "error: oldSelf cannot be used below spec.jobs", after: "none of ObjectMeta's fields"},
		{fields: pods(2), want: "warning: .* kubectl apply refuses"},
		{fields: pods(8), want: "warning: .* etcd by default stores", after: "kubectl apply refuses"},
		{fields: pods(14), want: "error: .* more than 3 MiB", after: "kubectl apply refuses"},
	} {
		generate := func(source string) []diag.Diagnostic {
			return testkit.Generate(t, testkit.Module(t, map[string]string{"v1/types.go": source})).Problems
		}
		lines := strings.Split(testkit.NewCase("a", "", row.fields).Source, "\n")
		before := generate(strings.Join(lines, "\n"))
		if !slices.ContainsFunc(before, func(d diag.Diagnostic) bool { return regexp.MustCompile(row.want).MatchString(d.String()) }) {
			t.Fatalf("want %s, got %v", row.want, before)
		}
		for _, d := range before {
			if strings.Contains(d.Message, "etcd") && strings.Contains(d.Fix, "--server-side") {
				t.Errorf("%s offers %s", d, d.Fix)
			}
			for _, parts := range placedMarker.FindAllStringSubmatch(d.Fix, -1) {
				line, _ := strconv.Atoi(parts[1])
				lines[line-1] = "// " + parts[2] + "\n" + lines[line-1]
			}
		}
		for _, d := range generate(strings.Join(lines, "\n")) {
			if row.after == "" || !strings.Contains(d.Message, row.after) {
				t.Errorf("after following the advice for %s: %s", row.want, d)
			}
		}
	}
}
