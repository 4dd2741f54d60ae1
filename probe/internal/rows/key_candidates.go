package rows

import (
	"context"
	"errors"

	"driftline/model/compare"
	"driftline/model/redact"
)

// compareByCandidates compares by the first candidate key that no side repeats, or else as if none had been given.
// The comparison is itself the check, so a key that holds costs no more than one that was named.
func compareByCandidates(ctx context.Context, config compare.Config, opts Options) (*Comparison, error) {
	var rejected []compare.RejectedKey
	for _, key := range candidateKeys(config) {
		keyed := config
		keyed.PrimaryKeys, keyed.AnyKeys = key, true
		c, err := compareOnce(ctx, keyed, opts)
		refusal, isRefused := errors.AsType[*compare.ConfigError](err)
		switch {
		case isRefused:
			rejected = append(rejected, compare.RejectedKey{Columns: key, Refusal: redact.WithoutValues(refusal)})
		case err != nil:
			return nil, err
		case c.summary.RepeatedKeys != compare.RepeatedKeys{}:
			rejected = append(rejected, compare.RejectedKey{Columns: key, Repeated: c.summary.RepeatedKeys})
			_ = c.Close()
		default:
			c.summary.KeyChoice, c.summary.RejectedKeys = compare.DeclaredUniqueKey, rejected
			return c, nil
		}
	}
	c, err := compareOnce(ctx, config, opts)
	if err == nil {
		c.summary.RejectedKeys = rejected
	}
	return c, err
}

func candidateKeys(config compare.Config) [][]string {
	if len(config.PrimaryKeys) > 0 {
		return nil
	}
	return config.CandidateKeys
}
