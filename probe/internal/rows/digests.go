package rows

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/digest"
	"driftline/probe/internal/rows/rowsql"
)

// digests is the site that has two servers digest their tables, and compares here
// only the rows that the digests do not prove equal.
type digests struct {
	*local
	queries [2]*digest.Query
	// proven counts the matching pairs that were left on the servers.
	proven int64
	// note is empty if no row was fetched, so that a migration's matching tables stay quiet.
	note string
}

// openDigests gives a local site with every row, wherever digests would not give the same result.
func openDigests(ctx context.Context, s *sides, settings compare.Settings, schemaOnly bool) (site, error) {
	s.Begin("reading")
	var conns [2]driver.Digester
	err := s.onBoth(ctx, func(ctx context.Context, i int, side *side) error {
		rows, err := s.connect(ctx, side)
		if err != nil {
			return s.cannotRead(rowsql.BothSides[i], err)
		}
		conns[i] = rows.(driver.Digester)
		return nil
	})
	if err != nil {
		return nil, err
	}
	d := &digests{local: newLocal(s)}
	why := d.fetchDiffering(ctx, conns, settings, schemaOnly)
	if _, isFault := errors.AsType[*compare.ConnectorError](why); why == nil || isFault || ctx.Err() != nil {
		return d, why
	}
	d.whyNoDigests = s.redact(fmt.Sprintf("every row is read, without digests, because %v", why))
	s.Log.InfoContext(ctx, d.whyNoDigests)
	return d.local, d.readAgain(ctx, settings, schemaOnly)
}

func (d *digests) readAgain(ctx context.Context, settings compare.Settings, schemaOnly bool) error {
	d.hangUp() // a connection may have been cancelled, or idle for hours
	d.Advance(func(p *compare.Progress) { *p = compare.Progress{} })
	return d.readAll(ctx, settings, schemaOnly)
}

// fetchDiffering works inside one snapshot of each table. Any error but a
// [*compare.ConnectorError] says why digests will not do.
func (d *digests) fetchDiffering(
	ctx context.Context, conns [2]driver.Digester, settings compare.Settings, schemaOnly bool,
) error {
	var snapshots [2]digest.Snapshot
	defer func() {
		for _, snapshot := range snapshots {
			if snapshot != nil {
				snapshot.Close()
			}
		}
	}()
	err := d.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		if snapshots[i], err = conns[i].Snapshot(ctx, side.origin); err == nil {
			side.Relation, err = snapshots[i].Load(ctx, d.Engine, "FALSE")
		}
		return err
	})
	if err != nil {
		return err
	}
	if d.queries, err = d.compileDigests(settings, snapshots); err != nil || schemaOnly {
		return err
	}

	d.Begin("digesting")
	var sums [2]*digest.Sums
	err = d.onBoth(ctx, func(ctx context.Context, i int, _ *side) (err error) {
		defer d.Timed(ctx, "digesting the "+string(rowsql.BothSides[i]))()
		sums[i], err = d.queries[i].Read(ctx, snapshots[i])
		return err
	})
	if err != nil {
		return err
	}
	split := digest.Compare(sums[0], sums[1])
	differing := fmt.Sprintf("%s of %s buckets",
		humanize.Comma(int64(len(split.Fetch))), humanize.Comma(int64(len(split.Fetch)+split.Proven)))
	if len(split.Fetch) > split.Proven {
		return fmt.Errorf("%s differ", differing)
	}
	d.Begin("reading")
	err = d.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		defer d.Timed(ctx, "fetching the "+string(rowsql.BothSides[i])+"'s buckets")()
		side.Relation, err = snapshots[i].Load(ctx, d.Engine, d.queries[i].Within(split.Fetch))
		if err == nil && side.Rows != split.Rows[i] {
			err = fmt.Errorf("%s changed between two reads", d.label(rowsql.BothSides[i]))
		}
		return err
	})
	if err != nil {
		return err
	}
	d.proven = split.Pairs
	note := fmt.Sprintf("digests proved %s rows equal on the servers; %s had to be fetched",
		humanize.Comma(split.Pairs), differing)
	d.Log.InfoContext(ctx, note)
	if len(split.Fetch) > 0 {
		d.note = note
	}
	return nil
}

func (d *digests) compileDigests(
	settings compare.Settings, snapshots [2]digest.Snapshot,
) (queries [2]*digest.Query, _ error) {
	c, err := prepare(d.sides, d, settings)
	if err != nil { // not final, since a value may yet change a column's type
		return queries, err
	}
	for _, name := range rowsql.BothSides {
		if guards, _ := c.query.Guards(name); len(guards) > 0 {
			return queries, fmt.Errorf("%s must check every value of the column %q",
				guards[0].Step.Op, guards[0].Column.Name)
		}
	}
	return digest.Compile(c.plan, [2]digest.Table{snapshots[0].Table(), snapshots[1].Table()})
}

// onBoth works on the two sides at once, until either fails. A fault that a
// driver knows, such as a lost connection, would be no better for streaming.
func (s *sides) onBoth(ctx context.Context, work func(ctx context.Context, i int, side *side) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	for i, name := range rowsql.BothSides {
		workers.Go(func() error {
			err := work(ctx, i, s.on(name))
			if _, known := errors.AsType[*driver.Error](err); known {
				return s.cannotRead(name, err)
			}
			return err
		})
	}
	return workers.Wait()
}

func (d *digests) run(ctx context.Context, c *Comparison) error {
	if d.note != "" {
		c.summary.Notes = append(c.summary.Notes, d.note)
	}
	c.summary.SourceRows = d.proven
	c.summary.TargetRows = d.proven
	return d.local.run(ctx, c)
}

// fetchAllRows fetches the rows that were left on the servers after all.
func (d *digests) fetchAllRows(ctx context.Context, c *Comparison) error {
	if d.proven == 0 {
		return nil
	}
	if err := d.readAgain(ctx, c.settings, false); err != nil {
		return err
	}
	if plan, err := d.resolve(c.settings); err != nil || !reflect.DeepEqual(plan, c.plan) {
		return compare.ConnectorErrorf("the tables' columns have changed since they were compared; compare them again")
	}
	d.proven = 0
	return nil
}

func (d *digests) describe(c *Comparison) compare.Execution {
	var statements script
	for i, name := range rowsql.BothSides {
		statements.add("digest the "+string(name)+", on its server", d.queries[i].Sums())
		if repeats := d.queries[i].Repeats(); repeats != "" {
			statements.add("find the buckets of the "+string(name)+" that repeat a key, on its server", repeats)
		}
	}
	return compare.Execution{
		Place:      "on both servers, then here for the buckets that differ",
		Reason:     "the tables are on two servers that can digest them, and --no-digest is not set",
		Statements: append(statements, d.local.describe(c).Statements...),
	}
}
