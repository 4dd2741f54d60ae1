//go:build unix

package ui

import "golang.org/x/sys/unix"

// canSuspend reports whether a shell with job control started the program. Without one, as under
// `ssh -t` or `docker run`, the kernel drops the stop signal and Bubble Tea waits for good to be continued.
func canSuspend() bool {
	session, err := unix.Getsid(0)
	group, _ := unix.Getpgid(0)
	return err == nil && session != group
}
