package cli

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

const rowsExitCodes = `Exit codes:
  0  the rows match, within the threshold
  1  they differ, or under --strict the target lost some structure
  2  the command line is wrong
  3  the comparison could not finish`

// rowsRun carries out one comparison, for run and for diff.
type rowsRun struct {
	rowsFlags
	explain                bool
	reports                reportFlags
	keys                   []string
	baseline, saveBaseline string
	repairSQL              string
	timeout, settle        time.Duration
	tables                 migrationFlags
}

func (r *rowsRun) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVarP(&r.keys, "key", "k", nil, "pair rows on this `COLUMN`; repeat it for a key of several")
	cmd.Flags().StringVar(&r.baseline, "baseline", "",
		"accept the differences listed in `FILE`, so that only new ones fail")
	cmd.Flags().StringVar(&r.saveBaseline, "save-baseline", "",
		"write every difference found to `FILE`, for --baseline")
	cmd.Flags().StringVar(&r.repairSQL, "repair-sql", "",
		"write to `FILE` the statements that would make the target's rows equal the source's")
	cmd.Flags().DurationVar(&r.timeout, "timeout", probe.DefaultTimeout,
		"give up on a source that takes this `DURATION` to connect, or to list its tables")
	cmd.Flags().DurationVar(&r.settle, "settle", 0,
		"read the differing keys again for up to this `DURATION`, such as 30s, so that replication lag is not reported")
	r.addOutput(cmd)
	r.reports.addTo(cmd)
	r.addMemoryLimit(cmd)
	r.addNoDigest(cmd)
}

func (r *rowsRun) addExplain(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.explain, "explain", false,
		"print the SQL, and where it would run and why, without comparing")
}

func (r *rowsRun) checkDurations() error {
	if r.timeout <= 0 {
		return fmt.Errorf("--timeout must be above zero, not %s", r.timeout)
	}
	if r.settle < 0 {
		return fmt.Errorf("--settle cannot be below zero, as %s is", r.settle)
	}
	return nil
}

func (r *rowsRun) app() *app.App { return app.New(probe.Options{Timeout: r.timeout}) }

func (r *rowsRun) baselineFiles() app.BaselineFiles {
	return app.BaselineFiles{Accept: r.baseline, Save: r.saveBaseline}
}

func newRunCommand() *cobra.Command {
	r := &rowsRun{}
	cmd := &cobra.Command{
		Use:     "run [SOURCE TARGET -k KEY]",
		Short:   "Compare the rows of two datasets, as a configuration says",
		GroupID: groupRows,
		Long: "Compare the two datasets, or every table of the two databases, that a\n" +
			"configuration names: Veridelta's, or one that diff --save-config wrote.\n" +
			"Given two files, compare them with Veridelta's defaults.\n\n" + rowsExitCodes,
		Example: "  driftline run\n  driftline run -c orders.yaml --json\n  driftline run old.csv new.parquet -k id",
		RunE:    r.run,
	}
	r.addConfig(cmd)
	r.addExplain(cmd)
	r.addMigration(cmd)
	r.addTo(cmd)
	return withFlagPrefixes(cmd)
}

