package schema

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/util/version"
)

// Kube is a release of Kubernetes, by its minor number.
type Kube int

// The releases at which the server's behaviour changes in a way that matters here.
const (
	// OldestKube is the first release that ratchets.
	OldestKube Kube = 30
	// BareKeywordsKube is the first that takes self.namespace for self.__namespace__.
	BareKeywordsKube Kube = 32
	// StatusRatchetKube is the first that ratchets writes to /status, and that has all(i, x, ...).
	StatusRatchetKube Kube = 33
	// IntOrStringLengthKube is the first that counts maxLength when it estimates the cost of an int-or-string.
	IntOrStringLengthKube Kube = 34
	// NewestKube is the release of the libraries that crdcel is built with.
	NewestKube Kube = 37
)

func (k Kube) String() string { return "1." + strconv.Itoa(int(k)) }

// ParseKube reads a version floor such as 1.32 or v1.32.4.
func ParseKube(text string) (Kube, error) {
	parsed, err := version.ParseGeneric(text)
	if err != nil || parsed.Major() != 1 {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.32", text)
	}
	if parsed.Minor() < uint(OldestKube) {
		return 0, fmt.Errorf("%s is too old: %s is the first release that can ratchet", text, OldestKube)
	}
	return Kube(min(parsed.Minor(), uint(NewestKube))), nil
}

// Floor is the oldest Kubernetes that a CRD must work on.
type Floor struct {
	Kube Kube
	// Stated says that the user chose it, so that needing more is an error and not a warning.
	Stated bool
}

// Floor returns the version's floor. An override that is not 0 wins over the package's marker.
func (v *Version) Floor(override Kube) Floor {
	if override != 0 {
		return Floor{Kube: override, Stated: true}
	}
	if m := v.Package.Setting("minKubeVersion"); m != nil {
		if kube, err := ParseKube(m.Use.Text("")); err == nil {
			return Floor{Kube: kube, Stated: true}
		}
	}
	return Floor{Kube: OldestKube}
}
