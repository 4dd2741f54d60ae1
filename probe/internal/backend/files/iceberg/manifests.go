package iceberg

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"driftline/model"
	"driftline/probe/internal/backend/files/avrofile"
	"driftline/probe/internal/backend/files/lake"
)

// What a manifest's entry says of a file.
const (
	statusDeleted = 2

	contentData            = 0
	contentPositionDeletes = 1
	contentEqualityDeletes = 2
)

// A record is a row of a manifest or manifest list. Fields that a version lacks read as zero.
type record map[string]any

func (r record) text(name string) string { text, _ := r[name].(string); return text }
func (r record) part(name string) record { part, _ := r[name].(map[string]any); return part }

func (r record) number(name string) int64 {
	if n, ok := r[name].(int32); ok {
		return int64(n)
	}
	n, _ := r[name].(int64)
	return n
}

// An entry is a live file, with the sequence number that says which deletes apply to it.
type entry struct {
	record
	sequence int64
	spec     int
}

func (t *table) eachRecord(ctx context.Context, name string, visit func(record)) error {
	path := t.resolve(name)
	encoded, err := t.storage.Read(ctx, path)
	if err != nil {
		return err
	}
	reader, err := avrofile.NewReader(bytes.NewReader(encoded))
	for err == nil {
		var r map[string]any
		if err = reader.Decode(&r); err == nil {
			visit(r)
			continue
		}
		closeErr := reader.Close()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
			return closeErr
		}
	}
	return fmt.Errorf("%s: %w", model.PublicPath(path), err)
}

func (t *table) entriesOf(ctx context.Context, s snapshot) (entries []entry, _ error) {
	var manifests []record
	for _, name := range s.Manifests {
		manifests = append(manifests, record{"manifest_path": name})
	}
	if s.Manifests == nil {
		if err := t.eachRecord(ctx, s.ManifestList, func(r record) { manifests = append(manifests, r) }); err != nil {
			return nil, err
		}
	}
	for _, manifest := range manifests {
		before := len(entries)
		err := t.eachRecord(ctx, manifest.text("manifest_path"), func(r record) {
			e := entry{r.part("data_file"), r.number("sequence_number"), int(manifest.number("partition_spec_id"))}
			if r["sequence_number"] == nil {
				e.sequence = manifest.number("sequence_number")
			}
			if r.number("status") != statusDeleted {
				entries = append(entries, e)
			}
		})
		if err != nil {
			return nil, err
		}
		// Avro that is cut between blocks looks whole.
		if listed := manifest.number("added_files_count") +
			manifest.number("existing_files_count"); int64(len(entries)-before) < listed {
			return nil, fmt.Errorf("%s is cut short", model.PublicPath(t.resolve(manifest.text("manifest_path"))))
		}
	}
	return entries, nil
}

func (t *table) filesOf(ctx context.Context, s snapshot) (lake.Snapshot, error) {
	entries, err := t.entriesOf(ctx, s)
	if err != nil {
		return lake.Snapshot{}, err
	}
	byContent := map[int64][]entry{}
	for _, e := range entries {
		format, content := strings.ToUpper(e.text("file_format")), e.number("content")
		switch {
		case content < contentData || content > contentEqualityDeletes:
			return lake.Snapshot{}, fmt.Errorf("driftline cannot read an Iceberg file of content type %d", content)
		case format != "PARQUET" && (format != "PUFFIN" || content != contentPositionDeletes):
			return lake.Snapshot{},
				fmt.Errorf("driftline cannot read an Iceberg table's %s files, only Parquet", format)
		}
		byContent[content] = append(byContent[content], e)
	}
	deletes := deletes{table: t, data: map[string]entry{}, byFile: map[string]*fileDeletes{}}
	for _, e := range byContent[contentData] {
		deletes.data[e.text("file_path")] = e
	}
	for _, e := range byContent[contentPositionDeletes] {
		if err := deletes.add(ctx, e); err != nil {
			return lake.Snapshot{}, err
		}
	}
	read := lake.Snapshot{Fields: t.fields}
	for _, e := range byContent[contentData] {
		file := t.fileOf(e)
		file.Deleted = deletes.byFile[e.text("file_path")].positions()
		read.Files = append(read.Files, file)
	}
	read.Equalities, err = t.equalitiesOf(byContent[contentEqualityDeletes])
	return read, err
}

func (t *table) fileOf(e entry) lake.File {
	return lake.File{
		Path: t.resolve(e.text("file_path")), Constants: t.constantsOf(e),
		Sequence: e.sequence, Partition: partitionOf(e),
	}
}

// constantsOf gives the columns that a file is partitioned by as they are, which an imported file may lack.
func (t *table) constantsOf(e entry) map[string]*string {
	constants := map[string]*string{}
	for _, spec := range t.PartitionSpecs {
		for _, partition := range spec.Fields {
			at := slices.IndexFunc(t.fields, func(f lake.Field) bool { return f.ID == partition.SourceID })
			if value := e.part("partition")[partition.Name]; spec.ID == e.spec && partition.Transform == "identity" &&
				at >= 0 && value != nil {
				constants[t.fields[at].Name] = new(constantText(value, t.fields[at].Type))
			}
		}
	}
	return constants
}

func constantText(value any, t model.Type) string {
	switch value := value.(type) {
	case time.Time:
		return value.Format("2006-01-02 15:04:05.999999999")
	case time.Duration:
		return fmt.Sprint(int64(value))
	case *big.Rat:
		return value.FloatString(t.Scale)
	case []byte:
		return string(value)
	case [16]byte:
		return uuid.UUID(value).String()
	}
	return fmt.Sprint(value)
}
