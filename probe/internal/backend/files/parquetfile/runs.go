package parquetfile

import "encoding/binary"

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

// skipOnes skips the next n numbers, if they are one run of 1s.
func (r *runs) skipOnes(n int) bool {
	if r.left == 0 {
		r.next()
	}
	areOnes := !r.isPacked && r.repeated == 1 && r.left >= n
	if areOnes {
		r.left -= n
	}
	return areOnes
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
	packed, bit, width := r.packed, r.bit, r.width
	mask := uint64(1)<<width - 1
	for i := range out {
		var word uint64
		if at := bit / 8; at+8 <= uint(len(packed)) {
			word = binary.LittleEndian.Uint64(packed[at:])
		} else {
			var last [8]byte
			copy(last[:], packed[at:(bit+width+7)/8])
			word = binary.LittleEndian.Uint64(last[:])
		}
		out[i] = uint32(word >> (bit % 8) & mask)
		bit += width
	}
	r.bit = bit
}
