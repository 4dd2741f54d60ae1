package files

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"driftline/probe/internal/backend/files/lake"
	"driftline/probe/internal/embedded"
)

// storedLake is a snapshot, whose data files another may share. It implements [embedded.Stored].
type storedLake struct {
	*job
	origin string
	fields []lake.Field
	files  []lakeFile
}

// Pair leaves out the files that both snapshots have, and streams nothing.
func (s storedLake) Pair(_ context.Context, with embedded.Stored, columns embedded.Pairing) (*embedded.Twins, error) {
	target, ok := with.(storedLake)
	if !ok || !columns.IsInPlace() {
		return nil, embedded.ErrUnlike
	}
	sourceIDs, sourceErr := s.identities()
	targetIDs, targetErr := target.identities()
	if err := errors.Join(sourceErr, targetErr); err != nil {
		return nil, err
	}
	sourceRest, skipped := s.without(sourceIDs, targetIDs)
	targetRest, _ := target.without(targetIDs, sourceIDs)
	if skipped == 0 {
		return nil, embedded.ErrUnlike
	}
	finish := func(ctx context.Context) (rest embedded.Remainder, err error) {
		rest.TargetKeys = target.whole
		if rest.Source, err = s.scanOnly(ctx, sourceRest); err == nil {
			rest.Target, err = target.scanOnly(ctx, targetRest)
		}
		return rest, err
	}
	return &embedded.Twins{Skipped: skipped, Finish: finish, Close: func() {}}, nil
}

// An identity is equal for two data files, in one run, only if they have the same columns and the same live rows.
type identity [sha256.Size]byte

func (s storedLake) identities() (ids []identity, _ error) {
	var mapping strings.Builder
	writeMapping(&mapping, s.fields)
	for _, file := range s.files {
		id, err := file.identity(s.origin, mapping.String(), s.fields)
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

// without takes out one file for each of the others that it equals, and counts the rows that went.
func (s storedLake) without(own, others []identity) (rest []lakeFile, rows int64) {
	copies := map[identity]int{}
	for _, id := range others {
		copies[id]++
	}
	for i, file := range s.files {
		if copies[own[i]]--; copies[own[i]] < 0 {
			rest = append(rest, file)
		} else {
			rows += file.parquet.rows - int64(file.gone.GetCardinality())
		}
	}
	return rest, rows
}

func (s storedLake) scanOnly(ctx context.Context, files []lakeFile) (_ embedded.Relation, err error) {
	var d dataset
	if len(files) == 0 {
		d.Relation, err = s.engine.Load(ctx, lake.Schema(s.fields), nil, s.progress)
	} else {
		d, err = s.scanLive(ctx, s.fields, files)
	}
	return s.narrowedTo(d), err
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
func (f lakeFile) identity(origin, mapping string, fields []lake.Field) (id identity, _ error) {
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
	return identity(hash.Sum(nil)), nil
}
