package lake

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"iter"

	"github.com/RoaringBitmap/roaring/v2"

	"driftline/probe/internal/backend/arrowrows"
)

// FrameSize is how much a deletion vector's length and checksum add to it in a file.
const FrameSize = 8

// Unframe checks a deletion vector as both formats store it in a file.
func Unframe(framed []byte) ([]byte, error) {
	if len(framed) >= FrameSize {
		vector, checksum := framed[4:len(framed)-4], framed[len(framed)-4:]
		if int(binary.BigEndian.Uint32(framed)) == len(vector) &&
			binary.BigEndian.Uint32(checksum) == crc32.ChecksumIEEE(vector) {
			return vector, nil
		}
	}
	return nil, errors.New("it does not match its length and checksum")
}

// Vector streams the positions in a deletion vector that should hold count of them.
func Vector(count int64, read func() ([]byte, error)) iter.Seq2[uint64, error] {
	return func(yield func(uint64, error) bool) {
		encoded, err := read()
		if err == nil {
			err = eachPosition(encoded, count, func(position uint64) bool { return yield(position, nil) })
		}
		if err != nil {
			yield(0, fmt.Errorf("its deletion vector: %w", err))
		}
	}
}

// eachPosition reads the portable layout of a 64-bit Roaring bitmap: 32-bit ones, each after its high bits.
func eachPosition(encoded []byte, count int64, visit func(uint64) bool) (err error) {
	defer arrowrows.Recover(&err)
	rest, ok := bytes.CutPrefix(encoded, []byte("\xd1\xd3\x39\x64"))
	if !ok || len(rest) < 8 {
		return errors.New("it is not in the portable layout")
	}
	buckets, r := binary.LittleEndian.Uint64(rest), bytes.NewReader(rest[8:])
	for ; buckets > 0; buckets-- {
		var high uint32
		low := roaring.New()
		if err := binary.Read(r, binary.LittleEndian, &high); err != nil {
			return fmt.Errorf("it is cut short: %w", err)
		} else if _, err := low.ReadFrom(r); err != nil {
			return err
		}
		count -= int64(low.GetCardinality())
		if count < 0 {
			break
		}
		for positions := low.Iterator(); positions.HasNext(); {
			if !visit(uint64(high)<<32 | uint64(positions.Next())) {
				return nil
			}
		}
	}
	if count != 0 {
		return errors.New("it holds another number of rows than the table says")
	}
	return nil
}
