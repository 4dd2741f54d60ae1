// Package testenv finds the servers, peers and files that some tests need.
package testenv

import (
	"os"
	"testing"
)

// Need returns the value of a variable. Without one, the test skips, or fails in CI.
func Need(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		if os.Getenv("CI") != "" {
			t.Fatal(variable + " must be set in CI")
		}
		t.Skip(variable + " is not set; see docs/contributing.md")
	}
	return value
}
