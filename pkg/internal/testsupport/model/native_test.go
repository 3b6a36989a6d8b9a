package model

import (
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// This file models the server's own ratcheting, which is all that a constraint with no guard gets. That depends on
// whether the constraint became a keyword or a rule, which only the emitted schema can tell.

// anchor returns the lowest value that holds all inputs of a mark, which is where its plain rule or keyword stands.
func (c change) anchor(m *mark, scope *change) change {
	if m.when != nil || m.key != "" || m.readsPresence() || m.compares() {
		return *scope
	}
	if c.hasRuleOnHolder() && !c.breaksKeyword(m) {
		return *c.holder
	}
	return c
}

func (j *judge) serverForgives(anchor change, isRule bool) bool {
	switch {
	// Such a write checks all rules, but only the keywords of status.
	case j.statusWrite && !isRule && !anchor.inStatus:
		return true
	// The root holds metadata, which has no schema.
	case j.oldStatusWrite || anchor.restored || anchor.holder == nil:
		return false
	case anchor.list != nil:
		return reflect.DeepEqual(anchor.list.old, anchor.list.new)
	}
	return anchor.correlatesEqual(anchor.old, anchor.new)
}

// correlatesEqual is the server's test for an unchanged value. It pairs entries by their schema, so unknown ones differ.
func (n *node) correlatesEqual(old, v any) bool {
	if _, isObject := v.(object); !isObject && n.kind != mapList || old == nil || v == nil {
		return reflect.DeepEqual(old, v)
	}
	before, after := n.byKey(old), n.byKey(v)
	return reflect.TypeOf(old) == reflect.TypeOf(v) && slices.Equal(keys(before), keys(after)) && !slices.ContainsFunc(keys(after), func(key string) bool {
		return n.child(key) == nil || !n.child(key).correlatesEqual(before[key], after[key])
	})
}

func schemaBelow(s *apiextensionsv1.JSONSchemaProps, name string) *apiextensionsv1.JSONSchemaProps {
	switch {
	case name != "":
		return new(s.Properties[name])
	case s.Items != nil:
		return s.Items.Schema
	}
	return s.AdditionalProperties.Schema
}

// hasPlainRule also looks at the struct, where a field's rule stands if that is cheaper.
func (c change) hasPlainRule() bool {
	return slices.ContainsFunc(c.schema.XValidations, isPlain)
}

func isPlain(r apiextensionsv1.ValidationRule) bool { return !strings.Contains(r.Rule, "oldSelf") }

// hasRuleOnHolder reports whether the rule for an int-or-string stands on its struct, where the server prices it lower.
func (c change) hasRuleOnHolder() bool {
	isAboutField := func(r apiextensionsv1.ValidationRule) bool {
		return isPlain(r) && (r.FieldPath == "."+c.name || r.FieldPath == "['"+c.name+"']")
	}
	return c.kind.in(intOrString, quantity) && c.name != "" && !c.hasPlainRule() &&
		slices.ContainsFunc(c.holder.schema.XValidations, isAboutField)
}

// breaksKeyword reports whether it is a keyword that refuses a value which violates a mark. Some marks become both a
// keyword and a rule, and a node with a rule may have the keyword of another mark.
func (c change) breaksKeyword(m *mark) bool {
	// With no room for its regex, the string side is a keyword beside the rule for the integer side.
	if _, isString := c.new.(string); isString && m.is("intOrString") && m.when != nil && m.over == "" {
		return hasPatternFor(c.name, *c.holder.schema, false)
	}
	if m.when != nil || m.where != nil || m.over != "" || m.key != "" {
		return false
	}
	if m.is("required") {
		return slices.Contains(c.holder.schema.Required, c.name)
	}
	return slices.ContainsFunc(append(slices.Clone(c.schema.AllOf), *c.schema), func(s apiextensionsv1.JSONSchemaProps) bool {
		_, isString := c.new.(string)
		switch m.name {
		case "size":
			is := func(bound any) func(*int64) bool { return func(k *int64) bool { return k != nil && int(*k) == bound } }
			if least, has := m.min.(int); has && length(c.new) < least {
				return slices.ContainsFunc([]*int64{s.MinLength, s.MinItems, s.MinProperties}, is(m.min))
			}
			return slices.ContainsFunc([]*int64{s.MaxLength, s.MaxItems, s.MaxProperties}, is(m.max))
		case "enum":
			// The keyword takes 65 for "A".
			return s.Enum != nil && (c.new != 65 || !slices.Contains(m.values, "A"))
		case "range", "intOrString":
			return !isString && (s.Minimum != nil || s.Maximum != nil)
		case "decodable":
			return strings.HasPrefix(s.Pattern, "^[") || s.Maximum != nil
		case "pattern":
			return s.Pattern == m.values[0]
		case "format":
			return s.Format == m.values[0]
		}
		return false
	})
}

// hasPatternFor reports whether an allOf or anyOf of a struct holds a pattern for one of its fields.
func hasPatternFor(name string, s apiextensionsv1.JSONSchemaProps, inJunctor bool) bool {
	return inJunctor && s.Properties[name].Pattern != "" ||
		slices.ContainsFunc(slices.Concat(s.AllOf, s.AnyOf), func(part apiextensionsv1.JSONSchemaProps) bool { return hasPatternFor(name, part, true) })
}
