package plan

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/schema"
	"github.com/crdcel/crdcel/pkg/rule"
)

type itemsSchema = apiextensionsv1.JSONSchemaPropsOrArray

// staysPut reports whether a rule that is in the schema already is emitted by leaving it there.
func (p pick) staysPut() bool {
	return p.inSchema && (p.verbatim || p.form.unguarded && p.form.host == p.Subject)
}

func (p *planner) emit(picked pick) Entry {
	f := picked.form
	if picked.staysPut() {
		f.rules = []celRule{*picked.CEL}
	} else if !f.void {
		for _, r := range f.rules {
			if !slices.ContainsFunc(f.host.Schema.XValidations, func(other celRule) bool { return reflect.DeepEqual(r, other) }) {
				// Clipping keeps the pointers to the written rules valid, and apart from what is added.
				f.host.Schema.XValidations = append(slices.Clip(f.host.Schema.XValidations), r)
			}
		}
	}
	if picked.CEL != nil && picked.CEL.FieldPath != "" && picked.marker.Use != nil && picked.Subject == p.Version.Root {
		if named, err := picked.Subject.Member(picked.CEL.FieldPath[1:]); err == nil {
			p.Version.Declare(named, p.Version.Decl(picked.Subject))
		}
	}
	if f.keywords != nil {
		p.addKeywords(picked.binding, f.host, *f.keywords)
	}
	entry := Entry{
		Marker: picked.marker, Subject: picked.Subject, Host: f.host, Meaning: picked.meaning(), Rules: f.rules, Keywords: f.keywords,
		Cost: picked.total, Kube: picked.kube, Ratchet: f.ratchet, Approximate: len(f.approximated) > 0, Repair: picked.repair,
	}
	if picked.Blame != nil {
		entry.Subject = picked.Blame
	}
	if picked.onlyOnNewer {
		entry.Kube = schema.IntOrStringLengthKube
	}
	return entry
}

// dropMoved removes the written rules that were emitted in another form.
func (p *planner) dropMoved(picks []pick) {
	for _, picked := range picks {
		if !picked.inSchema || picked.staysPut() {
			continue
		}
		schema := picked.Subject.Schema
		if i := slices.IndexFunc(schema.XValidations, func(r celRule) bool { return reflect.DeepEqual(r, *picked.CEL) }); i >= 0 {
			schema.XValidations = slices.Concat(schema.XValidations[:i], schema.XValidations[i+1:])
		}
	}
}

func (p *planner) addKeywords(b *binding, n *rule.Node, keywords rule.Schema) {
	s := n.Schema
	if s.Enum != nil && keywords.Enum != nil && len(common(s.Enum, keywords.Enum)) == 0 {
		p.problems.Errorf(b.marker.Pos, diag.CodeInvalidMarker, "the other enum on %s has none of these values, so no value is valid", n)
	}
	Merge(s, keywords)
	if s.Minimum != nil && s.Maximum != nil && *s.Minimum > *s.Maximum && !s.XIntOrString ||
		above(s.MinLength, s.MaxLength) || above(s.MinItems, s.MaxItems) || above(s.MinProperties, s.MaxProperties) {
		p.problems.Errorf(b.marker.Pos, diag.CodeInvalidMarker, "with the other markers on %s, the minimum is above the maximum, so no value is valid", n)
	}
}

func above(low, high *int64) bool { return low != nil && high != nil && *low > *high }
