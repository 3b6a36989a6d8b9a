package run

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/crdcel/crdcel/pkg/internal/files"
)

// generateApplyConfigurations runs the one generator that ignores output rules and writes beside the packages. It is
// shown a scratch copy of their paths, so that its files too are written only after a clean run, and can be checked.
func generateApplyConfigurations(
	ctx context.Context, generator applyconfiguration.Generator, gen *genall.GenerationContext, output *memoryOutput,
) error {
	scratch, err := os.MkdirTemp("", "crdcel-")
	if err != nil {
		return err
	}
	remove := func() { _ = os.RemoveAll(scratch) }
	defer remove()
	// The generator cannot be stopped, and an interrupt does not wait for it.
	defer context.AfterFunc(ctx, remove)()

	volume := ""
	for _, root := range gen.Roots {
		defer func(dir string) { root.Dir = dir }(root.Dir)
		volume = filepath.VolumeName(root.Dir)
		root.Dir = filepath.Join(scratch, strings.TrimPrefix(root.Dir, volume))
	}
	// This makes the files' headers name controller-gen, whatever the program is called.
	generator.OmitToolVersion = new(true)
	gen.Collector = shapeOnlyCollector(generator)
	if err := generator.Generate(gen); err != nil {
		return err
	}
	return filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		output.files = append(output.files, files.File{Path: volume + strings.TrimPrefix(path, scratch), Content: content})
		return err
	})
}
