package lsp

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/offline/validate"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/rule"
)

var apiVersionLine = regexp.MustCompile(`(?m)^apiVersion:\s*["']?([\w.-]+)/`)

// groupsOf returns the group of a document, which need not parse, or those of the items of a List.
func groupsOf(piece manifest.Text, err *manifest.Error) (groups []string) {
	if found := apiVersionLine.FindSubmatch(piece.Bytes); found != nil {
		groups = []string{string(found[1])}
	}
	for _, document := range manifest.Documents(piece, err, &report.List{}) {
		groups = lists.AppendNew(groups, (&admission.Object{Object: document.Object}).GroupVersionKind().Group)
	}
	return groups
}

// isTemplate reports whether a file is to be rendered before it is YAML.
func isTemplate(path, content string) bool {
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if filepath.Base(folder) == "templates" {
			if _, err := os.Stat(filepath.Join(folder, "..", "Chart.yaml")); err == nil {
				return true
			}
		}
	}
	return manifest.IsTemplate([]byte(content))
}

// validate returns the problems of the documents in a file that are of the workspace's kinds.
func (k *kinds) validate(ctx context.Context, path, content string) (problems report.List) {
	if isTemplate(path, content) {
		return nil
	}
	for piece, err := range manifest.Split(path, strings.NewReader(content)) {
		groups := groupsOf(piece, err)
		if groups == nil {
			continue
		}
		installed := k.catalogOf(groups)
		// Text that does not parse may be another kind's, or a template.
		isOwn := slices.ContainsFunc(groups, installed.HasGroup) && !bytes.Contains(piece.Bytes, []byte("{{"))
		piece.InFolder = true
		one := func(yield func(manifest.Text, *manifest.Error) bool) { yield(piece, err) }
		for result := range (&validate.Validator{Catalog: installed}).Run(ctx, one) {
			problems = append(problems, slices.DeleteFunc(result.Problems, func(d diag.Diagnostic) bool {
				return d.Code == diag.CodeLoad && !isOwn
			})...)
		}
	}
	return problems
}

// describe returns the description and the constraints of the field at a position of a manifest, or "".
func (k *kinds) describe(content string, at diag.Position) string {
	if isTemplate(at.File, content) {
		return ""
	}
	for piece, err := range manifest.Split(at.File, strings.NewReader(content)) {
		for _, document := range manifest.Documents(piece, err, &report.List{}) {
			if path := document.PathAt(at); path != nil {
				return k.describeField(&admission.Object{Object: document.Object}, path)
			}
		}
	}
	return ""
}

func (k *kinds) describeField(object *admission.Object, path []string) string {
	named := object.GroupVersionKind()
	all := k.ofGroup(named.Group)
	i := slices.IndexFunc(all, func(one kind) bool {
		return one.Definition.Spec.Group == named.Group && one.Definition.Spec.Names.Kind == named.Kind
	})
	if i < 0 {
		return ""
	}
	for _, v := range all[i].result().Versions {
		if field := fieldAlong(v.Root, path); v.Name == named.Version && field != nil {
			return strings.TrimSpace(fmt.Sprintf("%s (%s)\n\n%s", field, field.Kind, words.Description(field, k.sentencesOf(v)[field])))
		}
	}
	return ""
}

// fieldAlong follows keys and indexes, and returns the last field on the way. It is nil if the schema lacks one.
func fieldAlong(n *rule.Node, path []string) (field *rule.Node) {
	for _, step := range path {
		if n.Elem != nil {
			n = n.Elem
		} else if n = n.Field(step); n == nil {
			return nil
		} else {
			field = n
		}
	}
	return field
}
