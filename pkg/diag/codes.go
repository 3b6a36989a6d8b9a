package diag

// The codes. docs/diagnostics.md explains each.
const (
	CodeLoad                 Code = "load"
	CodeOutput               Code = "output"
	CodeNoKinds              Code = "no-kinds"
	CodeStale                Code = "stale"
	CodeMarkerSyntax         Code = "marker-syntax"
	CodeMarkerQuotes         Code = "marker-quotes"
	CodeUnknownMarker        Code = "unknown-marker"
	CodeMisplacedMarker      Code = "misplaced-marker"
	CodeRepeatedMarker       Code = "repeated-marker"
	CodeInvalidMarker        Code = "invalid-marker"
	CodePointlessMarker      Code = "pointless-marker"
	CodeScalarMarker         Code = "scalar-marker"
	CodeCELCompile           Code = "cel-compile"
	CodeCELCost              Code = "cel-cost"
	CodeCELVersion           Code = "cel-version"
	CodeUnknownRelease       Code = "unknown-release"
	CodeInvalidRule          Code = "invalid-rule"
	CodeUncorrelatable       Code = "uncorrelatable"
	CodeInvalidDefault       Code = "invalid-default"
	CodeInvalidCRD           Code = "invalid-crd"
	CodeWeakRatchet          Code = "weak-ratchet"
	CodeMessageLost          Code = "message-lost"
	CodeVersionBypass        Code = "version-bypass"
	CodeUnguardedRead        Code = "unguarded-read"
	CodeBypassableTransition Code = "bypassable-transition"
	CodeQuantityOfInt        Code = "quantity-of-int"
	CodeUnreadableBytes      Code = "unreadable-bytes"
	CodeFlawedEquality       Code = "flawed-equality"
	CodeUnknownGate          Code = "unknown-gate"
	CodeMissingField         Code = "missing-field"
	CodeNeverStored          Code = "never-stored"
	CodeCRDSize              Code = "crd-size"
	CodeInvalidObject        Code = "invalid-object"
	CodeUnknownKind          Code = "unknown-kind"
	CodeDeprecatedVersion    Code = "deprecated-version"
	CodeStoredInvalid        Code = "stored-invalid"
	CodeStoredLocked         Code = "stored-locked"
	CodeLostZero             Code = "lost-zero"
	CodeAlwaysWritten        Code = "always-written"
	CodeNeverWritten         Code = "never-written"
	CodeBoundOutsideFormat   Code = "bound-outside-format"
	CodePrunedContent        Code = "pruned-content"
	CodeShadowedField        Code = "shadowed-field"
	CodeWrongFieldType       Code = "wrong-field-type"
	CodeUnknownFormat        Code = "unknown-format"
	CodeIgnoredOnFloor       Code = "ignored-on-floor"
	CodeIgnoredTag           Code = "ignored-tag"
	CodeJoinedText           Code = "joined-text"
	CodeSkippedOnCreate      Code = "skipped-on-create"
	CodeUndecodable          Code = "undecodable"
	CodeZeroRefused          Code = "zero-refused"
	CodeRoundTrip            Code = "round-trip"
	CodeUncheckedIntegers    Code = "unchecked-integers"
	CodeStaleStockMarkers    Code = "stale-stock-markers"
	CodeNoStockMarker        Code = "no-stock-marker"
	CodeNoExample            Code = "no-example"
	CodeNeedsPolicy          Code = "needs-policy"
	CodePolicyWarning        Code = "policy-warning"
	CodeJSONTag              Code = "json-tag"
	CodeEnumMismatch         Code = "enum-mismatch"
	CodeUnlistedConstant     Code = "unlisted-constant"
	CodeOutsideEnum          Code = "outside-enum"
	CodeLoosePattern         Code = "loose-pattern"
	CodeIgnoredKeyword       Code = "ignored-keyword"
	CodeUnreachedDefault     Code = "unreached-default"
	CodeCustomMarshaler      Code = "custom-marshaler"
)

// Codes returns every code. Later releases add some.
func Codes() []Code {
	return []Code{
		CodeLoad, CodeOutput, CodeNoKinds, CodeStale, CodeMarkerSyntax,
		CodeMarkerQuotes, CodeUnknownMarker, CodeMisplacedMarker, CodeRepeatedMarker, CodeInvalidMarker,
		CodePointlessMarker, CodeScalarMarker, CodeCELCompile, CodeCELCost, CodeCELVersion, CodeUnknownRelease,
		CodeInvalidRule, CodeUncorrelatable, CodeInvalidDefault, CodeInvalidCRD, CodeWeakRatchet,
		CodeMessageLost, CodeVersionBypass, CodeUnguardedRead, CodeBypassableTransition, CodeQuantityOfInt,
		CodeUnreadableBytes, CodeFlawedEquality, CodeUnknownGate, CodeMissingField, CodeNeverStored,
		CodeCRDSize, CodeInvalidObject, CodeUnknownKind, CodeDeprecatedVersion, CodeStoredInvalid, CodeStoredLocked,
		CodeLostZero, CodeAlwaysWritten, CodeNeverWritten, CodeBoundOutsideFormat,
		CodePrunedContent, CodeShadowedField, CodeWrongFieldType, CodeUnknownFormat,
		CodeIgnoredOnFloor, CodeIgnoredTag, CodeJoinedText, CodeSkippedOnCreate,
		CodeUndecodable, CodeZeroRefused, CodeRoundTrip, CodeUncheckedIntegers,
		CodeStaleStockMarkers, CodeNoStockMarker, CodeNoExample, CodeNeedsPolicy, CodePolicyWarning,
		CodeJSONTag, CodeEnumMismatch, CodeUnlistedConstant, CodeOutsideEnum, CodeLoosePattern,
		CodeIgnoredKeyword, CodeUnreachedDefault, CodeCustomMarshaler,
	}
}
