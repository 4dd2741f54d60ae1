package guard

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"driftline/probe/internal/driver/confine"
)

// An output is a file that is about to be created, replaced or removed.
type output struct {
	written string      // as the user wrote it
	info    fs.FileInfo // nil if it does not exist yet
	// lineage is the file, with every link followed, and then each folder above it.
	lineage []ancestor
}

type ancestor struct {
	path string
	info fs.FileInfo // nil if it does not exist yet
	key  string      // the way from here down to the output; "." at the output itself
}

func newOutput(written string) (output, error) {
	resolved, err := confine.Resolve(written)
	if err != nil {
		return output{}, fmt.Errorf("cannot tell where %s leads: %w", written, err)
	}
	out := output{written: written}
	for path, key := resolved, "."; ; {
		info, _ := os.Stat(path)
		out.lineage = append(out.lineage, ancestor{path, info, filepath.ToSlash(key)})
		if path == filepath.Dir(path) {
			break
		}
		path, key = filepath.Dir(path), filepath.Join(filepath.Base(path), key)
	}
	out.info = out.lineage[0].info
	return out, nil
}

// keyBelow returns the way from a resolved path down to the output, if there is one. What exists is
// compared by identity, which sees through hard links, bind mounts and a file system that ignores case.
func (out output) keyBelow(resolved string, info fs.FileInfo) (key string, found bool) {
	for _, a := range out.lineage {
		if a.path == resolved || a.info != nil && info != nil && os.SameFile(a.info, info) {
			return a.key, true
		}
	}
	return "", false
}

// sameFileAmong returns the output that is this file, by any name.
func sameFileAmong(outputs []output, file fs.FileInfo) (output, bool) {
	for _, out := range outputs {
		if out.info != nil && os.SameFile(out.info, file) {
			return out, true
		}
	}
	return output{}, false
}
