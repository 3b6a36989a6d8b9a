package rewrite

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/crdcel/crdcel/pkg/diag"
	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// The cases show what comes of following advice. This shows that a diagnostic's edits follow it in the same way.
func TestEditsGiveWhatFollowingTheAdviceDoes(t *testing.T) {
	cases, followed := testkit.Cases(t), map[string]testkit.Case{}
	for _, c := range cases {
		followed[c.Follows] = c
	}
	cases = slices.DeleteFunc(cases, func(c testkit.Case) bool { return c.With("then") == nil })
	// These have no Go source of one version to follow them in. The scripts do that.
	codes := map[diag.Code]bool{
		diag.CodeLoad: true, diag.CodeOutput: true, diag.CodeNoKinds: true, diag.CodeStale: true, diag.CodeCRDSize: true, diag.CodeVersionBypass: true,
		diag.CodeNeverStored: true, diag.CodeInvalidObject: true, diag.CodeUnknownKind: true, diag.CodeStoredInvalid: true, diag.CodeStoredLocked: true,
		diag.CodeDeprecatedVersion: true, diag.CodeUnknownRelease: true, diag.CodeNoExample: true,
		diag.CodeNeedsPolicy: true, diag.CodePolicyWarning: true, diag.CodeIgnoredKeyword: true,
	}
	withEdits := 0
	for name, g := range testkit.GenerateCases(t, cases) {
		var fixes []*diag.SuggestedFix
		for _, d := range g.Diagnostics {
			if codes[d.Code] = true; d.SuggestedFix != nil {
				fixes = append(fixes, d.SuggestedFix)
			}
		}
		if fixes == nil {
			continue
		}
		withEdits++
		edited, _, err := Sources{}.with(fixes)
		testkit.Must(t, err)
		got := string(slices.Collect(maps.Values(edited))[0])
		if want := strings.Replace(followed[name].Source, followed[name].Group(), g.Group(), 1); got != want {
			t.Errorf("%s: the edits give\n%s\nand following the advice\n%s", name, got, want)
		}
	}
	if withEdits < 20 {
		t.Errorf("only %d cases have edits", withEdits)
	}
	for _, code := range diag.Codes() {
		if !codes[code] {
			t.Errorf("no case follows the advice for %s", code)
		}
	}
}
