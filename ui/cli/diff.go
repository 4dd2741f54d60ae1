package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"driftline/probe"
	"driftline/ui/internal/app"
)

type rowsDiff struct {
	rowsRun
	pushdown bool
}

func newDiffCommand() *cobra.Command {
	d := &rowsDiff{}
	cmd := &cobra.Command{
		Use:     "diff SOURCE TARGET [-k KEY]",
		Short:   "Compare the rows of two datasets, with no configuration",
		GroupID: groupRows,
		Long: `Compare the rows of two datasets with the default settings. Each is a file,
folder, glob or URL, with #table for a database. Without -k, the key is the
declared primary key; if there is none, the columns that could serve are listed.

` + rowsExitCodes,
		Example: `  driftline diff old.csv new.parquet -k id
  driftline diff 'shop.sqlite#orders' 'postgres://app@db/shop#public.orders'`,
		Args: cobra.ExactArgs(2),
		RunE: d.run,
	}
	d.addTo(cmd)
	cmd.Flags().BoolVar(&d.pushdown, "pushdown", false, "compare two tables on one connection inside the database")
	return withFlagPrefixes(cmd)
}

func (d *rowsDiff) run(cmd *cobra.Command, args []string) error {
	config, err := configOf(args[0], args[1], d.keys)
	if err != nil {
		return d.fail(cmd, err)
	}
	config.Source.Pushdown, config.Target.Pushdown = d.pushdown, d.pushdown
	if len(d.keys) == 0 {
		if config.PrimaryKeys, err = app.New(probe.Options{}).DeclaredKey(cmd.Context(), config.Source, config.Target); err != nil {
			return d.fail(cmd, err)
		}
		d.note(cmd, "Key, as declared: %s", strings.Join(config.PrimaryKeys, ", "))
	}
	return d.compare(cmd, config)
}
