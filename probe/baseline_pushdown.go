package probe

import (
	"context"
	"slices"

	"driftline/model"
	"driftline/model/compare"
)

// RequireValues returns a [*compare.ConfigError] if a comparison would run under pushdown,
// where [Comparison.Suggest] and [Comparison.Baseline] fail. It spares the server that run.
func RequireValues(config compare.Config) error {
	reason, err := pushdownReason(config)
	if reason != "" {
		return needsValues("suggestions and saved baselines are made from")
	}
	return err
}

// fetchPinned gets from a server the values of the rows that the baseline pins.
// They go into digests, and into no output.
func (a *acceptance) fetchPinned(ctx context.Context) error {
	if a.sides.server == nil {
		return nil
	}
	literals := make([][]string, len(a.plan.Keys))
	unspelled, anyPinned := map[int]bool{}, false
	err := a.eachDifference(ctx, func(row difference) {
		if !slices.ContainsFunc(a.entries[a.identify(row.kind, row.key)], func(entry compare.AcceptedChange) bool {
			return len(entry.Digests) > 0
		}) {
			return
		}
		anyPinned = true
		for i, value := range row.key {
			literal, ok := a.serverLiteral(value, a.layout.Key(i).Type.Kind)
			literals[i] = append(literals[i], literal)
			unspelled[i] = unspelled[i] || !ok
		}
	})
	if err != nil || !anyPinned {
		return err
	}
	for i := range literals {
		if unspelled[i] {
			literals[i] = nil
		}
	}
	pinned := &Comparison{
		sides:   a.sides,
		plan:    a.plan,
		layout:  a.layout,
		summary: a.summary,
		table:   a.sides.engine.NewName("pinned"),
	}
	if err := pinned.fetchRows(ctx, "fetching the pinned values", a.query.ChangedAmong(literals)); err != nil {
		return err
	}
	a.fetched = map[string][]differingCell{}
	return pinned.eachDifference(ctx, func(row difference) { a.fetched[a.identify(row.kind, row.key)] = row.cells })
}

// serverLiteral spells the kinds of key that every server spells alike.
func (a *acceptance) serverLiteral(value compare.Value, kind model.Kind) (string, bool) {
	quoted, ok := a.sides.server.dialect.String(value.Text)
	switch {
	case kind.IsInteger():
		return value.Text, true
	case kind == model.Date:
		return "CAST(" + quoted + " AS DATE)", ok
	}
	return quoted, ok && isText(kind)
}
