package plan

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/crdcel/crdcel/pkg/internal/api"
	"github.com/crdcel/crdcel/pkg/internal/report"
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
		entry.Kube = api.IntOrStringLengthKube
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
	Merge(s, keywords)
	if s.Minimum != nil && s.Maximum != nil && *s.Minimum > *s.Maximum && !s.XIntOrString ||
		above(s.MinLength, s.MaxLength) || above(s.MinItems, s.MaxItems) || above(s.MinProperties, s.MaxProperties) {
		p.problems.Errorf(b.marker.Pos, report.InvalidMarker, "with the other markers on %s, the minimum is above the maximum, so no value is valid", n)
	}
}

func above(low, high *int64) bool { return low != nil && high != nil && *low > *high }

// Merge adds keywords to a schema, so that a value must satisfy both. What has no free place goes into allOf.
func Merge(into *rule.Schema, k rule.Schema) {
	if !into.ExclusiveMinimum {
		tighten(&into.Minimum, &k.Minimum, 1)
	}
	if !into.ExclusiveMaximum {
		tighten(&into.Maximum, &k.Maximum, -1)
	}
	tighten(&into.MinLength, &k.MinLength, 1)
	tighten(&into.MaxLength, &k.MaxLength, -1)
	tighten(&into.MinItems, &k.MinItems, 1)
	tighten(&into.MaxItems, &k.MaxItems, -1)
	tighten(&into.MinProperties, &k.MinProperties, 1)
	tighten(&into.MaxProperties, &k.MaxProperties, -1)
	if k.Properties == nil && k.Required != nil {
		into.Required, k.Required = slices.Compact(slices.Sorted(slices.Values(slices.Concat(into.Required, k.Required)))), nil
	}
	notListed := func(member apiextensionsv1.JSON) bool {
		return !slices.ContainsFunc(into.Enum, func(other apiextensionsv1.JSON) bool { return string(other.Raw) == string(member.Raw) })
	}
	if k.Enum != nil && (into.Enum == nil || !slices.ContainsFunc(k.Enum, notListed)) {
		into.Enum, k.Enum = k.Enum, nil
	}
	fill(&into.Pattern, &k.Pattern)
	fill(&into.Format, &k.Format)
	fill(&into.AnyOf, &k.AnyOf)
	fill(&into.OneOf, &k.OneOf)
	fill(&into.Not, &k.Not)

	rest := k.AllOf
	if k.AllOf = nil; !reflect.ValueOf(k).IsZero() {
		rest = append(slices.Clip(rest), k)
	}
	for _, part := range rest {
		if !slices.ContainsFunc(into.AllOf, func(other rule.Schema) bool { return reflect.DeepEqual(part, other) }) {
			into.AllOf = append(slices.Clip(into.AllOf), part)
		}
	}
}

// tighten moves a bound into a schema if it is stricter. direction is 1 for a lower bound, -1 for an upper one.
func tighten[T int64 | float64](into, bound **T, direction T) {
	if *bound != nil && (*into == nil || **bound*direction > **into*direction) {
		*into = *bound
	}
	*bound = nil
}

// fill moves a keyword into a schema if its place is free, or holds the same.
func fill[T string | []rule.Schema | *rule.Schema](into, keyword *T) {
	var zero T
	if reflect.DeepEqual(*into, zero) || reflect.DeepEqual(*into, *keyword) {
		*into, *keyword = *keyword, zero
	}
}
