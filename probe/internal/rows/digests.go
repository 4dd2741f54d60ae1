package rows

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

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
	tables digest.Pair
	// passed has the trials that each server has passed.
	passed [2]*sync.Map
	// proven counts the matching pairs that were left on the servers.
	proven int64
	// note is empty if no row was fetched, so that a migration's matching tables stay quiet.
	note string
}

// openDigests gives a local site with every row, wherever digests would not give the same result.
// The digests need the key, so it is chosen here if it is to be inferred.
func openDigests(ctx context.Context, s *sides, settings *compare.Settings, schemaOnly bool) (site, error) {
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
	if settings.InferKeys || settings.CompareStructure || settings.Strict {
		s.readStructures(ctx) // while no snapshot holds the connections
	}
	d := &digests{local: newLocal(s)}
	for i, name := range rowsql.BothSides {
		d.passed[i] = s.options.Pool.passedTrials(s.on(name).origin.Connection)
	}
	why := d.inSnapshots(ctx, conns, func() error {
		if err := d.chooseKey(ctx, d, settings, schemaOnly); err != nil {
			return err
		}
		if err := d.compileDigests(*settings); err != nil || schemaOnly {
			return err
		}
		if err := d.fetchDiffering(ctx); err != nil {
			return err
		}
		return d.checkColumns(ctx, conns)
	})
	if _, isFault := errors.AsType[*compare.ConnectorError](why); why == nil || isFault || ctx.Err() != nil {
		return d, why
	}
	d.whyNoDigests = s.redact(fmt.Sprintf("every row is read, without digests, because %v", why))
	s.Log.InfoContext(ctx, d.whyNoDigests)
	return d.local, d.readAgain(ctx, *settings, schemaOnly)
}

func (d *digests) readAgain(ctx context.Context, settings compare.Settings, schemaOnly bool) error {
	d.hangUp() // a connection may have been cancelled, or idle for hours
	d.Advance(func(p *compare.Progress) { *p = compare.Progress{} })
	return d.readAll(ctx, settings, schemaOnly)
}

// inSnapshots does work inside one snapshot of each table, once their columns are known.
// Any error but a [*compare.ConnectorError] says why digests will not do.
func (d *digests) inSnapshots(ctx context.Context, conns [2]driver.Digester, work func() error) error {
	snapshots := &d.tables.Snapshots
	defer func() {
		for _, snapshot := range snapshots {
			if snapshot != nil {
				snapshot.Close()
			}
		}
	}()
	err := d.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		if snapshots[i], err = conns[i].Snapshot(ctx, side.origin); err == nil {
			side.Relation, err = snapshots[i].LoadNone(ctx, d.Engine)
		}
		return err
	})
	if err != nil {
		return err
	}
	return work()
}

func (d *digests) compileDigests(settings compare.Settings) error {
	c, err := prepare(d.sides, d, settings)
	if err != nil { // not final, since a value may yet change a column's type
		return err
	}
	for _, name := range rowsql.BothSides {
		if guards, _ := c.query.Guards(name); len(guards) > 0 {
			return fmt.Errorf("%s must check every value of the column %q", guards[0].Step.Op, guards[0].Column.Name)
		}
	}
	d.tables.Queries, err = d.digestsOf(c.plan)
	return err
}

func (d *digests) digestsOf(plan compare.Plan) ([2]*digest.Query, error) {
	return digest.Compile(plan, [2]digest.Table{d.tables.Snapshots[0].Table(), d.tables.Snapshots[1].Table()})
}

// countDistinct asks the server, since no row is here yet.
func (d *digests) countDistinct(
	ctx context.Context, c *Comparison, name compare.Side, compared []int, limit int64,
) ([]int64, error) {
	defer d.Timed(ctx, "trying keys")()
	queries, err := d.digestsOf(c.plan)
	if err != nil {
		return nil, err
	}
	i := slices.Index(rowsql.BothSides[:], name)
	if err := queries[i].Try(ctx, d.tables.Snapshots[i], d.Engine, d.passed[i]); err != nil {
		return nil, d.asFault(name, err)
	}
	return queries[i].CountDistinct(ctx, d.tables.Snapshots[i], compared, limit)
}

// mostToFetch is the share of the rows past which it is quicker to read them all.
const mostToFetch = 0.5

func (d *digests) fetchDiffering(ctx context.Context) error {
	split, err := d.findDiffering(ctx)
	if err != nil {
		return err
	}
	differing := fmt.Sprintf("%s of %s buckets", humanize.Comma(int64(split.Differing)), humanize.Comma(int64(split.Used)))
	if split.FetchedShare() > mostToFetch {
		return fmt.Errorf("%s differ", differing)
	}
	d.proven = split.Pairs
	note := fmt.Sprintf("digests proved %s rows equal on the servers; %s, in %s, had to be fetched",
		humanize.Comma(split.Pairs), humanize.Comma(max(split.Rows[0], split.Rows[1])), differing)
	d.Log.InfoContext(ctx, note)
	if split.Differing == 0 {
		return nil
	}
	d.note = note
	d.Begin("reading")
	return d.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		if split.Rows[i] == 0 {
			return nil
		}
		defer d.Timed(ctx, "fetching rows of the "+string(rowsql.BothSides[i]))()
		side.Relation, err = d.tables.Fetch(ctx, d.Engine, split, i)
		if errors.Is(err, digest.ErrChanged) {
			err = fmt.Errorf("%s %w", d.label(rowsql.BothSides[i]), err)
		}
		return err
	})
}

