package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot lists a folder with the content of its files.
func snapshot(t *testing.T, dir string) []string {
	var listed []string
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		listed = append(listed, path+"="+string(content))
		return err
	}))
	return listed
}

func TestFailureChangesNothing(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a"), []byte("old"), 0o600))
	good := []File{{filepath.Join(dir, "a"), []byte("new")}, {filepath.Join(dir, "new", "deep", "b"), []byte("new")}}
	before := snapshot(t, dir)

	err := Write(t.Context(), append(good[:2:2], File{Path: filepath.Join(dir, "a", "below-a-file")}))
	if err == nil || !strings.Contains(err.Error(), "below-a-file") {
		t.Errorf("got %v, want an error that names the file", err)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Write(interrupted, good); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the interruption", err)
	}
	if after := snapshot(t, dir); !slices.Equal(before, after) {
		t.Errorf("the folder went from %q to %q", before, after)
	}
}

func TestReplacingKeepsModeAndLinks(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
	must(t, os.WriteFile(target, []byte("old"), 0o600))
	must(t, os.Symlink(target, link))
	must(t, Write(t.Context(), []File{{link, []byte("new")}}))

	content, err := os.ReadFile(target)
	must(t, err)
	info, err := os.Stat(target)
	must(t, err)
	if string(content) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target holds %q with mode %v", content, info.Mode())
	}
}
