package run

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/lists"
)

// memoryOutput keeps what an output rule would write.
type memoryOutput struct {
	rule   genall.OutputRule
	files  []files.File
	stdout []byte
}

// folder returns where the rule puts a package's code, or for nil its manifests. It is "" if that is not on disk.
func (o *memoryOutput) folder(pkg *loader.Package) (string, error) {
	switch rule := o.rule.(type) {
	case genall.OutputToDirectory:
		return filepath.Clean(string(rule)), nil
	case genall.OutputArtifacts:
		switch {
		case pkg == nil:
			return filepath.Clean(string(rule.Config)), nil
		case rule.Code != "":
			return filepath.Clean(string(rule.Code)), nil
		case len(pkg.CompiledGoFiles) == 0:
			return "", errors.New("package " + pkg.PkgPath + " has no folder to write to")
		}
		return filepath.Dir(pkg.CompiledGoFiles[0]), nil
	}
	return "", nil
}

func (o *memoryOutput) add(pkg *loader.Package, name string, content []byte) error {
	folder, err := o.folder(pkg)
	if o.rule == genall.OutputToStdout {
		o.stdout = append(o.stdout, content...)
	}
	if folder == "" {
		return err
	}
	file := files.File{Path: filepath.Join(folder, name), Content: content}
	// As on disk, a second write replaces the first.
	for i, earlier := range o.files {
		if earlier.Path == file.Path {
			o.files[i] = file
			return nil
		}
	}
	o.files = append(o.files, file)
	return nil
}

// Open implements genall.OutputRule.
func (o *memoryOutput) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	if _, err := o.folder(pkg); err != nil {
		return nil, err
	}
	return &pendingFile{done: func(content []byte) error { return o.add(pkg, name, content) }}, nil
}

type pendingFile struct {
	bytes.Buffer
	done func([]byte) error
}

func (f *pendingFile) Close() error { return f.done(f.Bytes()) }

// claim notes which files in an output's folder are orphans unless the run generates them. layout makes a pattern of a group.
func (r *runner) claim(output *memoryOutput, layout string, isGenerated func(content []byte) bool) {
	if folder, _ := output.folder(nil); folder != "" {
		patterns := lists.Map(r.groups, func(group string) string { return fmt.Sprintf(layout, group) })
		r.outcome.Claims = append(r.outcome.Claims, files.Claim{Folder: folder, Patterns: patterns, IsGenerated: isGenerated})
	}
}
