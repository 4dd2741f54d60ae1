package main

import (
	"os"
	"os/exec"
	"testing"
)

// Snowflake's client makes a cache folder in any program that links it, unless it is stopped in time.
func TestStartingCreatesNothing(t *testing.T) {
	home := t.TempDir()
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	command.Env = []string{"HOME=" + home, "XDG_CACHE_DIR=" + home}
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if created, _ := os.ReadDir(home); len(created) > 0 {
		t.Errorf("starting created %v", created)
	}
}
