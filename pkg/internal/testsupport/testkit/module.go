// Package testkit is what the project's tests share: cases, scratch modules, and the writes that servers judge.
package testkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// packageFolder is where go test starts a test. Some tests change to another.
var packageFolder, _ = os.Getwd()

// Root returns the folder of the checkout, for a test of a package in pkg.
func Root() string {
	return packageFolder[:strings.LastIndex(filepath.ToSlash(packageFolder), "/pkg/")]
}

// ModuleFiles returns a go.mod and go.sum for the module example.com/api, with the project's own dependencies.
func ModuleFiles() (map[string]string, error) {
	files := map[string]string{}
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(Root(), name))
		if err != nil {
			return nil, err
		}
		files[name] = strings.Replace(string(content), "module github.com/crdcel/crdcel", "module example.com/api", 1)
	}
	return files, nil
}

// WriteFiles writes files, given by their paths below dir.
func WriteFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// Module writes Go sources into a scratch module, and returns its folder.
func Module(t testing.TB, sources map[string]string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	module, err := ModuleFiles()
	Must(t, err)
	Must(t, WriteFiles(dir, module))
	Must(t, WriteFiles(dir, sources))
	return dir
}

// Generate runs the crd generator on all packages of a module. Loading is slow, so put many APIs into one module.
func Generate(t testing.TB, module string, gatesOn ...string) run.Outcome {
	t.Helper()
	gates, err := schema.ParseGates(gatesOn)
	Must(t, err)
	return GenerateWith(t, module, run.Request{Gates: gates})
}

// GenerateWith is Generate with the settings of a request. Its arguments, if it has any, name the generator.
func GenerateWith(t testing.TB, module string, request run.Request) run.Outcome {
	t.Helper()
	if request.Args == nil {
		request.Args = []string{"crd:allowDangerousTypes=true"}
	}
	request.Args = append(request.Args, "paths="+filepath.Join(module, "..."), "output:dir=out")
	return run.NewWorkspace(request).Generate(t.Context(), nil)
}

// OptInCodes returns the warnings that are off by default.
func OptInCodes(t testing.TB) []diag.Code {
	t.Helper()
	codes, err := report.ParseEnabled([]string{"all"})
	Must(t, err)
	return codes
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Rounds returns how many rounds of a property test to run: all, or with -short the first quarter.
func Rounds(all int) int {
	if testing.Short() {
		return all / 4
	}
	return all
}
