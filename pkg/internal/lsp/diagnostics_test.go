package lsp

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

func TestRangesCountUTF16WithAnyLineEnd(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	for _, test := range []struct{ marker, want string }{
		{`+cel:atMots=max`, "unknown-marker: atMots"},
		{`+cel:atMost=max,message="😀 größer",ratchett=false`, "marker-syntax: ratchett"},
		{"+cel:atMost=max,message=\"😀\", \\\n\t// /*😀*/", "marker-syntax: /"},
		{`+cel:rule="'😀é' != '' && selff > 1"`, "cel-compile: selff"},
		{`+kubebuilder:validation:Minimun=1`, "unknown-marker: // +kubebuilder:validation:Minimun=1"},
	} {
		source := strings.Replace(api(replicas), "+cel:atMost=max", test.marker, 1)
		expect(t, c, types, source, test.want)
		expect(t, c, types, strings.ReplaceAll(source, "\n", "\r\n"), test.want)
	}
	expect(t, c, types, api(replicas))
	flow := `{apiVersion: example.com/v1, kind: Thing, metadata: {name: a, annotations: {a: "😀é"}}, spec: {max: 2, min: 3}}` + "\r\n"
	expect(t, c, sample, flow, "invalid-object: min: 3}}")
	for _, lineEnd := range []string{"\r\n", "\r"} {
		expect(t, c, sample, strings.ReplaceAll("# 😀\n---\n"+tooMany, "\n", lineEnd), "invalid-object: min: 3")
	}
}

func TestAFileThatIsNotOpenMayHaveAByteOrderMark(t *testing.T) {
	const doc = "// +cel:minKubeVersoin=1.31\npackage v1\n"
	c := begin(t, map[string]string{types: api(replicas), "api/v1/doc.go": "\ufeff" + doc})
	if got := underlined(doc, c.Until("api/v1/doc.go", some)); !slices.Equal(got, []string{"unknown-marker: minKubeVersoin"}) {
		t.Errorf("got %q", got)
	}
}

func TestADiagnosticGoesWithItsCauseInAnotherFile(t *testing.T) {
	const limits, declared = "api/v1/limits.go", "package v1\n\ntype Limits struct {\n\tMax int32 `json:\"max\"`\n}\n"
	c := begin(t, map[string]string{limits: declared, types: api(`
	// +cel:atMost=limits.max
	Min int32 'json:"min"'
	Limits Limits 'json:"limits"'
`)})
	renamed := strings.Replace(declared, `"max"`, `"most"`, 1)
	c.Edit(limits, renamed)
	c.Until(types, some)
	c.Edit(limits, declared)
	c.Until(types, none)
	c.Edit(limits, renamed)
	c.Until(types, some)
	c.Close(limits)
	c.Until(types, none)
}

func TestARefusalOfTheServerFollowsItsMarker(t *testing.T) {
	source := api("\n\t// +kubebuilder:validation:Minimum=2\n\t// +kubebuilder:default=1\n\tA int32 'json:\"a,omitempty\"'\n")
	c := begin(t, map[string]string{types: source})
	for _, edited := range []string{source, "\n\n" + source, source} {
		expect(t, c, types, edited, "invalid-default: // +kubebuilder:default=1")
		expect(t, c, types, strings.Replace(edited, "Minimum=2", "Minimum=1", 1))
	}
}

func TestHalfWrittenCodeStopsNothing(t *testing.T) {
	whole := api(replicas)
	c := begin(t, map[string]string{types: whole})
	c.Edit(sample, tooMany)
	c.Diagnostics(sample)
	for end := 0; end < len(whole); end += 41 {
		c.Edit(types, whole[:end])
		c.Diagnostics(types)
	}
	for _, declaration := range []string{"type A A", "type A []A", "type A *A", "type A = A", "type A struct{ B A 'json:\"b\"' }", "type A [1]A", "type A map[A]string", "type A[T any] T", "type A"} {
		c.Edit(types, api("\n\t// +cel:immutable\n\tA A 'json:\"a\"'\n", declaration))
		c.Until(types, some)
	}
	expect(t, c, types, strings.Replace(whole, "=max", "=mxa", 1), "invalid-marker: // +cel:atMost=mxa")
	expect(t, c, types, whole)
	expect(t, c, sample, tooMany, "invalid-object: min: 3")
}

func TestABurstOfEditsEndsWithTheDiagnosticsOfTheLast(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	for i := range 200 {
		c.Edit(types, strings.Replace(api(replicas), "=max", fmt.Sprint("=max", i), 1))
		c.Edit(sample, tooMany+fmt.Sprint("# ", i))
	}
	expect(t, c, types, api(replicas))
	expect(t, c, sample, tooMany, "invalid-object: min: 3")
}

func TestAnEditCancelsOnlyTheWorkThatItOutdates(t *testing.T) {
	e := newEditor()
	_, typesWork, manifestsWork := e.take(t.Context())
	if e.set("/a.yaml", &document{}); typesWork.Err() != nil || manifestsWork.Err() == nil {
		t.Errorf("after an edit of a manifest: %v, %v", typesWork.Err(), manifestsWork.Err())
	}
	_, typesWork, manifestsWork = e.take(t.Context())
	if e.set("/a.go", &document{}); typesWork.Err() == nil || manifestsWork.Err() == nil {
		t.Errorf("after an edit of Go: %v, %v", typesWork.Err(), manifestsWork.Err())
	}
}

var misspelt = strings.Replace(api(replicas), "atMost", "atMots", 1)

