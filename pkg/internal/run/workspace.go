package run

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/kube/compile"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/verify"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// Request says what a workspace generates.
type Request struct {
	// Args are controller-gen's arguments, which CheckArgs has accepted.
	Args []string
	// Dir is the folder that paths= starts from, or "" for the working directory.
	Dir       string
	BuildTags []string
	MinKube   kube.Release
	Gates     schema.Gates
	// Enabled are the warnings that are off by default, and were asked for.
	Enabled []diag.Code
	Policy  report.Policy
	// Ships says that the files are meant to be installed, so that CRDs without the policies that they need are an error.
	Ships bool
	// UnusedTypes asks for a schema of each type with constraints that no kind uses.
	UnusedTypes bool
	// Repeats says that many runs will follow, so that it pays to remember which CRDs the server takes.
	Repeats bool
}

// Overlay holds, by absolute path, content to read in the place of some Go files.
type Overlay map[string][]byte

// Workspace runs the generators on the packages of a request, as often as those are edited. It lists the packages once,
// and keeps the imported ones and the compiled rules. Each run reads the packages in paths= again, and those with a file in
// the overlay. After any other change on disk, such as a new file, call Relist.
//
// It is safe for concurrent use, and runs take turns. A run that is cancelled has an error, and spoils no later one.
type Workspace struct {
	request   Request
	turn      sync.Mutex
	processor pipeline.Processor
	// listing is nil until the packages have been listed.
	listing *listing
}

// NewWorkspace loads nothing yet.
func NewWorkspace(request Request) *Workspace {
	w := &Workspace{request: request, processor: pipeline.Processor{MinKube: request.MinKube, Enabled: request.Enabled}}
	if request.Repeats {
		w.processor.Verifier = &verify.Verifier{}
	}
	return w
}

// Generate runs the generators. The overlay may be nil.
func (w *Workspace) Generate(ctx context.Context, overlay Overlay) Outcome {
	return w.WithGates(ctx, overlay, w.request.Gates)
}

// Lint is Generate. If the request sets no gates, it adds the CRDs with all gates on, and the problems that only those have.
func (w *Workspace) Lint(ctx context.Context, overlay Overlay) Outcome {
	outcome := w.Generate(ctx, overlay)
	if w.request.Gates != nil || !outcome.HasGates {
		return outcome
	}
	problems, allOn := slices.Clone(outcome.Problems), w.WithGates(ctx, overlay, schema.Gates{schema.AllGates: true})
	for _, d := range allOn.Problems {
		isSame := func(known diag.Diagnostic) bool { return known.Position == d.Position && known.Code == d.Code }
		if !slices.ContainsFunc(outcome.Problems, isSame) {
			d.Message = "with all gates on, " + d.Message
			problems = append(problems, d)
		}
	}
	outcome.CRDs, outcome.Unfiltered = append(outcome.CRDs, allOn.CRDs...), append(outcome.Unfiltered, allOn.Unfiltered...)
	outcome.Problems = problems.Finalize(report.Policy{})
	return outcome
}

// WithGates is Generate with other gates than those of the request.
func (w *Workspace) WithGates(ctx context.Context, overlay Overlay, gates schema.Gates) Outcome {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.processor.Gates = gates
	outcome := w.run(ctx, overlay, false, (*runner).runAll)
	// That is "C", which a quick listing leaves out, or an import that an edit has added.
	if w.listing != nil && w.listing.lacksAnImport() {
		w.listing = nil
		outcome = w.run(ctx, overlay, true, (*runner).runAll)
	}
	outcome.Overlay = overlay
	return outcome
}

// Reads reports whether a Go file, or one of a module such as go.mod, can matter to a run. The file need not exist.
func (w *Workspace) Reads(path string) bool {
	w.turn.Lock()
	defer w.turn.Unlock()
	return w.listing == nil || w.listing.hasErrors || filepath.Ext(path) != ".go" || w.listing.folders[filepath.Dir(path)]
}

// Relist makes the next run start from go list.
func (w *Workspace) Relist() {
	w.turn.Lock()
	defer w.turn.Unlock()
	w.listing = nil
}

// Compiler returns what has compiled the rules of the runs so far.
func (w *Workspace) Compiler() *compile.Compiler { return &w.processor.Compiler }

func (w *Workspace) run(ctx context.Context, overlay Overlay, withCgo bool, work func(*runner, context.Context)) Outcome {
	r := &runner{processor: &w.processor, request: w.request}
	// An edit may have mended what go list found.
	if w.listing == nil || w.listing.hasErrors {
		w.listing = list(ctx, w.request, overlay, withCgo, &r.outcome.Problems)
	}
	if r.listing = w.listing; r.listing != nil {
		r.refresh(overlay)
		work(r, ctx)
	}
	return r.finish()
}
