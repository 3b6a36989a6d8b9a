package lsp

import (
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/lspclient"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// rich has a line where a marker can go above several declarations.
var rich = "// +cel:gates=Alpha;Beta\n" + api(`
	// min
	Min *int32 'json:"min,omitempty"'
	Max *int32 'json:"max-count,omitempty"'
	// +kubebuilder:validation:Enum=Fast;"Very slow"
	// mode
	Mode string 'json:"mode,omitempty"'
	// ports
	Ports []Port 'json:"ports,omitempty"'
	// main
	Main *Port 'json:"main,omitempty"'
`, "// port\ntype Port struct {\n\tName string 'json:\"name\"'\n\tNumber int32 'json:\"number\"'\n}")

// completions types a marker on a line of rich, and returns what each item that an editor would show makes of it.
func completions(t *testing.T, c *lspclient.Client, line, typed string) (completed []string) {
	t.Helper()
	before, after, _ := strings.Cut(rich, "// "+line+"\n")
	c.Edit(types, before+"// "+typed+"\r\n"+after)
	list, err := c.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: c.After(types, before+"// "+typed)})
	testkit.Must(t, err)
	for _, item := range list.(*protocol.CompletionList).Items {
		whole := applied(c.Text(types), []protocol.TextEdit{*item.TextEdit.(*protocol.TextEdit)})
		if rest, fits := strings.CutPrefix(strings.TrimSuffix(whole, "\r\n"+after), before+"// "+typed); fits {
			completed = append(completed, rest)
		}
	}
	return completed
}

func TestCompletion(t *testing.T) {
	c := begin(t, map[string]string{types: rich})
	// Each test has the line, what is typed, and the rest of each completion.
	for _, test := range [][3]string{
		{"min", "+ce", "l:"},
		{"min", "+cel:imm", "utable"},
		{"ports", "+cel:items:imm", "utable"},
		{"min", "+cel:range:m", "in= ax= essage="},
		{"min", `+cel:range:min=1,message="😀",m`, "ax="},
		{"min", "+cel:range:min=1, \\\n// ma", "x="},
		{"min", "+cel:atMost=m", "ain ax-count ode"},
		{"min", "+cel:atMost=main.n", "ame umber"},
		{"min", "+cel:atMost=main.number,ratchet=", "true false"},
		{"min", "+cel:required:when=mode,is=", `Fast "Very_slow"`},
		{"min", `+cel:immutable:if="self.ma`, "in x__dash__count"},
		{"min", "+cel:immutable:gate=", "Alpha Beta"},
		{"min", "+cel:gate=!B", "eta"},
		{"min", "+cel:ignore=unguarded-r", "ead"},
		{"mode", "+cel:format=hostP", "ort"},
		{"mode", "+cel:notIn=F", "ast"},
		{"ports", "+cel:uniqueBy=name;nu", "mber"},
		{"main", `+cel:rule="self.name != '' && oldSelf.?nu`, "mber"},
		{"port", "+cel:exactlyOneOf=n", "ame umber"},
		{"min", "+kubebuilder:validation:Mini", "mum"},
		{"port", `+kubebuilder:validation:XValidation:rule="a, b",messageE`, "xpression="},
		{"port", `+kubebuilder:validation:XValidation:rule="self.na`, "me"},
		{"ports", "+listType=", "atomic map set"},
		{"ports", "+listMapKey=nu", "mber"},
		{"mode", "+kubebuilder:validation:Format=date-", "time"},
		{"port", "+kubebuilder:validation:ExactlyOneOf=name;nu", "mber"},
		{"port", `+kubebuilder:validation:XValidation:rule="a",reason="FieldValueF`, "orbidden"},
		{"port", `+cel:rule="a",reason=FieldValueF`, "orbidden"},
		{"min", "prose about +cel:imm", ""},
		{"min", `+cel:immutable:message="a, m`, ""},
		{"min", "+cel:nonsense=m", ""},
	} {
		got := completions(t, c, test[0], test[1])
		for i := range got {
			got[i] = strings.ReplaceAll(got[i], " ", "_")
		}
		if want := strings.Fields(test[2]); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("%s: got %q, want %q", test[1], got, want)
		}
	}
}

// A panic would come back as an error.
func TestEveryExampleCanBeTyped(t *testing.T) {
	c := begin(t, map[string]string{types: rich})
	for _, m := range markers.All() {
		for _, line := range []string{"min", "ports", "port"} {
			for end := range len(m.Example) + 1 {
				if end < len(m.Example) && !strings.ContainsAny(m.Example[max(end-1, 0):end], `:=,;."`) {
					continue
				}
				completions(t, c, line, m.Example[:end])
			}
		}
		if !slices.Contains(completions(t, c, "min", "+cel:"), m.Name) {
			t.Errorf("%s is not offered", m.Name)
		}
	}
}
