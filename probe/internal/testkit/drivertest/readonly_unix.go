//go:build unix

package drivertest

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// ReadOnly forbids writing in a t.TempDir for the rest of a test that is not
// parallel. Root may write anywhere, so the process becomes another user meanwhile.
func ReadOnly(t *testing.T, dir string) {
	t.Helper()
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	entries, err := os.ReadDir(dir)
	must(err)
	for _, entry := range entries {
		must(os.Chmod(filepath.Join(dir, entry.Name()), 0o444))
	}
	must(os.Chmod(filepath.Dir(dir), 0o755))
	must(os.Chmod(dir, 0o555))
	t.Cleanup(func() { must(os.Chmod(dir, 0o755)) })
	if os.Geteuid() == 0 {
		const nobody = 65534
		must(syscall.Seteuid(nobody))
		t.Cleanup(func() { must(syscall.Seteuid(0)) })
	}
	if os.WriteFile(filepath.Join(dir, "canary"), nil, 0o644) == nil {
		t.Fatal("the folder is still writable")
	}
}