func TestChangesOnDisk(t *testing.T) {
	const added, shared = "api/v1/more.go", "shared/shared.go"
	c := begin(t, map[string]string{types: misspelt})
	save := func(name, content string) {
		testkit.Must(t, testkit.WriteFiles(c.Dir, map[string]string{name: content}))
		c.ReportDiskChange()
	}
	c.Until(types, some)
	save(types, api(replicas)+"\n")
	c.Until(types, none)

	save(added, "// +cel:minKubeVersoin=1.31\npackage v1\n")
	c.Until(added, some)
	testkit.Must(t, os.Remove(filepath.Join(c.Dir, added)))
	c.ReportDiskChange()
	c.Until(added, none)

	// A package with no marker is only imported.
	importing := strings.Replace(api(strings.Replace(replicas, "Max *int32", "Max *shared.Count", 1)), "import (", "import (\n\t\"example.com/api/shared\"", 1)
	save(types, importing)
	c.Until(types, some)
	save(shared, "package shared\n\ntype Count int32\n")
	c.Until(types, none)
	save(shared, "package shared\n\ntype Count bool\n")
	c.Until(types, some)

	testkit.Must(t, os.RemoveAll(filepath.Join(c.Dir, "api")))
	c.ReportDiskChange()
	c.Until(types, none)
}

func TestANewPackageThatPathsNames(t *testing.T) {
	c := unbegun(t, map[string]string{types: api(replicas)})
	params := c.Params()
	params.InitializationOptions = protocol.LSPAny(`{"args": ["paths=./api/..."]}`)
	expect(t, c.Begin(params), types, api(replicas))
	testkit.Must(t, testkit.WriteFiles(c.Dir, map[string]string{"api/new/v1/types.go": strings.Replace(misspelt, "example.com", "new.io", 1)}))
	c.ReportDiskChange()
	c.Until("api/new/v1/types.go", some)
}

func TestAMissingImportIsUnderlined(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	expect(t, c, types, api(replicas))
	expect(t, c, types, strings.Replace(api(replicas), "import (", "import (\n\t_ \"example.com/api/none\"", 1), `load: _ "example.com/api/none"`)
	expect(t, c, types, api(replicas))
}

func TestTheDiskIsPolledForAnEditorThatReportsNothing(t *testing.T) {
	c := unbegun(t, map[string]string{types: misspelt})
	params := c.Params()
	params.Capabilities.Workspace = nil
	c.Begin(params).Until(types, some)
	testkit.Must(t, testkit.WriteFiles(c.Dir, map[string]string{types: api(replicas) + "\n"}))
	c.Until(types, none)
}

func TestAFileThatWasNeverSaved(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas)})
	expect(t, c, types, api(replicas))
	expect(t, c, "api/v1/doc.go", "// +cel:minKubeVersoin=1.31\npackage v1\n", "unknown-marker: minKubeVersoin")
	c.Close("api/v1/doc.go")
	c.Until("api/v1/doc.go", none)
	expect(t, c, "new/v1/types.go", strings.Replace(misspelt, "example.com", "new.example.com", 1), "unknown-marker: atMots")
}

func TestSeveralModulesAndFolders(t *testing.T) {
	module, err := testkit.ModuleFiles()
	testkit.Must(t, err)
	files := map[string]string{}
	for _, folder := range []string{"a b/", "a b/nested/", "ü/"} {
		files[folder+"go.mod"], files[folder+"go.sum"], files[folder+types] = module["go.mod"], module["go.sum"], misspelt
	}
	c := unbegun(t, files)
	folder := func(name string) []protocol.WorkspaceFolder {
		return []protocol.WorkspaceFolder{{URI: uri.File(filepath.Join(c.Dir, name))}}
	}
	params := c.Params()
	params.WorkspaceFolders = protocol.NewNullable(folder("a b"))
	c.Begin(params).Until("a b/"+types, some)
	c.Until("a b/nested/"+types, some)
	expect(t, c, "a b/nested/"+types, api(replicas))

	change := protocol.WorkspaceFoldersChangeEvent{Added: folder("ü"), Removed: folder("a b")}
	testkit.Must(t, c.DidChangeWorkspaceFolders(t.Context(), &protocol.DidChangeWorkspaceFoldersParams{Event: change}))
	c.Until("ü/"+types, some)
	c.Until("a b/"+types, none)
}

func TestWithNoFolderTheModuleOfAnOpenFileIsChecked(t *testing.T) {
	c := unbegun(t, map[string]string{types: api(replicas)})
	expect(t, c.Begin(&protocol.InitializeParams{}), types, misspelt, "unknown-marker: atMots")
}

func TestAFolderThatIsALink(t *testing.T) {
	c := unbegun(t, map[string]string{types: api(replicas)})
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(c.Dir, link); err != nil {
		t.Skip(err)
	}
	c.Dir = link
	expect(t, c.Begin(c.Params()), types, misspelt, "unknown-marker: atMots")
}

func TestAFailureOfTheGoCommandIsShownOnce(t *testing.T) {
	c := begin(t, map[string]string{types: api(replicas), "go.mod": "module example.com/api\n\nnonsense\n"})
	expect(t, c, types, api(replicas))
	expect(t, c, types, api(replicas)+"\n")
	if shown := c.Shown(); len(shown) != 1 || !strings.Contains(shown[0], "nonsense") {
		t.Errorf("got %q", shown)
	}
	module, err := testkit.ModuleFiles()
	testkit.Must(t, err)
	testkit.Must(t, testkit.WriteFiles(c.Dir, module))
	c.ReportDiskChange()
	expect(t, c, types, misspelt, "unknown-marker: atMots")
}
