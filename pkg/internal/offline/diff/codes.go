package diff

import "github.com/crdcel/crdcel/pkg/diag"

// Code names a kind of finding. Codes are stable across releases.
type Code = diag.Code

// The codes. docs/diff.md explains each.
const (
	NewRule                Code = "new-rule"
	ChangedRule            Code = "changed-rule"
	NarrowerEnum           Code = "narrower-enum"
	TighterBound           Code = "tighter-bound"
	ChangedPattern         Code = "changed-pattern"
	ChangedFormat          Code = "changed-format"
	ChangedJunctor         Code = "changed-junctor"
	NowRequired            Code = "now-required"
	ChangedType            Code = "changed-type"
	ChangedListType        Code = "changed-list-type"
	FailingDefault         Code = "failing-default"
	ChangedDefault         Code = "changed-default"
	RemovedField           Code = "removed-field"
	NeverStored            Code = "never-stored"
	NewVersion             Code = "new-version"
	RemovedVersion         Code = "removed-version"
	NoSchema               Code = "no-schema"
	ChangedSubresource     Code = "changed-subresource"
	RemovedSelectableField Code = "removed-selectable-field"
	RemovedName            Code = "removed-name"
	RenamedKind            Code = "renamed-kind"
	ChangedScope           Code = "changed-scope"
	RemovedCRD             Code = "removed-crd"
	NewPolicyRule          Code = "new-policy-rule"
)

// CodeNames returns every code as a word.
func CodeNames() []string {
	var names []string
	for _, c := range []Code{
		NewRule, ChangedRule, NarrowerEnum, TighterBound, ChangedPattern, ChangedFormat, ChangedJunctor, NowRequired,
		ChangedType, ChangedListType, FailingDefault, ChangedDefault, RemovedField, NeverStored, NewVersion, RemovedVersion,
		NoSchema, ChangedSubresource, RemovedSelectableField, RemovedName, RenamedKind, ChangedScope, RemovedCRD, NewPolicyRule,
	} {
		names = append(names, string(c))
	}
	return names
}
