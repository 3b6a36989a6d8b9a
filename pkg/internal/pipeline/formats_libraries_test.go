package pipeline_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/distribution/reference"
	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
	"github.com/crdcel/crdcel/pkg/rule"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
)

// mutated returns a sampler that sometimes adds, drops or replaces a character.
func mutated(sample func(*rand.Rand) string) func(*rand.Rand) string {
	return func(r *rand.Rand) string {
		text := []rune(sample(r))
		for r.IntN(3) == 0 && len(text) > 0 {
			i := r.IntN(len(text))
			noise := []rune(pick(r, "", "", "0", "1", "6", "9", "a", "s", "F", "-", "+", ".", ",", ":", "/", "@", "_", "*", "[", " ", "\n", "ſ", "٣"))
			text = slices.Concat(text[:i], noise, text[i+r.IntN(2):])
		}
		return string(text)
	}
}

func sampleCron(r *rand.Rand) string {
	if r.IntN(8) == 0 {
		every := "every " + joined(3, "1h", "30m", "1.5s", "-", "0", "2d", "9999999h")(r)
		return pick(r, "@", "@", "@", "TZ=UTC @", " @") + pick(r, "yearly", "annually", "monthly", "weekly", "daily", "midnight", "hourly", "reboot", every, every)
	}
	var fields []string
	for i, bounds := range [][2]int{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {0, 6}} {
		value := func(low, high int) string {
			if names := map[int][]string{3: {"", "jan", "Feb", "MAR", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"},
				4: {"sun", "Mon", "TUE", "wed", "thu", "fri", "sat"}}[i]; names != nil && r.IntN(3) == 0 {
				return names[low+r.IntN(high-low+1)]
			}
			if r.IntN(40) == 0 {
				return strconv.Itoa(bounds[1] + 1 + r.IntN(2)*r.IntN(50))
			}
			return pick(r, "", "", "", "", "", "0", "+") + strconv.Itoa(low+r.IntN(high-low+1))
		}
		var items []string
		for range 1 + r.IntN(2) {
			middle := (bounds[0] + bounds[1]) / 2
			item := pick(r, "*", "*", "?", value(bounds[0], bounds[1]), value(bounds[0], middle)+"-"+value(middle, bounds[1]))
			items = append(items, item+pick(r, "", "", "", "/"+strconv.Itoa(r.IntN(70))))
		}
		fields = append(fields, strings.Join(items, ","))
	}
	return strings.Join(fields, pick(r, " ", " ", " ", "\t", "  "))
}

// cronMayDiffer is true for a range that runs backwards, for the text after "*-" that the parser ignores, and for a duration
// of very many digits or parts.
func cronMayDiffer(text string) bool {
	if every, isEvery := strings.CutPrefix(text, "@every "); isEvery {
		return testkit.IsCron(text) && !regexp.MustCompile(rule.NoOverflowPattern).MatchString(every)
	}
	if strings.Contains(text, "TZ") {
		return false
	}
	_, err := cron.ParseStandard(text)
	return err != nil && strings.Contains(err.Error(), "beyond end of range") || err == nil && (strings.Contains(text, "*-") || strings.Contains(text, "?-"))
}

func sampleImage(r *rand.Rand) string {
	hex := func(lengths ...int) string {
		return strings.Repeat("0123456789abcdef", 9)[:lengths[r.IntN(len(lengths))]]
	}
	return pick(r, "", "", "localhost/", "docker.io/", "Registry.example.com/", "r-1.example.com:5000/", "[2001:db8::1]:443/", "a_b.c/", "https://a.b/") +
		pick(r, "app", "team/app", "a.b_c__d--e/f", "a___b", "App", hex(63, 64, 65), strings.Repeat("x", 247+9*r.IntN(2)), strconv.Itoa(r.IntN(1e6))) +
		pick(r, "", "", ":1.2", ":_v-1", ":-a", ":"+strings.Repeat("T", 128+r.IntN(2))) +
		pick(r, "", "", "", "@sha256:"+hex(64, 64, 63, 96), "@sha384:"+hex(96), "@sha512:"+hex(128, 64), "@md5:"+hex(32))
}

// imageMayDiffer is true for a name of more than 247 characters, which the library takes in some places.
func imageMayDiffer(text string) bool {
	named, err := reference.Parse(text)
	return err == nil && testkit.IsImage(text) && len(named.(reference.Named).Name()) > 247
}

func sampleVersion(r *rand.Rand) string {
	number := func() string {
		return pick(r, "0", "1", "10", strconv.Itoa(r.IntN(1000)), strconv.FormatUint(r.Uint64()>>r.IntN(64), 10))
	}
	identifiers := func(start string) string {
		return pick(r, "", "", start+pick(r, "rc", "0a", "-", "007", number())+joined(2, ".1", ".beta", ".01", ".X-y")(r))
	}
	return number() + "." + number() + "." + number() + identifiers("-") + identifiers("+")
}

// versionMayDiffer is true for a number of 20 digits, of which some fit in 64 bits.
func versionMayDiffer(text string) bool {
	return testkit.IsSemver(text) && twentyDigits.MatchString(text)
}

var twentyDigits = regexp.MustCompile(`\d{20}`)

func sampleHost(r *rand.Rand) string {
	address, _, _ := strings.Cut(sampleAddress(r), "/")
	long := strings.Repeat(strings.Repeat("a", 62)+".", 4) + pick(r, "a", "ab")
	return pick(r, address, address, sampleName(r), long, "db-"+strconv.Itoa(r.IntN(1000))+".example.com", joined(5, "1", "25", ".", "a")(r))
}

func sampleHostPort(r *rand.Rand) string {
	host := sampleHost(r)
	if strings.Contains(host, ":") != (r.IntN(10) == 0) {
		host = "[" + host + "]"
	}
	return host + ":" + strconv.Itoa(r.IntN(1+[]int{10, 1000, 70000}[r.IntN(3)])+[]int{0, 0, 0, 65000}[r.IntN(4)])
}

func sampleTimeOfDay(r *rand.Rand) string { return fmt.Sprintf("%02d:%02d", r.IntN(30), r.IntN(70)) }

// Each string is tried as CEL and as OpenAPI. For a long run, pass -strings 1000000.
func TestFormatsAgreeWithTheirLibraries(t *testing.T) {
	check(t, *stringsPerFormat, []property{
		{marker: "format=cron", oracle: testkit.IsCron, sample: mutated(sampleCron), mayDiffer: cronMayDiffer},
		{marker: "format=image", oracle: testkit.IsImage, sample: mutated(sampleImage), mayDiffer: imageMayDiffer},
		{marker: "format=semver", oracle: testkit.IsSemver, sample: mutated(sampleVersion), mayDiffer: versionMayDiffer},
		{marker: "format=host", oracle: testkit.IsHost, sample: mutated(sampleHost)},
		{marker: "format=hostPort", oracle: testkit.IsHostPort, sample: mutated(sampleHostPort)},
		{marker: "format=timeOfDay", oracle: testkit.IsTimeOfDay, sample: mutated(sampleTimeOfDay)},
	})
}

func TestLabelFormatsAgreeWithAPIMachinery(t *testing.T) {
	outcome := testkit.Generate(t, testkit.Module(t, map[string]string{"v1/types.go": testkit.Source("labels.example.com", "// +cel:minKubeVersion=1.33", "", strings.ReplaceAll(`
type Spec struct {
	// +kubebuilder:validation:MaxProperties=8
	// +cel:format=labels
	Labels map[string]string 'json:"labels,omitempty"'
	// +kubebuilder:validation:MaxProperties=8
	// +cel:format=annotations
	Annotations map[string]string 'json:"annotations,omitempty"'
	// +cel:format=labelSelector
	// +cel:size:max=8,path=matchLabels,ratchet=false
	// +cel:size:max=8,path=matchExpressions,ratchet=false
	Selector *metav1.LabelSelector 'json:"selector,omitempty"'
}
type Status struct{}`, "'", "`"))}))
	if len(outcome.Problems) > 0 {
		t.Fatal(outcome.Problems)
	}
	server, r := servers.Start(t), rand.New(rand.NewPCG(3, 3))
	name := func() string { return pick(r, "a", "example.com/b", "c-d", sampleName(r), mutated(sampleName)(r)) }
	entries := func() map[string]string { return map[string]string{name(): pick(r, "", "v", name())} }
	var trials []testkit.Trial
	var want []bool
	add := func(name string, value any, problems field.ErrorList) {
		trials, want = append(trials, testkit.Trial{New: map[string]any{"spec": map[string]any{name: value}}}), append(want, len(problems) == 0)
	}
	compare := func() {
		verdicts, err := server.Judge(t.Context(), outcome.CRDs[0].Definition, trials)
		testkit.Must(t, err)
		for i, verdict := range verdicts {
			if verdict.Accepted != want[i] || verdict.Crashed() {
				t.Fatalf("%.500q: apimachinery says %t; the server: %s", trials[i].New, want[i], verdict)
			}
		}
		if !slices.Contains(want, true) || !slices.Contains(want, false) {
			t.Error("one side was not tried")
		}
		trials, want = nil, nil
	}
	for _, over := range []int{0, 1} {
		full := map[string]string{"a": strings.Repeat("é", 64<<10), "b": strings.Repeat("x", 128<<10-2+over)}
		add("annotations", full, apivalidation.ValidateAnnotations(full, nil))
	}
	for i := range *stringsPerFormat {
		labels, annotations := entries(), entries()
		add("labels", labels, metavalidation.ValidateLabels(labels, nil))
		// apimachinery takes the Kelvin sign for a k there.
		if !strings.Contains(fmt.Sprint(annotations), "\u212a") {
			add("annotations", annotations, apivalidation.ValidateAnnotations(annotations, nil))
		}
		requirement := metav1.LabelSelectorRequirement{
			Key: name(), Operator: metav1.LabelSelectorOperator(pick(r, "In", "NotIn", "Exists", "DoesNotExist", "in")),
			Values: []string{pick(r, "v", name())}[:r.IntN(2)],
		}
		selector := &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{requirement}}
		if r.IntN(3) == 0 {
			selector.MatchLabels = entries()
		}
		add("selector", selector, metavalidation.ValidateLabelSelector(selector, metavalidation.LabelSelectorValidationOptions{}, nil))
		if len(trials) > 30_000 || i == *stringsPerFormat-1 {
			compare()
		}
	}
}
