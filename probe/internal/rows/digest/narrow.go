package digest

import (
	"cmp"
	"context"
	"fmt"
	"math/big"

	"golang.org/x/sync/errgroup"
)

// To narrow a split is to cut each differing bucket into slices of about two rows, and to find the slices that
// differ by a short fingerprint of each. That is only a guess. It stands for a bucket once the full sums of
// what is left of it agree, and otherwise the bucket is fetched whole.
const (
	rowsInSlice = 2
	// Four fingerprints travel as one number, each in its own lane of bits.
	lanes, laneBits = 4, 15
	// fingerprints is how many there are. A lane has room for the difference of a few.
	fingerprints = 8191

	// Narrowing costs each server a second pass, which is worth it only if it spares many rows.
	leastShareToNarrow = 0.02
	leastRowsInBucket  = 8
	// A warehouse that bills for each pass is given more only to spare it far more.
	leastShareIfBilled = 0.25
	// trialBuckets are narrowed first where nearly all buckets differ, in case nearly all rows do.
	trialBuckets = 32
	// Past these, a list of slices saves too little, or makes too long a statement.
	mostShareOfSlices = 0.4
	mostSlices        = 400_000
)

// A sliceSet lists some of a table's slices. Slice n is a part of bucket n mod [Buckets].
type sliceSet struct {
	// perBucket is prime, as Buckets is and for the same reason.
	perBucket int
	members   []int
}

func (s sliceSet) count() int { return Buckets * s.perBucket }

// groups is how many numbers carry all the fingerprints. Slice n is in lane n / groups of number n mod groups.
func (s sliceSet) groups() int { return Buckets * ((s.perBucket + lanes - 1) / lanes) }

// A Pair is the source's and the target's table.
type Pair struct {
	Queries   [2]*Query
	Snapshots [2]Snapshot
}

func (p Pair) onBoth(ctx context.Context, work func(ctx context.Context, side int) error) error {
	workers, ctx := errgroup.WithContext(ctx)
	for side := range p.Queries {
		workers.Go(func() error { return work(ctx, side) })
	}
	return workers.Wait()
}

func (p Pair) isBilled() bool {
	return p.Queries[0].table.Engine.Traits().IsWarehouse || p.Queries[1].table.Engine.Traits().IsWarehouse
}

func (p Pair) mostSlices() int {
	return min(cmp.Or(p.Queries[0].table.MostSlices, mostSlices), cmp.Or(p.Queries[1].table.MostSlices, mostSlices))
}

// Narrow gives a split that fetches fewer rows, or the same one if that is not worth trying.
func (p Pair) Narrow(ctx context.Context, split Split) (Split, error) {
	var buckets []int
	var rows int64
	for _, b := range split.Whole {
		if source, target := split.sums[0][b], split.sums[1][b]; !source.mustFetch && !target.mustFetch {
			buckets = append(buckets, b)
			rows += max(source.rows, target.rows)
		}
	}
	all := max(split.Rows[0], split.Rows[1]) + split.Pairs
	share := float64(rows) / float64(max(all, 1))
	nearlyAllDiffer := len(buckets) > max(trialBuckets, split.Used*99/100)
	if share <= leastShareToNarrow || rows < leastRowsInBucket*int64(len(buckets)) ||
		p.isBilled() && (share <= leastShareIfBilled || nearlyAllDiffer) {
		return split, nil
	}
	slices := sliceSet{perBucket: primeFrom(int(rows) / len(buckets) / rowsInSlice)}
	trials := [][]int{buckets}
	if nearlyAllDiffer {
		trials = [][]int{buckets[:trialBuckets], buckets}
	}
	for _, trial := range trials {
		var err error
		if slices.members, err = p.differingSlices(ctx, slices, trial); err != nil {
			return split, err
		}
		share := float64(len(slices.members)) / float64(len(trial)*slices.perBucket)
		if share > mostShareOfSlices || share*float64(len(buckets)*slices.perBucket) > float64(p.mostSlices()) {
			return split, nil
		}
	}
	var fetched [2]*Sums
	err := p.onBoth(ctx, func(ctx context.Context, side int) (err error) {
		q := p.Queries[side]
		fetched[side], err = q.readSums(ctx, p.Snapshots[side], q.inSlices(slices))
		return err
	})
	if err != nil {
		return split, err
	}
	narrowed := splitApartFrom(split.sums, fetched)
	narrowed.slices = slices
	return narrowed, nil
}

// differingSlices lists the slices of some buckets whose fingerprints differ.
func (p Pair) differingSlices(ctx context.Context, slices sliceSet, buckets []int) (differing []int, _ error) {
	var packed [2][]uint64
	err := p.onBoth(ctx, func(ctx context.Context, side int) error {
		q := p.Queries[side]
		packed[side] = make([]uint64, slices.groups())
		numbers := numberReader{engine: q.table.Engine}
		err := p.Snapshots[side].Each(ctx, q.fingerprints(slices, buckets), func(row []string) {
			packed[side][numbers.below(row[0], int64(slices.groups()))] = numbers.word(row[1])
		})
		return q.failure(err, numbers)
	})
	if err != nil {
		return nil, err
	}
	for group := range packed[0] {
		for _, lane := range differingLanes(packed[0][group], packed[1][group]) {
			differing = append(differing, group+lane*slices.groups())
		}
	}
	return differing, nil
}

// differingLanes subtracts first, so that what a lane carried into the next on both sides cancels.
func differingLanes(source, target uint64) (differing []int) {
	gap := int64(source - target)
	for lane := 0; lane < lanes && gap != 0; lane++ {
		signed := gap << (64 - laneBits) >> (64 - laneBits)
		if signed != 0 {
			differing = append(differing, lane)
		}
		gap = (gap - signed) >> laneBits
	}
	return differing
}

func primeFrom(n int) int {
	for !big.NewInt(int64(n)).ProbablyPrime(0) { // which is exact at this size
		n++
	}
	return n
}

// fingerprints selects, for each group of slices in these buckets, its number and its packed fingerprints.
func (q *Query) fingerprints(slices sliceSet, buckets []int) string {
	weight := "CASE"
	for lane := range lanes {
		weight += fmt.Sprintf(" WHEN s < %d THEN %d", (lane+1)*slices.groups(), 1<<(lane*laneBits))
	}
	weighted := fmt.Sprintf("SELECT mod(s, %d) AS g, (mod(%s, %d) + 1) * %s END AS f\nFROM %s hashed", slices.groups(),
		q.table.Word("h", 1), fingerprints, weight, q.hashed(slices.count(), "s", q.inBuckets(buckets)))
	return fmt.Sprintf("SELECT %s FROM (%s) weighted\nGROUP BY g", q.table.answer("g", q.table.sum("f")), weighted)
}

func (q *Query) inSlices(slices sliceSet) string {
	return among(q.remainder(slices.count()), slices.members)
}

// Within is true of the rows that a split must fetch.
func (q *Query) Within(split Split) string {
	return fmt.Sprintf("(%s OR %s)", q.inBuckets(split.Whole), q.inSlices(split.slices))
}
