package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"strings"

	mcobra "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"

	"driftline/ui/internal/app"
)

// The groups of --help.
const (
	groupProject   = "project"
	groupSources   = "sources"
	groupContracts = "contracts"
	groupRows      = "rows"
)

func newRoot() *cobra.Command {
	var flags exploreFlags
	root := &cobra.Command{
		Use:   "driftline [PATH]",
		Short: "See where data has moved from what was expected",
		Long: `See whether your data is still what you expect. Each job takes one command:

  watch schemas          driftline record NAME SOURCE, and later driftline check
  compare two datasets   driftline diff SOURCE TARGET
  sign off a migration   driftline diff 'OLD_URL#*' 'NEW_URL#*'
  review a dbt change    driftline dbt diff --state DIR
  hold data to rules     driftline odcs init SOURCE, and later check --rows

With no command, the explorer opens on what is at PATH: catalogs, dbt projects,
sqlload.toml, *.odcs.yaml, *driftline.yaml, veridelta*.yaml, or a saved report.
With --json or no terminal, it is check.

On a terminal, PATH may also be a database's file or URL, a data file or a
folder of them. The explorer then lists its tables, to peek at, record or compare.`,
		Example: `  driftline demo
  driftline postgres://app@db/shop
  driftline record orders shop.sqlite#orders && driftline
  driftline diff legacy.csv modern.parquet -k id`,
		Version:                    version(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
		Args:                       pathOrMistypedCommand,
		RunE: flags.sweep.run(func(cmd *cobra.Command, a *app.App, args []string) error {
			return flags.explore(cmd, a, pathArgument(args))
		}),
	}
	root.Flags().BoolP("version", "V", false, "print the version")
	root.SetVersionTemplate("driftline {{.Version}}\n")
	root.SetFlagErrorFunc(blameUnknownCommand)
	flags.addTo(root)
	root.AddGroup(
		&cobra.Group{ID: groupProject, Title: "Everything at once:"},
		&cobra.Group{ID: groupSources, Title: "Sources, recorded against live:"},
		&cobra.Group{ID: groupContracts, Title: "Contracts, declared against live:"},
		&cobra.Group{ID: groupRows, Title: "Rows, source against target:"},
	)
	root.AddCommand(
		newDemoCommand(), newCheckCommand(), newDBTCommand(), newMCPCommand(), newTestConnectionCommand(),
		newRecordCommand(), newCheckSourcesCommand(), newCatalogCommand(), newHistoryCommand(),
		newContractCommand(), newODCSCommand(),
		newRunCommand(), newDiffCommand(), newValidateCommand(), newSuggestCommand(), newCrosswalkCommand(),
		newSchemaCommand(),
		newManCommand(),
	)
	refuseUnknownHelpTopics(root)
	return root
}

// version is the tag or commit that Go stamped into the binary.
func version() string {
	var stamped string
	if info, ok := debug.ReadBuildInfo(); ok {
		stamped = info.Main.Version
	}
	return cmp.Or(strings.TrimPrefix(stamped, "v"), "(devel)")
}

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "man",
		Short: "Print the manual page, for man -l -",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			page, err := mcobra.NewManPage(1, cmd.Root())
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), page.Build(roff.NewDocument()))
			}
			return err
		},
	}
}
