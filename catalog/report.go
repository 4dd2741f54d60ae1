package catalog

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"driftline/catalog/internal/wholefile"
)

// SaveReport writes a rendered report atomically, making its folder. A device
// or pipe, such as /dev/stdout, cannot be replaced and is written to instead.
func SaveReport(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil &&
		(!info.Mode().IsRegular() || path == "/dev/stdout" || strings.HasPrefix(path, "/dev/fd/")) {
		stream, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
		if err != nil {
			return err
		}
		_, err = stream.Write(data)
		return errors.Join(err, stream.Close())
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return wholefile.Write(path, data)
}
