package lsp

import (
	"cmp"
	"context"
	"errors"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

const (
	// settleTime lets a burst of edits end before a check starts.
	settleTime = 20 * time.Millisecond
	// pollTime is the least time between two looks at the disk, for an editor that reports no changes there.
	pollTime = 2 * time.Second
)

// findings are the results of checking one view. They never change.
type findings struct {
	view
	// problems holds those of each file.
	problems map[string]report.List
	// outcomes are those of lint on this view. kinds may go back to an earlier one.
	outcomes []run.Outcome
	kinds    *kinds
}

func (f *findings) results() []pipeline.Result {
	return slices.Concat(lists.Map(f.outcomes, func(o run.Outcome) []pipeline.Result { return o.CRDs })...)
}

// checker runs lint and validate whenever the view or the disk has changed. Only its own goroutine uses it.
type checker struct {
	request   run.Request
	editor    *editor
	publisher publisher
	log       *log.Logger

	// seen is the view that the fields below have taken in.
	seen     view
	files    disk
	projects map[string]*project
	// kinds is nil once the Go types or a file of CRDs have changed.
	kinds *kinds
	// judged holds the problems of the open manifests under those kinds.
	judged   map[*document]report.List
	scanTime time.Duration
}

func newChecker(request run.Request, e *editor, client protocol.Client, logger *log.Logger) *checker {
	return &checker{request: request, editor: e, publisher: publisher{client: client}, log: logger, projects: map[string]*project{}}
}

func (c *checker) run(ctx context.Context, polls bool) {
	for {
		var poll <-chan time.Time
		if polls {
			const idleShare = 50
			poll = time.After(max(pollTime, idleShare*c.scanTime))
		}
		select {
		case <-ctx.Done():
			return
		case <-poll:
			c.editor.diskChanged()
			continue
		case <-c.editor.changed:
			time.Sleep(settleTime)
		}
		v, types, manifests := c.editor.take(ctx)
		err := report.Recovering("checking", func() error { return c.check(types, manifests, v) })()
		if err != nil && ctx.Err() == nil && !errors.Is(err, context.Canceled) {
			// No request may wait for ever, and the next change gets a fresh start.
			c.log.Print(err)
			c.editor.publish(&findings{view: v, kinds: newKinds(nil, nil, nil)})
			c.projects, c.kinds = map[string]*project{}, nil
		}
	}
}

// check publishes the findings for a view, unless a newer edit cancels it.
func (c *checker) check(types, manifests context.Context, v view) error {
	c.takeIn(v)
	f := &findings{view: v, problems: map[string]report.List{}}
	for _, folder := range slices.Sorted(maps.Keys(c.projects)) {
		p := c.projects[folder]
		if p.isStale {
			c.kinds = nil
			p.lint(types, c.overlay())
		}
		f.outcomes = append(f.outcomes, p.outcome)
		for _, d := range p.outcome.Problems {
			// Two modules can find the same in a package that both import.
			isSame := func(known diag.Diagnostic) bool { return known.Position == d.Position && known.Message == d.Message }
			if d.Code != diag.CodeNoKinds && !slices.ContainsFunc(f.problems[d.File], isSame) {
				f.problems[d.File] = append(f.problems[d.File], d)
			}
		}
	}
	if err := types.Err(); err != nil {
		return err
	}
	if c.kinds == nil {
		c.kinds, c.judged = newKinds(c.projects, c.files, v.open), nil
	}
	judged := map[*document]report.List{}
	for path, d := range v.open {
		if !manifest.IsManifestName(filepath.Base(path)) {
			continue
		}
		problems, known := c.judged[d]
		if !known {
			problems = c.kinds.validate(manifests, path, d.content).Filter(c.request.Policy)
		}
		judged[d], f.problems[path] = problems, problems
	}
	if err := manifests.Err(); err != nil {
		return err
	}
	c.judged, f.kinds = judged, c.kinds
	c.editor.publish(f)
	return c.publisher.publish(context.WithoutCancel(types), f)
}

// workspaceFolders returns the editor's folders. If it has none, they are the modules of the open files.
func (v view) workspaceFolders() (folders []string) {
	if len(v.folders) > 0 {
		return v.folders
	}
	for _, path := range slices.Sorted(maps.Keys(v.open)) {
		if module := moduleOf(filepath.Dir(path)); module != "" {
			folders = lists.AppendNew(folders, module)
		}
	}
	return folders
}

// takeIn brings the files and projects up to date with a view, and marks what has to be checked again.
func (c *checker) takeIn(v view) {
	old, folders := c.seen, v.workspaceFolders()
	if c.seen = v; v.diskRevision != old.diskRevision || !slices.Equal(folders, old.workspaceFolders()) {
		start, before := time.Now(), c.files
		var changed []string
		c.files, changed = before.rescan(folders, c.request.BuildTags)
		c.scanTime = time.Since(start)
		for _, path := range changed {
			c.noteChange(path, true, before[path].groups != nil || c.files[path].groups != nil)
		}
	}
	for _, path := range lists.AppendNew(slices.Collect(maps.Keys(v.open)), slices.Collect(maps.Keys(old.open))...) {
		if was, is := old.open[path], v.open[path]; was != is {
			// A file that was never saved comes and goes as if on disk.
			_, isSaved := c.files[path]
			c.noteChange(path, !isSaved && (was == nil || is == nil), c.files[path].groups != nil)
		}
	}
	wanted := scopes(c.request, folders, c.files, v.open)
	for folder := range c.projects {
		if _, isWanted := wanted[folder]; !isWanted {
			delete(c.projects, folder)
			c.kinds = nil
		}
	}
	for folder, s := range wanted {
		p, request := cmp.Or(c.projects[folder], &project{}), s.request(c.request, folder)
		if !slices.Equal(p.scope, s) || !slices.Equal(p.args, request.Args) {
			c.projects[folder] = &project{scope: s, args: request.Args, workspace: run.NewWorkspace(request), isStale: true, kinds: p.kinds}
		}
	}
}

func (c *checker) noteChange(path string, onDisk, hasCRDs bool) {
	if hasCRDs {
		c.kinds = nil
	}
	if isSource(path) || onDisk && slices.Contains(moduleFiles, filepath.Base(path)) {
		for _, p := range c.projects {
			p.noteChange(path, onDisk)
		}
	}
}

// overlay returns the Go files of the workspace that are open.
func (c *checker) overlay() run.Overlay {
	overlay, folders := run.Overlay{}, c.seen.workspaceFolders()
	for path, d := range c.seen.open {
		if isSource(path) && isInside(path, folders) {
			overlay[path] = append([]byte{}, d.content...) // An empty file must not be nil, which stands for the one on disk.
		}
	}
	return overlay
}
