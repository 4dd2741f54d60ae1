package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/rows/digest"
	"driftline/probe/internal/rows/rowsql"
)

var digestingEngines = []model.Engine{model.Postgres, model.MySQL}

// digestible reports whether the sides are tables on two servers that can digest them.
func digestible(config compare.Config) bool {
	can := func(s model.Source) bool {
		return len(s.Table) > 0 && slices.Contains(digestingEngines, s.Connection.Engine)
	}
	return can(config.Source) && can(config.Target) &&
		serverOf(config.Source.Connection) != serverOf(config.Target.Connection)
}

// attachByDigests attaches only the rows that digests cannot prove equal, or
// all of them wherever digests would not give the same result.
func (p *Prober) attachByDigests(ctx context.Context, s *sides, config compare.Config, schemaOnly bool) error {
	s.name(config)
	s.begin("reading")
	var conns [2]driver.Digester
	err := s.onBoth(ctx, func(ctx context.Context, i int, side *side) error {
		rows, err := p.openRows(ctx, side)
		if err != nil {
			return s.blame(rowsql.BothSides[i], err)
		}
		conns[i] = rows.(driver.Digester)
		return nil
	})
	if err != nil {
		return err
	}
	readAll := func(ctx context.Context) error {
		s.hangUp() // a connection may have been cancelled, or idle for hours
		s.advance(func(p *compare.Progress) { *p = compare.Progress{} })
		return p.attach(ctx, s, config, schemaOnly)
	}
	why := s.fetchDiffering(ctx, conns, config.Settings, schemaOnly)
	if _, isFault := errors.AsType[*compare.ConnectorError](why); why == nil || isFault || ctx.Err() != nil {
		s.digests.readAll = readAll
		return why
	}
	s.digests = digestRun{
		worthNoting: true,
		note:        s.redact(fmt.Sprintf("every row is read, without digests, because %v", why)),
	}
	return readAll(ctx)
}

// fetchDiffering works inside one snapshot of each table. Any error but a
// [*compare.ConnectorError] says why digests will not do.
func (s *sides) fetchDiffering(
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
	err := s.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		if snapshots[i], err = conns[i].Snapshot(ctx, side.origin); err == nil {
			side.Relation, err = snapshots[i].Load(ctx, s.engine, "FALSE")
		}
		return err
	})
	if err != nil {
		return err
	}
	if s.digests.queries, err = s.compileDigests(settings, snapshots); err != nil || schemaOnly {
		return err
	}

	s.begin("digesting")
	var sums [2]*digest.Sums
	err = s.onBoth(ctx, func(ctx context.Context, i int, _ *side) (err error) {
		defer s.timed(ctx, "digesting the "+string(rowsql.BothSides[i]))()
		sums[i], err = s.digests.queries[i].Read(ctx, snapshots[i])
		return err
	})
	if err != nil {
		return err
	}
	split := digest.Compare(sums[0], sums[1])
	differing := humanize.Comma(int64(len(split.Fetch))) + " of " + humanize.Comma(int64(len(split.Fetch)+
		split.Proven)) + " buckets"
	if len(split.Fetch) > split.Proven {
		return fmt.Errorf("%s differ", differing)
	}
	s.begin("reading")
	err = s.onBoth(ctx, func(ctx context.Context, i int, side *side) (err error) {
		defer s.timed(ctx, "fetching the "+string(rowsql.BothSides[i])+"'s buckets")()
		side.Relation, err = snapshots[i].Load(ctx, s.engine, s.digests.queries[i].Within(split.Fetch))
		if err == nil && side.Rows != split.Rows[i] {
			err = fmt.Errorf("%s changed between two reads", s.describe(rowsql.BothSides[i]))
		}
		return err
	})
	s.digests.proven, s.digests.worthNoting = split.Pairs, len(split.Fetch) > 0
	s.digests.note = fmt.Sprintf("digests proved %s rows equal on the servers; %s had to be fetched",
		humanize.Comma(split.Pairs), differing)
	s.log.InfoContext(ctx, s.digests.note)
	return err
}

func (s *sides) compileDigests(
	settings compare.Settings, snapshots [2]digest.Snapshot,
) (queries [2]*digest.Query, _ error) {
	plan, query, err := s.compile(settings)
	if err != nil { // not final, since a value may yet change a column's type
		return queries, err
	}
	for _, name := range rowsql.BothSides {
		if guards, _ := query.Guards(name); len(guards) > 0 {
			return queries, fmt.Errorf("%s must check every value of the column %q",
				guards[0].Step.Op, guards[0].Column.Name)
		}
	}
	return digest.Compile(plan, [2]digest.Table{snapshots[0].Table(), snapshots[1].Table()})
}

// onBoth works on the two sides at once, until either fails. A fault that a
// driver knows, such as a lost connection, would be no better for streaming.
func (s *sides) onBoth(ctx context.Context, work func(ctx context.Context, i int, side *side) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var workers sync.WaitGroup
	for i, name := range rowsql.BothSides {
		workers.Go(func() {
			err := work(ctx, i, s.on(name))
			if _, known := errors.AsType[*driver.Error](err); known {
				err = s.blame(name, err)
			}
			if err != nil {
				stop(err)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
