package files

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"

	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/embedded"
)

// identifyFiles gives each data file an identity, so that what two snapshots share need not be compared.
func (j *job) identifyFiles(d *dataset, origin string, fields []lake.Field, files []lakeFile) {
	var mapping strings.Builder
	writeMapping(&mapping, fields)
	identified := make([]embedded.DataFile, len(files))
	for i, file := range files {
		id, err := file.identity(origin, mapping.String(), fields)
		if err != nil {
			return // the scan says what became of the file
		}
		identified[i] = embedded.DataFile{ID: id, Rows: file.parquet.rows - int64(file.gone.GetCardinality())}
	}
	d.DataFiles = identified
	d.OfDataFiles = func(ctx context.Context, chosen []int) (embedded.Relation, error) {
		quiet, some := *j, make([]lakeFile, len(chosen))
		quiet.progress = func(int64) {}
		if len(chosen) == 0 {
			return j.engine.Load(ctx, lake.Schema(fields), nil, quiet.progress)
		}
		for i, at := range chosen {
			some[i] = files[at]
		}
		d, err := quiet.scanLive(ctx, fields, some)
		d.Rows = d.rows()
		return d.Relation, err
	}
}

// writeMapping spells all that decides how a table's columns are read from a file.
func writeMapping(w io.Writer, fields []lake.Field) {
	for _, field := range fields {
		fmt.Fprintf(w, "(%q %d %q %q %t",
			field.Name, field.ID, field.StoredNames, field.Type.String(), field.HasDefault)
		writeMapping(w, field.Parts)
		fmt.Fprint(w, ")")
	}
}

// identity relies on a table never rewriting a data file. It covers the deleted positions themselves, and not the
// files that list them, so a delete that touches none of this file's rows leaves it as it was.
func (f lakeFile) identity(origin, mapping string, fields []lake.Field) (id [sha256.Size]byte, _ error) {
	info, err := os.Stat(f.parquet.copy)
	if err != nil {
		return id, err
	}
	hash := sha256.New()
	if strings.Contains(f.Path, "://") {
		fmt.Fprintf(hash, "%q %q", origin, f.Path)
	} else {
		fmt.Fprintf(hash, "%q %d", f.parquet.copy, info.ModTime().UnixNano())
	}
	fmt.Fprintf(hash, " %d %d %q %q", info.Size(), f.parquet.rows, f.parquet.layoutKey(), mapping)
	for _, field := range fields {
		if constant := f.Constants[field.Name]; constant != nil {
			fmt.Fprintf(hash, " %q=%q", field.Name, *constant)
		}
	}
	fmt.Fprint(hash, " without ")
	var encoded []byte
	for gone := f.gone.Iterator(); gone.HasNext(); {
		encoded = binary.AppendUvarint(encoded[:0], gone.Next())
		hash.Write(encoded)
	}
	return [sha256.Size]byte(hash.Sum(nil)), nil
}
