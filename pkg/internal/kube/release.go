// Package kube holds what is known about API servers: what each release can do, what a server forgives by itself, and
// what its == can compare. Every other package asks here.
package kube

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/crdcel/crdcel/markers"
)

// Release is a release of Kubernetes, by its minor number.
type Release int

const (
	// Oldest is the first release that ratchets.
	Oldest Release = 30
	// Libraries is the release of the code that crdcel is built with, and so of its offline server.
	Libraries Release = 37
	// Newest is the last release that is known.
	Newest Release = 38
)

func (r Release) String() string { return "1." + strconv.Itoa(int(r)) }

// FloorMarker returns the marker that makes the release the floor of a package.
func (r Release) FloorMarker() string {
	return markers.New("minKubeVersion").With("", r.String()).String()
}

// Compatibility returns the version by which a server of this release picks the formats and CEL libraries for a new CRD.
// That is the release before it, so that a cluster can be rolled back.
func (r Release) Compatibility() *version.Version { return version.MajorMinor(1, uint(r-1)) }

// Parse reads a version such as 1.32 or v1.32.4. One past Newest counts as Newest, and PastNewest then has a warning.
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

// PastNewest returns the warning for a floor that is newer than every known release, or else "".
func PastNewest(floor string) string {
	if parsed, err := version.ParseGeneric(floor); err != nil || parsed.Minor() <= uint(Newest) {
		return ""
	}
	return fmt.Sprintf("crdcel knows Kubernetes up to %s, so it checks for that release and not for %s", Newest, floor)
}

// Onward returns the release and all later ones.
func (r Release) Onward() Releases {
	var all Releases
	for ; r <= Newest; r++ {
		all = append(all, r)
	}
	return all
}

// Releases are in ascending order.
type Releases []Release

// Where returns the releases for which a test holds.
func (rs Releases) Where(holds func(Release) bool) Releases {
	return slices.DeleteFunc(slices.Clone(rs), func(r Release) bool { return !holds(r) })
}

// String joins neighbours, as in "1.30 to 1.32 and 1.37".
func (rs Releases) String() string {
	var runs []string
	for first := 0; first < len(rs); {
		last := first
		for last+1 < len(rs) && rs[last+1] == rs[last]+1 {
			last++
		}
		run := rs[first].String()
		if last > first {
			run += " to " + rs[last].String()
		}
		runs, first = append(runs, run), last+1
	}
	return strings.Join(runs, " and ")
}

// Feature is something that servers do from some release on.
type Feature struct{ Since Release }

// Has reports whether the release has a feature.
func (r Release) Has(f Feature) bool { return r >= f.Since }

// The features.
var (
	// FormatChecks refuses a literal format string that does not suit its arguments.
	FormatChecks = Feature{Since: 31}
	// OptionalTypeName takes optional_type as the name of a type.
	OptionalTypeName = Feature{Since: 31}
	// SelectableFields keeps a version's selectableFields, and takes them in field selectors.
	SelectableFields = Feature{Since: 31}
	// ComputedFormats takes a format string that is no literal. Without it, FormatChecks panics on one.
	ComputedFormats = Feature{Since: 32}
	// BareReservedWords takes self.namespace for self.__namespace__.
	BareReservedWords = Feature{Since: 32}
	// LibraryEquality gives == on quantities, URLs, IPs and CIDRs a finite estimated cost.
	LibraryEquality = Feature{Since: 32}
	// IndexOfInEmpty takes indexOf on an empty string. Without it, that is an error.
	IndexOfInEmpty = Feature{Since: 32}
	// OptionalLists are first(), last(), optional.unwrap() and unwrapOpt().
	OptionalLists = Feature{Since: 33}
	// TrackedSizes estimates the size of an optional scalar, of dyn(x) and of a literal's items, and finds
	// a macro's variable in the schema in another way.
	TrackedSizes = Feature{Since: 33}
	// StatusRatcheting ratchets writes to /status.
	StatusRatcheting = Feature{Since: 33}
	// TwoVariableMacros are those such as all(i, x, ...).
	TwoVariableMacros = Feature{Since: 33}
	// NullEquality finds an object that holds a null equal to itself.
	NullEquality = Feature{Since: 34}
	// LastIndexOfInEmpty is IndexOfInEmpty for lastIndexOf.
	LastIndexOfInEmpty = Feature{Since: 34}
	// IntOrStringLength counts maxLength in the estimated cost of an int-or-string.
	IntOrStringLength = Feature{Since: 34}
	// NumberFormats holds numbers, and their bounds, to the formats int32 and float.
	NumberFormats = Feature{Since: 36}
	// SetEquality compares sets by the values of their items.
	SetEquality = Feature{Since: 37}
	// BoundedName estimates metadata.name at 253 characters.
	BoundedName = Feature{Since: 37}
	// QuotedFields takes a field's name in backticks.
	QuotedFields = Feature{Since: 37}
	// GlobalMatchesCost prices matches(x, re) as it does x.matches(re), and not at 1.
	GlobalMatchesCost = Feature{Since: 37}
	// NoIntToDuration refuses duration(1).
	NoIntToDuration = Feature{Since: 37}
	// LateSizes estimates the operands of a call only after all have been visited, so that they can take each other's
	// size, and gives a field of a computed value none. It knows the size of a type, and of the parts of a URL.
	LateSizes = Feature{Since: 38}
)

// Floor is the oldest Kubernetes that a CRD must work on.
type Floor struct {
	Release
	// Stated says that the user chose it, so that needing more is an error and not a warning.
	Stated bool
}
