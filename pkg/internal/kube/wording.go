package kube

// The changes in how a refusal is worded.
var (
	// StatusInPaths starts the path of an OpenAPI error in a status write with status.
	StatusInPaths = Feature{Since: 31}
	// LengthInBytes says "may not be more than 2 bytes" for maxLength.
	LengthInBytes = Feature{Since: 32}
	// SingularUnits says "1 item" and "1 byte".
	SingularUnits = Feature{Since: 34}
	// ValuesAsJSON shows a refused list, map or null as JSON, and not as Go would.
	ValuesAsJSON = Feature{Since: 34}
	// ValuesInRuleErrors shows the scalar that a rule refuses, where earlier releases name the type that it is on.
	ValuesInRuleErrors = Feature{Since: 35}
	// NumberFormatErrors adds a second error to that for a fraction where an integer belongs.
	NumberFormatErrors = Feature{Since: 36}
	// LabelTerms speaks of label keys and bytes in the errors about metadata.
	LabelTerms = Feature{Since: 35}
	// TooFewErrors says "Too short" for minLength, and "Too few" for minItems and minProperties.
	TooFewErrors = Feature{Since: 38}
)
