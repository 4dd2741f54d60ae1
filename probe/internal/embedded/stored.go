package embedded

import (
	"context"
	"iter"
	"slices"

	"driftline/model/redact"
)

// Stored is a side's rows as its files hold them. Two sides that are stored alike can be
// rid of their equal rows before the engine reads either.
type Stored interface {
	// Whole gives the side with every row.
	Whole(ctx context.Context) (Relation, error)
	// Pair starts to read this source beside a target. It gives [ErrUnlike] unless
	// the same stored bytes are the same values on both sides.
	Pair(ctx context.Context, target Stored, columns Pairing) (*Twins, error)
}

// ErrUnlike says that two sides cannot be compared as they are stored.
var ErrUnlike = redact.Errorf("the sides are not stored alike")

// A Pairing lists the columns that are compared, as their positions in the source and in the target.
type Pairing struct {
	Keys, Values [][2]int
}

// All lists the keys, then the values.
func (p Pairing) All() [][2]int { return slices.Concat(p.Keys, p.Values) }

// IsInPlace reports whether each column has the same position on both sides.
func (p Pairing) IsInPlace() bool {
	return !slices.ContainsFunc(p.All(), func(pair [2]int) bool { return pair[0] != pair[1] })
}

// KeysOfTarget lists the keys' positions in the target.
func (p Pairing) KeysOfTarget() (positions []int) {
	for _, pair := range p.Keys {
		positions = append(positions, pair[1])
	}
	return positions
}

// Twins are two sides that are stored alike. Rows whose batches hold the same bytes have the same paired values.
type Twins struct {
	// The streams are nil if no row is to be discarded but those that are skipped.
	Source, Target Stream
	// Widths are those of a batch's values, as [Width] gives them.
	Widths []int
	// MostRows bounds the rows of the source's stream. If it is only a guess, it errs on the high side.
	MostRows int64
	// RowSize guesses the bytes that a row of either stream takes in memory.
	RowSize int64
	// Skipped counts the pairs of rows that are in neither stream, because their very bytes are the same.
	Skipped int64
	// Finish gives the rows that were kept, once every batch has been told which those are.
	Finish func(context.Context) (Remainder, error)
	// Close may be called at any time that no stream is being read.
	Close func()
}

// A Remainder is what is left of twins.
type Remainder struct {
	Source, Target Relation
	// TargetKeys has a row for each row of the whole target. Only its keys can be read.
	TargetKeys Relation
}

// A Stream cuts a side into parts, which may be read at the same time. Each ranging reads the side again.
type Stream = iter.Seq2[Part, error]

// A Part gives some rows of a stream, in order, and is called once. Unless only is nil, it gives just the rows
// at those rising positions in the part. A side that has not changed is cut into the same parts each time.
type Part func(only []int) iter.Seq2[Batch, error]

// A Batch is a few thousand rows.
type Batch interface {
	Len() int
	// Columns has whether each row must be kept whatever it holds, and then the values.
	Columns() []Vector
	// Keep puts some rows into the remainder. The others have an equal row on the other side.
	// It is called for each batch of the target, and for at least those of the source that have a row to keep.
	Keep(rows []bool) error
	// Release lets the batch's memory be used again.
	Release()
}
