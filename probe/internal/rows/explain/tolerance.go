package explain

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"driftline/model/compare"
)

// tolerance sizes a tolerance for the gaps within the share, if they are most of the gaps: a few outliers
// stay mismatches.
func (m mismatches) tolerance(
	ctx context.Context, opts SuggestOptions,
) (_ []compare.Rule, largestGap float64, _ error) {
	var all, near, withRatio int64
	var largestRatio, gapSpread, ratioSpread float64
	err := m.Scan(ctx, "measuring gaps", m.MeasureGaps(opts.MaxShare),
		&all, &near, &withRatio, &largestGap, &largestRatio, &gapSpread, &ratioSpread)
	if err != nil || near == 0 || 2*near <= all && !opts.Each {
		return nil, 0, err
	}
	const roundingNoise = 1e-12
	limit := roundAbove(largestGap)
	change := compare.Rule{AbsoluteTolerance: &limit}
	if withRatio == near && gapSpread > ratioSpread+roundingNoise {
		limit = roundAbove(largestRatio)
		change = compare.Rule{RelativeTolerance: &limit}
	}
	if near < all && !opts.Each {
		// A tolerance sized on large values can be far too loose for small ones.
		var alsoForgiven int64
		query := m.CountOutliers(opts.MaxShare, limit, change.RelativeTolerance != nil)
		err := m.Scan(ctx, "counting outliers", query, &alsoForgiven)
		if err != nil || alsoForgiven > max(1, near/20) {
			return nil, 0, err
		}
	}
	return []compare.Rule{change}, largestGap, nil
}

// roundAbove returns the least of 1, 2, 5, 10, 20 and so on, at any scale, that is above n.
func roundAbove(n float64) float64 {
	for exponent := int(math.Floor(math.Log10(n))) - 1; ; exponent++ {
		for _, digit := range []int{1, 2, 5} {
			if round, _ := strconv.ParseFloat(fmt.Sprintf("%de%d", digit, exponent), 64); round > n {
				return round
			}
		}
	}
}
