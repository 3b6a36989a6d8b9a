package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestHover(t *testing.T) {
	source := api(replicas+`	// +kubebuilder:validation:MaxLength=9
	// +cel:notIn="<b>*x*"
	Name string 'json:"name,omitempty"'
	// +kubebuilder:validation:MaxItems=3
	// +listType=atomic
	Ports []Port 'json:"ports,omitempty"'
`, "type Port struct {\n\t// Number is a port.\n\t// +cel:range:min=1\n\tNumber int32 'json:\"number\"'\n}")
	c := begin(t, map[string]string{types: source, "widgets.yaml": widgets})
	c.Edit(types, source)
	c.Edit(sample, tooMany+"  ports:\n  - number: 1\n  unknown: 1\n---\n"+largeWidget+"---\napiVersion: v1\nkind: Pod\nstatus: {}\n")
	for _, test := range []struct {
		file, after string
		want        []string
	}{
		{types, "+cel:atM", []string{"`+cel:atMost`", "must be at most max", "self.min <= self.max", "Cost: ", "For a stored object: "}},
		{types, "MaxLen", []string{"`+kubebuilder:validation:MaxLength`", `"maxLength":9`}},
		{types, "+cel:notI", []string{`must not be &lt;b>\*x\*`}},
		{types, "+listT", []string{"that the list represents"}},
		{types, "*least", nil},
		{types, "Max *in", nil},
		{sample, "  mi", []string{"spec.min (integer)", "Min is the *least* number.", "at most max"}},
		{sample, "- num", []string{"Number is a port.", "at least 1"}},
		{sample, "siz", []string{"The size.", "self < 5"}},
		{sample, "unkn", nil},
		{sample, "stat", nil},
	} {
		hover, err := c.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: c.After(test.file, test.after)})
		if testkit.Must(t, err); (hover == nil) != (test.want == nil) {
			t.Errorf("%s: got %v", test.after, hover)
			continue
		}
		for _, want := range test.want {
			content := hover.Contents.(*protocol.MarkupContent)
			if !strings.Contains(content.Value, want) || (content.Kind == protocol.MarkupKindMarkdown) != (test.file == types) {
				t.Errorf("%s: want %q in the %s\n%s", test.after, want, content.Kind, content.Value)
			}
		}
	}
}
