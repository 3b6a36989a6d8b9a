package lsp

import (
	"context"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/mod/modfile"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// project is the packages of one module that lint runs on together.
type project struct {
	args      []string
	workspace *run.Workspace
	// isStale says that something has changed since the outcome.
	isStale bool
	outcome run.Outcome
	// kinds holds the results by the name of their CRD. A sound one is kept while edits break it, so that no field is lost meanwhile.
	kinds map[string]pipeline.Result
	// areComplete says that the kinds are from packages that had no load error.
	areComplete bool
}

func (p *project) lint(ctx context.Context, overlay run.Overlay) {
	outcome := p.workspace.Lint(ctx, overlay)
	if ctx.Err() != nil {
		return
	}
	p.outcome, p.isStale = outcome, false
	isComplete := !slices.ContainsFunc(outcome.Problems, func(d diag.Diagnostic) bool { return d.Code == diag.CodeLoad })
	if p.areComplete && !isComplete {
		return
	}
	p.workspace.Compiler().ForgetUnused()
	kinds := map[string]pipeline.Result{}
	// With all gates on, a CRD comes again. That one wins, so that no field is unknown.
	for _, result := range outcome.CRDs {
		name := result.Definition.Name
		if earlier, known := p.kinds[name]; known && p.areComplete && !earlier.Problems.HasErrors() && result.Problems.HasErrors() {
			result = earlier
		}
		kinds[name] = result
	}
	p.kinds, p.areComplete = kinds, isComplete
}

// noteChange takes in that a file has been edited, or has changed on disk.
func (p *project) noteChange(path string, onDisk bool) {
	if !p.workspace.Reads(path) {
		return
	}
	// Each run reads the workspace's own files again, and those that are open. It sees no other change.
	_, err := os.Stat(path)
	isKnown := slices.Contains(p.outcome.GoFiles, path)
	if p.isStale = true; onDisk && (!isKnown || err != nil) {
		p.workspace.Relist()
	}
}

// wantedProjects returns the arguments of lint for each folder that it is to run in. With no paths= in the request, those are the
// modules that have packages with markers.
func wantedProjects(request run.Request, folders []string, files disk, open documents) map[string][]string {
	wanted := map[string][]string{}
	if run.NamesPackages(request.Args) {
		for _, folder := range folders {
			wanted[folder] = request.Args
		}
		return wanted
	}
	packages := map[string]bool{}
	for path, file := range files {
		if file.hasMarkers {
			packages[filepath.Dir(path)] = true
		}
	}
	for path, d := range open {
		if folder := filepath.Dir(path); !packages[folder] && isSource(path) && isInside(path, folders) && hasMarkers(d.content) {
			packages[folder] = true
		}
	}
	for _, folder := range slices.Sorted(maps.Keys(packages)) {
		if module := moduleOf(folder); module != "" {
			if wanted[module] == nil {
				wanted[module] = slices.Clone(request.Args)
			}
			wanted[module] = append(wanted[module], "paths="+strconv.Quote(importPath(module, folder)))
		}
	}
	return wanted
}

// importPath names a package. controller-tools lists all such names in one go, but each folder by itself.
func importPath(module, folder string) string {
	content, _ := os.ReadFile(filepath.Join(module, "go.mod")) // go list reports that.
	relative, _ := filepath.Rel(module, folder)                // It lies inside.
	return path.Join(modfile.ModulePath(content), filepath.ToSlash(relative))
}
