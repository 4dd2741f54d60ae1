package app

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/compare"
	"driftline/model/contract"
	"driftline/model/report"
	"driftline/probe"
	"driftline/ui/internal/output/plain"
)

// CheckOptions choose what a check covers and lets pass.
type CheckOptions struct {
	Policy report.Policy
	// Rows runs the comparisons too, which read whole datasets.
	Rows    bool
	Compare probe.CompareOptions
	// KeepRows is how many differing rows of each comparison the report holds.
	KeepRows int
}

// Check runs every check in a project. It writes nothing, not even a
// comparison's output_path. Having nothing to check is an error.
func (a *App) Check(ctx context.Context, project catalog.Project, opts CheckOptions) (report.Report, error) {
	r := report.Report{Policy: opts.Policy, At: time.Now(), Contracts: make([]report.Contracts, len(project.Contracts))}
	comparisons := readComparisons(ctx, project, opts)
	var running sync.WaitGroup
	running.Go(func() { r.Sources = a.checkCatalogs(ctx, project.Catalogs) })
	for i, path := range project.Contracts {
		running.Go(func() {
			inspected, err := a.InspectContracts(ctx, project, path, contract.Options{})
			r.Contracts[i] = report.Contracts{Path: path, Report: inspected, Error: messageOf(err)}
		})
	}
	running.Wait()
	for _, path := range project.DBT {
		sources, declared := a.checkDBT(ctx, project, path, opts)
		r.Sources = append(r.Sources, sources)
		if len(declared.Tables)+len(declared.Warnings) > 0 {
			r.Contracts = append(r.Contracts, report.Contracts{Path: path, Report: declared, DBT: true})
		}
	}
	probe.ProtectSources(ctx, model.Source{Connection: model.Connection{Engine: model.Files}, Paths: project.ODCS})
	// A contract's report holds no row, even in an error.
	withoutRows := opts
	withoutRows.KeepRows = 0
	dataContracts, _ := a.CheckODCS(ctx, project, project.ODCS, withoutRows) // it fails only when ctx does
	r.Contracts = append(r.Contracts, abridgeHistory(dataContracts)...)
	if opts.KeepRows == 0 {
		for _, checked := range r.Sources {
			HideFaultValues(checked.Entries)
		}
	}
	// One at a time, and after the probes, because each takes every core.
	for _, file := range comparisons {
		a.checkFile(ctx, &r, file, opts)
	}
	switch {
	case ctx.Err() != nil:
		return report.Report{}, ctx.Err()
	case len(r.Sources)+len(r.Contracts)+len(project.Comparisons) == 1 && len(project.DBT) == 1 && r.Sources[0].Error != "":
		return report.Report{}, errors.New(r.Sources[0].Error)
	case r.State() != report.Skipped:
		return r, nil
	case len(r.Rows) > 0:
		return report.Report{}, fmt.Errorf("nothing was checked: %s compares rows, which needs --rows",
			project.Comparisons[0])
	case len(project.DBTOptions.Select) > 0: // as in a pull request that modifies no model
		return r, nil
	case !project.Empty():
		return report.Report{}, fmt.Errorf("nothing to check: %s holds no entry and no declared table", project.Root)
	}
	return report.Report{}, fmt.Errorf("nothing to check. Looked for:\n    %s\n"+
		"  Start with `driftline record NAME SOURCE`, or see `driftline demo`", strings.Join(project.Searched, "\n    "))
}

// checkCatalogs sweeps all the catalogs at once, so that a source they share is probed once.
func (a *App) checkCatalogs(ctx context.Context, dirs []string) []report.Catalog {
	catalogs := make([]report.Catalog, len(dirs))
	counts := make([]int, len(dirs))
	var entries []model.Entry
	for i, dir := range dirs {
		cat, err := catalog.Open(dir)
		catalogs[i] = report.Catalog{Path: dir, Error: messageOf(err)}
		if err == nil {
			loaded := LoadEntries(ctx, cat, cat.Names())
			entries = append(entries, loaded...)
			counts[i] = len(loaded)
		}
	}
	checked, _ := a.CheckEntries(ctx, entries, nil) // it fails only when ctx does
	a.AddHistory(ctx, checked)
	for i, n := range counts {
		catalogs[i].Entries, checked = checked[:n:n], checked[n:]
	}
	return catalogs
}

// A comparisonFile is one of a project's comparisons. It is read only if rows are to be compared.
type comparisonFile struct {
	catalog.ComparisonFile
	path string
	err  error
}

// readComparisons comes before the probes, so that the history which they write stays out of these sources too.
func readComparisons(ctx context.Context, project catalog.Project, opts CheckOptions) []comparisonFile {
	files := make([]comparisonFile, len(project.Comparisons))
	for i, path := range project.Comparisons {
		file := &files[i]
		file.path = path
		if opts.Rows {
			file.ComparisonFile, file.err = project.ReadComparison(path)
			probe.ProtectSources(ctx, file.Config.Source, file.Config.Target)
		}
	}
	return files
}

// checkFile adds the outcome of a comparison's file to a report.
func (a *App) checkFile(ctx context.Context, r *report.Report, file comparisonFile, opts CheckOptions) {
	path, err := file.path, file.err
	if !opts.Rows {
		r.Rows = append(r.Rows, report.Comparison{Path: path})
		return
	}
	if err == nil && file.Migration == nil {
		r.Rows = append(r.Rows, a.checkComparison(ctx, path, file.Config, opts))
		return
	}
	var migration report.Migration
	if err == nil {
		migration, err = a.CheckMigration(ctx, *file.Migration, opts)
	}
	if err != nil {
		r.Rows = append(r.Rows, report.Comparison{Path: path, Error: FailureOf(err)})
		return
	}
	migration.Path = path
	r.Migrations = append(r.Migrations, migration)
}

// CheckMigration plans and runs a migration. It writes nothing.
func (a *App) CheckMigration(
	ctx context.Context, migration compare.Migration, opts CheckOptions,
) (report.Migration, error) {
	a, release := a.Sharing()
	defer release()
	plan, err := a.PlanMigration(ctx, migration)
	if err != nil {
		return report.Migration{}, err
	}
	run := MigrationOptions{Compare: opts.Compare, HideValues: opts.KeepRows == 0}
	if opts.KeepRows > 0 {
		run.Pick = func(ctx context.Context, comparison *probe.Comparison) ([]compare.Row, error) {
			rows, _, err := comparison.Rows(ctx, compare.RowFilter{}, 0, int64(opts.KeepRows))
			return rows, err
		}
	}
	return a.RunMigration(ctx, plan, run), nil
}

func (a *App) checkComparison(
	ctx context.Context, path string, config compare.Config, opts CheckOptions,
) report.Comparison {
	result := ComparisonOf(path, config)
	comparison, err := a.CompareRows(ctx, config, opts.Compare)
	if err == nil {
		defer comparison.Close()
		if opts.KeepRows > 0 {
			result.Rows, _, err = comparison.Rows(ctx, compare.RowFilter{}, 0, int64(opts.KeepRows))
		}
	}
	switch {
	case err != nil && opts.KeepRows == 0:
		result.Error = FailureWithoutValues(err)
	case err != nil:
		result.Error = FailureOf(err)
	default:
		result.Summary = new(comparison.Summary())
		if opts.KeepRows == 0 {
			result.Summary.Examples = nil
		}
	}
	return result
}

func messageOf(err error) string {
	if err == nil {
		return ""
	}
	return plain.Message(err)
}
