package cli

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/output/saved"
	"driftline/ui/internal/output/watchlog"
)

// runChecks gives cmd the flag --watch, and has it check what is at a path once, or until it is stopped.
func (f *checkFlags) runChecks(cmd *cobra.Command, pathOf func(args []string) string) {
	pause := cmd.Flags().Duration("watch", 0,
		"check again this `DURATION` after each check, such as 60s, and print each change of verdict")
	once := f.sweep.run(func(cmd *cobra.Command, a *app.App, args []string) error {
		return f.check(cmd, a, pathOf(args))
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		switch path := pathOf(args); {
		case !cmd.Flags().Changed("watch"):
			return once(cmd, args)
		case *pause <= 0:
			return errors.New("--watch must be a positive duration, such as 60s")
		case saved.IsReport(path) && !catalog.IsDBTArtifact(path) && !catalog.IsODCS(path):
			return failWith(1, fmt.Errorf("%s cannot be watched, because a saved report never changes; "+
				"name the project's folder", path))
		default:
			return f.watchProject(cmd, path, *pause)
		}
	}
}

// watchProject ends only if it is interrupted, if its first check fails to start or if stdout cannot be written.
// Each check finds the files anew and has an app of its own, so nothing stays open in between.
func (f *checkFlags) watchProject(cmd *cobra.Command, path string, pause time.Duration) error {
	ctx, notes := cmd.Context(), &newNotes{out: cmd.ErrOrStderr()}
	log := watchlog.New(cmd.OutOrStdout(), f.asJSON)
	cmd.SetErr(notes)
	for first := true; ; first = false {
		cmd.SetContext(probe.GuardOutputs(ctx))
		check := f.sweep.run(func(cmd *cobra.Command, a *app.App, _ []string) error {
			return f.checkInto(log, cmd, a, path, first)
		})
		if err := check(cmd, nil); err != nil {
			return err
		}
		notes.nextCheck()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// checkInto adds one check to a log. What would end the first is only reported of a later one, since it may pass.
func (f *checkFlags) checkInto(log *watchlog.Log, cmd *cobra.Command, a *app.App, path string, first bool) error {
	r, err := f.reportOn(cmd, a, path)
	switch {
	case err != nil && (first || cmd.Context().Err() != nil):
		return failWith(1, err)
	case err != nil:
		err = log.Failure(time.Now(), withoutSecrets(cmd, err.Error()))
	default:
		// The files come first, so that whoever acts on an event finds them up to date.
		if _, err := f.reports.write(cmd, r); err != nil && first {
			return failWith(1, err)
		} else if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Warning:", plain.Escape(withoutSecrets(cmd, err.Error())))
		}
		err = log.Result(time.Now(), r)
	}
	if err != nil {
		return failWith(1, err)
	}
	return nil
}

// newNotes passes on what the check before this one did not say too.
type newNotes struct {
	out io.Writer

	mu               sync.Mutex
	said, saidBefore map[string]bool
}

func (n *newNotes) Write(note []byte) (int, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.said == nil {
		n.said = map[string]bool{}
	}
	n.said[string(note)] = true
	if n.saidBefore[string(note)] {
		return len(note), nil
	}
	return n.out.Write(note)
}

func (n *newNotes) nextCheck() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.saidBefore, n.said = n.said, nil
}
