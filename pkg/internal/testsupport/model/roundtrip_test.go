package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// clientSource is a program that decodes each object into the Go types of its API, and encodes it again.
const clientSource = `package main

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
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var request struct {
			API    int
			Object json.RawMessage
		}
		if requests.Decode(&request) != nil {
			return
		}
		object := newObject[request.API]()
		if json.Unmarshal(request.Object, object) != nil {
			object = nil
		}
		if err := replies.Encode(object); err != nil {
			panic(err)
		}
	}
}
`

// goClient returns what real Go writes back when it has read an object, or nil if it cannot decode that.
type goClient func(stored any) object

// startClients compiles the types of all designs, and returns a client for each. The types share one package, which
// builds much faster than one for each.
func startClients(t *testing.T, designs []design) []goClient {
	var types, constructors strings.Builder
	for i, d := range designs {
		prefix := fmt.Sprint("API", i)
		s := d.source(prefix)
		declarations, _ := s.untagged(s.declarations)
		fmt.Fprintf(&types, "%stype %[2]s struct {\nSpec %[2]sSpec `json:\"spec,omitempty\"`\nStatus %[2]sStatus `json:\"status,omitempty\"`\n}\n", declarations, prefix)
		fmt.Fprintf(&constructors, "func() any { return new(%s) },\n", prefix)
	}
	program := exec.CommandContext(context.WithoutCancel(t.Context()), "go", "run", ".")
	program.Dir = testkit.Module(t, map[string]string{"main.go": clientSource + types.String() + "var newObject = []func() any{\n" + constructors.String() + "}\n"})
	program.Stderr = os.Stderr
	input, err := program.StdinPipe()
	testkit.Must(t, err)
	output, err := program.StdoutPipe()
	testkit.Must(t, err)
	testkit.Must(t, program.Start())
	t.Cleanup(func() { testkit.Must(t, errors.Join(input.Close(), program.Wait())) })

	var oneAtATime sync.Mutex
	requests, replies := json.NewEncoder(input), json.NewDecoder(output)
	clients := make([]goClient, len(designs))
	for i := range clients {
		clients[i] = func(stored any) (rewritten object) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			if err := errors.Join(requests.Encode(object{"API": i, "Object": stored}), replies.Decode(&rewritten)); err != nil {
				panic(fmt.Sprint("the Go client: ", err))
			}
			return entries(withInts(rewritten))
		}
	}
	return clients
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
	if s.rewritten != nil && !d.hasDefaultedZero(stored) && !d.root.same(stored, d.root.defaulted(s.rewritten)) {
		t.Errorf("the model takes a round trip for a change:\n%s%s", d, sequence{states: []object{s.stored, s.rewritten}})
	}
}

// hasDefaultedZero reports whether a field with a default holds its zero. Go may drop that, and the default is a change.
func (d design) hasDefaultedZero(stored any) bool {
	return !d.root.everywhere(stored, func(n *node, v any) bool { return n.defaultValue == nil || !n.isZero(v) })
}
