// Driftline shows where data has moved from what was recorded, declared or expected.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"driftline/ui/cli"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process even if clean-up is stuck.
	context.AfterFunc(ctx, stop)
	return cli.Run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
}
