package markers

import (
	"fmt"

	"github.com/crdcel/crdcel/pkg/rule"
)

// imageFormat says what distribution/reference's ParseNormalizedNamed does, with which the kubelet reads an image.
func imageFormat() rule.Constraint {
	const (
		registry = `([a-zA-Z\d]+((-+|\.)[a-zA-Z\d]+)*|\[[\da-fA-F:]+\])(:\d+)?/`
		path     = `[a-z\d]+(([._/]|__|-+)[a-z\d]+)*`
		tag      = `:\w[\w.-]{0,127}`
		digest   = `@sha(256:[\da-f]{64}|384:[\da-f]{96}|512:[\da-f]{128})`
		// The library takes 255 characters, but counts the "library/" that it puts before a name such as busybox.
		shortName = `^[^@]{1,247}(:[\w.-]+)?(@|$)`
		// 64 hex digits are the ID of an image, and not its name.
		isNoID  = `[^\da-f]|^.{0,63}$|.{65}`
		longest = int64(247 + len(":") + 128 + len("@sha512:") + 128)
	)
	return matchingAll(longest, "must be an image reference such as busybox or registry.example.com/team/app:1.2",
		"^("+registry+")?"+path+"("+tag+")?("+digest+")?$", shortName, isNoID)
}

const (
	longestVersion = 256
	versionMessage = "must be a semantic version such as 1.2.3 or 2.0.0-rc.1"
)

// semverFormat says what semver.org does. Go's parsers keep a number in 64 bits, which hold any of 19 digits.
func semverFormat() rule.Constraint {
	const (
		number     = `0|[1-9]\d{0,18}`
		preRelease = `(` + number + `|\d*[-a-zA-Z][-a-zA-Z\d]*)`
		build      = `[-a-zA-Z\d]+`
	)
	return matchingAll(longestVersion, versionMessage,
		fmt.Sprintf(`^(%[1]s)(\.(%[1]s)){2}(-%[2]s(\.%[2]s)*)?(\+%[3]s(\.%[3]s)*)?$`, number, preRelease, build))
}
