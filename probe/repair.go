package probe

import (
	"context"

	"driftline/model/compare"
	"driftline/probe/internal/rows"
)

// A Repair gathers the differing rows of some tables in one target database, and writes the
// statements that would mend them. It runs none. The zero value is empty, and Add is safe for concurrent use.
type Repair struct{ rows rows.Repair }

// CheckRepair returns a [*compare.ConfigError] if no repair can be written for a comparison.
// Its target must be a table of Postgres, MySQL, MariaDB, SQLite or DuckDB, compared without pushdown.
func CheckRepair(config compare.Config) error { return rows.CheckRepair(config) }

// Add takes the differing rows of a comparison, which may then be closed. Errors are as for [Prober.Compare].
func (r *Repair) Add(ctx context.Context, comparison *Comparison) error {
	return r.rows.Add(ctx, comparison.rows)
}

// Script orders the statements as the target's keys need, below some notes. It leaves r empty.
func (r *Repair) Script(notes ...string) compare.RepairScript { return r.rows.Script(notes) }
