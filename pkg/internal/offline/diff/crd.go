package diff

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"k8s.io/utils/ptr"

	"github.com/crdcel/crdcel/pkg/internal/kube"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

type versionSpec = apiextensionsv1.CustomResourceDefinitionVersion

// crdComparison compares two releases of one CRD.
type crdComparison struct {
	ctx           context.Context
	before, after *schema.CRD
	floor         kube.Release
	findings      []Finding
	// harmless holds the old and new schemas between which nothing was found.
	harmless [][2]versionSpec
}

func compareCRD(ctx context.Context, before, after *schema.CRD, floor kube.Release) []Finding {
	if after == nil {
		removed := judgement{unknown: true, breaks: Data, reason: "deleting a CRD deletes its objects"}
		return []Finding{removed.on(Finding{Position: before.Pos, Code: RemovedCRD, CRD: before.Definition.Name, Change: "the CRD is removed"})}
	}
	c := &crdComparison{ctx: ctx, before: before, after: after, floor: floor}
	c.compareNames()
	for _, old := range before.Definition.Spec.Versions {
		c.compareVersion(old, specOf(after, old.Name))
	}
	c.compareNewVersions()
	c.compareStorage()
	c.comparePolicies()
	return c.findings
}

func specOf(crd *schema.CRD, version string) *versionSpec {
	versions := crd.Definition.Spec.Versions
	if i := slices.IndexFunc(versions, func(v versionSpec) bool { return v.Name == version }); i >= 0 {
		return &versions[i]
	}
	return nil
}

func (c *crdComparison) add(code Code, version, change string, j judgement) {
	f := Finding{Position: c.after.Pos, Code: code, CRD: c.after.Definition.Name, Version: version, Change: change}
	c.findings = append(c.findings, j.on(f))
}

// namesAndScope returns those parts of a CRD, with the server's defaults.
func namesAndScope(crd *schema.CRD) apiextensionsv1.CustomResourceDefinitionSpec {
	spec := apiextensionsv1.CustomResourceDefinitionSpec{Names: crd.Definition.Spec.Names, Scope: crd.Definition.Spec.Scope}
	apiextensionsv1.SetDefaults_CustomResourceDefinitionSpec(&spec)
	return spec
}

func (c *crdComparison) compareNames() {
	was, is := namesAndScope(c.before), namesAndScope(c.after)
	refused := judgement{unknown: true, breaks: Clients, reason: "the server refuses this change to an installed CRD"}
	if was.Scope != is.Scope {
		c.add(ChangedScope, "", fmt.Sprintf("the scope changes from %s to %s", was.Scope, is.Scope), refused)
	}
	if was.Names.Kind != is.Names.Kind {
		c.add(RenamedKind, "", fmt.Sprintf("the kind changes from %s to %s", was.Names.Kind, is.Names.Kind), refused)
		return
	}
	if was.Names.ListKind != is.Names.ListKind {
		c.add(RenamedKind, "", fmt.Sprintf("the list kind changes from %s to %s", was.Names.ListKind, is.Names.ListKind),
			judgement{breaks: Clients, reason: "a typed client cannot decode a list of a kind that it does not know"})
	}
	remaining := slices.Concat(is.Names.ShortNames, is.Names.Categories, []string{is.Names.Singular, is.Names.Plural})
	for _, name := range slices.Concat(was.Names.ShortNames, was.Names.Categories, []string{was.Names.Singular}) {
		if !slices.Contains(remaining, name) {
			j := judgement{breaks: Clients, reason: "kubectl get " + name + " no longer finds these objects"}
			c.add(RemovedName, "", "the name "+name+" is removed", j)
		}
	}
}

func (c *crdComparison) compareVersion(old versionSpec, now *versionSpec) {
	was, is := c.before.Version(old.Name), c.after.Version(old.Name)
	switch {
	case now == nil:
		j := judgement{unknown: true, reason: "the server refuses the CRD while status.storedVersions lists it"}
		if old.Served {
			j.breaks, j.reason = Clients, "its clients fail, and "+j.reason
		}
		c.add(RemovedVersion, old.Name, "the version is removed", j)
	case !now.Served && old.Served:
		c.add(RemovedVersion, old.Name, "the version is no longer served",
			judgement{unknown: true, breaks: Clients, reason: "every request of a client that still uses it fails"})
	case !now.Served:
	case was == nil || is == nil:
		c.add(NoSchema, old.Name, "the version has no schema on one side", judgement{unknown: true, reason: "there is nothing to compare"})
	default:
		if old.Served {
			c.compareEndpoints(old, *now)
		}
		c.findings = append(c.findings, c.compareSchemas(was, is)...)
	}
}

// compareEndpoints reports the requests that a version no longer serves as it did.
func (c *crdComparison) compareEndpoints(old, now versionSpec) {
	add := func(code Code, change, reason string) {
		c.add(code, now.Name, change, judgement{breaks: Clients, reason: reason})
	}
	none := apiextensionsv1.CustomResourceSubresources{}
	was, is := ptr.Deref(old.Subresources, none), ptr.Deref(now.Subresources, none)
	switch {
	case was.Status != nil && is.Status == nil:
		add(ChangedSubresource, "the status subresource is removed", "requests to /status fail")
	case was.Status == nil && is.Status != nil && hasRoomForStatus(c.before.Version(old.Name).Root):
		add(ChangedSubresource, "the status subresource is added", "a write to the object no longer sets its status")
	}
	switch {
	case was.Scale == nil:
	case is.Scale == nil:
		add(ChangedSubresource, "the scale subresource is removed", "requests to /scale fail, such as those of kubectl scale and of autoscalers")
	case was.Scale.SpecReplicasPath != is.Scale.SpecReplicasPath, was.Scale.StatusReplicasPath != is.Scale.StatusReplicasPath,
		was.Scale.LabelSelectorPath != nil && !ptr.Equal(was.Scale.LabelSelectorPath, is.Scale.LabelSelectorPath):
		add(ChangedSubresource, "the paths of the scale subresource change", "requests to /scale read or write other fields")
	}
	for _, field := range old.SelectableFields {
		if !slices.Contains(now.SelectableFields, field) {
			add(RemovedSelectableField, field.JSONPath+" is no longer selectable", "a list or watch with this field selector fails")
		}
	}
}

func hasRoomForStatus(root *rule.Node) bool {
	return root.Field("status") != nil || schema.KeepsUnknown(root)
}
