package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"driftline/ui/internal/app"
	"driftline/ui/internal/mcpserver"
)

type mcpRun struct {
	options mcpserver.Options
	sweep   sweepFlags
	verbose bool
}

func newMCPCommand() *cobra.Command {
	m := &mcpRun{}
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer the checks to an agent, over the Model Context Protocol",
		GroupID: groupProject,
		Long: `Serve the Model Context Protocol on stdin and stdout, until stdin closes.
The tools are Veridelta's six, run_migration, check_sources and check_contracts.
They read local files only below the roots, and by default return no value from
the data.`,
		Example: "  driftline mcp --root ~/shop --allow-row-values",
		Args:    cobra.NoArgs,
		RunE:    m.sweep.run(m.run),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&m.options.Roots, "root", []string{"."}, "let the tools read below `DIR`; "+
		"repeat it for more, and the first is the working folder")
	flags.BoolVar(&m.options.AllowRowValues, "allow-row-values", false,
		"let the tools return keys and values from the data")
	flags.BoolVar(&m.options.AllowQueries, "allow-queries", false, "let the tools run a source's query or filter")
	flags.IntVar(&m.options.MaxRows, "max-rows", 50,
		"return at most `N` rows, map entries or example keys in one answer")
	flags.BoolVarP(&m.verbose, "verbose", "v", false, "log each connection, read and statement on stderr")
	_ = cmd.MarkFlagDirname("root")
	m.sweep.addTo(cmd)
	return withFlagPrefixes(cmd)
}

func (m *mcpRun) run(cmd *cobra.Command, a *app.App, _ []string) error {
	if m.options.MaxRows < 1 {
		return errors.New("--max-rows must be at least 1")
	}
	for i, root := range m.options.Roots {
		info, err := os.Stat(root)
		if err != nil || !info.IsDir() {
			return fmt.Errorf("--root %s is not a folder", root)
		}
		if m.options.Roots[i], err = filepath.Abs(root); err != nil {
			return failWith(exitRowsFailed, err)
		}
	}
	m.options.Version = version()
	if m.verbose {
		m.options.Log = verboseLogger(cmd.ErrOrStderr())
	}
	err := os.Chdir(m.options.Roots[0])
	if err == nil {
		err = mcpserver.Serve(cmd.Context(), a, m.options, cmd.InOrStdin(), cmd.OutOrStdout())
	}
	if err != nil {
		return failWith(exitRowsFailed, err)
	}
	return nil
}
