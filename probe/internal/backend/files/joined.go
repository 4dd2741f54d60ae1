package files

import (
	"bytes"
	"errors"
	"io"

	"driftline/probe/internal/backend/files/store"

	"driftline/model/redact"
)

// checkNotJoined refuses two files that were written end to end, in a format that starts and ends with magic.
// The second's footer would describe the first's data, and nothing after that would be read. The seam is then
// past dataEnd, where the footer says that the data ends.
func checkNotJoined(file store.File, dataEnd int64, magic string) error {
	seam := []byte(magic + magic)
	window := make([]byte, min(1<<20, max(file.Size()-dataEnd, 0))+int64(len(seam)))
	for at := dataEnd; at < file.Size(); at += int64(len(window) - len(seam)) {
		n, err := file.ReadAt(window, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if bytes.Contains(window[:n], seam) {
			return redact.Errorf("it is several files joined end to end; keep them apart, and name their folder")
		}
	}
	return nil
}
