package report

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
)

func TestAnnotationsHavePathsFromTheRepository(t *testing.T) {
	top := t.TempDir()
	for _, dir := range []string{"job/checkout/.git", "job/checkout/module/.git", "job/checkout/module/api", "job/plain"} {
		if err := os.MkdirAll(filepath.Join(top, dir), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(top, "job/checkout/module/api"))
	job := filepath.Join(top, "job")
	for _, row := range []struct{ workspace, file, want string }{
		{filepath.Join(job, "checkout"), "a.go", "module/api/a.go"},
		{job, "a.go", "module/api/a.go"},
		{job, filepath.Join(job, "plain", "a.go"), "plain/a.go"},
		{job, "../../../../a.go", "../../../../a.go"},
		{job, "<stdin>", "<stdin>"},
		{"", "a.go", "api/a.go"},
	} {
		t.Setenv("GITHUB_WORKSPACE", row.workspace)
		got := Annotation("error", diag.Position{File: row.file, Line: 2, Column: 3}, "a:b", "100%\n::stop")
		if want := "::error file=" + row.want + ",line=2,col=3,title=a%3Ab::" + row.want + ":2:3: 100%25%0A::stop\n"; got != want {
			t.Errorf("%+v: got %s", row, got)
		}
	}
}
