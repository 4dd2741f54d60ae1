package digest

import (
	"context"
	"errors"
	"fmt"
	"strconv"
)

// Sums is one side's digest.
type Sums [Buckets]struct {
	rows     int64
	sums     [2]string
	doubtful bool
}

// Read has the server digest its table. An error says why digests will not do.
func (q *Query) Read(ctx context.Context, snapshot Snapshot) (*Sums, error) {
	var sums Sums
	var fault error
	number := func(text string, limit int64) int64 {
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < 0 || n >= limit {
			n, fault = 0, fmt.Errorf("%s answered %.20q in place of a count", q.table.Engine, text)
		}
		return n
	}
	err := snapshot.Each(ctx, q.Sums(), func(row []string) {
		bucket, doubt := &sums[number(row[0], Buckets)], number(row[3], int64(len(q.reasons)+2))
		bucket.rows = number(row[1], 1<<62)
		bucket.sums = [2]string(row[4:])
		bucket.doubtful = doubt > 0 || row[2] != row[1]
		if doubt > 1 {
			fault = errors.New(q.reasons[doubt-2])
		}
	})
	if query := q.Repeats(); query != "" && err == nil && fault == nil {
		err = snapshot.Each(ctx, query, func(row []string) { sums[number(row[0], Buckets)].doubtful = true })
	}
	if err != nil {
		return nil, fmt.Errorf("%s could not digest the table: %w", q.table.Engine, err)
	}
	return &sums, fault
}

// A Split parts the buckets that must be fetched from those that are proven.
type Split struct {
	Fetch []int
	// Rows counts the source's and the target's rows in those buckets.
	Rows [2]int64
	// Proven counts the other buckets, and Pairs their pairs of rows, which all match.
	Proven int
	Pairs  int64
}

// Compare compares the digests of the source and the target.
func Compare(source, target *Sums) (split Split) {
	for b := range Buckets {
		switch s, t := source[b], target[b]; {
		case s != t || s.doubtful:
			split.Fetch = append(split.Fetch, b)
			split.Rows = [2]int64{split.Rows[0] + s.rows, split.Rows[1] + t.rows}
		case s.rows > 0:
			split.Proven, split.Pairs = split.Proven+1, split.Pairs+s.rows
		}
	}
	return split
}
