//go:build !e2e

package servers

import (
	"testing"

	"github.com/crdcel/crdcel/pkg/internal/testsupport/testkit"
)

// Start returns the server that the tests of this build run against.
func Start(testing.TB) testkit.Server { return Offline{} }
