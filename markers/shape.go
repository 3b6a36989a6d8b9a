package markers

// These markers change the schema before any constraint is added.
func init() {
	registerBuiltIn(Marker{
		Name:    "gates",
		Summary: "On a package: declares feature gates, which are off unless --feature-gates turns them on.",
		Example: "+cel:gates=Mirrors;Retries",
		Role:    Setting, Scope: PackageOnly, Effect: DeclaresGates,
		Args: []Arg{{Type: Texts, Required: true, Help: "Their names."}},
	})
	registerBuiltIn(Marker{
		Name:    "gate",
		Summary: "The field or kind exists only while these gates are on, and those after a ! are off. Repeat the marker for \"or\".",
		Example: "+cel:gate=Mirrors;!Retries",
		Role:    Setting, Effect: Gates,
		Args: []Arg{{Type: Texts, Required: true, Names: FeatureGates, Help: "The gates."}},
	})
	registerBuiltIn(Marker{
		Name:    "omit",
		Summary: "Takes the field out of the schema, so that the server drops its value.",
		Example: "+cel:omit:path=optional",
		Role:    Setting, Effect: Omits,
		Args: []Arg{pathModifier, withinModifier, gateModifier},
	})
	registerBuiltIn(Marker{
		Name:    "loosen",
		Summary: "Removes constraints that the field gets from its type, also those on its items or values. Other markers apply afterwards.",
		Example: "+cel:loosen=required,path=key",
		Role:    Setting, Effect: Loosens,
		Args: []Arg{
			{Type: Texts, Required: true, Help: "required, default, rules, listType, or OpenAPI keywords such as pattern."},
			pathModifier, withinModifier, gateModifier,
		},
	})
	registerBuiltIn(Marker{
		Name:    "trimDescriptions",
		Summary: "Cuts the descriptions below the field or type, as crd:maxDescLen does.",
		Example: "+cel:trimDescriptions=20",
		Role:    Setting, Effect: TrimsDescriptions,
		Args: []Arg{{Type: Int, Help: "The bytes to keep. With none, 0."}, pathModifier, withinModifier, gateModifier},
	})
}
