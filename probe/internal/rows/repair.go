package rows

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/repair"
	"driftline/probe/internal/rows/rowsql"
)

// mostRepairs is how many rows one script may mend. They are all held in memory, to be put in order.
const mostRepairs = 1_000_000

// A Repair gathers the differing rows of the tables of one target.
type Repair struct {
	mu       sync.Mutex
	database repair.Database
	rows     int64
}

// CheckRepair returns a [*compare.ConfigError] if no repair can be written for a comparison.
func CheckRepair(config compare.Config) error {
	if target := config.Target; len(target.Table) == 0 || !repair.Supports(target.Connection.Engine) {
		return &compare.ConfigError{Message: fmt.Sprintf(
			"a repair is written for a table of Postgres, MySQL, MariaDB, SQLite or DuckDB, and the target is %s", target)}
	}
	reason, err := pushdownReason(config)
	if reason != "" {
		return needsValues("a repair is made from")
	}
	return err
}

// Add takes the differing rows of a comparison.
func (r *Repair) Add(ctx context.Context, c *Comparison) error {
	if err := CheckRepair(compare.Config{Source: c.source.origin, Target: c.target.origin}); err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := r.makeRoom(ctx, c); err != nil {
		return c.failure(ctx, err)
	}
	table, err := c.changesAcrossFilter(ctx)
	if err != nil {
		return c.failure(ctx, err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.database.Tables = append(r.database.Tables, table)
	return nil
}

// makeRoom counts a comparison's rows. With the first that differ, it reads what refers to what in the target.
func (r *Repair) makeRoom(ctx context.Context, c *Comparison) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	rows := c.summary.TotalMismatches()
	if r.rows+rows > mostRepairs {
		return &compare.ConfigError{Message: fmt.Sprintf("more than %d rows differ, which is too many for one repair; "+
			"copy the table again, or repair a part at a time with --table or --where", mostRepairs)}
	}
	r.rows += rows
	r.database.Engine = c.target.origin.Connection.Engine
	if rows > 0 && r.database.Catalog == nil {
		r.database.Catalog, err = c.readTargetCatalog(ctx)
	}
	return err
}

func (c *Comparison) readTargetCatalog(ctx context.Context) (catalog []model.Structure, _ error) {
	conn, err := c.options.Connect(ctx, c.target.origin.Connection)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	tables, err := conn.(driver.Lister).Tables(ctx)
	if err != nil {
		return nil, err
	}
	var request driver.StructureRequest
	for _, table := range tables {
		if table.Kind == model.BaseTable {
			request.Sources = append(request.Sources, model.Source{Connection: c.target.origin.Connection, Table: table.Name})
		}
	}
	for _, answer := range driver.ReadStructures(ctx, conn, request) {
		catalog = append(catalog, answer.Structure)
	}
	return catalog, nil
}

// changes reads the differing rows as what would mend them.
func (c *Comparison) changes(ctx context.Context) (*repair.Table, error) {
	defer c.Timed(ctx, "reading the rows to repair")()
	c.readStructures(ctx)
	columns := slices.DeleteFunc(slices.Clone(c.stored.Columns), func(c compare.Column) bool { return c.Target == nil })
	ignored := c.ignoredToCopy()
	table, err := repair.NewTable(repair.Input{
		Summary: c.summary, Columns: columns, Ignored: ignored, Source: c.source.Relation, Target: c.target.Relation,
		SourceEngine: c.source.origin.Connection.Engine, Structure: *c.target.structure,
	})
	if err != nil {
		return nil, c.connectorErrorf("cannot write a repair for %s: %w", c.label(compare.Target), err)
	}
	cells := make([]repair.Cell, len(columns)+len(ignored))
	var fields []any
	for i := range cells {
		fields = append(fields, &cells[i].Source, &cells[i].Compared, &cells[i].Target, &cells[i].Differs)
	}
	for _, kind := range []compare.RowKind{compare.Added, compare.Changed, compare.Removed} {
		rows, wanted := c.stored.OfKind(kind), fields[:4*len(columns)]
		var leftOut []rowsql.Value
		if kind == compare.Removed && len(ignored) > 0 {
			rows = rows.WithLeftOut(compare.Source, c.source.table(c.plan, compare.Source), c.source.values(ignored), false)
			for n, column := range ignored {
				leftOut = append(leftOut, rowsql.LeftOut(compare.Source, n, column.Source.Read))
			}
			wanted = fields
		}
		if err := c.Engine.Each(ctx, rows.ForRepair(leftOut), wanted, func() { table.Add(kind, cells) }); err != nil {
			return nil, err
		}
	}
	return table, nil
}

// ignoredToCopy pairs the ignored columns that a new row takes from the source. It leaves out
// those that the target numbers or that refer to a table, since the two sides may number apart.
func (c *Comparison) ignoredToCopy() (columns []compare.Column) {
	sources, structure := c.leftOut(compare.Source), c.target.structure
	numbered := slices.Concat(structure.Of(model.Sequence), structure.Of(model.ForeignKey))
	for _, target := range c.leftOut(compare.Target) {
		at := slices.IndexFunc(sources, func(source compare.Column) bool { return source.Name == target.Name })
		if at < 0 {
			at = slices.IndexFunc(sources, func(source compare.Column) bool { return strings.EqualFold(source.Name, target.Name) })
		}
		covers := func(constraint model.Constraint) bool { return slices.Contains(constraint.Columns, target.Name) }
		if at >= 0 && !slices.ContainsFunc(numbered, covers) {
			columns = append(columns, compare.Column{Name: target.Name, Source: sources[at].Source, Target: target.Source})
		}
	}
	return columns
}

// Script writes the repair, and leaves r empty.
func (r *Repair) Script(notes []string) compare.RepairScript {
	r.mu.Lock()
	defer r.mu.Unlock()
	database := r.database
	r.database, r.rows = repair.Database{}, 0
	database.Notes = notes
	return database.Script()
}
