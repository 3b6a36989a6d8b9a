//go:build unix

package manifest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func TestFolders(t *testing.T) {
	t.Chdir(t.TempDir())
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"in/a.yaml", "in/.hidden.yaml", "in/.git/b.yaml", "in/notes.txt", "in/chart/templates/c.YML", "in/chart/d.json", "out/e.yaml"} {
		must(os.MkdirAll(filepath.Dir(file), 0o777))
		must(os.WriteFile(file, []byte("a: 1"), 0o666))
	}
	for link, target := range map[string]string{"in/linked": "../out", "out/loop": "../in", "in/same.yaml": "a.yaml", "in/broken": "none", "in/z.yaml": "none"} {
		must(os.Symlink(target, link))
	}
	must(syscall.Mkfifo("in/pipe.yaml", 0o666))

	const a, c, d, e, z = "in/a.yaml ", "in/chart/templates/c.YML ", "in/chart/d.json ", "in/linked/e.yaml ", "in/z.yaml: no such file or directory "
	for _, row := range []struct{ paths, exclude, want string }{
		{"in", "", a + d + c + e + z},
		{"in", "**/templates/** z.yaml", a + d + e},
		{"./in/", "./in/chart/ in/*.yaml", e},
		{"in", "chart/*.json linked [sz]*", a + c},
		{"in", "in/**/*.yaml templates/**", d + c},
		{"in/.hidden.yaml in/notes.txt in/a.yaml", "**", "in/.hidden.yaml in/notes.txt " + a},
	} {
		var in Input
		for _, pattern := range strings.Fields(row.exclude) {
			glob, err := ParseGlob(pattern)
			must(err)
			in.Exclude = append(in.Exclude, glob)
		}
		var got string
		paths := strings.Fields(row.paths)
		for text, err := range in.Read(paths) {
			if err != nil {
				got += err.Error() + " "
			} else if got += text.File + " "; text.InFolder == slices.Contains(paths, text.File) {
				t.Errorf("%s: InFolder is %t", text.File, text.InFolder)
			}
		}
		if got != row.want {
			t.Errorf("%+v: got %s", row, got)
		}
	}
}
