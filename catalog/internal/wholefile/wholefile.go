// Package wholefile reads a file up to a limit, and replaces one so that a
// reader, or a crash, sees the old content or the new and never a part.
package wholefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Read returns the content of a file or pipe of at most limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than %d MiB", path, limit>>20)
	if info, err := file.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if len(data) > limit {
		return nil, tooLarge
	}
	return data, err
}

// Write replaces or creates the file at path. An existing file keeps its
// permissions, and a symbolic link keeps pointing at it.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return publish(path, data, os.Rename)
}

// Create is Write for a file that must not exist yet. If one does, the error is [os.ErrExist].
func Create(path string, data []byte) error {
	return publish(path, data, func(draft, path string) error {
		err := os.Link(draft, path)
		if err == nil || errors.Is(err, os.ErrExist) {
			return err
		}
		return os.Rename(draft, path) // a file system without hard links
	})
}

func publish(path string, data []byte, move func(draft, path string) error) error {
	draft, err := os.OpenFile(filepath.Join(filepath.Dir(path), "."+rand.Text()+".tmp"),
		os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if old, missing := os.Stat(path); missing == nil {
		err = draft.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = draft.Write(data)
	}
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return move(draft.Name(), path)
}
