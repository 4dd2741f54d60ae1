package probe

import (
	"context"
	"time"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows"
)

// A Comparison is a finished comparison, which keeps its differing rows until it is closed.
// It is safe for concurrent use. Its methods' errors are as for [Prober.Compare].
type Comparison struct {
	rows *rows.Comparison
}

func newComparison(c *rows.Comparison, err error) (*Comparison, error) {
	if err != nil {
		return nil, err
	}
	return &Comparison{c}, nil
}

// Summary returns the counts and the verdict.
func (c *Comparison) Summary() compare.Summary { return c.rows.Summary() }

// Plan returns what was compared, and how.
func (c *Comparison) Plan() compare.Plan { return c.rows.Plan() }

// Disconnect closes the connections to the sources and unlocks their files, for a result that is kept open.
// After it, call only Summary, Plan, Rows, BaselineOf, Close and Suggest, which opens the sources again while it runs.
func (c *Comparison) Disconnect(ctx context.Context) error { return c.rows.Disconnect(ctx) }

// Close discards the differing rows and every temporary file.
func (c *Comparison) Close() error { return c.rows.Close() }

// Rows returns up to limit of the differing rows that pass a filter, in the
// order of their keys and starting at offset, and how many pass it in all.
// Under pushdown there are only the rows of the sample.
func (c *Comparison) Rows(
	ctx context.Context, filter compare.RowFilter, offset, limit int64,
) (rows []compare.Row, total int64, err error) {
	return c.rows.Rows(ctx, filter, offset, limit)
}

// FirstKeys returns the lowest rows of one kind, with their keys and no cells.
// Unlike [Comparison.Rows], it reaches every differing row under pushdown too.
func (c *Comparison) FirstKeys(ctx context.Context, kind compare.RowKind, limit int64) (rows []compare.Row, err error) {
	return c.rows.FirstKeys(ctx, kind, limit)
}

// WriteDiscrepancies writes the added, removed and changed rows to a file each
// in dir, in key order, and returns the files' paths. A kind with no rows has
// no file, and the files of an earlier run in this format are removed. If any
// file cannot be written whole, dir is left as it was. Under pushdown the files
// hold only keys, which are fetched now, and one more holds the sample.
func (c *Comparison) WriteDiscrepancies(
	ctx context.Context, dir string, format model.Format,
) (written []string, err error) {
	return c.rows.WriteDiscrepancies(ctx, dir, format)
}

// FileWarnings say what to know before opening the files that [Comparison.WriteDiscrepancies] last wrote,
// such as that a spreadsheet would run a cell of a CSV file as a formula.
func (c *Comparison) FileWarnings() []string { return c.rows.FileWarnings() }

// Baseline lists every difference, with a digest of each differing cell's values.
func (c *Comparison) Baseline(ctx context.Context) (compare.Baseline, error) {
	return c.rows.Baseline(ctx)
}

// BaselineOf is [Comparison.Baseline] for the rows that [Comparison.Rows] would return.
func (c *Comparison) BaselineOf(
	ctx context.Context, filter compare.RowFilter, offset, limit int64,
) (compare.Baseline, error) {
	return c.rows.BaselineOf(ctx, filter, offset, limit)
}

// Accept takes the differences that a baseline lists out of the summary, the rows
// and the files. A cell whose digest has changed stays. No other method may run
// at the same time.
func (c *Comparison) Accept(ctx context.Context, baseline compare.Baseline) error {
	return c.rows.Accept(ctx, baseline)
}

// Settle reads the differing keys again until they agree or the time is up, so that rows which a replica
// had yet to receive are not reported. Call it before [Comparison.Accept]. No other method may run at the same time.
func (c *Comparison) Settle(ctx context.Context, wait time.Duration) error {
	return c.rows.Settle(ctx, wait)
}
