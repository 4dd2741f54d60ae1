package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
)

type rowsDiff struct {
	rowsRun
	pushdown, asText bool
	noKey, strict    bool
	rules            []string
	where            string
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
On a terminal, the explorer opens on the result.

With #* or #schema.* on both sides, every table is compared with the one of the
same name, by its primary key. -k then serves the tables that declare none.
A table on one side only exits 1, and one that has no key 3.

` + rowsExitCodes,
		Example: `  driftline diff old.csv new.parquet -k id
  driftline diff 'shop.sqlite#orders' 'postgres://app@db/shop#public.orders'
  driftline diff 'old.sqlite#*' 'postgres://app@db/new#public.*'`,
		Args: cobra.ExactArgs(2),
		RunE: d.run,
	}
	d.addTo(cmd)
	cmd.Flags().BoolVar(&d.pushdown, "pushdown", false, "compare two tables on one connection inside the database")
	cmd.Flags().BoolVar(&d.asText, "text", false, "print the report on a terminal too, in place of the explorer")
	cmd.Flags().BoolVar(&d.noKey, "no-key", false, "compare whole rows, even if a key is declared")
	cmd.Flags().BoolVar(&d.strict, "strict", false, "also fail if the target lost some of the source's structure")
	cmd.Flags().StringArrayVar(&d.rules, "rule", nil, "compare a column by any other rule, as `COLUMN={YAML}`")
	cmd.Flags().StringVar(&d.where, "where", "", "compare only the rows for which this `SQL` expression is true")
	cmd.MarkFlagsMutuallyExclusive("key", "no-key")
	return withFlagPrefixes(cmd)
}

func (d *rowsDiff) run(cmd *cobra.Command, args []string) error {
	source, sourceErr := catalog.ParseLocator(args[0])
	target, targetErr := catalog.ParseLocator(args[1])
	err := cmp.Or(sourceErr, targetErr)
	if err != nil {
		return d.fail(cmd, &compare.ConfigError{Message: err.Error()})
	}
	if source.AllTables() || target.AllTables() {
		return d.migration(cmd, source, target)
	}
	config := compare.Config{
		Source:   source.Source(),
		Target:   target.Source(),
		Settings: compare.DiffSettings(d.keys...),
	}
	config.InferKeys, config.Strict = !d.noKey, d.strict
	config.Source.Where, config.Target.Where = d.where, d.where
	for _, text := range d.rules {
		column, settings, _ := strings.Cut(text, "=")
		rule, err := catalog.ParseRule(settings)
		if err != nil {
			return fmt.Errorf("--rule %s: %w", text, err)
		}
		rule.ColumnNames = []string{column}
		config.Rules = append(config.Rules, rule)
	}
	config.Source.Pushdown, config.Target.Pushdown = d.pushdown, d.pushdown
	a := app.New(probe.Options{})
	if config.InferKeys && config.Validate() != nil && len(d.keys) == 0 {
		if config.PrimaryKeys, err = a.DeclaredKey(cmd.Context(), config.Source, config.Target); err != nil {
			return d.fail(cmd, err)
		}
		d.note(cmd, "Key, as declared: %s", strings.Join(config.PrimaryKeys, ", "))
	}
	if d.explores(cmd) {
		return d.exploreOne(cmd, a, config)
	}
	return d.compare(cmd, config)
}
