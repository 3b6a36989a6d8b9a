package report

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// The diagnostic codes. docs/diagnostics.md explains each.
var (
	Load               = code("load")
	Output             = code("output")
	NoKinds            = code("no-kinds")
	Stale              = code("stale")
	MarkerSyntax       = code("marker-syntax")
	MarkerQuotes       = code("marker-quotes")
	UnknownMarker      = code("unknown-marker")
	MisplacedMarker    = code("misplaced-marker")
	RepeatedMarker     = code("repeated-marker")
	InvalidMarker      = code("invalid-marker")
	PointlessMarker    = code("pointless-marker")
	ScalarMarker       = code("scalar-marker")
	CELCompile         = code("cel-compile")
	CELCost            = code("cel-cost")
	CELVersion         = code("cel-version")
	InvalidRule        = code("invalid-rule")
	Uncorrelatable     = code("uncorrelatable")
	InvalidDefault     = code("invalid-default")
	InvalidCRD         = code("invalid-crd")
	WeakRatchet        = code("weak-ratchet")
	MessageLost        = code("message-lost")
	VersionBypass      = code("version-bypass")
	UnguardedRead      = code("unguarded-read")
	RemovableImmutable = code("bypassable-transition")
	QuantityOfInt      = code("quantity-of-int")
	CRDSize            = code("crd-size")
	InvalidObject      = code("invalid-object")
	UnknownKind        = code("unknown-kind")
	StoredInvalid      = code("stored-invalid")
	StoredLocked       = code("stored-locked")
)

// Codes lists every code.
var Codes []diag.Code

func code(name diag.Code) diag.Code {
	Codes = append(Codes, name)
	return name
}

// waivable reports whether there is still a whole result once problems of this code are ignored.
func waivable(c diag.Code) bool {
	return c != Load && c != Output
}

// ParseCodes reads the codes that a user asks to ignore.
func ParseCodes(names []string) ([]diag.Code, error) {
	known := make([]string, len(Codes))
	for i, c := range Codes {
		known[i] = string(c)
	}
	codes := make([]diag.Code, len(names))
	for i, name := range names {
		if codes[i] = diag.Code(name); !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not a diagnostic code%s", name, rule.DidYouMean(name, known))
		}
		if !waivable(codes[i]) {
			return nil, fmt.Errorf("%s cannot be ignored: there is no whole result after it", name)
		}
	}
	return codes, nil
}
