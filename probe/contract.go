package probe

import (
	"context"
	"errors"
	"sync"

	"driftline/model"
	"driftline/model/contract"
)

// InspectContracts compares what a project declares with its live tables. It
// reads catalogs and files' schemas, and no rows. What cannot be read spoils
// only its own tables; an error means that ctx ended or a source has no target.
func (p *Prober) InspectContracts(
	ctx context.Context, project *contract.Project, opts contract.Options,
) (contract.Report, error) {
	report, err := contract.Compare(project, opts,
		&inspection{Prober: p, ctx: ctx, allFiles: opts.AllFiles, slots: make(chan struct{}, p.jobs)})
	if ctx.Err() != nil {
		return contract.Report{}, ctx.Err()
	}
	return report, err
}

// An inspection is the [contract.Observer] of one run.
type inspection struct {
	*Prober
	ctx      context.Context
	allFiles bool
	slots    chan struct{} // bound the reads of files, over all tables
}

// each calls work with every number below n, on as many goroutines as there are jobs.
func (in *inspection) each(n int, work func(int)) { forEach(in.ctx, n, in.jobs, work) }

// List reads each database's catalog once, however many sources share it.
func (in *inspection) List(sources []*contract.Source) []contract.Listing {
	listers := make([]func() contract.Listing, len(sources))
	byConnection := map[string]func() contract.Listing{}
	for i, source := range sources {
		connection := source.Live.Connection
		switch {
		case source.Err != nil || source.Kind == contract.PythonSource:
			listers[i] = func() contract.Listing { return contract.Listing{} }
		case source.Kind == contract.FilesSource:
			listers[i] = func() contract.Listing { return in.listFiles(source.Live) }
		default:
			if byConnection[connection.Key()] == nil {
				byConnection[connection.Key()] = sync.OnceValue(func() contract.Listing {
					return in.listDatabase(connection)
				})
			}
			listers[i] = byConnection[connection.Key()]
		}
	}
	listings := make([]contract.Listing, len(sources))
	in.each(len(sources), func(i int) { listings[i] = listers[i]() })
	return listings
}

func (in *inspection) listDatabase(connection model.Connection) contract.Listing {
	tables, err := in.Tables(in.ctx, connection)
	if fault, failed := errors.AsType[*model.Fault](err); failed && fault.Class == "UnsupportedError" {
		return contract.Listing{NoDriver: true}
	} else if failed {
		return contract.Listing{Err: errors.New(fault.Message)}
	}
	return contract.Listing{Tables: tables}
}

// Read sweeps the warehouses while it reads the folders of files targets.
func (in *inspection) Read(relations []contract.Relation) []contract.Live {
	lives := make([]contract.Live, len(relations))
	var reqs []model.Request
	var tables, folders []int
	for i, relation := range relations {
		switch target := relation.Target; {
		case target.Err != nil:
			lives[i] = unavailable(target.Err.Error())
		case target.Warehouse == contract.Parquet:
			folders = append(folders, i)
		default:
			tables = append(tables, i)
			reqs = append(reqs, model.Request{
				Source: model.Source{Connection: target.Connection, Table: relation.Table},
			})
		}
	}
	results := in.Sweep(in.ctx, reqs)
	in.each(len(folders), func(i int) { lives[folders[i]] = in.readFolder(relations[folders[i]]) })
	for result := range results {
		at := tables[result.Index]
		lives[at] = liveTable(relations[at].Target.Warehouse, result.Observation)
	}
	return lives
}

func unavailable(reasons ...string) contract.Live { return contract.Live{Unavailable: reasons} }

func liveTable(warehouse contract.Warehouse, seen model.Observation) contract.Live {
	switch fault := seen.Fault; {
	case fault == nil:
		isView := seen.TableKind == model.View || seen.TableKind == model.MaterializedView
		return contract.Live{Schema: seen.Schema, Missing: isView && warehouse == contract.Postgres}
	case fault.Verdict == model.TableMissing, warehouse == contract.DuckDB && fault.Class == "FileNotFoundError":
		return contract.Live{Missing: true} // the first load makes a DuckDB file
	default:
		return unavailable(fault.Message)
	}
}
