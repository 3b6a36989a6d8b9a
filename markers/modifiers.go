package markers

import "slices"

// Prefix moves a marker from a list or map to what that holds.
type Prefix string

// The prefixes.
const (
	Items  Prefix = "items"
	Some   Prefix = "some"
	Keys   Prefix = "keys"
	Values Prefix = "values"
)

var prefixes = []Prefix{Items, Some, Keys, Values}

// Prefixes returns them all.
func Prefixes() []Prefix { return slices.Clone(prefixes) }

var (
	pathModifier = Arg{
		Name: "path", Type: Text, Names: Members,
		Help: "Acts as if the marker stood on this nested field, for this use of the type only. Steps pass through lists and maps.",
	}
	withinModifier = Arg{
		Name: "within", Type: Text,
		Help: "Acts as if the marker stood on this Go type, wherever that occurs below. path= starts from there.",
	}
	keyModifier  = Arg{Name: "key", Type: Text, Help: "Applies to the entry of a map that has this key, as if that were an optional field."}
	gateModifier = Arg{
		Name: "gate", Type: Texts, Names: FeatureGates,
		Help: "Applies only while these feature gates are on, and those after a ! are off.",
	}
)

// Modifiers returns the arguments that the marker takes because of its role, unless it declares that name itself.
func (m Marker) Modifiers() []Arg {
	if m.Role == Setting {
		return nil
	}
	modifiers := []Arg{
		{Name: "message", Type: Text, Help: "Replaces the default message."},
		pathModifier,
		withinModifier,
		keyModifier,
		{
			Name: "when", Type: Text, Names: Siblings,
			Help: "Applies only while this field is set (a bool: true), or has one of the values in is=.",
		},
		{Name: "is", Type: Texts, Names: ConditionValues, Help: "With when=: the values for which the marker applies."},
		{
			Name: "isNot", Type: Texts, Names: ConditionValues,
			Help: "With when=: the values for which it does not. An unset field has none of them.",
		},
		{Name: "if", Type: Text, Help: "Applies only while this CEL is true. self is the struct where the marker is written."},
		{Name: "where", Type: Text, Help: "Only the items, keys or values for which this CEL is true count. self is one of them."},
		gateModifier,
		{Name: "warn", Type: Bool, Help: "With true, a violation is accepted with a warning. That needs the generator policy."},
	}
	if m.Role != OnUpdate {
		help := "With false, emits the plain rule, with no guard for stored objects."
		modifiers = append(modifiers, Arg{Name: "ratchet", Type: Bool, Help: help})
	}
	return slices.DeleteFunc(modifiers, func(modifier Arg) bool {
		switch name := modifier.Name; {
		case m.Effect == Unrolls:
			return name != "message" && name != "warn" // A schema has one depth, whatever the object holds.
		case m.Effect == Deprecates && (name == "warn" || name == "ratchet"):
			return true
		}
		return slices.ContainsFunc(m.Args, named(modifier.Name))
	})
}
