// Package digest finds the rows of two servers' tables that need not be fetched.
//
// Each server spells every row as text, hashes it with a salt, and adds up the
// hashes by bucket. A row's key chooses its bucket, or with no key its hash does.
// A bucket with equal sums on both sides holds only pairs that match, unless a key
// repeats in it. Equal text must prove a match; a match need not give equal text,
// since the other rows are fetched and compared in full.
//
// With 3 buckets in place of 16,381, and h for the hash:
//
//	bucket   source            target
//	0        h(3,c)            h(3,c)            equal: 1 pair is proven
//	1        h(1,a) + h(4,d)   h(1,a) + h(4,X)   differ: the rows 1 and 4 are fetched
//	2        h(2,b) + h(5,e)   h(2,b) + h(5,e)   equal: 2 pairs are proven
//
// Where that would fetch many rows, [Pair.Narrow] first guesses that only row 4 differs.
// Without it both sums of bucket 1 are h(1,a), which proves the guess.
//
// A warehouse keeps no snapshot from one statement to the next, nor does every table in a database.
// So the first statement alone decides the result, and [Pair.Fetch] proves that the rows which
// come later are the ones that it saw.
// No server is trusted until it has passed [Query.Try].
package digest

import (
	"context"

	"driftline/probe/internal/embedded"
)

// An Answerer runs queries.
type Answerer interface {
	// Each calls use for every row of a query, as text. The row is reused.
	Each(ctx context.Context, query string, use func(row []string)) error
}

// A Snapshot is a table as it stood at one moment, unless the table is live.
type Snapshot interface {
	Answerer
	Table() Table
	// Load reads the rows that meet a condition, as Attach reads them all. Only a live table
	// is asked for words, which are SQL for integers that follow the table's own columns.
	Load(ctx context.Context, engine *embedded.Engine, where string, words []string) (embedded.Relation, error)
	// LoadNone is Load for no row, which asks the server nothing.
	LoadNone(ctx context.Context, engine *embedded.Engine) (embedded.Relation, error)
	Close()
}

// A Table says how a server spells one table's values.
type Table struct {
	*Dialect
	// From may follow FROM, and be followed by WHERE.
	From    string
	Columns []Column
	// UniqueBy is a primary key that the server enforces, which spares a check.
	UniqueBy []string
	// IsLive is set where each statement may see the table as it is by then,
	// and IsUnlocked if even its columns may change.
	IsLive, IsUnlocked bool
}

// A Form is a way of spelling values. Within one, equal text means equal values
// on any two servers, and equal values have equal text on each.
type Form string

// The forms that all servers share. Only Text may be empty or hold a comma.
const (
	Text      Form = "text"      // as Attach gives it, compared by its bytes
	Number    Form = "number"    // plain digits, Scale of them after the point; a boolean is 0 or 1
	Float     Form = "float"     // as [Dialect.Float] gives it
	Binary    Form = "binary"    // the SHA-256 of the bytes, in hexadecimal
	Date      Form = "date"      // 2031-05-06
	Time      Form = "time"      // 08:15:00.25
	Timestamp Form = "timestamp" // 2031-05-06 08:15:00.25, in UTC
	// List is Postgres's text for an array, and so needs the same type on both sides.
	List Form = "list"
)

// A Column is SQL for a column's values.
type Column struct {
	// Form is empty if the column cannot be spelled.
	Form  Form
	Scale int
	// SQL gives the text, or NULL for NULL.
	SQL string
	// Bare, if set, is a value that Concat turns into the same text at less cost.
	Bare string
	// Integer gives the number itself, for a column of integers.
	Integer string
	// Unsure is true of any value for which SQL breaks the form's promise.
	Unsure string
	// Retypes is true of any value that makes Attach give the column another type than it would with no rows.
	Retypes string
}
