package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/contract"
	"driftline/model/dbt"
	"driftline/model/report"
	"driftline/probe"
)

// checkDBT checks one dbt project at the two depths of schemas, with one sweep.
func (a *App) checkDBT(
	ctx context.Context, project catalog.Project, path string, opts CheckOptions,
) (report.Catalog, contract.Report) {
	d, err := project.OpenDBT(path)
	if err != nil {
		return report.Catalog{Path: path, DBT: true, Error: err.Error()}, contract.Report{}
	}
	probe.ProtectSources(ctx, model.Source{Connection: model.Connection{Engine: model.Files}, Paths: d.Files()})
	checked := a.sweepDBT(ctx, d, d.Catalog().Names())
	a.AddHistory(ctx, checked)
	TraceDBT(ctx, d, checked)
	sources := report.Catalog{Path: path, DBT: true, Entries: checked, Notes: d.Notes()}
	return sources, d.Contracts(checked, a.ages(ctx, d, checked, opts.Rows))
}

func (a *App) sweepDBT(ctx context.Context, d *catalog.DBTProject, names []string) []model.CheckedEntry {
	checked, _ := a.CheckEntries(ctx, LoadEntries(ctx, d.Catalog(), names), nil) // it fails only when ctx does
	return checked
}

// TraceDBT gives each drifted entry of a dbt project its impacts.
func TraceDBT(ctx context.Context, d *catalog.DBTProject, checked []model.CheckedEntry) {
	var parser probe.SQLParser
	defer parser.Close()
	d.Trace(checked, func(query string) ([]byte, error) { return parser.Parse(ctx, query) })
}

// InspectDBT compares what a dbt project declares with what a sweep of its entries saw.
// With rows, it also reads its sources' freshness.
func (a *App) InspectDBT(
	ctx context.Context, project catalog.Project, path string, checked []model.CheckedEntry, rows bool,
) (contract.Report, error) {
	d, err := project.OpenDBT(path)
	if err != nil {
		return contract.Report{}, err
	}
	return d.Contracts(checked, a.ages(ctx, d, checked, rows)), ctx.Err()
}

// ages reads how old each source is that sets a limit on that, if rows may be read.
func (a *App) ages(
	ctx context.Context, d *catalog.DBTProject, checked []model.CheckedEntry, rows bool,
) map[string]dbt.Age {
	if !rows {
		return nil
	}
	const queriesAtOnce = 4
	ages := map[string]dbt.Age{}
	var mu sync.Mutex
	var reading errgroup.Group
	reading.SetLimit(queriesAtOnce)
	for _, entry := range checked {
		source, column, err := d.FreshnessProbe(entry.Name)
		if column == "" && err == nil || entry.Judgements[0].Live.Fault != nil {
			continue
		}
		reading.Go(func() error {
			age := dbt.Age{Err: err}
			if err == nil {
				age = a.age(ctx, source, column)
			}
			mu.Lock()
			defer mu.Unlock()
			ages[entry.Name] = age
			return nil
		})
	}
	_ = reading.Wait() // each error is in its age
	return ages
}

func (a *App) age(ctx context.Context, source model.Source, column string) dbt.Age {
	newest, err := a.prober.Newest(ctx, source, column)
	if err != nil {
		return dbt.Age{Err: errors.New(FailureWithoutValues(err).Message)}
	}
	return dbt.Age{Duration: time.Since(newest), Empty: newest.IsZero()}
}

// DeclareDBT returns the YAML that would declare the live columns of the named entries, or of all that are selected.
func (a *App) DeclareDBT(ctx context.Context, project catalog.Project, path string, names ...string) (string, error) {
	d, err := project.OpenDBT(path)
	if err != nil {
		return "", err
	}
	if names == nil {
		names = d.Catalog().Names()
	}
	if len(names) == 0 {
		return "", errors.New("no source, seed, snapshot or model is selected")
	}
	checked := a.sweepDBT(ctx, d, names)
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return d.Declare(checked)
}

// PinDBT records the live schemas of a dbt project's selected sources. If one cannot be read, it writes nothing.
func (a *App) PinDBT(ctx context.Context, project catalog.Project, path string, update bool) (Recorded, error) {
	d, err := project.OpenDBT(path)
	if err != nil {
		return Recorded{}, err
	}
	entries := slices.DeleteFunc(LoadEntries(ctx, d.Catalog(), d.Catalog().Names()), func(entry model.Entry) bool {
		return entry.Recordings[0].Kind != string(dbt.Source)
	})
	if len(entries) == 0 {
		return Recorded{}, fmt.Errorf("%s has no source to pin among what is selected", path)
	}
	checked, err := a.CheckEntries(ctx, entries, nil)
	if err != nil {
		return Recorded{}, err
	}
	result := Recorded{Name: "the sources", Path: d.PinsPath(), Created: !catalog.HasDBTPins(path)}
	schemas := map[string]model.Schema{}
	for _, entry := range checked {
		source, err := pinOf(entry, d.IsPinned(entry.ID), update)
		if err != nil {
			return Recorded{}, fmt.Errorf("%s was not written, because %w", result.Path, err)
		}
		result.Sources, schemas[entry.ID] = append(result.Sources, source), source.After
	}
	if err := probe.CheckOutput(ctx, result.Path); err != nil {
		return Recorded{}, err
	}
	if err := d.Pin(schemas); err != nil {
		return Recorded{}, fmt.Errorf("%s was not written: %w", result.Path, err)
	}
	return result, nil
}

// pinOf says what pinning does to one source. Drift, from a pin or from dbt's catalog, is accepted only under update.
func pinOf(entry model.CheckedEntry, isPinned, update bool) (RecordedSource, error) {
	before, judgement := entry.Recordings[0], entry.Judgements[0]
	before.Name = entry.Name
	source := RecordedSource{Before: before, After: judgement.Live.Schema}
	switch fault := judgement.Live.Fault; {
	case judgement.Verdict == model.TableMissing && isPinned && update:
		source.Removed = true
	case fault != nil:
		return source, fmt.Errorf("%s could not be read: %w", entry.Name, fault)
	case judgement.Verdict == model.Changed && !update:
		return source, fmt.Errorf("%s has drifted; `driftline dbt check` shows how, and --update accepts it", entry.Name)
	default:
		source.Added = !isPinned && judgement.Verdict != model.Changed
	}
	return source, nil
}
