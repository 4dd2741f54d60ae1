package sieve

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"driftline/probe/internal/embedded"
)

// drawVector gives rows of any bytes. The caller must keep the texts alive.
func drawVector(random *rand.Rand, width, rows int) (_ embedded.Vector, texts [][]byte) {
	var validity []uint64
	if random.IntN(2) == 0 {
		for range rows/64 + 1 {
			validity = append(validity, random.Uint64()|random.Uint64())
		}
	}
	cells := make([]embedded.Cell, rows)
	for row := range cells {
		cells[row] = embedded.Cell{Head: random.Uint64(), Tail: random.Uint64()}
		// A NULL's cell may hold anything, and must not be followed.
		if width == 0 && !embedded.VectorOf(cells, validity).IsNull(row) {
			text := make([]byte, random.IntN([]int{14, 40, 300}[random.IntN(3)]))
			for i := range text {
				text[i] = byte(random.Uint32())
			}
			cells[row], texts = embedded.CellOf(text), append(texts, text)
		}
	}
	return embedded.VectorOf(cells, validity), texts
}

func TestVectorInstructionsHashAsPortableCodeDoes(t *testing.T) {
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 1))
		width, rows := []int{0, 1, 2, 4, 8, 16}[seed%6], random.IntN(200)
		vector, texts := drawVector(random, width, rows)
		c, s := newColumn(width, 256), newSealer()
		quick, portable := make([]sums, rows), make([]sums, rows)
		for range 2 { // the second time adds to sums that are not 0
			if c.addQuickly(quick, vector) != c.addPortably(portable, vector) || !slices.Equal(quick, portable) {
				t.Fatalf("seed %d: the sums of %d rows of width %d differ", seed, rows, width)
			}
		}
		runtime.KeepAlive(texts)
		quickSeals, portableSeals := make([]seal, rows), make([]seal, rows)
		s.seal(quickSeals, quick)
		if s.sealPortably(portableSeals, portable); !slices.Equal(quickSeals, portableSeals) {
			t.Fatalf("seed %d: the seals differ", seed)
		}
	}
}

func TestEachByteAndTheLengthOfTextCount(t *testing.T) {
	var texts [][]byte
	for length := range 300 {
		zeros := make([]byte, length)
		texts = append(texts, zeros)
		for i := range zeros {
			text := bytes.Clone(zeros)
			text[i] = 1 << (i % 8)
			texts = append(texts, text)
		}
	}
	cells := make([]embedded.Cell, 1+len(texts))
	for i, text := range texts {
		cells[1+i] = embedded.CellOf(text)
	}
	firstIsNull := append([]uint64{^uint64(1)}, slices.Repeat([]uint64{^uint64(0)}, len(cells)/64)...)
	rows := make([]sums, len(cells))
	newColumn(0, 256).add(rows, embedded.VectorOf(cells, firstIsNull))
	runtime.KeepAlive(texts)
	distinct := map[sums]bool{}
	for _, row := range rows {
		distinct[row] = true
	}
	if len(distinct) != len(rows) {
		t.Errorf("%d different texts have %d hashes", len(rows), len(distinct))
	}
}
