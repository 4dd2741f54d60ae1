package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"driftline/model/compare"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/output/saved"
)

// migrationFlags choose among the tables of a whole migration.
type migrationFlags struct {
	include, exclude []string
	views            bool
	recheck          string
	keepRows         rowCount
}

func (r *rowsRun) addMigration(cmd *cobra.Command) {
	flags, f := cmd.Flags(), &r.tables
	flags.StringArrayVar(&f.include, "table", nil, "of all tables, compare only those of this `GLOB`; repeatable")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "of all tables, leave out those of this `GLOB`; repeatable")
	flags.BoolVar(&f.views, "views", false, "with all tables, also compare the views that both sides have")
	flags.StringVar(&f.recheck, "recheck", "", "of all tables, compare only those that did not pass in "+
		"this `REPORT`, which --json printed")
	flags.Var(&f.keepRows, "keep-rows", "with all tables, keep the first `N` differing rows of each in the JSON "+
		"(default 0)")
	_ = cmd.MarkFlagFilename("recheck", "json")
}

func refuseMigrationFlags(cmd *cobra.Command) error {
	if flag := firstGiven(cmd, "table", "exclude", "views", "recheck", "keep-rows"); flag != "" {
		return fmt.Errorf("--%s is for all the tables of two databases, as #* or #schema.* names them", flag)
	}
	return nil
}

func (f *migrationFlags) applyTo(migration *compare.Migration) {
	if len(f.include) > 0 {
		migration.Include = f.include
	}
	migration.Exclude = append(migration.Exclude, f.exclude...)
	migration.Views = migration.Views || f.views
}

// narrow keeps what --recheck asks for.
func (r *rowsRun) narrow(plan app.MigrationPlan) (app.MigrationPlan, error) {
	path := r.tables.recheck
	if path == "" {
		return plan, nil
	}
	earlier, err := saved.Open(path)
	if err != nil {
		return plan, &compare.ConfigError{Message: "cannot recheck: " + err.Error()}
	}
	return plan.Recheck(path, earlier, r.saveBaseline == "") // a baseline lists every difference of a table
}

