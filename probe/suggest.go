package probe

import (
	"cmp"
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows/explain"
)

// DefaultMaxShare is the default of [SuggestOptions.MaxShare].
const DefaultMaxShare = 0.01

// SuggestOptions say what [Comparison.Suggest] looks for. The zero value takes the defaults.
type SuggestOptions struct {
	// Column, if set, is the only column to explain.
	Column string
	// MaxShare is the widest gap that a tolerance is sized for, as a share of the larger value.
	MaxShare float64
	// Each gives every rule that clears something, best first, and not only one for a column.
	Each bool
}

// Suggest proposes rules for the columns that differ, and names constant
// factors and offsets. Each rule is tried on every pair, so its count is that
// of a run with it, and one that would cause a mismatch is left out.
func (c *Comparison) Suggest(ctx context.Context, opts SuggestOptions) (compare.Explanation, error) {
	opts.MaxShare = cmp.Or(opts.MaxShare, DefaultMaxShare)
	var explanation compare.Explanation
	err := c.rows.WithSources(ctx, func() (err error) {
		explanation, err = c.rows.Suggest(ctx, explain.SuggestOptions(opts))
		return err
	})
	return explanation, err
}

// The defaults of [CrosswalkOptions].
const (
	DefaultMinConfidence = 0.95
	DefaultMinSupport    = 5
)

// CrosswalkOptions say how much evidence an entry of a value map needs. The zero value takes the defaults.
type CrosswalkOptions struct {
	// MinConfidence is the share of a source value's pairs that must have one target value. It is above 0.5.
	MinConfidence float64
	// MinSupport is how many pairs must.
	MinSupport int64
	// SampleFraction is the share of the pairs to count, chosen by a hash of their keys.
	SampleFraction float64
}

// Crosswalk proposes value maps for the text columns whose values the target consistently calls something else.
func (c *Comparison) Crosswalk(
	ctx context.Context, opts CrosswalkOptions,
) (proposals []compare.ValueMapProposal, _ error) {
	opts.MinConfidence = cmp.Or(opts.MinConfidence, DefaultMinConfidence)
	opts.MinSupport = cmp.Or(opts.MinSupport, DefaultMinSupport)
	opts.SampleFraction = cmp.Or(opts.SampleFraction, 1)
	return c.rows.Crosswalk(ctx, explain.CrosswalkOptions(opts))
}
