package cli

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/crdcel/crdcel/pkg/internal/files"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/offline/suite"
	"github.com/crdcel/crdcel/pkg/internal/report"
)

// checkJUnitPath refuses a file that a report would destroy, as in --junit tests/*.yaml with the report's name forgotten.
func (a *app) checkJUnitPath(path string, inputs []string) error {
	existing, _ := os.Stat(path) // If it cannot be read, writing says why.
	if existing == nil || !existing.Mode().IsRegular() || a.streamAt(path) != nil {
		return nil
	}
	isInput := slices.ContainsFunc(inputs, func(input string) bool {
		named, _ := os.Stat(input) // Nothing is the same as nil.
		return os.SameFile(existing, named)
	})
	if isInput {
		return fmt.Errorf("%s is also an input; give the report a name of its own", path)
	}
	content, err := os.ReadFile(path)
	// An empty file is what mktemp leaves.
	if isBlank := len(content) == 0 && !manifest.IsManifestName(filepath.Base(path)); err == nil && !isBlank && !suite.IsJUnit(content) {
		return fmt.Errorf("%s exists and is no JUnit report; give the report a name of its own", path)
	}
	return err
}

func (a *app) writeJUnit(ctx context.Context, path string, outcome suite.Report, problems report.List) error {
	content, err := outcome.JUnit(problems)
	if err != nil {
		return err
	}
	if stream := a.streamAt(path); stream != nil {
		_, err := stream.Write(content)
		return err
	}
	return a.writeFiles(ctx, []files.File{{Path: path, Content: content}})
}

// streamAt returns the standard stream that a path leads to, or nil. /dev/stdout may be a log file, which must not be replaced.
func (a *app) streamAt(path string) io.Writer {
	named, _ := os.Stat(path) // Nothing is the same as nil.
	for _, stream := range []io.Writer{a.stdout, a.stderr} {
		if file, isFile := stream.(interface{ Stat() (fs.FileInfo, error) }); isFile {
			if opened, _ := file.Stat(); os.SameFile(named, opened) {
				return stream
			}
		}
	}
	return nil
}
