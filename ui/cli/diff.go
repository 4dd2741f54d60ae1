package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftline/model"
	"driftline/model/compare"
	"driftline/ui/internal/app"
)

type rowsDiff struct {
	rowsRun
	pair                     pairFlags
	pushdown, asText, strict bool
	sampleRows               rowCount
	output, format           string
	saveConfig               string
	readOnly                 bool
	// command is what the command line asks to compare, once that is known.
	command *app.CommandComparison
	// revised says what the user changed in the explorer.
	revised string
}

var outputFormats = []string{"parquet", "csv", "json", "ndjson", "arrow", "xlsx"}

func newDiffCommand() *cobra.Command {
	d := &rowsDiff{}
	cmd := &cobra.Command{
		Use:     "diff SOURCE TARGET",
		Short:   "Compare the rows of two datasets, or every table of two databases",
		GroupID: groupRows,
		Long: `Compare the rows of two datasets. Each is a file, folder, glob, URL or pipe, with
#table for a database, or - for standard input. Without -k, the key is a declared
one, or else a column that is unique on both sides. With none, whole rows are
compared. On a terminal, the explorer opens on the result.

With #* or #schema.* on both sides, every table is compared with the one of the
same name, and a table on one side only exits 1. A flag then applies to every
table, or to one as TABLE.COLUMN or --where 'TABLE: SQL'. A bare -k serves the
tables that declare no key.

` + rowsExitCodes,
		Example: `  driftline diff old.csv new.parquet
  driftline diff old.csv new.csv -k id --ignore loaded_at --tolerance fee=0.01
  driftline diff 'shop.sqlite#orders' 'postgres://app@db/shop#public.orders'
  driftline diff 'mysql://app@old/shop#*' 'postgres://app@db/shop#public.*' --strict`,
		Args: cobra.ExactArgs(2),
		RunE: d.run,
	}
	d.addFlags(cmd)
	return withFlagPrefixes(cmd)
}

func (d *rowsDiff) addFlags(cmd *cobra.Command) {
	d.addTo(cmd)
	d.addExplain(cmd)
	d.addMigration(cmd)
	d.pair.addTo(cmd)
	addReadOnly(cmd, &d.readOnly)
	flags := cmd.Flags()
	flags.BoolVar(&d.pushdown, "pushdown", false, "compare two tables on one connection inside the database; "+
		"Snowflake, Databricks and BigQuery do so unless this is =false")
	flags.Var(&d.sampleRows, "sample-rows", "under --pushdown, fetch `N` changed rows to show (default 0)")
	flags.BoolVar(&d.asText, "text", false, "print the report on a terminal too, in place of the explorer")
	flags.BoolVar(&d.strict, "strict", false, "also fail if the target lost some of the source's structure")
	flags.StringVarP(&d.output, "output", "o", "", "write the differing rows, as they were read, to files in `DIR`")
	flags.StringVar(&d.format, "format", outputFormats[0], "write those files as `FORMAT`: "+
		strings.Join(outputFormats, ", "))
	flags.StringVar(&d.saveConfig, "save-config", "", "write this comparison to `FILE`, such as "+
		"orders.driftline.yaml, for run -c and check")
	_ = cmd.MarkFlagDirname("output")
	_ = cmd.MarkFlagFilename("save-config", "yaml", "yml")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(outputFormats, cobra.ShellCompDirectiveNoFileComp))
}

// applyTo gives a comparison the settings that are not about its columns.
func (d *rowsDiff) applyTo(config *compare.Config) {
	config.Source.Pushdown = config.Source.Pushdown || d.pushdown
	config.Target.Pushdown = config.Target.Pushdown || d.pushdown
	config.Strict = d.strict
	config.PushdownSampleRows = int(d.sampleRows)
	config.OutputPath, config.OutputFormat = d.output, model.Format(d.format)
}

func (d *rowsDiff) checkFlags(cmd *cobra.Command) error {
	switch {
	case !slices.Contains(outputFormats, d.format):
		return fmt.Errorf("--format must be one of %s", strings.Join(outputFormats, ", "))
	case cmd.Flags().Changed("format") && d.output == "":
		return errors.New("--format is that of the files which -o DIR writes; for a report, use --json or --html")
	case strings.Contains(d.output, "://"):
		return errors.New("-o takes a folder on this machine, not a URL")
	case d.sampleRows > 0 && !d.pushdown:
		return errors.New("--sample-rows goes with --pushdown; otherwise every differing row is at hand")
	}
	return d.checkDurations()
}

func (d *rowsDiff) run(cmd *cobra.Command, args []string) error {
	if err := d.checkFlags(cmd); err != nil {
		return err
	}
	pair, err := d.pair.locate(args[0], args[1])
	if err != nil {
		return d.fail(cmd, d.withAllTablesAdvice(err, args))
	}
	d.applyTo(&pair.Config)
	if cmd.Flags().Changed("pushdown") && !d.pushdown && pair.Config.Source.Connection.Engine.Traits().IsWarehouse {
		pair.Source.NoPushdown = true
	}
	switch {
	case pair.source.AllTables() != pair.target.AllTables():
		return errors.New("to compare every table, end both sides in #* or #schema.*")
	case pair.source.AllTables():
		return d.allTables(cmd, pair)
	}
	return d.onePair(cmd, pair)
}

// withAllTablesAdvice adds to an error about two sides, if both are whole databases.
func (d *rowsDiff) withAllTablesAdvice(err error, sides []string) error {
	if pair, other := d.pair.locate(sides[0]+"#*", sides[1]+"#*"); other != nil ||
		!pair.source.AllTables() || !pair.target.AllTables() {
		return err
	}
	return &compare.ConfigError{Message: err.Error() + "; to compare every table, end both sides in #*"}
}

// opensExplorer is false if a flag asks for work that the explorer would not do.
func (d *rowsDiff) opensExplorer(cmd *cobra.Command) bool {
	return d.explores(cmd) && firstGiven(cmd, "explain", "output", "settle", "repair-sql") == ""
}

func (d *rowsDiff) onePair(cmd *cobra.Command, pair commandPair) error {
	if err := refuseMigrationFlags(cmd); err != nil {
		return err
	}
	d.pair.applyTo(&pair.Config, d.keys)
	d.command = pair.command()
	save, err := d.draftConfig(cmd, pair)
	if err != nil {
		return d.fail(cmd, err)
	}
	if d.opensExplorer(cmd) {
		err = d.exploreOne(cmd, d.app(), pair.Config)
	} else {
		err = d.compareOrDescribe(cmd, pair.Config)
	}
	// A command line that failed must not replace a file that works.
	if exit, ok := errors.AsType[*exitError](err); err == nil || ok && exit.code == exitRowsDiffer {
		if err := save(); err != nil {
			return failWith(exitRowsFailed, err)
		}
	}
	return err
}

func (d *rowsDiff) allTables(cmd *cobra.Command, pair commandPair) error {
	a, release := d.app().Sharing()
	defer release()
	d.tables.applyTo(&pair.Migration)
	databases, err := a.ListTables(cmd.Context(), pair.Migration)
	if err == nil {
		err = databases.ApplyFlags(&pair.Migration, d.pair.withKeys(d.keys), d.pair.filters)
	}
	var plan app.MigrationPlan
	if err == nil {
		plan, err = databases.Plan(pair.Migration)
	}
	var save func() error
	if err == nil {
		save, err = d.draftConfig(cmd, pair)
	}
	if err == nil {
		err = save()
	}
	if err == nil {
		plan, err = d.narrow(plan)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	d.command = pair.command()
	return d.migrateOrExplore(cmd, a, plan)
}
