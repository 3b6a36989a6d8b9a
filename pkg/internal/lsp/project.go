package lsp

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

// project is the packages of one module that lint runs on together.
type project struct {
	scope     scope
	args      []string
	workspace *run.Workspace
	// isStale says that something has changed since the outcome.
	isStale bool
	outcome run.Outcome
	// kinds holds the results by the name of their CRD. A sound one is kept while edits break it, so that no field is lost meanwhile.
	kinds map[string]generated
}

type generated struct {
	pipeline.Result
	// isSound says that none of its packages had an error.
	isSound bool
}

func (p *project) lint(ctx context.Context, overlay run.Overlay) {
	outcome := p.workspace.Lint(ctx, overlay)
	if ctx.Err() != nil {
		return
	}
	p.outcome, p.isStale = outcome, false
	broken := map[string]bool{}
	for _, d := range outcome.Unfiltered {
		if d.Severity == diag.Error {
			broken[filepath.Dir(d.File)] = true
		}
	}
	kinds := map[string]generated{}
	// With all gates on, a CRD comes again. That one wins, so that no field is unknown.
	for _, result := range outcome.CRDs {
		kinds[result.Definition.Name] = generated{result, !liesIn(result, broken)}
	}
	for name, earlier := range p.kinds {
		if earlier.isSound && !kinds[name].isSound && liesIn(earlier.Result, broken) {
			kinds[name] = earlier
		}
	}
	if p.kinds = kinds; len(outcome.CRDs) > 0 {
		p.workspace.Compiler().ForgetUnused()
	}
}

// liesIn reports whether some declaration of a CRD is in one of the folders.
func liesIn(result pipeline.Result, folders map[string]bool) bool {
	if len(folders) == 0 {
		return false
	}
	for p := range placesIn(result) {
		if p.decl.Pos.File != "" && folders[filepath.Dir(p.decl.Pos.File)] {
			return true
		}
	}
	return false
}

// noteChange takes in that a file has been edited, or has changed on disk.
func (p *project) noteChange(path string, onDisk bool) {
	if !p.workspace.Reads(path) {
		return
	}
	if p.isStale = true; !onDisk {
		return
	}
	// Each run reads the workspace's own files again, and those that are open. It sees no other change.
	if _, err := os.Stat(path); err != nil || !slices.Contains(p.outcome.GoFiles, path) {
		p.workspace.Relist()
	}
}
