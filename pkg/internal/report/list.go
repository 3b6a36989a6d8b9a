// Package report collects, filters and prints diagnostics.
package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/crdcel/crdcel/pkg/diag"
)

// List collects diagnostics. It is not safe for concurrent use.
type List []diag.Diagnostic

// Errorf adds an error. The result stays valid until the next addition, for setting Fix and Caret.
func (l *List) Errorf(at diag.Position, c diag.Code, format string, args ...any) *diag.Diagnostic {
	return l.Addf(diag.Error, at, c, format, args...)
}

// Warnf adds a warning, as Errorf adds an error.
func (l *List) Warnf(at diag.Position, c diag.Code, format string, args ...any) *diag.Diagnostic {
	return l.Addf(diag.Warning, at, c, format, args...)
}

// Addf adds a diagnostic of the given severity, as Errorf adds an error.
func (l *List) Addf(severity diag.Severity, at diag.Position, c diag.Code, format string, args ...any) *diag.Diagnostic {
	*l = append(*l, diag.Diagnostic{Position: at, Severity: severity, Code: c, Message: fmt.Sprintf(format, args...)})
	return &(*l)[len(*l)-1]
}

// HasErrors reports whether any diagnostic is an error.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d diag.Diagnostic) bool { return d.Severity == diag.Error })
}

// ErrorCount returns how many diagnostics are errors.
func (l List) ErrorCount() (count int) {
	for _, d := range l {
		if d.Severity == diag.Error {
			count++
		}
	}
	return count
}

// OtherErrors returns the end of a summary, for the errors that its counts do not show.
func OtherErrors(count int) string {
	switch count {
	case 0:
		return ""
	case 1:
		return "; 1 other error"
	}
	return fmt.Sprintf("; %d other errors", count)
}

// Policy is what the user said about diagnostics.
type Policy struct {
	Strict bool
	Ignore []diag.Code
	// Waived reports whether the source itself waives a diagnostic. It may be nil.
	Waived func(diag.Diagnostic) bool
}

// Filter returns the diagnostics that the policy leaves, with the severity that it gives them.
func (l List) Filter(policy Policy) List {
	kept := make(List, 0, len(l))
	for _, d := range l {
		if waivable(d.Code) && (slices.Contains(policy.Ignore, d.Code) || policy.Waived != nil && policy.Waived(d)) {
			continue
		}
		if policy.Strict {
			d.Severity = diag.Error
		}
		kept = append(kept, d)
	}
	return kept
}

// Finalize returns the diagnostics that the policy leaves, sorted, and once for each cause.
func (l List) Finalize(policy Policy) List {
	kept := l.Filter(Policy{Ignore: policy.Ignore, Waived: policy.Waived})
	slices.SortFunc(kept, func(a, b diag.Diagnostic) int {
		return cmp.Or(
			ComparePositions(a.Position, b.Position), cmp.Compare(a.Code, b.Code), cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(len(boundsOf(b)), len(boundsOf(a))), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Fix, b.Fix))
	})
	return fold(slices.CompactFunc(kept, sameCause)).Filter(Policy{Strict: policy.Strict})
}

// sameCause folds the reports that one marker causes at each use of its type.
func sameCause(a, b diag.Diagnostic) bool {
	if a.Position != b.Position || a.Code != b.Code {
		return false
	}
	// Two CRDs that use the type may each need bounds of their own.
	if boundsOf(a) != nil && boundsOf(b) != nil && !slices.Equal(boundsOf(a), boundsOf(b)) {
		return false
	}
	return a.Message == b.Message || a.Line > 0 && a.Code != diag.CodeLoad && a.Code != diag.CodeInvalidCRD
}

// boundsOf returns the edits with which a diagnostic adds bounds, or nil.
func boundsOf(d diag.Diagnostic) []diag.TextEdit {
	if d.SuggestedFix == nil || !d.SuggestedFix.AddsBounds {
		return nil
	}
	return d.SuggestedFix.Edits
}

// ComparePositions orders positions by file, line and column.
func ComparePositions(a, b diag.Position) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
