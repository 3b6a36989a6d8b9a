// Package manifest reads YAML and JSON files as kubectl does, and knows on which line each field stands.
package manifest

import (
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Input says how paths are read. Its zero value reads files and folders.
type Input struct {
	Stdin io.Reader
	// Exclude leaves files and folders out of the folders that are read.
	Exclude []Glob
}

// IsManifestName reports whether a file that is found in a folder is read.
func IsManifestName(name string) bool {
	return !isHidden(name) && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

// Read visits the documents of files, of the folders' files at any depth, and of standard input. It goes on after an
// error, and holds only one document at a time.
func (in Input) Read(paths []string) iter.Seq2[Text, *Error] {
	return func(yield func(Text, *Error) bool) {
		w := walker{Input: in, yield: yield, seen: map[string]bool{}}
		for _, path := range paths {
			if !w.named(path) {
				return
			}
		}
	}
}

// walker's methods return false once yield has.
type walker struct {
	Input
	yield func(Text, *Error) bool
	// seen holds real paths, because links can lead to one place twice, or in a circle.
	seen map[string]bool
}

func (w walker) named(path string) bool {
	if path == Stdin && w.Stdin != nil {
		return newSplitter(Text{File: "<stdin>"}, w.Stdin, w.yield).run()
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		w.isNew(path)
		return w.folder(path, "")
	}
	return w.file(Text{File: path})
}

func (w walker) file(origin Text) bool {
	file, err := os.Open(origin.File)
	if err != nil {
		return w.fail(origin.File, err)
	}
	defer func() { _ = file.Close() }()
	return newSplitter(origin, file, w.yield).run()
}

func (w walker) folder(root, below string) bool {
	entries, err := os.ReadDir(filepath.Join(root, below))
	if err != nil {
		return w.fail(filepath.Join(root, below), err)
	}
	for _, entry := range entries {
		if !isHidden(entry.Name()) && !w.found(root, filepath.Join(below, entry.Name())) {
			return false
		}
	}
	return true
}

func (w walker) found(root, below string) bool {
	path := filepath.Join(root, below)
	if slices.ContainsFunc(w.Exclude, func(g Glob) bool { return g.matches(path) || g.matches(below) }) {
		return true
	}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return !w.isNew(path) || w.folder(root, below)
	case !IsManifestName(filepath.Base(path)):
		return true
	case err != nil:
		return w.fail(path, err)
	default:
		return !info.Mode().IsRegular() || !w.isNew(path) || w.file(Text{File: path, InFolder: true})
	}
}

// isNew notes a visit, and reports whether it is the first.
func (w walker) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	first := !w.seen[path]
	w.seen[path] = true
	return first
}

func (w walker) fail(path string, err error) bool {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return w.yield(Text{}, &Error{diag.Position{File: path}, err.Error()})
}
