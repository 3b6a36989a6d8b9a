package lsp

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestAQuickFixEndsItsDiagnosticAndSaysIfItTightens(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	for _, test := range []struct{ source, title, inserted string }{
		{strings.Replace(api(replicas), "atMost=max", `atMots=max,message="😀"`, 1), `crdcel: write +cel:atMost=max,message="😀" (changes what the CRD accepts)`, "+cel:atMost=max,"},
		{api("\n\t// +kubebuilder:validation:Minimun=1\n\tA int32 'json:\"a\"'\n"), "(changes what the CRD accepts)", "Minimum=1"},
		{api("\n\t// +cel:uniqueBy=name\n\tItems []Item 'json:\"items\"'\n", "type Item struct {\n\tName string 'json:\"name\"'\n}"),
			"crdcel: add the suggested bounds (changes what the CRD accepts)", "MaxItems="},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			c.Edit(types, strings.ReplaceAll(test.source, "\n", lineEnd))
			params := &protocol.CodeActionParams{TextDocument: c.Document(types), Range: c.Diagnostics(types)[0].Range}
			actions, err := c.CodeAction(t.Context(), params)
			if testkit.Must(t, err); len(actions) != 1 {
				t.Fatalf("%s: got %d actions for %v", test.title, len(actions), c.Diagnostics(types))
			}
			action := actions[0].(*protocol.CodeAction)
			fixed := applied(c.Text(types), action.Edit.Changes[c.Document(types).URI])
			if !strings.HasSuffix(action.Title, test.title) || !strings.Contains(fixed, test.inserted) || strings.Count(fixed, "\n") != strings.Count(fixed, lineEnd) {
				t.Errorf("want %q and %q; got %q and\n%s", test.title, test.inserted, action.Title, fixed)
			}
			expect(t, c, types, fixed)
		}
	}
}

func TestNoQuickFixIsOfferedElsewhere(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	c.Edit(types, misspelt)
	onSave := protocol.CodeActionContext{Only: []protocol.CodeActionKind{protocol.CodeActionKindSourceOrganizeImports}}
	for _, params := range []*protocol.CodeActionParams{
		{TextDocument: c.Document(types)},
		{TextDocument: c.Document(types), Range: c.Diagnostics(types)[0].Range, Context: onSave},
		{TextDocument: protocol.TextDocumentIdentifier{URI: "untitled:a.go"}},
	} {
		if actions, err := c.CodeAction(t.Context(), params); err != nil || len(actions) > 0 {
			t.Errorf("%+v: got %v, %v", params, actions, err)
		}
	}
}
