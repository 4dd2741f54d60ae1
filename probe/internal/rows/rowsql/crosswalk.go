package rowsql

import "fmt"

// A Crosswalk asks what the target calls the source's values, in the last compared column of a query.
type Crosswalk struct {
	// Cancels has the other compared columns pair the rows, as in [Query.Cancelling].
	Cancels    bool
	MinSupport int64
	// SampleFraction is the share of the pairs to count. A server counts them all.
	SampleFraction float64
}

// CommonPairs selects each source value with the other text that most of its pairs have: the two
// values, how many pairs agree, how many there are, and 1 if any holds the source value unchanged.
func (q *Query) CommonPairs(ask Crosswalk) (_ string, err error) {
	last := len(q.plan.Compared) - 1
	if ask.Cancels {
		if q, err = q.cancellingBy(last); err != nil {
			return "", err
		}
	}
	i := len(q.plan.Keys) + last
	target, sample := fmt.Sprint("t.v", i), ""
	// A server compares text only with text, and has no hash in common with others.
	if _, isHere := q.dialect.(*Embedded); isHere {
		target = q.dialect.Text(Value{target, q.plan.Compared[last].Target.Type})
		if ask.SampleFraction < 1 {
			sample = fmt.Sprintf(" AND hash(%s) %% 1000000 < %g", list(q.keys("s.v#")), ask.SampleFraction*1e6)
		}
	}
	pairs := fmt.Sprintf("SELECT s.v%d AS sv, %s AS tv FROM %s WHERE s.v%[1]d IS NOT NULL%[4]s",
		i, target, q.Join("INNER"), sample)
	return fmt.Sprintf(`SELECT sv, tv, agreeing, paired, unchanged FROM (
SELECT sv, tv, agreeing, sum(agreeing) OVER (PARTITION BY sv) AS paired,
  max(CASE WHEN sv = tv THEN 1 ELSE 0 END) OVER (PARTITION BY sv) AS unchanged
FROM (SELECT sv, tv, count(*) AS agreeing FROM (%s) p GROUP BY sv, tv) g) w
WHERE sv <> tv AND agreeing >= %d AND 2 * agreeing > paired`, pairs, ask.MinSupport), nil
}

// AsCommonPairs gives the counts in an answer to [Query.CommonPairs] as 64-bit integers.
func AsCommonPairs(answer string) string {
	return "SELECT sv, tv, agreeing::BIGINT, paired::BIGINT, unchanged::BIGINT FROM (" + answer +
		") common(sv, tv, agreeing, paired, unchanged)"
}
