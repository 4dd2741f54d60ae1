// Package headroom gives both heaps, Go's and C's, room to grow. The clients of the back ends allocate
// enough as they load to start a garbage collection, which would take a fifth of a short run.
//
// It changes the whole process, so only a main package imports it. The language
// initialises the packages that are ready in the order of their paths, so this
// runs before the clients do. A test of the program holds that.
package headroom

import (
	"os"
	"runtime"
	"runtime/debug"
)

// ballast counts as live, so that a small heap is not collected every few megabytes. Nothing is written to it.
var ballast []byte

func init() {
	if os.Getenv("GOGC") == "" {
		usual := debug.SetGCPercent(800) // which also scales the heap of 4 MB at which the first one starts
		runtime.AddCleanup(new([64]byte), func(percent int) {
			ballast = make([]byte, 24<<20)
			runtime.KeepAlive(ballast)
			debug.SetGCPercent(percent)
		}, usual)
	}
}