func (r *rowsRun) run(cmd *cobra.Command, files []string) error {
	if err := r.checkDurations(); err != nil {
		return err
	}
	var file catalog.ComparisonFile
	var err error
	switch {
	case len(files) == 0 && len(r.keys) > 0:
		return errors.New("-k goes with SOURCE and TARGET; a configuration has primary_keys")
	case len(files) == 0:
		file, err = r.readConfig(cmd)
	case cmd.Flags().Changed("config"):
		return errors.New("give SOURCE and TARGET, or -c, not both")
	case len(files) == 1 && (strings.HasSuffix(files[0], ".yaml") || strings.HasSuffix(files[0], ".yml")):
		return errors.New("name a configuration with -c, as in: driftline run -c FILE")
	case len(files) != 2:
		return fmt.Errorf("give two files, the source and then the target, not %d", len(files))
	case len(r.keys) == 0:
		return errors.New("name the key with -k, as in -k id, or use diff, which needs none")
	default:
		r.config = ""
		file.Config, err = configOf(files[0], files[1], r.keys)
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	if file.Migration != nil {
		return r.runMigration(cmd, *file.Migration)
	}
	if err := refuseMigrationFlags(cmd); err != nil {
		return err
	}
	return r.compareOrDescribe(cmd, file.Config)
}

func (r *rowsRun) compareOrDescribe(cmd *cobra.Command, config compare.Config) error {
	if r.explain {
		return r.describe(cmd, config)
	}
	return r.compare(cmd, config)
}

// configOf compares two locators with the default settings.
func configOf(source, target string, keys []string) (config compare.Config, err error) {
	config.Settings = compare.DefaultSettings(keys...)
	if config.Source, err = catalog.ParseSource(source); err == nil {
		config.Target, err = catalog.ParseSource(target)
	}
	if err != nil {
		return config, &compare.ConfigError{Message: err.Error()}
	}
	return config, nil
}

func (r *rowsRun) compare(cmd *cobra.Command, config compare.Config) error {
	summary, err := r.compareAndWrite(cmd, config)
	if err == nil && r.asJSON { // last, so that an error takes its place
		err = console.WriteJSON(cmd.OutOrStdout(), console.ComparisonDocument(app.ResultOf(r.config, config, summary)))
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	if !summary.IsMatch() {
		return exitWith(exitRowsDiffer)
	}
	return nil
}

func (r *rowsRun) compareAndWrite(cmd *cobra.Command, config compare.Config) (compare.Summary, error) {
	repair, err := r.startRepair(cmd, config)
	if err != nil {
		return compare.Summary{}, err
	}
	r.note(cmd, "Comparing %s with %s...", config.Source, config.Target)
	opts, done := r.compareOptions(cmd)
	comparison, err := r.app().CompareWithBaseline(cmd.Context(), config, opts, r.settle, r.baselineFiles())
	done()
	if err != nil {
		return compare.Summary{}, err
	}
	defer comparison.Close()

	summary := comparison.Summary()
	shown := summary
	shown.ConfigWarnings = nil // they were printed as the file was read
	if r.asJSON {
		console.RowsEvidence(r.notes(cmd), shown)
	} else {
		result := app.ResultOf(r.config, config, shown)
		if err := console.ComparisonText(cmd.OutOrStdout(), result); err != nil {
			return summary, err
		}
		console.ComparisonEvidence(r.notes(cmd), result)
	}
	if r.saveBaseline != "" {
		r.noteWritten(cmd, r.saveBaseline)
	}
	if err := errors.Join(r.writeFiles(cmd, config, comparison), repair.add(cmd.Context(), comparison)); err != nil {
		return summary, err
	}
	return summary, repair.write(cmd)
}

// writeFiles writes all that the configuration and the flags ask for.
func (r *rowsRun) writeFiles(cmd *cobra.Command, config compare.Config, comparison *probe.Comparison) error {
	written, err := app.WriteDiscrepancies(cmd.Context(), comparison, config.Settings)
	reports, reportsErr := r.reports.writeComparison(cmd, app.ComparisonOf(r.config, config), comparison)
	r.noteWritten(cmd, append(written, reports...)...)
	r.warn(cmd, comparison.FileWarnings())
	return errors.Join(err, reportsErr)
}

func (f *rowsFlags) warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		f.note(cmd, "Warning: %s", warning)
	}
}

func (f *rowsFlags) noteWritten(cmd *cobra.Command, paths ...string) {
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		f.note(cmd, "Wrote %s", path)
	}
}

// describe prints how a comparison would run, in place of running it.
func (r *rowsRun) describe(cmd *cobra.Command, config compare.Config) error {
	opts, done := r.compareOptions(cmd)
	execution, err := r.app().DescribeRows(cmd.Context(), config, opts)
	done()
	if err == nil && r.asJSON {
		err = console.WriteJSON(cmd.OutOrStdout(), execution)
	} else if err == nil {
		err = console.Execution(cmd.OutOrStdout(), execution)
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	return nil
}
