//go:build e2e

package suite

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/servers"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// The suites pass offline in make test, so a real server that meets their expectations gives the same verdicts.
func TestExampleSuitesOnARealServer(t *testing.T) {
	server := servers.Start(t)
	dirs, err := filepath.Glob(filepath.Join(testkit.Root(), "testdata", "examples", "*", "tests"))
	testkit.Must(t, err)
	judged, dirs := 0, append(dirs, filepath.Join(testkit.Root(), "testdata", "examples", "channels", "experimental", "tests"))
	for _, dir := range dirs {
		installed, problems := catalog.Load(t.Context(), []string{filepath.Join(dir, "..", "crds")}, catalog.Options{})
		found, mistakes := Load(installed, manifest.Input{}.Read([]string{dir}), nil)
		if problems = append(problems, mistakes...); len(problems) > 0 {
			t.Fatal(problems)
		}
		for _, s := range found.Suites {
			trials := make([]testkit.Trial, len(s.Cases))
			for i, c := range s.Cases {
				if trials[i].New = c.Initial.Object; c.Updated != nil {
					trials[i] = testkit.Trial{Old: c.Initial.Object, New: c.Updated.Object}
				}
			}
			judging := server
			if s.CRD.Policies != nil {
				if judging = server.With(s.CRD.Policies); judging == nil {
					continue
				}
			}
			verdicts, err := judging.Judge(t.Context(), s.CRD.Definition, trials)
			testkit.Must(t, err)
			for i, c := range s.Cases {
				v := verdicts[i]
				atField := slices.ContainsFunc(v.Causes, func(cause metav1.StatusCause) bool { return admission.Cause{Field: cause.Field}.Under(c.ExpectedField) })
				warns := strings.Contains(fmt.Sprint(v.Warnings), c.ExpectedWarning) && (v.Warnings == nil) == (c.ExpectedWarning == "")
				if !warns || v.Accepted == c.expectsRefusal() || v.Crashed() || !strings.Contains(v.Message, c.ExpectedError) || c.ExpectedField != "" && !atField {
					t.Errorf("%s: %s: %s", c.Pos, c.Name, v)
				}
				judged++
			}
		}
	}
	if t.Logf("%d cases", judged); judged == 0 {
		t.Error("there is no case")
	}
}
