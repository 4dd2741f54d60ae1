package iceberg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"strings"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

// deletes gathers the deleted positions of each data file, by its path as written.
type deletes struct {
	*table
	data   map[string]entry
	byFile map[string]*fileDeletes
}

type fileDeletes struct {
	listed *roaring64.Bitmap
	vector iter.Seq2[uint64, error] // if there is one, it replaces what is listed
}

// of returns nil unless a delete file applies to the data file, which must not be newer than it.
func (d deletes) of(dataPath string, deleteFile entry) *fileDeletes {
	if data, isLive := d.data[dataPath]; !isLive || data.sequence > deleteFile.sequence {
		return nil
	}
	if d.byFile[dataPath] == nil {
		d.byFile[dataPath] = &fileDeletes{listed: roaring64.New()}
	}
	return d.byFile[dataPath]
}

func (d deletes) add(ctx context.Context, e entry) error {
	path := d.resolve(e.text("file_path"))
	if strings.EqualFold(e.text("file_format"), "puffin") {
		if target := d.of(e.text("referenced_data_file"), e); target != nil {
			target.vector = lake.Vector(e.number("record_count"), func() ([]byte, error) {
				framed, err := d.storage.ReadRange(ctx, path, e.number("content_offset"),
					e.number("content_size_in_bytes"))
				if err != nil {
					return nil, err
				}
				return lake.Unframe(framed)
			})
		}
		return nil
	}
	for lines, err := range d.storage.ParquetJSON(ctx, path, "file_path", "pos") {
		for decoder := json.NewDecoder(bytes.NewReader(lines)); err == nil && decoder.More(); {
			var row struct {
				Path *string `json:"file_path"`
				Pos  *uint64
			}
			if err = decoder.Decode(&row); err != nil || row.Path == nil || row.Pos == nil {
				err = errors.Join(errors.New("a row names no file and position"), err)
			} else if target := d.of(*row.Path, e); target != nil {
				target.listed.Add(*row.Pos)
			}
		}
		if err != nil {
			return fmt.Errorf("the delete file %s: %w", model.PublicPath(path), err)
		}
	}
	return nil
}

func (f *fileDeletes) positions() iter.Seq2[uint64, error] {
	switch {
	case f == nil:
		return nil
	case f.vector != nil:
		return f.vector
	}
	return func(yield func(uint64, error) bool) {
		for positions := f.listed.Iterator(); positions.HasNext() && yield(positions.Next(), nil); {
		}
	}
}
