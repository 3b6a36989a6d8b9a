package report

import (
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/rule"
)

// waivable reports whether there is still a whole result once problems of this code are ignored.
func waivable(c diag.Code) bool {
	return c != diag.CodeLoad && c != diag.CodeOutput
}

// ParseCodes reads the codes that a user asks to ignore: those of diagnostics, or of some more.
func ParseCodes(names []string, more ...string) ([]diag.Code, error) {
	known := append(CodeNames(), more...)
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

// optIn are the warnings that also fire on idiomatic code, and so are off until they are asked for.
var optIn = []diag.Code{
	diag.CodeUndecodable, diag.CodeZeroRefused, diag.CodeRoundTrip, diag.CodeUncheckedIntegers,
	diag.CodeUnlistedConstant, diag.CodeUnreachedDefault,
}

const allOptIn = "all"

// ParseEnabled reads the codes that a user asks to turn on. One that is on by default is taken too, so that a later
// release can turn a warning on without breaking those who name it.
func ParseEnabled(names []string) ([]diag.Code, error) {
	var codes []diag.Code
	for _, name := range names {
		switch {
		case name == allOptIn:
			codes = append(codes, optIn...)
		case slices.Contains(CodeNames(), name):
			codes = append(codes, diag.Code(name))
		default:
			return nil, fmt.Errorf("%q is not %s%s", name, rule.Words(OptInNames(), "or"), rule.DidYouMean(name, OptInNames()))
		}
	}
	return codes, nil
}

// OptInNames returns the words that turn warnings on.
func OptInNames() []string { return append(words(optIn), allOptIn) }

// CodeNames returns every code as a word.
func CodeNames() []string { return words(diag.Codes()) }

func words(codes []diag.Code) []string {
	var names []string
	for _, c := range codes {
		names = append(names, string(c))
	}
	return names
}
