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
	gaps := fmt.Sprintf("SELECT gap, gap / nullif(s, 0) AS ratio, gap / greatest(s, t) <= %g AS near "+
		"FROM (SELECT %s AS gap, abs(CAST(source AS DOUBLE)) AS s, abs(CAST(target AS DOUBLE)) AS t FROM %s) WHERE "+
		"gap > 0 AND isfinite(gap)",
		opts.MaxShare, m.Dialect.Gap(m.source, m.target), m.from)
	// Each series is scaled to at most 1, so that its squares cannot overflow.
	query := fmt.Sprintf(`WITH gaps AS (%s), largest AS (SELECT max(gap) AS widest, max(ratio) FILTER (isfinite(ratio)) AS steepest FROM gaps WHERE near)
SELECT (SELECT count(*) FROM gaps), count(*), count(ratio), coalesce(max(gap), 0), coalesce(max(ratio), 0),
  coalesce(stddev_pop(gap / widest) / avg(gap / widest), 0), coalesce(stddev_pop(ratio / steepest) / avg(ratio / steepest), 0)
FROM (SELECT gap, CASE WHEN isfinite(ratio) AND ratio > 0 THEN ratio END AS ratio FROM gaps WHERE near), largest`, gaps)
	var all, near, withRatio int64
	var largestRatio, gapSpread, ratioSpread float64
	err := m.Scan(ctx, "measuring gaps", query, &all, &near, &withRatio, &largestGap, &largestRatio, &gapSpread,
		&ratioSpread)
	if err != nil || near == 0 || 2*near <= all && !opts.Each {
		return nil, 0, err
	}
	const roundingNoise = 1e-12
	measure, limit := "gap", roundAbove(largestGap)
	change := compare.Rule{AbsoluteTolerance: &limit}
	if withRatio == near && gapSpread > ratioSpread+roundingNoise {
		measure, limit = "ratio", roundAbove(largestRatio)
		change = compare.Rule{RelativeTolerance: &limit}
	}
	if near < all && !opts.Each {
		// A tolerance sized on large values can be far too loose for small ones.
		var alsoForgiven int64
		err := m.Scan(ctx, "counting outliers",
			fmt.Sprintf("SELECT count(*) FROM (%s) WHERE NOT near AND %s <= '%g'", gaps, measure, limit), &alsoForgiven)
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
