package rows

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/rowsql"
)

// Catalogs is what the tables of one migration share of their structure.
type Catalogs struct {
	cache     driver.StructureCache
	migration []compare.Config
}

// NewCatalogs starts those of a migration with these comparisons.
func NewCatalogs(migration []compare.Config) *Catalogs { return &Catalogs{migration: migration} }

// Read gives the structure of some tables on one side, and asks conn about those that are new to c.
func (c *Catalogs) Read(
	ctx context.Context, conn driver.Conn, name compare.Side, sources ...model.Source,
) []driver.StructureAnswer {
	// It matters only of the target's sequences whether they are behind.
	return c.cache.Read(ctx, conn, driver.StructureRequest{Sources: sources, Counters: name == compare.Target})
}

func (s *sides) catalogs() *Catalogs { return cmp.Or(s.options.Catalogs, &Catalogs{}) }

// readStructures reads what each side declares, once, when the sides are open.
// What cannot be read is marked so in the structure.
func (s *sides) readStructures(ctx context.Context) {
	if s.source.structure != nil {
		return
	}
	defer s.Timed(ctx, "reading the structure")()
	if s.target.conn == nil { // one connection serves both
		s.readStructure(ctx, compare.Source, s.source.conn)
		s.readStructure(ctx, compare.Target, s.source.conn)
		return
	}
	var readers sync.WaitGroup
	for _, name := range rowsql.BothSides {
		readers.Go(func() { s.readStructure(ctx, name, s.on(name).conn) })
	}
	readers.Wait()
}

// inferredFormats have no types but those that a reader finds in their values.
var inferredFormats = []model.Format{"", model.FormatCSV, model.FormatJSON, model.FormatNDJSON, model.FormatExcel}

func (s *sides) readStructure(ctx context.Context, name compare.Side, conn driver.Conn) {
	side := s.on(name)
	side.structure = &s.catalogs().Read(ctx, conn, name, side.origin)[0].Structure
	isRecords := side.origin.Connection.Engine == ""
	if isRecords || len(side.origin.Paths) > 0 && !slices.Contains(inferredFormats, side.origin.Format) {
		side.structure.Schema = side.Schema()
	}
}

// compareStructures adds the findings of structure to the summary, if the settings ask for them.
func (c *Comparison) compareStructures(ctx context.Context) {
	if !c.settings.CompareStructure && !c.settings.Strict {
		return
	}
	c.readStructures(ctx)
	structures := compare.Structures{
		Source: *c.source.structure, Target: *c.target.structure, Migration: c.catalogs().migration,
	}
	structures.Compare(c.plan, &c.summary)
	c.summary.Strict = c.settings.Strict
}