// runMigration carries out the file of a whole migration.
func (r *rowsRun) runMigration(cmd *cobra.Command, migration compare.Migration) error {
	a, release := r.app().Sharing()
	defer release()
	r.tables.applyTo(&migration)
	plan, err := a.PlanMigration(cmd.Context(), migration)
	if err == nil {
		plan.Scope.Path = r.config
		plan, err = r.narrow(plan)
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	return r.migrate(cmd, a, plan)
}

// migrateOrExplore is migrate, but opens the explorer if a person is there.
func (d *rowsDiff) migrateOrExplore(cmd *cobra.Command, a *app.App, plan app.MigrationPlan) error {
	if !d.opensExplorer(cmd) || len(plan.Pairs) == 0 {
		return d.migrate(cmd, a, plan)
	}
	migration, err := d.explore(cmd, plan)
	defer d.noteRevised(cmd)
	if err == nil {
		err = console.MigrationText(cmd.OutOrStdout(), migration)
	}
	if err != nil {
		return d.fail(cmd, err)
	}
	return exitForRows(migration.Gate())
}

// migrate runs a plan, prints and writes all that the flags ask for, and ends with its exit code.
func (r *rowsRun) migrate(cmd *cobra.Command, a *app.App, plan app.MigrationPlan) error {
	if r.explain {
		return r.describeTables(cmd, a, plan)
	}
	start := time.Now()
	baselines, err := app.OpenBaselines(cmd.Context(), r.baselineFiles(), plan)
	if err != nil {
		return r.fail(cmd, err)
	}
	repair, err := r.startRepair(cmd, plan.Configs()...)
	if err != nil {
		return r.fail(cmd, err)
	}
	migration := r.compareTables(cmd, a, plan, baselines, repair)
	// After Ctrl-C too, the results so far are reported.
	cmd.SetContext(context.WithoutCancel(cmd.Context()))
	if !r.asJSON {
		if err := console.MigrationText(cmd.OutOrStdout(), migration); err != nil {
			return r.fail(cmd, err)
		}
	}
	console.MigrationEvidence(r.notes(cmd), migration)
	if plan.Hint != "" {
		r.note(cmd, "Hint: %s", plan.Hint)
	}
	written, err := r.reports.write(cmd, report.Report{Migrations: []report.Migration{migration}, At: start})
	r.noteWritten(cmd, written...)
	if err == nil && r.saveBaseline != "" && !migration.Incomplete {
		if err = baselines.Save(cmd.Context()); err == nil {
			r.noteWritten(cmd, r.saveBaseline)
		}
	}
	if err == nil && !migration.Incomplete {
		err = repair.write(cmd, tablesLeftOut(migration)...)
	}
	if err == nil && r.asJSON { // last, so that an error takes its place
		err = saved.WriteMigration(cmd.OutOrStdout(), migration, int(r.tables.keepRows))
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	return exitForRows(migration.Gate())
}

func (r *rowsRun) compareTables(
	cmd *cobra.Command, a *app.App, plan app.MigrationPlan, baselines *app.Baselines, repair *repairFile,
) report.Migration {
	var mu sync.Mutex
	var written, warnings []string
	opts := app.MigrationOptions{Settle: r.settle, Baselines: baselines, Pick: r.keptRows}
	opts.Visit = func(ctx context.Context, pair app.TablePair, comparison *probe.Comparison) error {
		paths, err := app.WriteDiscrepancies(ctx, comparison, pair.Config.Settings)
		err = errors.Join(err, repair.add(ctx, comparison))
		mu.Lock()
		defer mu.Unlock()
		written = append(written, paths...)
		warnings = append(warnings, comparison.FileWarnings()...)
		return err
	}
	var done func()
	opts.Compare, done = r.compareOptions(cmd)
	if opts.Compare.Progress == nil && !r.verbose { // a log has no line to redraw
		opts.Done = r.tableNotes(cmd, len(plan.Pairs))
	}
	migration := a.RunMigration(cmd.Context(), plan, opts)
	done()
	r.noteWritten(cmd, slices.Sorted(slices.Values(written))...)
	r.warn(cmd, slices.Sorted(slices.Values(warnings)))
	return migration
}

// tableNotes returns what prints a line for each table that is done.
func (r *rowsRun) tableNotes(cmd *cobra.Command, tables int) func(report.Comparison) {
	words := map[report.State]string{report.Equal: "matches", report.Drifted: "differs", report.Failed: "failed"}
	done := 0
	return func(table report.Comparison) {
		done++
		r.note(cmd, "[%d/%d] %s %s", done, tables, table.Path, words[table.State()])
	}
}

// keptRows reads the rows that some report shows, or that the JSON keeps.
func (r *rowsRun) keptRows(ctx context.Context, comparison *probe.Comparison) ([]compare.Row, error) {
	reports := r.reports
	if keep := r.tables.keepRows; keep > 0 && (reports.html == "" || keep > reports.htmlRows) {
		return app.FirstRows(ctx, comparison, int(max(keep, reports.markdownValues)), int(keep))
	}
	return reports.shownRows(ctx, comparison)
}

type tableExecution struct {
	Table string `json:"table"`
	compare.Execution
	Error *report.Failure `json:"error,omitempty"`
}

// describeTables prints how each table's comparison would run, in place of running it.
func (r *rowsRun) describeTables(cmd *cobra.Command, a *app.App, plan app.MigrationPlan) error {
	opts, done := r.compareOptions(cmd)
	tables := make([]tableExecution, len(plan.Pairs))
	state := report.Equal
	for i, pair := range plan.Pairs {
		execution, err := a.DescribeRows(cmd.Context(), pair.Config, opts)
		tables[i] = tableExecution{Table: pair.Name, Execution: execution}
		if err != nil {
			tables[i].Error, state = app.FailureOf(err), report.Failed
		}
	}
	done()
	err := cmd.Context().Err()
	if err == nil && r.asJSON {
		err = console.WriteJSON(cmd.OutOrStdout(), map[string]any{"tables": tables})
	} else if err == nil {
		err = writeExecutions(cmd.OutOrStdout(), tables)
	}
	if err != nil {
		return r.fail(cmd, err)
	}
	return exitForRows(state)
}

func writeExecutions(w io.Writer, tables []tableExecution) error {
	for _, table := range tables {
		fmt.Fprintf(w, "-- Table %s\n", plain.Name(table.Table))
		if table.Error != nil {
			fmt.Fprintf(w, "-- Error: %s\n", plain.Escape(table.Error.Message))
		} else if err := console.Execution(w, table.Execution); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

func exitForRows(state report.State) error {
	switch state {
	case report.Equal:
		return nil
	case report.Drifted:
		return exitWith(exitRowsDiffer)
	}
	return exitWith(exitRowsFailed)
}
