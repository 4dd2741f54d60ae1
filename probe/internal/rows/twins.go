package rows

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"

	"driftline/model"
	"driftline/model/compare"
	"driftline/model/redact"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
	"driftline/probe/internal/rows/sieve"
)

// twins is the site for two sets of files that are stored alike. It discards their equal rows as they are
// read, and compares only the rest. Whatever is in doubt, a fault included, it leaves to a plain [local] site.
type twins struct {
	*local
	stored [2]embedded.Stored
	// pairs counts the matching pairs that were discarded.
	pairs int64
}

// worthTwins is the number of rows from which twins save more than their extra steps cost.
const worthTwins = 20000

// areFiles reports whether both sides are whole files, which may turn out to be twins.
func areFiles(config compare.Config) bool {
	is := func(s model.Source) bool { return s.Connection.Engine == model.Files && s.Where == "" }
	return is(config.Source) && is(config.Target)
}

// openTwins gives a local site with every row, wherever twins would not give the same result.
// It needs the key, so that is chosen here if it is to be inferred.
func openTwins(ctx context.Context, s *sides, config *compare.Config) (site, error) {
	request := driver.AttachRequest{MayBeStored: !s.options.twinsNever, Head: s.headFor(*config)}
	if err := s.attachBoth(ctx, config.Settings, request); err != nil {
		return nil, err
	}
	t := &twins{local: newLocal(s), stored: [2]embedded.Stored{s.source.Stored, s.target.Stored}}
	settings := config.Settings
	why := t.sift(ctx, &settings)
	if why == nil {
		config.Settings = settings
		return t, nil
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if !errors.Is(why, errNoTwins) {
		s.Log.InfoContext(ctx, "the files' equal rows were not set aside as they were read: "+redact.WithoutValues(why))
	}
	s.keyChoice = ""
	if err := t.readWhole(ctx); err != nil {
		return nil, err
	}
	return t.local, s.retype(ctx, config.Settings)
}

// headFor is how many rows of a text file are parsed before it is known whether it has a twin.
func (s *sides) headFor(config compare.Config) int64 {
	switch {
	case s.options.NoCauses || config.ProfileChanges: // suggestions and profiles would parse every row again
		return 0
	case s.options.twinsAlways:
		return 1
	}
	return keySample
}

var (
	errNoTwins    = errors.New("the sides are small, or of two kinds")
	errLopsided   = redact.Errorf("the settings could tell equal values apart")
	errUnsureKeys = redact.Errorf("a key may repeat, or hold NULL")
	errNoMemory   = redact.Errorf("there is too little memory")
)

func (t *twins) sift(ctx context.Context, settings *compare.Settings) error {
	// A side with fewer rows than a head is whole, so its key need not be chosen here and then again.
	isSmall := t.source.Rows < keySample && !t.options.twinsAlways
	if t.stored[0] == nil || t.stored[1] == nil || isSmall {
		return errNoTwins
	}
	if err := t.Engine.ExpectColumns(ctx, len(t.source.Columns)+len(t.target.Columns)); err != nil {
		return err
	}
	if err := t.chooseKey(ctx, t, settings, false); err != nil {
		return err
	}
	c, columns, err := t.planEvenly(*settings)
	if err != nil {
		return err
	}
	rest, err := t.walkOrShake(ctx, columns, t.tryFirstRows(ctx, c.plan, c.query))
	if err != nil {
		return err
	}
	t.source.Relation, t.target.Relation = rest.Source, rest.Target
	t.forgetStructures()
	c, columnsNow, err := t.planEvenly(*settings) // late rows may have changed the types
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(columns, columnsNow) {
		return errLopsided
	}
	return t.proveKeys(ctx, c, rest.TargetKeys)
}

// planEvenly pairs the columns, if equal values surely match in each, with no fault and no warning.
func (t *twins) planEvenly(settings compare.Settings) (c *Comparison, columns embedded.Pairing, err error) {
	if c, err = prepare(t.sides, t, settings); err != nil {
		return nil, columns, err
	}
	isEven := func(column compare.Column) bool {
		source, target := column.Source, column.Target
		return column.Match.Meaning == nil && reflect.DeepEqual(source.Steps, target.Steps) &&
			source.Read.Equal(target.Read) &&
			t.source.Columns[source.Index].Type.Equal(t.target.Columns[target.Index].Type)
	}
	for _, key := range c.plan.Keys {
		if !isEven(key) {
			return nil, columns, errLopsided
		}
		columns.Keys = append(columns.Keys, [2]int{key.Source.Index, key.Target.Index})
	}
	for n, column := range c.plan.Compared {
		matches := column.Match.Method == compare.SameType && column.Match.NullsMatch && c.query.Matches()[n].Lossy == ""
		if !isEven(column) || !matches {
			return nil, columns, errLopsided
		}
		columns.Values = append(columns.Values, [2]int{column.Source.Index, column.Target.Index})
	}
	if guards, _ := c.query.Guards(compare.Source); len(guards) > 0 || len(columns.All()) == 0 {
		return nil, columns, errLopsided
	}
	return c, columns, nil
}

func (t *twins) walkOrShake(ctx context.Context, columns embedded.Pairing, first foretaste) (embedded.Remainder, error) {
	if first.mostDiffer {
		t.sparesSieve = true
		return embedded.Remainder{}, sieve.ErrUseless
	}
	if !first.ordersDiffer {
		rest, err := t.discardEqual(ctx, columns, "walking the files side by side", sieve.Walk)
		if !errors.Is(err, sieve.ErrUseless) {
			return rest, err
		}
	}
	return t.discardEqual(ctx, columns, "sifting the files", t.shake)
}

// discardEqual reads the sides through one of the ways of sifting.
func (t *twins) discardEqual(
	ctx context.Context, columns embedded.Pairing, purpose string,
	sift func(context.Context, *embedded.Twins) (pairs int64, _ error),
) (embedded.Remainder, error) {
	defer t.Timed(ctx, purpose)()
	t.Advance(func(p *compare.Progress) { *p = compare.Progress{Stage: "reading"} })
	pair, err := t.stored[0].Pair(ctx, t.stored[1], columns)
	if err != nil {
		return embedded.Remainder{}, err
	}
	defer pair.Close()
	if pair.MostRows+pair.Skipped < worthTwins && !t.options.twinsAlways {
		return embedded.Remainder{}, errNoTwins
	}
	t.pairs = pair.Skipped
	if pair.Source != nil {
		sifted, err := sift(ctx, pair)
		if err != nil {
			return embedded.Remainder{}, err
		}
		t.pairs += sifted
	}
	return pair.Finish(ctx)
}

func (t *twins) shake(ctx context.Context, pair *embedded.Twins) (int64, error) {
	release, ok := t.Engine.Reserve(ctx, sieve.ShakeSize(pair.MostRows))
	if !ok {
		return 0, errNoMemory
	}
	defer release()
	return sieve.Shake(ctx, pair)
}

// proveKeys makes sure that no discarded row has NULL in its key, or shares it with another row of either side.
// The rows that are left are checked among themselves as usual.
func (t *twins) proveKeys(ctx context.Context, c *Comparison, targetKeys embedded.Relation) error {
	if len(c.plan.Keys) == 0 {
		return nil
	}
	rest, err := c.query.KeysOnly()
	if err != nil {
		return err
	}
	if t.keyChoice == compare.UniqueColumn { // the proof below would miss a repeat among the source's own rows
		if repeated, err := countRepeats(ctx, t, rest, compare.Source); err != nil || repeated > 0 {
			return cmp.Or(err, errUnsureKeys)
		}
	}
	keysOnly := compare.Plan{Keys: slices.Clone(c.plan.Keys)}
	for i, key := range keysOnly.Keys {
		keysOnly.Keys[i].Source = key.Target // the target stands on both sides, and has its columns in its own order
	}
	whole := (&side{Relation: targetKeys}).table(keysOnly, compare.Target)
	query, err := rowsql.Compile(keysOnly, t.Dialect, whole, whole)
	if err != nil {
		return err
	}
	// As a subquery, the engine would show the sieve the keys of both its operands.
	removed := t.Engine.NewName("removed")
	defer t.Drop(ctx, removed)
	if err := t.Exec(ctx, "finding the removed keys", rowsql.Create(removed, rest.RemovedKeys())); err != nil {
		return err
	}
	rows := hashedRows{query.TargetKeysAnd(removed), "checking the keys", t.pairs + t.source.Rows + t.target.Rows}
	if unique, err := t.surelyUniqueIn(ctx, rows, query.KeyHashInput(compare.Target)); err != nil || unique {
		return err
	}
	return errUnsureKeys
}

// countDistinct takes a column that is unique in the first rows for unique in all, which proveKeys then checks.
func (t *twins) countDistinct(
	ctx context.Context, c *Comparison, name compare.Side, compared []int, limit int64,
) ([]int64, error) {
	if limit == 0 {
		return make([]int64, 1+len(compared)), nil
	}
	return t.local.countDistinct(ctx, c, name, compared, limit)
}

func (t *twins) run(ctx context.Context, c *Comparison) error {
	c.summary.SourceRows = t.pairs
	c.summary.TargetRows = t.pairs
	// Few of the rows that are left are equal, so it takes many more to pay for another sieve.
	t.sparesSieve = t.pairs > 0 && min(t.source.Rows, t.target.Rows) < 10*t.siftFrom
	return t.local.run(ctx, c)
}

// canCountForgiven answers as it would with every row, though only those that are left can have been forgiven.
func (t *twins) canCountForgiven(_ context.Context, c *Comparison) (bool, error) {
	return c.affordsForgiven(max(t.source.Rows, t.target.Rows) + t.pairs), nil
}

// readWhole gives each side that is stored all of its rows.
func (t *twins) readWhole(ctx context.Context) error {
	if t.stored[0] == nil && t.stored[1] == nil {
		return nil
	}
	t.forgetStructures()
	t.Advance(func(p *compare.Progress) { *p = compare.Progress{} })
	return t.load(ctx, func(ctx context.Context, name compare.Side, _ func(int64)) (embedded.Relation, error) {
		if stored := t.stored[slices.Index(rowsql.BothSides[:], name)]; stored != nil {
			return stored.Whole(ctx)
		}
		return t.on(name).Relation, nil
	})
}

// forgetStructures is for when the sides' types may have changed, since those are all the structure that files have.
func (t *twins) forgetStructures() { t.source.structure, t.target.structure = nil, nil }

var errFilesChanged = compare.ConnectorErrorf("the files have changed since they were compared; compare them again")

// fetchAllRows reads the rows that were discarded after all. If that fails, the sides stay as they were.
func (t *twins) fetchAllRows(ctx context.Context, c *Comparison) (err error) {
	if t.pairs == 0 {
		return nil
	}
	source, target := t.source.Relation, t.target.Relation
	defer func() {
		if err != nil {
			t.source.Relation, t.target.Relation = source, target
		}
	}()
	if err := t.readWhole(ctx); err != nil {
		return err
	}
	if plan, err := t.resolve(c.settings); err != nil || !reflect.DeepEqual(plan, c.plan) {
		return errColumnsChanged
	}
	if t.source.Rows != source.Rows+t.pairs || t.target.Rows != target.Rows+t.pairs {
		return errFilesChanged
	}
	t.pairs = 0
	return nil
}
