package files

import (
	"context"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/iceberg"
	"driftline/probe/internal/backend/files/icebergcatalog"
	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
)

// OpenCatalog is the [driver.Opener] of Iceberg tables that are named in a catalog.
func OpenCatalog(ctx context.Context, connection model.Connection) (driver.Conn, error) {
	catalog, err := icebergcatalog.Open(ctx, connection)
	return catalogConn{catalog, connection}, err
}

// IgnoredOptions names the storage options of a connection, to a store or a catalog, that no cloud has.
func IgnoredOptions(connection model.Connection) []string {
	switch {
	case connection.Engine == model.Iceberg || connection.Engine == model.Glue:
		return store.IgnoredOptions(icebergcatalog.StorageOptions(connection.Params))
	case store.InCloud(connection.Params["host"]):
		return store.IgnoredOptions(connection.Params)
	}
	return nil
}

type catalogConn struct {
	catalog    icebergcatalog.Catalog
	connection model.Connection
}

func (catalogConn) Close() error { return nil }

func (c catalogConn) Schemas(ctx context.Context, reqs []model.Request) []driver.Answer {
	answers := driver.AnswerAll(len(reqs), context.DeadlineExceeded) // for those that are never asked
	_ = forEach(ctx, len(reqs), func(i int) error {
		_, snapshot, err := c.snapshot(ctx, reqs[i].Source, false)
		if answers[i] = (driver.Answer{Err: err}); err == nil {
			answers[i].Schema, answers[i].Kind = lake.Schema(snapshot.Fields), model.BaseTable
		}
		if ctx.Err() == nil {
			driver.Heard(ctx)
		}
		return nil
	})
	return answers
}

func (c catalogConn) Tables(ctx context.Context) ([]model.Table, error) { return c.TablesIn(ctx, "") }

// TablesIn implements [driver.SchemaLister], since each table costs a request.
func (c catalogConn) TablesIn(ctx context.Context, namespace string) ([]model.Table, error) {
	names, err := c.catalog.List(ctx, namespace)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(names, slices.Compare)
	tables := make([]model.Table, len(names))
	var wanted []*model.Table
	var reqs []model.Request
	for i, name := range names {
		if tables[i] = (model.Table{Name: name, Kind: model.BaseTable}); driver.WantsColumns(ctx, tables[i]) {
			wanted = append(wanted, &tables[i])
			reqs = append(reqs, model.Request{Source: model.Source{Connection: c.connection, Table: name}})
		}
	}
	for i, answer := range c.Schemas(ctx, reqs) {
		wanted[i].Schema = answer.Schema
		if answer.Err != nil {
			wanted[i].Fault = driver.FaultOf(redact.NoValues(answer.Err), reqs[i].Source)
		}
	}
	return tables, ctx.Err()
}

func (c catalogConn) Attach(
	ctx context.Context, engine *embedded.Engine, req driver.AttachRequest,
) (embedded.Relation, error) {
	j := jobOf(engine, req)
	storage, snapshot, err := c.snapshot(ctx, req.Source, j.depth == everyRow)
	if err != nil {
		return embedded.Relation{}, err
	}
	d, err := j.readSnapshot(ctx, storage, snapshot)
	d.Rows = d.rows()
	if err == nil && d.From == "" {
		d.Relation, err = engine.Load(ctx, d.Schema(), nil, req.Progress)
	}
	d.Notes = append(d.Notes, IgnoredOptions(c.connection)...)
	return d.Relation, err
}

func (c catalogConn) snapshot(
	ctx context.Context, source model.Source, withFiles bool,
) (_ *lakeStorage, snapshot lake.Snapshot, _ error) {
	o := options{format: model.FormatIceberg, values: source.Options}
	id := o.count("snapshot_id", -1)
	if err := o.err(); err != nil {
		return nil, snapshot, err
	} else if len(source.Table) < 2 {
		return nil, snapshot, redact.Errorf("a table in a catalog is named with its namespace, as in sales.orders")
	}
	last := len(source.Table) - 1
	load := func(ctx context.Context) (icebergcatalog.Table, error) {
		return c.catalog.Load(ctx, strings.Join(source.Table[:last], "."), source.Table[last], withFiles)
	}
	table, err := load(ctx)
	if err != nil {
		return nil, snapshot, err
	}
	storage, metadata := storageOfCatalog(ctx, c.connection, table, load), []byte(table.Metadata)
	if metadata == nil {
		if metadata, err = storage.Read(ctx, lake.Resolve("", table.MetadataLocation)); err != nil {
			return nil, snapshot, err
		}
	}
	snapshot, err = iceberg.ReadMetadata(ctx, storage, metadata, id, withFiles)
	return storage, snapshot, err
}
