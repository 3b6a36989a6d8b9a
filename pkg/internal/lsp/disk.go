package lsp

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
)

// mostBytes is the size of the largest file that is looked at.
const mostBytes = 16 << 20

// diskFile is a file of the workspace that can matter: Go, a module's, or a manifest.
type diskFile struct {
	size        int64
	modified    time.Time
	declaresAPI bool
	// groups are those that a file has CRDs or admission policies for.
	groups []string
}

// disk holds those files by path.
type disk map[string]diskFile

var (
	moduleFiles = []string{"go.mod", "go.sum", "go.work"}
	groupLine   = regexp.MustCompile(`\b(?:group|apiGroups)"?:[\s\["'-]*([\w-]+\.[\w.-]+)`)
)

// isSource reports whether a file can be a part of a package that lint reads.
func isSource(path string) bool { return isGo(path) && !strings.HasSuffix(path, "_test.go") }

// isLeftOut reports whether a folder is one that the go command passes over too, or holds others' code.
func isLeftOut(name string) bool {
	return strings.IndexAny(name, "._") == 0 || slices.Contains([]string{"testdata", "vendor", "node_modules"}, name)
}

// rescan returns the files in some folders as they are now, and the paths that have changed. It reads only those.
func (known disk) rescan(folders, buildTags []string) (now disk, changed []string) {
	now = disk{}
	for _, folder := range folders {
		// With the separator, a folder that is a link is followed.
		_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil, filepath.Clean(path) == folder:
			case entry.IsDir() && isLeftOut(entry.Name()):
				return filepath.SkipDir
			case isSource(path), manifest.IsManifestName(entry.Name()), slices.Contains(moduleFiles, entry.Name()):
				info, err := os.Stat(path)
				if err != nil || !info.Mode().IsRegular() || info.Size() > mostBytes {
					break
				}
				if now[path] = known[path]; now[path].size != info.Size() || !now[path].modified.Equal(info.ModTime()) {
					now[path], changed = inspect(path, info, buildTags), append(changed, path)
				}
			}
			return nil //nolint:nilerr // What cannot be read has nothing to check.
		})
	}
	for path := range known {
		if _, exists := now[path]; !exists {
			changed = append(changed, path)
		}
	}
	return now, changed
}

func inspect(path string, info fs.FileInfo, buildTags []string) diskFile {
	content, _ := readFile(path)
	file := diskFile{size: info.Size(), modified: info.ModTime()}
	if isGo(path) {
		file.declaresAPI = declaresAPI(path, string(content), buildTags)
	} else {
		file.groups = groupsDefinedIn(string(content))
	}
	return file
}

// groupsDefinedIn guesses generously, so that only the files which an open manifest may need are parsed.
func groupsDefinedIn(content string) (groups []string) {
	if strings.Contains(content, "CustomResourceDefinition") || strings.Contains(content, "ValidatingAdmissionPolicy") {
		for _, found := range groupLine.FindAllStringSubmatch(content, -1) {
			groups = lists.AppendNew(groups, strings.Clone(found[1]))
		}
	}
	return groups
}

// readFile returns Go as it is, since its positions count a byte-order mark, and anything else as UTF-8.
func readFile(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if err != nil || isGo(path) {
		return content, err
	}
	return io.ReadAll(manifest.AsUTF8(bytes.NewReader(content)))
}
