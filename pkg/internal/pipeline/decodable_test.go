package pipeline_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func decodes[T any](value any) bool {
	text, _ := json.Marshal(value)
	return json.Unmarshal(text, new(T)) == nil
}

func sampleInteger(r *rand.Rand) any {
	return int64(1-2*r.IntN(2))<<[]int{0, 7, 8, 15, 16, 31, 32, 62}[r.IntN(8)] + r.Int64N(3) - 1
}

func sampleDuration(r *rand.Rand) any {
	text := pick(r, "", "", "", "-", "+")
	for range r.IntN(8) {
		digits := fmt.Sprint(r.Int64N(int64(math.Pow10(1 + r.IntN(1+r.IntN(18))))))
		text += pick(r, digits, digits, strings.Repeat("9", len(digits)), digits+".5", ".5") + pick(r, "h", "m", "s", "ms", "us", "µs", "ns", "h", "s", pick(r, "d", "", " "))
	}
	return text
}

func sampleQuantity(r *rand.Rand) any {
	if r.IntN(10) == 0 {
		return sampleInteger(r)
	}
	return pick(r, "", "-", "+") + pick(r, "1", "0.5", ".5", "5.", "007", "") + pick(r, "", "m", "Gi", "E", "Ei", "e3", "E-2", "e+10", "e1.5", "e.5", "E2.", "ki", "mi", "K", "ni")
}

func sampleTime(r *rand.Rand) any {
	return pick(r, "2026-02-28", "2026-02-28", "2026-02-30", "26-2-28") + pick(r, "T", "T", "T", "t") + pick(r, "23:59:59", "00:00:00", "24:00:00", "23:59:60") +
		pick(r, "", ".5", ".123456", ".123456", ",123456", "x1") + pick(r, "Z", "Z", "+01:00", "z", "+25:00", "-01:61", "ZT", "")
}

func TestWhatDecodableAcceptsGoDecodes(t *testing.T) {
	types := []struct {
		name    string
		decodes func(any) bool
		sample  func(*rand.Rand) any
	}{
		{"int8", decodes[int8], sampleInteger},
		{"int16", decodes[int16], sampleInteger},
		{"int32", decodes[int32], sampleInteger},
		{"uint16", decodes[uint16], sampleInteger},
		{"uint32", decodes[uint32], sampleInteger},
		{"uint64", decodes[uint64], sampleInteger},
		{"intstr.IntOrString", decodes[intstr.IntOrString], sampleInteger},
		{"float32", decodes[float32], func(r *rand.Rand) any { return (r.Float64() - 0.5) * 1e39 }},
		{"metav1.Duration", decodes[metav1.Duration], sampleDuration},
		{"resource.Quantity", decodes[resource.Quantity], sampleQuantity},
		{"metav1.Time", decodes[metav1.Time], sampleTime},
		{"metav1.MicroTime", decodes[metav1.MicroTime], sampleTime},
	}
	var cases []testkit.Case
	for i, goType := range types {
		// A list with no bound gives keywords, and a guard on status gives rules.
		cases = append(cases, testkit.NewCase(fmt.Sprint("t", i), "// +cel:decodable", fmt.Sprintf(`
type Spec struct {
	Many []%[1]s 'json:"many,omitempty"'
}
type Status struct {
	One *%[1]s 'json:"one,omitempty"'
}`, goType.name)))
	}
	generated, server := testkit.GenerateCases(t, cases), servers.Start(t)
	for i, goType := range types {
		t.Run(goType.name, func(t *testing.T) {
			t.Parallel()
			var values []any
			var trials []testkit.Trial
			for random := rand.New(rand.NewPCG(1, uint64(i))); len(values) < 200; {
				value := goType.sample(random)
				values, trials = append(values, value), append(trials,
					testkit.Trial{New: map[string]any{"spec": map[string]any{"many": []any{value}}}},
					testkit.Trial{Old: map[string]any{}, New: map[string]any{"status": map[string]any{"one": value}}, Status: true})
			}
			verdicts, err := server.Judge(t.Context(), generated[fmt.Sprint("t", i)].Definition, trials)
			testkit.Must(t, err)
			accepted, decoded := 0, 0
			for j, verdict := range verdicts {
				ok := goType.decodes(values[j/2])
				if verdict.Accepted && !ok || ok && verdict.Crashed() {
					t.Fatalf("%v: Go decodes it: %t; the server: %s", trials[j].New, ok, verdict)
				}
				if ok {
					decoded++
				}
				if verdict.Accepted {
					accepted++
				}
			}
			// The patterns leave out some odd spellings, such as a duration of 7 parts.
			if decoded == 0 || decoded == len(verdicts) || accepted*2 < decoded {
				t.Errorf("of %d values, Go decodes %d and the server accepts %d", len(verdicts), decoded, accepted)
			}
		})
	}
}
