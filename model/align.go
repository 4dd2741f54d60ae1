package model

import "sort"

// A Pair is one row of two schemas side by side: a column's position in each,
// or -1 on the side that lacks it.
type Pair struct {
	Expected, Live int
	Retyped        bool
	// Moved is set on the fewest columns that explain a new order. A column
	// merely shifted by an add or a drop has not moved.
	Moved bool
}

// Dropped reports whether only the expected schema has the column.
func (p Pair) Dropped() bool { return p.Live < 0 }

// Added reports whether only the live schema has the column.
func (p Pair) Added() bool { return p.Expected < 0 }

// Differs reports whether the column was dropped, added, retyped or moved.
func (p Pair) Differs() bool { return p.Dropped() || p.Added() || p.Retyped || p.Moved }

// Align pairs columns by exact name, never inferring a rename. Pairs come in
// the expected order, with each added column at its live place.
func Align(expected, live Schema) []Pair {
	liveAt := make(map[string]int, len(live))
	for i, column := range live {
		liveAt[column.Name] = i
	}
	pairs := make([]Pair, len(expected))
	paired := make([]bool, len(live))
	for i, column := range expected {
		pairs[i] = Pair{Expected: i, Live: -1}
		if at, ok := liveAt[column.Name]; ok && !paired[at] {
			pairs[i] = Pair{Expected: i, Live: at, Retyped: !column.Type.Equal(live[at].Type), Moved: true}
			paired[at] = true
		}
	}
	for _, i := range longestRunInOrder(pairs) {
		pairs[i].Moved = false
	}

	aligned := make([]Pair, 0, max(len(expected), len(live)))
	next := 0
	addBefore := func(end int) {
		for ; next < end; next++ {
			if !paired[next] {
				aligned = append(aligned, Pair{Expected: -1, Live: next})
			}
		}
	}
	for _, pair := range pairs {
		if !pair.Dropped() && !pair.Moved {
			addBefore(pair.Live)
		}
		aligned = append(aligned, pair)
	}
	addBefore(len(live))
	return aligned
}

// longestRunInOrder finds a longest subsequence of pairs whose live positions increase.
func longestRunInOrder(pairs []Pair) []int {
	var tails []int // tails[n] ends the best run of length n+1
	before := make([]int, len(pairs))
	for i, pair := range pairs {
		if pair.Dropped() {
			continue
		}
		n := sort.Search(len(tails), func(n int) bool { return pairs[tails[n]].Live > pair.Live })
		if n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	for n := len(tails) - 1; n > 0; n-- {
		tails[n-1] = before[tails[n]]
	}
	return tails
}
