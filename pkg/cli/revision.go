package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// gitPrefix starts an argument of the form git:REF:PATH.
const gitPrefix = "git:"

// revision is a file or folder as it is in a commit.
type revision struct {
	ref string
	// path is relative to the working directory.
	path string
}

// parseRevision reads git:REF:PATH.
func parseRevision(argument string) (revision, error) {
	ref, name, _ := strings.Cut(strings.TrimPrefix(argument, gitPrefix), ":")
	switch {
	case ref == "" || name == "":
		return revision{}, fmt.Errorf("%q is not of the form git:REF:PATH", argument)
	case strings.HasPrefix(ref, "-"):
		return revision{}, fmt.Errorf("%q is not a git revision: it starts with -", ref)
	}
	return revision{ref: ref, path: path.Clean(filepath.ToSlash(report.ShortPath(name)))}, nil
}

// crds reads the CRDs in the file, or in the manifests at any depth of the folder.
func (r revision) crds(ctx context.Context) (crds []*schema.CRD, problems report.List) {
	at := diag.Position{File: r.nameOf(r.path)}
	listing, err := git(ctx, "--literal-pathspecs", "ls-tree", "-r", "-z", r.ref, "--", r.path)
	if err == nil && len(listing) == 0 {
		err = fmt.Errorf("%s has no %s", r.ref, r.path)
	}
	if err != nil {
		problems.Errorf(at, diag.CodeLoad, "%v", err).Fix = r.missingHistory(ctx)
		return nil, problems
	}
	var read manifest.Collection
	for entry := range strings.SplitSeq(strings.TrimSuffix(string(listing), "\x00"), "\x00") {
		// An entry is "MODE TYPE OBJECT\tNAME".
		header, name, _ := strings.Cut(entry, "\t")
		inHiddenFolder := strings.Contains(path.Dir("/"+strings.TrimPrefix(name, r.path+"/")), "/.")
		if name != r.path && (inHiddenFolder || !manifest.IsManifestName(path.Base(name))) {
			continue
		}
		const regularFile = "100"
		if !strings.HasPrefix(header, regularFile) {
			problems.Errorf(diag.Position{File: r.nameOf(name)}, diag.CodeLoad, "this is a link or a submodule; name the file that it leads to")
			continue
		}
		content, err := git(ctx, "cat-file", "blob", header[strings.LastIndexByte(header, ' ')+1:])
		if err != nil {
			problems.Errorf(diag.Position{File: r.nameOf(name)}, diag.CodeLoad, "%v", err)
			continue
		}
		problems = append(problems, read.Add(manifest.Split(r.nameOf(name), bytes.NewReader(content)))...)
	}
	crds, _ = read.Finish()
	return crds, problems
}

// missingHistory returns a hint if the revision may be missing only because the clone is shallow.
func (r revision) missingHistory(ctx context.Context) string {
	if _, err := git(ctx, "rev-parse", "--verify", "--quiet", r.ref+"^{tree}"); err == nil {
		return ""
	}
	if shallow, _ := git(ctx, "rev-parse", "--is-shallow-repository"); string(bytes.TrimSpace(shallow)) != "true" {
		return ""
	}
	return "this clone is shallow: run git fetch --unshallow --tags, or give actions/checkout fetch-depth: 0"
}

func (r revision) nameOf(file string) string { return gitPrefix + r.ref + ":" + file }

func git(ctx context.Context, args ...string) ([]byte, error) {
	output, err := exec.CommandContext(ctx, "git", args...).Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, errors.New("git: " + cmp.Or(string(bytes.TrimSpace(exit.Stderr)), exit.String()))
	}
	return output, err
}
