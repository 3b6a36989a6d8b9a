package admission

import (
	"context"
	"fmt"
	"slices"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/pipeline"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Catalog is a set of installed CRDs. It is safe for concurrent use.
type Catalog struct {
	CRDs      []*schema.CRD
	resources map[runtimeschema.GroupVersionKind]func() (*Resource, error)
}

// Load reads the CRDs in files and folders. It reports those that no server would install, bar the ignored codes.
func Load(ctx context.Context, paths []string, ignore []diag.Code) (*Catalog, report.List) {
	crds, problems := manifest.CRDs(paths, nil)
	if len(crds) == 0 && len(problems) == 0 {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "there is no CRD in %s", rule.Words(paths, "or"))
	}
	c := &Catalog{resources: map[runtimeschema.GroupVersionKind]func() (*Resource, error){}}
	processor := &pipeline.Processor{MinKube: kube.Newest, AsWritten: true}
	for _, crd := range crds {
		if first := c.Named(crd.Definition.Name); first != nil {
			problems.Errorf(crd.Pos, diag.CodeLoad, "%s is defined again; the first is at %s", crd.Definition.Name, report.Where(first.Pos))
			continue
		}
		c.CRDs = append(c.CRDs, crd)
		problems = append(problems, processor.CRD(ctx, crd).Problems...)
		for _, v := range crd.Versions {
			if v.Served {
				kind := runtimeschema.GroupVersionKind{Group: crd.Definition.Spec.Group, Version: v.Name, Kind: crd.Definition.Spec.Names.Kind}
				c.resources[kind] = sync.OnceValues(func() (*Resource, error) { return New(crd.Definition, v.Name) })
			}
		}
	}
	problems = slices.DeleteFunc(problems, func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	return c, problems.Finalize(report.Policy{Ignore: ignore})
}

// Named returns the CRD of a name such as things.example.com, or nil.
func (c *Catalog) Named(name string) *schema.CRD {
	for _, crd := range c.CRDs {
		if crd.Definition.Name == name {
			return crd
		}
	}
	return nil
}

// HasGroup reports whether any CRD belongs to a group.
func (c *Catalog) HasGroup(group string) bool {
	return slices.ContainsFunc(c.CRDs, func(crd *schema.CRD) bool { return crd.Definition.Spec.Group == group })
}

// Resource returns what serves a kind.
func (c *Catalog) Resource(kind runtimeschema.GroupVersionKind) (*Resource, error) {
	if resource := c.resources[kind]; resource != nil {
		return resource()
	}
	var kinds, versions []string
	for known := range c.resources {
		if known.GroupKind() == kind.GroupKind() {
			versions = append(versions, known.Version)
		} else if known.Group == kind.Group {
			kinds = append(kinds, known.Kind)
		}
	}
	slices.Sort(kinds)
	slices.Sort(versions)
	if len(versions) > 0 {
		return nil, fmt.Errorf("%s is not served in version %q, but in %s", kind.GroupKind(), kind.Version, rule.Words(versions, "and"))
	}
	return nil, fmt.Errorf("no CRD serves the kind %q in the group %q%s", kind.Kind, kind.Group, rule.DidYouMean(kind.Kind, kinds))
}
