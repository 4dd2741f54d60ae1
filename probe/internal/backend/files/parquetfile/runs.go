package parquetfile

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// runs decodes Parquet's mix of repeated and bit-packed numbers, which holds levels, indexes and booleans.
// It panics on data that is cut short.
type runs struct {
	data  []byte
	width uint // in bits

	left     int // numbers in the current run
	isPacked bool
	repeated uint32
	packed   []byte
	bit      uint
}

// packedRun is numbers of one bit with no header, as PLAIN stores booleans.
func packedRun(data []byte) runs {
	return runs{width: 1, left: 8 * len(data), isPacked: true, packed: data}
}

func (r *runs) next() {
	header, size := binary.Uvarint(r.data)
	if size <= 0 || r.width > 32 || header>>32 != 0 {
		panic("a page is damaged")
	}
	r.data, r.isPacked, r.left = r.data[size:], header&1 == 1, int(header>>1)
	if r.isPacked {
		// Some writers leave out the end of the last group, which holds no value.
		r.packed, r.bit = r.data, 0
		r.data = r.data[min(r.left*int(r.width), len(r.data)):]
		r.left *= 8
		return
	}
	var value [4]byte
	r.data = r.data[copy(value[:], r.data[:(r.width+7)/8]):]
	r.repeated = binary.LittleEndian.Uint32(value[:])
	if r.repeated>>r.width != 0 {
		panic("a page is damaged")
	}
}

// skip passes over the next n numbers.
func (r *runs) skip(n int) {
	for n > 0 {
		if r.left == 0 {
			r.next()
		}
		some := min(n, r.left)
		n, r.left, r.bit = n-some, r.left-some, r.bit+uint(some)*r.width
	}
}

// bits gives some of the next n numbers of one bit, the first as the lowest bit.
func (r *runs) bits(n int) (word uint64, count int) {
	for r.left == 0 {
		r.next()
	}
	count, word = min(n, r.left, 32), -uint64(r.repeated)
	if r.isPacked {
		word = r.wordAt(r.bit, uint(count))
	}
	r.left, r.bit = r.left-count, r.bit+uint(count)
	return word & (1<<count - 1), count
}

// countOnes takes the next n numbers of one bit.
func (r *runs) countOnes(n int) (ones int) {
	for n > 0 {
		word, count := r.bits(n)
		n, ones = n-count, ones+bits.OnesCount64(word)
	}
	return ones
}

// wordAt starts with size packed bits.
func (r *runs) wordAt(bit, size uint) uint64 {
	at := bit / 8
	if at+8 <= uint(len(r.packed)) {
		return binary.LittleEndian.Uint64(r.packed[at:]) >> (bit % 8)
	}
	var last [8]byte
	copy(last[:], r.packed[at:(bit+size+7)/8])
	return binary.LittleEndian.Uint64(last[:]) >> (bit % 8)
}

func (r *runs) read(out []uint32) {
	for len(out) > 0 {
		if r.left == 0 {
			r.next()
		}
		some := out[:min(len(out), r.left)]
		if r.isPacked {
			r.unpack(some)
		} else {
			for i := range some {
				some[i] = r.repeated
			}
		}
		out, r.left = out[len(some):], r.left-len(some)
	}
}

func (r *runs) unpack(out []uint32) {
	bit, width, mask := r.bit, r.width, uint32(1)<<r.width-1
	r.bit += uint(len(out)) * width
	if r.bit/8+8 > uint(len(r.packed)) { // near the end of the page
		for i := range out {
			out[i] = uint32(r.wordAt(bit+uint(i)*width, width)) & mask
		}
		return
	}
	packed := unsafe.Pointer(&r.packed[0])
	for i := range out {
		out[i] = uint32(binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(packed, bit/8))[:])>>(bit%8)) & mask
		bit += width
	}
}
