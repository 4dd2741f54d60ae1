package delta

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/google/uuid"

	"driftline/probe/internal/backend/files/lake"
)

type deletionVector struct {
	StorageType, PathOrInlineDv      string
	Offset, SizeInBytes, Cardinality int64
}

func (v *deletionVector) read(ctx context.Context, storage lake.Storage, folder string) ([]byte, error) {
	const encodedUUID = 20
	name := v.PathOrInlineDv
	switch v.StorageType {
	case "i":
		return decodeZ85(name) // padding after the bitmap is never read
	case "p":
		name = (&addAction{Path: name}).key().path
	case "u":
		split := max(0, len(name)-encodedUUID)
		id, err := decodeZ85(name[split:])
		if err != nil || len(id) != len(uuid.UUID{}) {
			return nil, errors.New("its file's name is damaged")
		}
		name = path.Join(name[:split], "deletion_vector_"+uuid.UUID(id).String()+".bin")
	default:
		return nil, fmt.Errorf("driftline cannot read the storage type %q", v.StorageType)
	}
	// byte 0 is the file's version
	framed, err := storage.ReadRange(ctx, lake.Resolve(folder, name), max(v.Offset, 1), v.SizeInBytes+lake.FrameSize)
	if err != nil {
		return nil, err
	}
	return lake.Unframe(framed)
}

func decodeZ85(text string) (decoded []byte, _ error) {
	const alphabet = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	var word uint32
	for i := range len(text) {
		digit := strings.IndexByte(alphabet, text[i])
		if digit < 0 || len(text)%5 != 0 {
			return nil, errors.New("it is not Z85 text")
		}
		word = word*85 + uint32(digit)
		if i%5 == 4 {
			decoded, word = binary.BigEndian.AppendUint32(decoded, word), 0
		}
	}
	return decoded, nil
}