// checkColumns makes sure that a table that nothing locks still has the columns that its SQL was written for.
func (d *digests) checkColumns(ctx context.Context, conns [2]driver.Digester) error {
	return d.onBoth(ctx, func(ctx context.Context, i int, side *side) error {
		if !d.tables.Snapshots[i].Table().IsUnlocked {
			return nil
		}
		now, err := conns[i].Snapshot(ctx, side.origin)
		if err != nil {
			return err
		}
		defer now.Close()
		before, err := d.tables.Snapshots[i].LoadNone(ctx, d.Engine)
		if err != nil {
			return err
		}
		after, err := now.LoadNone(ctx, d.Engine)
		if err == nil && !after.Schema().Equal(before.Schema()) {
			err = fmt.Errorf("the columns of %s %w", d.label(rowsql.BothSides[i]), digest.ErrChanged)
		}
		return err
	})
}

func (d *digests) findDiffering(ctx context.Context) (digest.Split, error) {
	d.Begin("digesting")
	err := d.onBoth(ctx, func(ctx context.Context, i int, _ *side) error {
		return d.tables.Queries[i].Try(ctx, d.tables.Snapshots[i], d.Engine, d.passed[i])
	})
	if err != nil {
		return digest.Split{}, err
	}
	var sums [2]*digest.Sums
	err = d.onBoth(ctx, func(ctx context.Context, i int, _ *side) (err error) {
		defer d.Timed(ctx, "digesting the "+string(rowsql.BothSides[i]))()
		sums[i], err = d.tables.Queries[i].Read(ctx, d.tables.Snapshots[i])
		return err
	})
	if err != nil {
		return digest.Split{}, err
	}
	defer d.Timed(ctx, "narrowing down")()
	return d.tables.Narrow(ctx, digest.Compare(sums[0], sums[1]))
}

// onBoth works on the two sides at once, until either fails.
func (s *sides) onBoth(ctx context.Context, work func(ctx context.Context, i int, side *side) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	for i, name := range rowsql.BothSides {
		workers.Go(func() error { return s.asFault(name, work(ctx, i, s.on(name))) })
	}
	return workers.Wait()
}

// asFault ends a comparison on a fault that a driver knows, such as a lost connection,
// which would be no better for streaming. It leaves any other error as it is.
func (s *sides) asFault(name compare.Side, err error) error {
	if _, known := errors.AsType[*driver.Error](err); known {
		return s.cannotRead(name, err)
	}
	return err
}

func (d *digests) run(ctx context.Context, c *Comparison) error {
	if d.note != "" {
		c.summary.Notes = append(c.summary.Notes, d.note)
	}
	c.summary.SourceRows = d.proven
	c.summary.TargetRows = d.proven
	return d.local.run(ctx, c)
}

// canCountForgiven needs the rows that a rule's steps made equal on the servers. It fetches them only if they are few.
func (d *digests) canCountForgiven(ctx context.Context, c *Comparison) (bool, error) {
	const fewRows = 100_000
	hasSteps := slices.ContainsFunc(c.plan.Compared, func(column compare.Column) bool {
		return slices.ContainsFunc(slices.Concat(column.Source.Steps, column.Target.Steps),
			func(step compare.Step) bool { return step.Op.IsRule() })
	})
	if hasSteps && d.proven > fewRows {
		return false, nil
	}
	if hasSteps {
		if err := d.fetchAllRows(ctx, c); err != nil {
			return false, err
		}
	}
	return d.local.canCountForgiven(ctx, c)
}

var errColumnsChanged = compare.ConnectorErrorf("the tables' columns have changed since they were compared; " +
	"compare them again")

// fetchAllRows fetches the rows that were left on the servers after all.
func (d *digests) fetchAllRows(ctx context.Context, c *Comparison) error {
	if d.proven == 0 {
		return nil
	}
	if err := d.readAgain(ctx, c.settings, false); err != nil {
		return err
	}
	if plan, err := d.resolve(c.settings); err != nil || !reflect.DeepEqual(plan, c.plan) {
		return errColumnsChanged
	}
	d.proven = 0
	return nil
}

func (d *digests) describe(c *Comparison) (compare.Execution, error) {
	here, err := d.local.describe(c)
	var statements script
	for i, name := range rowsql.BothSides {
		statements.add("digest the "+string(name)+", on its server", d.tables.Queries[i].Sums())
	}
	return compare.Execution{
		Place:      "on both servers, then here for the buckets that differ",
		Reason:     "the tables are on two servers that can digest them, and --no-digest is not set",
		Statements: append(statements, here.Statements...),
	}, err
}
