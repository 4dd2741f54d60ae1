package main

import (
	"os"
	"os/exec"
	"strings"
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

// These two work only if they are initialised before the clients of the back ends.
func TestEarlyPackagesStartBeforeTheClients(t *testing.T) {
	command := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	command.Env = []string{"HOME=" + t.TempDir(), "GODEBUG=inittrace=1"}
	output, err := command.CombinedOutput()
	before, _, found := strings.Cut(string(output), "init github.com/snowflakedb/gosnowflake/v2 @")
	if err != nil || !found {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, early := range []string{"/headroom @", "/nocache @"} {
		if !strings.Contains(before, early) {
			t.Errorf("%s is initialised too late", strings.Trim(early, "/ @"))
		}
	}
}

func TestOnlyTheProgramChangesTheCollector(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "./ui/cli").Output()
	if err != nil || strings.Contains(string(output), "/headroom") {
		t.Errorf("importing ui/cli must not import headroom: %v", err)
	}
}
