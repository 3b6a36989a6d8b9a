package reshape

import (
	"slices"

	"github.com/crdcel/crdcel/markers"
	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/report"
	"github.com/crdcel/crdcel/pkg/internal/schema"
)

// gateMarkers returns a declaration's +cel:gate markers, and whether they let it exist.
func gateMarkers(decl *schema.Decl, gates schema.Gates) (all []*schema.Marker, exists bool) {
	all = slices.DeleteFunc(slices.Clone(decl.Markers), func(m *schema.Marker) bool { return !m.Has(markers.Gates) })
	return all, len(all) == 0 || slices.ContainsFunc(all, func(m *schema.Marker) bool { return gates.Hold(m.GateTerms()) })
}

// closedGate returns a marker that gates a version's kind off, or nil.
func closedGate(v *schema.Version, gates schema.Gates) *schema.Marker {
	origin := v.Origin(v.Root)
	for _, decl := range origin.Decls {
		_, inlined := origin.Inlined[decl]
		if all, exists := gateMarkers(decl, gates); !exists && !inlined {
			return all[0]
		}
	}
	return nil
}

func withoutGatedVersions(crd *schema.CRD, gates schema.Gates) (*schema.CRD, report.List) {
	closed := map[string]*schema.Marker{}
	for _, v := range crd.Versions {
		if m := closedGate(v, gates); m != nil {
			closed[v.Name] = m
		}
	}
	switch len(closed) {
	case 0:
		return crd, nil
	case len(crd.Definition.Spec.Versions):
		return nil, nil
	}
	var problems report.List
	variant := &schema.CRD{Definition: new(*crd.Definition), Pos: crd.Pos}
	spec := &variant.Definition.Spec
	spec.Versions = nil
	for _, version := range crd.Definition.Spec.Versions {
		if m := closed[version.Name]; m == nil {
			spec.Versions = append(spec.Versions, version)
		} else if version.Storage {
			problems.Errorf(m.Pos, diag.CodeInvalidMarker,
				"%s: the storage version %s of %s is gated off, and other versions are not", m.Name(), version.Name, spec.Names.Kind).
				Fix = "gate every version of the kind, or move +kubebuilder:storageversion to one that has no gate"
			return nil, problems
		}
	}
	for i := range spec.Versions {
		for _, v := range crd.Versions {
			if v.Name == spec.Versions[i].Name {
				v.CustomResourceDefinitionVersion, variant.Versions = &spec.Versions[i], append(variant.Versions, v)
			}
		}
	}
	return variant, nil
}

// gate applies a declaration's +cel:gate markers, at the first of them.
func (r *reshaper) gate(e edit) {
	all, exists := gateMarkers(e.decl, r.gates)
	fields, inlined := r.version.Fields(e.Target)
	words := schema.GateWords(all...)
	switch isKind := e.Node.Field("apiVersion") != nil && e.Node.Field("kind") != nil; {
	case e.marker != all[0]:
	case e.decl.Owner == nil && !isKind:
		r.refuse(e.marker, "stands on a field or a kind, and %s is neither; put it on the fields that have this type", e.decl.Name)
	case e.decl.Owner == nil && (inlined || e.Node.Parent != nil):
		// It is about the CRD of that kind.
	case !exists:
		r.remove(e, "it needs the feature gate "+words)
	case inlined:
		for _, field := range fields {
			r.version.Origin(field).Gates = append(r.version.Origin(field).Gates, words)
		}
	default:
		r.version.Origin(e.Node).Gates = append(r.version.Origin(e.Node).Gates, words)
	}
}
