package cli

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// block is a fenced example in the manual.
type block struct {
	page, language, text string
	// code is the diagnostic whose section holds the block, if any.
	code diag.Code
}

var fenceOrCode = regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```$|^### (\\S+)$")

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(testkit.Root(), "docs", "*.md"))
	testkit.Must(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, filepath.Join(testkit.Root(), "README.md")) {
		content, err := os.ReadFile(path)
		testkit.Must(t, err)
		texts[path] = string(content)
	}
	return texts
}

// blocks returns the examples of all pages but the generated one, each page's in order.
func blocks(t *testing.T) []block {
	var all []block
	for path, text := range pages(t) {
		var code diag.Code
		for _, parts := range fenceOrCode.FindAllStringSubmatch(text, -1) {
			if parts[3] != "" {
				code = diag.Code(parts[3])
			} else if filepath.Base(path) != "marker-reference.md" {
				all = append(all, block{filepath.Base(path), parts[1], parts[2], code})
			}
		}
	}
	return all
}

func TestEveryCodeHasAnExample(t *testing.T) {
	var shown []diag.Code
	for _, b := range blocks(t) {
		if b.page == "diagnostics.md" && (b.language == "go" || strings.Contains(b.text, "["+string(b.code)+"]")) {
			shown = append(shown, b.code)
		}
	}
	if want := slices.Sorted(slices.Values(diag.Codes())); !slices.Equal(slices.Sorted(slices.Values(shown)), want) {
		t.Errorf("docs/diagnostics.md has examples of\n%v\nand the codes are\n%v", slices.Sorted(slices.Values(shown)), want)
	}
}

// A Go example of an API gives the code of its section, or no diagnostic. Any other is quoted from a source file.
func TestGoExamples(t *testing.T) {
	sources, byFolder := map[string]string{}, map[string]block{}
	for i, b := range blocks(t) {
		switch name := fmt.Sprint("p", i); {
		case b.language != "go":
		case !strings.Contains(b.text, "`json:"):
			checkQuoted(t, b)
		default:
			declarations := b.text
			if !strings.Contains(declarations, "type Spec struct") {
				declarations = "type Spec struct {\n" + declarations + "}\n"
			}
			var floor string
			if strings.Contains(b.text, "as=semver") {
				floor = "// +cel:minKubeVersion=1.34"
			}
			sources[name+"/types.go"], byFolder[name] = testkit.Source(name+".example.com", floor, "", declarations+"type Status struct{}\n"), b
		}
	}
	got := map[string][]diag.Code{}
	optIn := testkit.OptInCodes(t)
	for _, d := range testkit.GenerateWith(t, testkit.Module(t, sources), run.Request{Enabled: optIn}).Problems {
		folder := filepath.Base(filepath.Dir(d.File))
		if slices.Contains(optIn, d.Code) && d.Code != byFolder[folder].code {
			continue
		}
		if got[folder] = append(got[folder], d.Code); d.Code != byFolder[folder].code {
			t.Errorf("%s:\n%s%s", byFolder[folder].page, byFolder[folder].text, d)
		}
	}
	for folder, b := range byFolder {
		if b.code != "" && len(got[folder]) == 0 {
			t.Errorf("the example of %s gives no diagnostic", b.code)
		}
	}
}

func checkQuoted(t *testing.T, b block) {
	flat := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	found := false
	testkit.Must(t, filepath.WalkDir(testkit.Root(), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".go" && !found {
			content, _ := os.ReadFile(path)
			found = strings.Contains(flat(string(content)), flat(b.text))
		}
		return err
	}))
	if !found {
		t.Errorf("%s: no source file holds\n%s", b.page, b.text)
	}
}

// Each page's commands run in a copy of an example, mostly the quickstart. A YAML block whose first line is a comment is a file of that name.
func TestCommandExamples(t *testing.T) {
	byPage := map[string][]block{}
	for _, b := range blocks(t) {
		byPage[b.page] = append(byPage[b.page], b)
	}
	for page, examples := range byPage {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			dir := testkit.Module(t, nil)
			testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testkit.Root(), "testdata", "examples", cmp.Or(map[string]string{"gates.md": "channels", "policies.md": "policies"}[page], "quickstart")))))
			for _, b := range examples {
				switch first, _, _ := strings.Cut(b.text, "\n"); b.language {
				case "yaml":
					testkit.Must(t, testkit.WriteFiles(dir, map[string]string{strings.TrimPrefix(first, "# "): b.text}))
				case "make":
					testkit.Must(t, testkit.WriteFiles(dir, map[string]string{"Makefile": b.text}))
					checkCommand(t, dir, "make -s --no-print-directory manifests verify-manifests; ls config/crd/bases", "quickstart.example.com_apps.yaml\n")
				case "console":
					for _, step := range strings.Split("\n"+b.text, "\n$ ")[1:] {
						command, want, _ := strings.Cut(step, "\n")
						checkCommand(t, dir, command, want)
					}
				}
			}
		})
	}
}

// checkCommand compares a command's output with want, in which ... stands for any text, or alone for any lines.
func checkCommand(t *testing.T, dir, command, want string) {
	shell := exec.CommandContext(t.Context(), "sh", "-c", command)
	shell.Dir = dir
	output, _ := shell.CombinedOutput() // Many examples show a failure; the output tells.
	var pattern string
	for line := range strings.Lines(want) {
		if line = strings.TrimSuffix(line, "\n"); line == "..." {
			pattern += `(.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*") + `\n`
		}
	}
	if !regexp.MustCompile("^" + pattern + "$").Match(output) {
		t.Errorf("$ %s\n%s\nwant:\n%s", command, output, want)
	}
}

func TestLinks(t *testing.T) {
	texts := pages(t)
	for path, text := range texts {
		for _, parts := range regexp.MustCompile(`[\w\x60]\]\(([\w./-]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(path), parts[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(parts[2], "-", "[ -]") + "$")
			if _, err := os.Stat(target); err != nil || parts[2] != "" && !heading.MatchString(texts[target]) {
				t.Errorf("%s: broken link %s", filepath.Base(path), parts[0])
			}
		}
	}
}
