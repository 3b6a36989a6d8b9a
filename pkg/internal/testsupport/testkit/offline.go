//go:build !e2e

package testkit

import "testing"

// Start returns the server that the tests of this build run against.
func Start(testing.TB) Server { return Offline{} }
