package lsp

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/crdcel/crdcel/pkg/internal/lists"
	"github.com/crdcel/crdcel/pkg/internal/offline/catalog"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/pipeline/words"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// kind is a CRD of the workspace.
type kind struct {
	*schema.CRD
	// result has its constraints. For a CRD from a file, it is worked out on first use.
	result func() pipeline.Result
}

// kinds finds the CRDs for manifests: those of the Go types, and else those in files. It is safe for concurrent use.
type kinds struct {
	fromGo []kind
	files  disk
	open   documents

	mu sync.Mutex
	// inFiles, catalogs and sentences remember what has been asked for, by group or by version.
	inFiles   map[string][]kind
	catalogs  map[string]*catalog.Catalog
	sentences map[*schema.Version]words.Sentences
}

func newKinds(projects map[string]*project, files disk, open documents) *kinds {
	k := &kinds{
		files: files, open: open,
		inFiles: map[string][]kind{}, catalogs: map[string]*catalog.Catalog{}, sentences: map[*schema.Version]words.Sentences{},
	}
	for _, folder := range slices.Sorted(maps.Keys(projects)) {
		for _, name := range slices.Sorted(maps.Keys(projects[folder].kinds)) {
			result := projects[folder].kinds[name].Result
			versions := lists.Map(result.Versions, func(v pipeline.VersionResult) *schema.Version { return v.Version })
			crd := &schema.CRD{Definition: result.Definition, Versions: versions, Policies: result.Policies()}
			k.fromGo = append(k.fromGo, kind{crd, func() pipeline.Result { return result }})
		}
	}
	return k
}

// ofGroup returns the kinds that a manifest of a group is judged by. Of two with one name, the first counts.
func (k *kinds) ofGroup(group string) []kind {
	k.mu.Lock()
	defer k.mu.Unlock()
	if _, known := k.inFiles[group]; !known {
		var read manifest.Collection
		for _, path := range slices.Sorted(maps.Keys(k.files)) {
			if slices.Contains(k.files[path].groups, group) {
				read.Add(manifest.Split(path, strings.NewReader(k.open.textOf(path).content))) // What is no valid CRD defines no kind.
			}
		}
		crds, _ := read.Finish()
		k.inFiles[group] = lists.Map(crds, func(crd *schema.CRD) kind {
			return kind{crd, sync.OnceValue(func() pipeline.Result {
				return (&pipeline.Processor{AsWritten: true}).CRD(context.Background(), schema.NewCRD(crd.Definition))
			})}
		})
	}
	return slices.Concat(k.fromGo, k.inFiles[group])
}

// catalogOf installs the kinds for some groups. It keeps the catalog, which compiles a CRD's rules on first use.
func (k *kinds) catalogOf(groups []string) *catalog.Catalog {
	all, key := slices.Concat(lists.Map(groups, k.ofGroup)...), strings.Join(groups, " ")
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.catalogs[key] == nil {
		k.catalogs[key] = &catalog.Catalog{}
		for _, one := range all {
			if k.catalogs[key].Named(one.Definition.Name) == nil {
				k.catalogs[key].Add(one.CRD)
			}
		}
	}
	return k.catalogs[key]
}

// sentencesOf returns the constraints of a version in words.
func (k *kinds) sentencesOf(v pipeline.VersionResult) words.Sentences {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.sentences[v.Version] == nil {
		k.sentences[v.Version] = words.ByField(v.Version, v.Plan)
	}
	return k.sentences[v.Version]
}
