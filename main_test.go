package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this program on the PATH, for the tests that need a real process.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"driftline": main})
}
