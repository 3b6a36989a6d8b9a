package markers

import "github.com/crdcel/crdcel/pkg/rule"

// The planner and the report read these markers; they build no constraints.
func init() {
	Register(Marker{
		Name: "ratchet",
		Summary: "On a field, type or package: makes the XValidation and OneOf markers at and below it ratchet too. " +
			"With =false, turns all guards off there. The nearest setting wins.",
		Example: "+cel:ratchet",
		Role:    Setting,
		Args:    []Arg{{Type: Bool, Help: "false suits an API that has no stored objects yet."}, pathModifier, withinModifier},
	})
	Register(Marker{
		Name: "ratchetItems",
		Summary: "On an atomic or set list with MaxItems: forgives an item while it equals some stored item, " +
			"so that others can be added, edited, removed or reordered.",
		Example: "+cel:ratchetItems",
		Role:    Setting,
		Kinds:   []rule.Kind{rule.List},
		Args:    []Arg{pathModifier, withinModifier},
	})
	Register(Marker{
		Name:    "minKubeVersion",
		Summary: "On a package: the oldest Kubernetes that its CRDs must work on. --min-kube-version overrides it.",
		Example: "+cel:minKubeVersion=1.33",
		Role:    Setting,
		Args:    []Arg{{Type: Text, Required: true, Help: "1.30 or later."}},
	})
	Register(Marker{
		Name:    "ignore",
		Summary: "Waives diagnostics about the field, type or package that it stands on.",
		Example: "+cel:ignore=unguarded-read",
		Role:    Setting,
		Args:    []Arg{{Type: Texts, Required: true, Help: "The diagnostic codes."}},
	})
}
