package digest

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"driftline/model"
)

// A sum is that of some rows' hashes. Each of its two words is kept modulo 2^64, so that sums can be subtracted.
type sum struct {
	rows  int64
	words [2]uint64
}

func (s sum) minus(other sum) sum {
	return sum{s.rows - other.rows, [2]uint64{s.words[0] - other.words[0], s.words[1] - other.words[1]}}
}

func (s sum) plus(other sum) sum {
	return sum{s.rows + other.rows, [2]uint64{s.words[0] + other.words[0], s.words[1] + other.words[1]}}
}

// Sums is one side's digest.
type Sums [Buckets]struct {
	sum
	// mustFetch is set if a row of the bucket has no hash, may not match an equal one, or shares its key.
	mustFetch bool
}

// A numberReader parses the numbers in a server's answer, and remembers whether any was not one.
type numberReader struct {
	engine model.Engine
	fault  error
}

// below reads a number from 0 up to a limit.
func (r *numberReader) below(text string, limit int64) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 || n >= limit {
		r.fault = fmt.Errorf("%s answered with something else in place of a count", r.engine)
		return 0
	}
	return n
}

// word reads a sum of any size, modulo 2^64. The sum of no hashes is NULL, which comes as no digits.
func (r *numberReader) word(digits string) (word uint64) {
	for _, digit := range []byte(digits) {
		word = 10*word + uint64(digit-'0')
		if digit < '0' || digit > '9' {
			r.fault = fmt.Errorf("%s answered with something else in place of a sum", r.engine)
		}
	}
	return word
}

// Read has the server digest its table. An error says why digests will not do.
func (q *Query) Read(ctx context.Context, snapshot Snapshot) (*Sums, error) {
	return q.readSums(ctx, snapshot, "")
}

// readSums digests the rows that meet a condition, or with none all of them.
func (q *Query) readSums(ctx context.Context, server Answerer, condition string) (*Sums, error) {
	var sums Sums
	numbers := numberReader{engine: q.table.Engine}
	err := server.Each(ctx, q.sumsWhere(condition), func(row []string) {
		bucket := &sums[numbers.below(row[0], Buckets)]
		bucket.sum = sum{numbers.below(row[1], 1<<62), [2]uint64{numbers.word(row[4]), numbers.word(row[5])}}
		verdict := numbers.below(row[3], int64(firstReason+len(q.reasons)))
		bucket.mustFetch = verdict != canProve || row[2] != row[1] || q.countsKeys() && row[6] != row[1]
		if verdict >= firstReason {
			numbers.fault = errors.New(q.reasons[verdict-firstReason])
		}
	})
	return &sums, q.failure(err, numbers)
}

func (q *Query) failure(err error, numbers numberReader) error {
	if err != nil {
		return fmt.Errorf("%s could not digest the table: %w", q.table.Engine, err)
	}
	return numbers.fault
}

// A Split parts the rows that must be fetched from those that are proven to match.
type Split struct {
	// Whole lists the buckets that must be fetched, and Rows counts the source's and the target's rows to fetch.
	Whole []int
	Rows  [2]int64
	// Differing counts the buckets in which any row must be fetched, of Used that have a row.
	Differing, Used int
	// Pairs counts the pairs of rows that are proven.
	Pairs int64

	sums [2]*Sums
	// toFetch adds up each side's rows that must be fetched.
	toFetch [2]sum
	// slices are the parts of the other buckets that must be fetched, if the split was narrowed.
	slices sliceSet
}

// Compare compares the digests of the source and the target.
func Compare(source, target *Sums) Split {
	return splitApartFrom([2]*Sums{source, target}, [2]*Sums{&noRows, &noRows})
}

var noRows Sums

// splitApartFrom compares the digests of two sides without some of their rows, which will be fetched.
func splitApartFrom(sums, fetched [2]*Sums) Split {
	split := Split{sums: sums}
	for b := range Buckets {
		source, target := sums[0][b], sums[1][b]
		if source.rows+target.rows > 0 {
			split.Used++
		}
		rest := source.minus(fetched[0][b].sum)
		toFetch := [2]sum{fetched[0][b].sum, fetched[1][b].sum}
		if rest != target.minus(fetched[1][b].sum) || source.mustFetch || target.mustFetch {
			split.Whole = append(split.Whole, b)
			toFetch = [2]sum{source.sum, target.sum}
		} else {
			split.Pairs += rest.rows
		}
		for side, rows := range toFetch {
			split.toFetch[side] = split.toFetch[side].plus(rows)
			split.Rows[side] += rows.rows
		}
		if toFetch != [2]sum{} {
			split.Differing++
		}
	}
	return split
}

// FetchedShare is the share of the larger side's rows that must be fetched.
func (s Split) FetchedShare() float64 {
	fetched := max(s.Rows[0], s.Rows[1])
	return float64(fetched) / float64(max(fetched+s.Pairs, 1))
}
