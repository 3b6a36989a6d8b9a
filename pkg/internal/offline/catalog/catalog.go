// Package catalog loads the CRDs that validate and test judge objects by, and checks that servers would install them.
package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/admission"
	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/offline/manifest"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// Catalog is a set of installed CRDs. It is safe for concurrent use.
type Catalog struct {
	CRDs []*schema.CRD
	// PassedOver has a line for each policy that is not applied.
	PassedOver []string
	resources  map[runtimeschema.GroupVersionKind]func() (*admission.Resource, error)
}

// Options say how CRDs are loaded.
type Options struct {
	manifest.Input
	// Floor is the oldest release that may install them. It is kube.Oldest if it is not set.
	Floor  kube.Release
	Ignore []diag.Code
}

// Load reads the CRDs in files and folders. Those that no server from the floor upward would install are errors, and those
// that only the newest would not are warnings.
func Load(ctx context.Context, paths []string, options Options) (*Catalog, report.List) {
	var read manifest.Collection
	problems := read.Add(options.Read(paths))
	crds, passedOver := read.Finish()
	if len(crds) == 0 && len(problems) == 0 {
		problems.Errorf(diag.Position{}, diag.CodeLoad, "there is no CRD in %s", rule.Words(paths, "or"))
	}
	c, installer := &Catalog{PassedOver: passedOver}, newInstaller(options)
	for _, crd := range crds {
		if first := c.Named(crd.Definition.Name); first != nil {
			problems.Errorf(crd.Pos, diag.CodeLoad, "%s is defined again; the first is at %s", crd.Definition.Name, report.Where(first.Pos))
			continue
		}
		c.Add(crd)
		problems = append(problems, installer.problems(ctx, crd)...)
	}
	return c, problems.Finalize(report.Policy{Ignore: options.Ignore})
}

// Add installs a CRD without checking it. Call it before the catalog is used. The zero Catalog is empty.
func (c *Catalog) Add(crd *schema.CRD) {
	if c.CRDs = append(c.CRDs, crd); c.resources == nil {
		c.resources = map[runtimeschema.GroupVersionKind]func() (*admission.Resource, error){}
	}
	for _, v := range crd.Versions {
		if v.Served {
			kind := runtimeschema.GroupVersionKind{Group: crd.Definition.Spec.Group, Version: v.Name, Kind: crd.Definition.Spec.Names.Kind}
			c.resources[kind] = sync.OnceValues(func() (*admission.Resource, error) { return serve(crd, v.Name) })
		}
	}
}

func serve(crd *schema.CRD, version string) (*admission.Resource, error) {
	resource, err := admission.New(crd.Definition, version)
	if err != nil {
		return nil, err
	}
	return resource, resource.Bind(crd.Policies)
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

// HasKind reports whether any CRD has a kind, in whichever group.
func (c *Catalog) HasKind(kind string) bool {
	return slices.ContainsFunc(c.CRDs, func(crd *schema.CRD) bool { return crd.Definition.Spec.Names.Kind == kind })
}

// DidYouMeanGroup is rule.DidYouMean among the groups that have a kind. The name of its CRD is a slip for the group too.
func (c *Catalog) DidYouMeanGroup(group, kind string) string {
	var groups []string
	for _, crd := range c.CRDs {
		if spec := crd.Definition.Spec; strings.EqualFold(spec.Names.Kind, kind) {
			if groups = append(groups, spec.Group); group == crd.Definition.Name {
				group = spec.Group
			}
		}
	}
	return rule.DidYouMean(group, groups)
}

// Resource returns what serves a kind.
func (c *Catalog) Resource(kind runtimeschema.GroupVersionKind) (*admission.Resource, error) {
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
