// Driftline shows where data has moved from what was recorded, declared or expected.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"driftline/ui/cli"
	_ "driftline/ui/cli/headroom" // for a quick start
)

func main() { os.Exit(run()) }

func run() int {
	// Dying of a closed pipe or a lost terminal would leave temporary files, which may hold rows.
	signal.Ignore(syscall.SIGPIPE)
	stoppers := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		stoppers = append(stoppers, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), stoppers...)
	defer stop()
	// A later signal ends the process even if clean-up is stuck. One that comes at once is
	// the same request: timeout(1) sends its signal to the process and then to its group.
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second/2, stop) })
	return cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}
