package cli

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"driftline/ui/internal/app"
)

func newDBTCommand() *cobra.Command {
	var flags exploreFlags
	cmd := &cobra.Command{
		Use:     "dbt",
		Short:   "Check a dbt project, or compare two of its builds",
		GroupID: groupProject,
		Long: `Work on a dbt project, from the files that dbt wrote. No Python is run.

With no subcommand, the explorer opens on the folder called dbt, if there is one.`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is not a command of driftline dbt", args[0])
			}
			return nil
		},
		RunE: flags.sweep.run(func(cmd *cobra.Command, a *app.App, _ []string) error {
			if _, err := os.Stat("dbt"); err != nil {
				return cmd.Help()
			}
			return flags.explore(cmd, a, "dbt")
		}),
	}
	flags.addTo(cmd)
	cmd.AddCommand(newDBTCheckCommand(), newDBTDiffCommand(), newDBTYAMLCommand())
	return cmd
}
