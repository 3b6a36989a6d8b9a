// Package kube holds what is known about API servers: what each release can do, what a server forgives by itself, and
// what its == can compare. Every other package asks here.
package kube

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/util/version"
)

// Release is a release of Kubernetes, by its minor number.
type Release int

const (
	// Oldest is the first release that ratchets.
	Oldest Release = 30
	// Newest is the release of the libraries that crdcel is built with.
	Newest Release = 37
)

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// Parse reads a version such as 1.32 or v1.32.4. One past Newest counts as Newest.
func Parse(text string) (Release, error) {
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.32", text)
	}
	if parsed.Minor() < uint(Oldest) {
		return 0, fmt.Errorf("%s is too old: %s is the first release that can ratchet", text, Oldest)
	}
	return Release(min(parsed.Minor(), uint(Newest))), nil
}

// Feature is something that servers do from some release on.
type Feature struct{ Since Release }

// Has reports whether the release has a feature.
func (r Release) Has(f Feature) bool { return r >= f.Since }

// The features.
var (
	// BareReservedWords takes self.namespace for self.__namespace__.
	BareReservedWords = Feature{Since: 32}
	// StatusRatcheting ratchets writes to /status.
	StatusRatcheting = Feature{Since: 33}
	// TwoVariableMacros are those such as all(i, x, ...).
	TwoVariableMacros = Feature{Since: 33}
	// NullEquality finds an object that holds a null equal to itself.
	NullEquality = Feature{Since: 34}
	// IntOrStringLength counts maxLength in the estimated cost of an int-or-string.
	IntOrStringLength = Feature{Since: 34}
	// BoundedName estimates metadata.name at 253 characters. 1.34 does not, and 1.35 and 1.36 were not tried.
	BoundedName = Feature{Since: 37}
)

// Floor is the oldest Kubernetes that a CRD must work on.
type Floor struct {
	Release
	// Stated says that the user chose it, so that needing more is an error and not a warning.
	Stated bool
}
