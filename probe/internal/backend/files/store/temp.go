package store

import (
	"errors"
	"io"
	"os"
)

// A Temp is a file that Close removes.
type Temp struct {
	*os.File
	size int64
}

// TempFile gives random access to whatever fill writes.
func TempFile(fill func(io.Writer) (int64, error)) (File, error) {
	file, err := os.CreateTemp("", "driftline-")
	if err != nil {
		return nil, err
	}
	temp := Temp{File: file}
	if temp.size, err = fill(file); err != nil {
		return nil, errors.Join(err, temp.Close())
	}
	return temp, nil
}

// Size implements [File].
func (t Temp) Size() int64 { return t.size }

// Close implements [File].
func (t Temp) Close() error { return errors.Join(t.File.Close(), os.Remove(t.Name())) }
