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
	CodeStoredInvalid        Code = "stored-invalid"
	CodeStoredLocked         Code = "stored-locked"
)

// Codes returns every code. Later releases add some.
func Codes() []Code {
	return []Code{
		CodeLoad, CodeOutput, CodeNoKinds, CodeStale, CodeMarkerSyntax,
		CodeMarkerQuotes, CodeUnknownMarker, CodeMisplacedMarker, CodeRepeatedMarker, CodeInvalidMarker,
		CodePointlessMarker, CodeScalarMarker, CodeCELCompile, CodeCELCost, CodeCELVersion,
		CodeInvalidRule, CodeUncorrelatable, CodeInvalidDefault, CodeInvalidCRD, CodeWeakRatchet,
		CodeMessageLost, CodeVersionBypass, CodeUnguardedRead, CodeBypassableTransition, CodeQuantityOfInt,
		CodeUnreadableBytes, CodeFlawedEquality, CodeUnknownGate, CodeMissingField, CodeNeverStored,
		CodeCRDSize, CodeInvalidObject, CodeUnknownKind, CodeStoredInvalid, CodeStoredLocked,
	}
}
