package lint

import (
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

// deepestMetadata reaches the template of a DeploymentSpec. Further down is the claim of an ephemeral volume, which
// comes with every PodSpec, and whose metadata few users set.
const deepestMetadata = 2

// checkPruned warns about a Go type with fields, for which controller-tools writes a schema with none.
func (v plannedVersion) checkPruned(n *rule.Node) {
	origin := v.Origin(n)
	if !origin.ObjectMeta && !origin.Unstructured || n.Kind != rule.Struct || n.Parent == nil || schema.KeepsUnknown(n) {
		return
	}
	field, imported := v.ownField(n)
	switch {
	case field == nil || imported > deepestMetadata:
	case origin.Unstructured:
		v.problems.Warnf(field.Pos, diag.CodePrunedContent, "the schema of %s has no fields, so the server drops what the object holds", n).
			Fix = "give it the type runtime.RawExtension, or mark it +kubebuilder:pruning:PreserveUnknownFields"
	case n.Field("labels") == nil && !schema.IsMetadata(n) && (n.Name != "metadata" || !n.Parent.Schema.XEmbeddedResource):
		v.problems.Warnf(field.Pos, diag.CodePrunedContent,
			"the schema of %s has none of ObjectMeta's fields, so the server drops its name, labels and annotations", n).
			Fix = "give the generator the option generateEmbeddedObjectMeta=true, as in crd:generateEmbeddedObjectMeta=true"
	}
}
