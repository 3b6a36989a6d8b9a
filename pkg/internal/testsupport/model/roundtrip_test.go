package model

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// client is a program that reads a list of objects for each API into its Go types, and writes them back.
const client = `package main

import (
	"encoding/json"
	"os"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
)

var _ = []any{apiextensionsv1.JSON{}, resource.Quantity{}, metav1.Time{}, runtime.RawExtension{}, intstr.IntOrString{}}

func main() {
	var stored [][]json.RawMessage
	if err := json.NewDecoder(os.Stdin).Decode(&stored); err != nil {
		panic(err)
	}
	decoded := make([][]any, len(stored))
	for api, objects := range stored {
		for _, text := range objects {
			object := newObject[api]()
			if json.Unmarshal(text, object) != nil {
				object = nil
			}
			decoded[api] = append(decoded[api], object)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(decoded); err != nil {
		panic(err)
	}
}
`

// roundTrip fills in what a Go client makes of the samples of each design. All types share one package, which builds
// much faster than one for each.
func roundTrip(t *testing.T, designs []design, samples [][]sample) {
	var types, constructors strings.Builder
	stored := make([][]any, len(designs))
	for i, d := range designs {
		prefix := fmt.Sprint("API", i)
		s := d.source(prefix)
		declarations, _ := s.untagged(s.declarations)
		fmt.Fprintf(&types, "%stype %[2]s struct {\nSpec %[2]sSpec `json:\"spec,omitempty\"`\nStatus %[2]sStatus `json:\"status,omitempty\"`\n}\n", declarations, prefix)
		fmt.Fprintf(&constructors, "func() any { return new(%s) },\n", prefix)
		for _, s := range samples[i] {
			stored[i] = append(stored[i], d.root.defaulted(s.stored))
		}
	}
	input, err := json.Marshal(stored)
	testkit.Must(t, err)
	var complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "run", ".")
	cmd.Dir = testkit.Module(t, map[string]string{"main.go": client + types.String() + "var newObject = []func() any{\n" + constructors.String() + "}\n"})
	cmd.Stdin, cmd.Stderr = strings.NewReader(string(input)), &complaints
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("the Go client: %v\n%s", err, &complaints)
	}
	var rewritten [][]any
	testkit.Must(t, json.Unmarshal(output, &rewritten))
	for i, d := range designs {
		for k, v := range rewritten[i] {
			samples[i][k].rewritten = entries(withInts(v))
			checkEquality(t, d, samples[i][k])
		}
	}
}

// withInts turns the whole numbers of decoded JSON into ints, in place.
func withInts(v any) any {
	for key, value := range entries(v) {
		entries(v)[key] = withInts(value)
	}
	for i, item := range items(v) {
		items(v)[i] = withInts(item)
	}
	if number, isNumber := v.(float64); isNumber && number == float64(int(number)) {
		return int(number)
	}
	return v
}

// checkEquality holds the model's idea of "unchanged" to what Go really does.
func checkEquality(t *testing.T, d design, s sample) {
	stored := d.root.defaulted(s.stored)
	// Go may drop such a zero, and the default that takes its place is a change.
	hasNoDefaultedZero := d.root.everywhere(stored, func(n *node, v any) bool { return n.defaultValue == nil || !n.isZero(v) })
	if s.rewritten != nil && hasNoDefaultedZero && !d.root.same(stored, d.root.defaulted(s.rewritten)) {
		t.Errorf("the model takes a round trip for a change:\n%s%s", d, sequence{states: []object{s.stored, s.rewritten}})
	}
}
