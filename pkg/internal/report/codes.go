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

// CodeNames returns every code as a word.
func CodeNames() []string {
	var names []string
	for _, c := range diag.Codes() {
		names = append(names, string(c))
	}
	return names
}
