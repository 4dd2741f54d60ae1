package embedded

import (
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"
	"unsafe"
)

// A memo spares a function the short texts that it has seen before. Statuses, codes and dates repeat,
// and the engine spells out their dictionaries before it calls Go.
type memo struct {
	id            uint32
	rows, recalls atomic.Int64
}

var memos atomic.Uint32

func newMemo() *memo { return &memo{id: memos.Add(1)} }

// isWorthwhile counts some more rows. It holds once there are many, for as long as their texts repeat.
func (m *memo) isWorthwhile(rows int) bool {
	const few, fairTrial = 10_000, 500_000
	seen := m.rows.Add(int64(rows))
	return seen > few && m.id < 1<<(32-idShift) && (seen < fairTrial || m.recalls.Load() > seen/4)
}

// A recollection is the last result that was put in its place. It takes half a cache line, so its key is
// the argument with two more things in the spare bits of the length: the memo's id, and whether the result is NULL.
type recollection struct{ key, result Cell }

const isNullBit, idShift = 1 << 4, 5

func (m *memo) keyOf(argument Cell) Cell {
	return Cell{argument.Head | uint64(m.id<<idShift), argument.Tail}
}

// A recollections table serves all functions, so that its size is bounded. Each thread borrows one.
type recollections struct{ places []recollection }

// Each table takes up to 8 MiB, and all together up to 64 MiB.
var spareRecollections = sync.Pool{New: func() any {
	return &recollections{make([]recollection, min(1<<18, 1<<21/runtime.GOMAXPROCS(0)))}
}}

func (r *recollections) placeOf(key Cell) *recollection {
	const golden = 0x9e3779b97f4a7c15
	high, low := bits.Mul64(key.Head^golden, key.Tail^golden)
	at, _ := bits.Mul64((high^low)*golden, uint64(len(r.places)))
	return &r.places[at]
}

// warm fetches the arguments' places into the cache all at once, and not each in its turn.
func (r *recollections) warm(m *memo, arguments []Cell) {
	for _, argument := range arguments {
		if uint32(argument.Head) <= ShortText {
			atomic.LoadUint64(&r.placeOf(m.keyOf(argument)).key.Head)
		}
	}
}

// recallOrCompute sets each row's result, which is no larger than a [Cell].
func recallOrCompute[Result Cell | int64](m *memo, column, results Vector, compute func(row int) (ok, isInCell bool)) {
	table := spareRecollections.Get().(*recollections)
	defer spareRecollections.Put(table)
	arguments, values, recalls := Values[Cell](column), Values[Result](results), 0
	table.warm(m, arguments)
	for row, argument := range arguments {
		if column.IsNull(row) || uint32(argument.Head) > ShortText {
			ok, _ := compute(row)
			results.setValid(row, ok)
			continue
		}
		key := m.keyOf(argument)
		last := table.placeOf(key)
		result := (*Result)(unsafe.Pointer(&last.result))
		if last.key.Head&^isNullBit == key.Head && last.key.Tail == key.Tail {
			values[row] = *result
			results.setValid(row, last.key.Head&isNullBit == 0)
			recalls++
			continue
		}
		ok, isInCell := compute(row)
		results.setValid(row, ok)
		if !ok {
			key.Head |= isNullBit
		}
		if isInCell {
			last.key, *result = key, values[row]
		}
	}
	m.recalls.Add(int64(recalls))
}
