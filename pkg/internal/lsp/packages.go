package lsp

import (
	"go/build"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/run"
)

var markerLine = regexp.MustCompile(`//\s*\+(?:cel|groupName|kubebuilder(:\w+)?)\b`)

// declaresAPI reports whether a Go file is built, and has a marker other than those of a controller.
func declaresAPI(path, source string, buildTags []string) bool {
	isOfAPI := func(found []string) bool {
		return !slices.Contains([]string{":rbac", ":webhook", ":scaffold"}, found[1])
	}
	if !slices.ContainsFunc(markerLine.FindAllStringSubmatch(source, -1), isOfAPI) {
		return false
	}
	builder := build.Default
	builder.BuildTags = buildTags
	builder.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(source)), nil }
	isBuilt, err := builder.MatchFile(filepath.Split(path))
	return isBuilt || err != nil // lint reports that error.
}

// scope holds the folders of the packages with an API that one run of lint is for, in order.
type scope []string

// scopes returns them by the folder that lint is to run in. That is their module's, or with paths= one of the workspace.
func scopes(request run.Request, folders []string, files disk, open documents) map[string]scope {
	found := map[string]bool{}
	for path, file := range files {
		if file.declaresAPI {
			found[filepath.Dir(path)] = true
		}
	}
	for path, d := range open {
		if folder := filepath.Dir(path); !found[folder] && isSource(path) && isInside(path, folders) {
			if declaresAPI(path, d.content, request.BuildTags) {
				found[folder] = true
			}
		}
	}
	packages, all := slices.Sorted(maps.Keys(found)), map[string]scope{}
	if run.NamesPackages(request.Args) {
		for _, folder := range folders {
			all[folder] = packages
		}
		return all
	}
	for _, folder := range packages {
		switch module := moduleOf(folder); {
		case module == "":
		case slices.ContainsFunc(strings.Split(strings.TrimPrefix(folder, module), string(filepath.Separator)), isLeftOut):
			// It may be a copy of another package, so it goes alone.
			all[folder] = scope{folder}
		default:
			all[module] = append(all[module], folder)
		}
	}
	return all
}

// request returns that for a scope's run in a folder.
func (s scope) request(base run.Request, folder string) run.Request {
	if base.Dir, base.Repeats = folder, true; !run.NamesPackages(base.Args) {
		base.Args = slices.Concat(base.Args, lists.Map(s, func(pkg string) string { return "paths=" + strconv.Quote(importPath(pkg)) }))
	}
	return base
}

// importPath names a package. controller-tools lists all such names in one go, but each folder by itself.
func importPath(folder string) string {
	module := moduleOf(folder)
	content, _ := os.ReadFile(filepath.Join(module, "go.mod")) // go list reports that.
	return path.Join(modfile.ModulePath(content), filepath.ToSlash(strings.TrimPrefix(folder, module)))
}

// moduleOf returns the folder of the go.mod at or above a folder, or "".
func moduleOf(folder string) string {
	for ; ; folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			return ""
		}
	}
}

func isInside(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		relative, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(relative)
	})
}
