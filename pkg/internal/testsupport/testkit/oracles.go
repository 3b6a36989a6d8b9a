package testkit

import (
	// An image's digest parses only if its hash is linked.
	_ "crypto/sha256"
	_ "crypto/sha512"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/blang/semver/v4"
	"github.com/distribution/reference"
	"github.com/robfig/cron/v3"
	"k8s.io/apimachinery/pkg/util/validation"
)

// IsCron reports whether a CronJob takes a schedule.
func IsCron(text string) bool {
	if strings.Contains(text, "TZ") {
		return false // The parser panics on some of these, and a CronJob refuses all.
	}
	_, err := cron.ParseStandard(text)
	return err == nil
}

// IsImage reports whether the kubelet can read an image reference.
func IsImage(text string) bool {
	_, err := reference.ParseNormalizedNamed(text)
	return err == nil
}

// IsSemver reports whether the library that Kubernetes uses parses a version.
func IsSemver(text string) bool {
	_, err := semver.Parse(text)
	return err == nil
}

// IsHost reports whether text is an IP address, or a name that both Kubernetes and Go's resolver take.
func IsHost(text string) bool {
	if address, err := netip.ParseAddr(text); err == nil {
		return address.Zone() == ""
	}
	isLong := func(label string) bool { return len(label) > validation.DNS1123LabelMaxLength }
	return len(validation.IsDNS1123Subdomain(text)) == 0 && strings.Trim(text, "0123456789.") != "" &&
		!slices.ContainsFunc(strings.Split(text, "."), isLong)
}

// IsHostPort reports whether text is what net.JoinHostPort makes of a host and a port.
func IsHostPort(text string) bool {
	host, port, err := net.SplitHostPort(text)
	number, _ := strconv.Atoi(port)
	return err == nil && IsHost(host) && len(validation.IsValidPortNum(number)) == 0 && net.JoinHostPort(host, strconv.Itoa(number)) == text
}

// IsTimeOfDay reports whether text is how Go writes an hour and a minute.
func IsTimeOfDay(text string) bool {
	parsed, err := time.Parse("15:04", text)
	return err == nil && parsed.Format("15:04") == text
}
