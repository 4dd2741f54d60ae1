package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
)

type connectionTestRun struct {
	options probe.Options
	dbt     dbtProjectFlags
	asJSON  bool
}

func newTestConnectionCommand() *cobra.Command {
	r := &connectionTestRun{}
	cmd := &cobra.Command{
		Use:     "test-connection [SOURCE | PATH]...",
		Short:   "Test each step of reading a source, and say which one fails",
		GroupID: groupProject,
		Long: `Go through each step that reading a source takes: resolve, connect, TLS, sign in,
list, describe and read a row. The first that fails says why, and what to grant.
A server that can compare rows itself is also tried on some whose answer is known.
Nothing is written, and no row is shown.

SOURCE is named as for diff. If a database has no #table, its first table is
tried. PATH is a project's folder or one of its files, and each connection that
it names is tested. The default is the working folder.

Exits 0 if every step passed, 2 if one failed, and 1 if there is nothing to test.`,
		Example: `  driftline test-connection 'postgres://app@db/shop#orders'
  driftline test-connection 'snowflake://me@acct/SHOP?authenticator=externalbrowser'
  driftline test-connection sqlload.toml --json`,
		RunE: r.run,
	}
	cmd.Flags().BoolVar(&r.asJSON, "json", false, "print one JSON document")
	cmd.Flags().DurationVar(&r.options.Timeout, "timeout", probe.DefaultTimeout,
		"give up on a step after this `DURATION`, such as 2s")
	r.dbt.addTo(cmd)
	return cmd
}

func (r *connectionTestRun) run(cmd *cobra.Command, args []string) error {
	if r.options.Timeout <= 0 {
		return fmt.Errorf("--timeout must be above zero, not %s", r.options.Timeout)
	}
	if len(args) == 0 {
		args = []string{"."}
	}
	var tests []app.ConnectionTest
	for _, arg := range args {
		found, err := r.find(cmd.Context(), arg)
		if err != nil {
			return failWith(1, err)
		}
		tests = append(tests, found...)
	}
	tests, err := app.New(r.options).TestConnections(cmd.Context(), tests)
	switch {
	case err != nil:
	case r.asJSON:
		err = console.WriteJSON(cmd.OutOrStdout(), console.ConnectionsDocument(tests))
	default:
		err = console.ConnectionsText(cmd.OutOrStdout(), tests)
	}
	if err != nil {
		return failWith(1, err)
	}
	return exitWith(console.ConnectionsExitCode(tests))
}

// find takes an argument for a project if it holds one, and otherwise for a source.
func (r *connectionTestRun) find(ctx context.Context, arg string) ([]app.ConnectionTest, error) {
	info, absent := os.Stat(arg)
	isProjectFile := absent == nil && slices.Contains([]string{".yaml", ".yml", ".toml"}, filepath.Ext(arg))
	if isProjectFile || absent == nil && info.IsDir() {
		project, err := catalog.Discover(arg)
		if err != nil {
			return nil, err
		}
		r.dbt.applyTo(&project)
		if tests := app.ConnectionsOf(ctx, project); len(tests) > 0 {
			return tests, nil
		} else if isProjectFile || arg == "." || !project.Empty() {
			return nil, fmt.Errorf("%s names no connection; name a source, as in "+
				"driftline test-connection 'postgres://app@db/shop#orders'", arg)
		}
	}
	test, err := app.TestOfLocator(arg)
	return []app.ConnectionTest{test}, err
}

// announceWaits has a line printed for each wait for a person or a warehouse. Connections that wait together share one.
func announceWaits(ctx context.Context, stderr io.Writer) context.Context {
	var waiting sync.Map
	return probe.OnWait(ctx, func(notice string) (over func()) {
		if _, isKnown := waiting.LoadOrStore(notice, true); !isKnown {
			fmt.Fprintln(stderr, plain.Escape(notice)+"...")
		}
		return func() { waiting.Delete(notice) }
	})
}
