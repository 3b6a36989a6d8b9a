package markers

import "github.com/crdcel/crdcel/pkg/rule"

// These markers have only an effect; they build no constraints.
func init() {
	registerBuiltIn(Marker{
		Name: "ratchet",
		Summary: "On a field, type or package: makes the XValidation and OneOf markers at and below it ratchet too. " +
			"With =false, turns all guards off there. The nearest setting wins.",
		Example: "+cel:ratchet",
		Role:    Setting, Scope: Anywhere, Effect: SetsRatchet,
		Args: []Arg{{Type: Bool, Help: "false suits an API that has no stored objects yet."}, pathModifier, withinModifier, gateModifier},
	})
	registerBuiltIn(Marker{
		Name: "ratchetItems",
		Summary: "On an atomic or set list with MaxItems: forgives an item while it equals some stored item, " +
			"so that others can be added, edited, removed or reordered.",
		Example: "+cel:ratchetItems",
		Role:    Setting, Effect: RatchetsItems,
		Kinds: []rule.Kind{rule.List},
		Args:  []Arg{pathModifier, withinModifier, gateModifier},
	})
	registerBuiltIn(Marker{
		Name:    "minKubeVersion",
		Summary: "On a package: the oldest Kubernetes that its CRDs must work on. --min-kube-version overrides it.",
		Example: "+cel:minKubeVersion=1.33",
		Role:    Setting, Scope: PackageOnly, Effect: SetsFloor,
		Args: []Arg{{Type: Text, Required: true, Help: "1.30 or later."}},
	})
	registerBuiltIn(Marker{
		Name: "describe",
		Summary: "On a field, type or package: ends each description at and below it with the field's constraints, in words. " +
			"The nearest setting wins.",
		Example: "+cel:describe",
		Role:    Setting, Scope: Anywhere, Effect: Describes,
		Args: []Arg{{Type: Bool, Help: "false turns it off."}},
	})
	registerBuiltIn(Marker{
		Name:    "stockMarkers",
		Summary: "On a package whose types others import: lint --fix keeps stock markers beside the +cel: ones, for their controller-gen.",
		Example: "+cel:stockMarkers",
		Role:    Setting, Scope: PackageOnly, Effect: KeepsStockMarkers,
	})
	registerBuiltIn(Marker{
		Name:    "generated",
		Summary: "lint --fix writes this line above the stock markers that it keeps. crdcel reads no marker after it.",
		Example: "+cel:generated",
		Role:    Setting, Effect: StartsGenerated,
	})
	registerBuiltIn(Marker{
		Name:    "ignore",
		Summary: "Waives diagnostics about the field, type or package that it stands on.",
		Example: "+cel:ignore=unguarded-read",
		Role:    Setting, Scope: Anywhere, Effect: Waives,
		Args: []Arg{{Type: Texts, Required: true, Names: DiagnosticCodes, Help: "The diagnostic codes."}},
	})
}
