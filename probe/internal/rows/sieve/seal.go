package sieve

import (
	"crypto/aes"
	"crypto/cipher"
	"unsafe"
)

// A seal is 128 bits that stand for a row: the AES CBC-MAC of its sums. Those are linear in
// the columns, so two values that swapped rows would leave a plain total of them as it was.
type seal struct{ low, high uint64 }

type sealer struct {
	key    [16]byte
	cipher cipher.Block
}

func newSealer() *sealer {
	s := new(sealer)
	randomize(s.key[:])
	s.cipher, _ = aes.NewCipher(s.key[:]) // only the key's size could be wrong
	return s
}

// sealPortably gives each step a loop of its own, which is quicker.
func (s *sealer) sealPortably(seals []seal, rows []sums) {
	clear(seals)
	blocks := unsafe.Slice((*[aes.BlockSize]byte)(unsafe.Pointer(unsafe.SliceData(seals))), len(seals))
	for lane := 0; lane < len(sums{}); lane += 2 {
		for row := range rows {
			seals[row].low ^= rows[row][lane]
			seals[row].high ^= rows[row][lane+1]
		}
		for row := range blocks {
			s.cipher.Encrypt(blocks[row][:], blocks[row][:])
		}
	}
}
