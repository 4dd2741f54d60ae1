// Package iceberg reads an Iceberg table from its metadata: a file of it, or what a catalog gives.
package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

// ErrNoTable reports a folder with no metadata.
var ErrNoTable = errors.New("there is no Iceberg table")

type metadata struct {
	FormatVersion int `json:"format-version"`
	Location      string
	UUID          string `json:"table-uuid"`
	Updated       int64  `json:"last-updated-ms"`
	Log           []struct {
		File string `json:"metadata-file"`
	} `json:"metadata-log"`
	Schema            *schema // version 1 may have only this one
	Schemas           []schema
	CurrentSchemaID   int    `json:"current-schema-id"`
	CurrentSnapshotID *int64 `json:"current-snapshot-id"`
	Snapshots         []snapshot
	Properties        map[string]string
	PartitionSpecs    []struct {
		ID     int `json:"spec-id"`
		Fields []partitionField
	} `json:"partition-specs"`
}

type partitionField struct {
	Name, Transform string
	SourceID        int `json:"source-id"`
}

type snapshot struct {
	ID           int64  `json:"snapshot-id"`
	SchemaID     *int   `json:"schema-id"`
	ManifestList string `json:"manifest-list"`
	Manifests    []string
	Summary      map[string]string
}

// A table is the metadata, and where the table is now.
type table struct {
	metadata
	storage lake.Storage
	folder  string
	fields  []lake.Field
}

// Read gives a snapshot of the table at a metadata file or folder, or the current one if id is negative.
func Read(ctx context.Context, storage lake.Storage, path string, id int64, withFiles bool) (lake.Snapshot, error) {
	t := table{storage: storage}
	if err := t.load(ctx, path); err != nil {
		return lake.Snapshot{}, err
	}
	return t.snapshot(ctx, id, withFiles)
}

// ReadMetadata is [Read] for the metadata that a catalog holds, whose files are where it says.
func ReadMetadata(
	ctx context.Context, storage lake.Storage, encoded []byte, id int64, withFiles bool,
) (lake.Snapshot, error) {
	t := table{storage: storage}
	if err := json.Unmarshal(encoded, &t.metadata); err != nil {
		return lake.Snapshot{}, fmt.Errorf("the table's metadata is damaged: %w", err)
	}
	t.folder = lake.Resolve("", t.Location)
	return t.snapshot(ctx, id, withFiles)
}

func (t *table) snapshot(ctx context.Context, id int64, withFiles bool) (lake.Snapshot, error) {
	if t.FormatVersion < 1 || t.FormatVersion > 3 {
		return lake.Snapshot{}, fmt.Errorf("driftline cannot read Iceberg format version %d", t.FormatVersion)
	}
	isCurrent := id < 0
	if isCurrent && t.CurrentSnapshotID != nil {
		id = *t.CurrentSnapshotID
	}
	at := slices.IndexFunc(t.Snapshots, func(s snapshot) bool { return s.ID == id })
	schemaID := t.CurrentSchemaID
	if at < 0 && id >= 0 {
		return lake.Snapshot{}, fmt.Errorf("there is no snapshot %d; it may have expired", id)
	} else if !isCurrent && t.Snapshots[at].SchemaID != nil {
		schemaID = *t.Snapshots[at].SchemaID
	}
	var err error
	if t.fields, err = t.fieldsOf(schemaID); err != nil || at < 0 || !withFiles {
		return lake.Snapshot{Fields: t.fields}, err
	}
	read, err := t.filesOf(ctx, t.Snapshots[at])
	if counted, _ := strconv.Atoi(t.Snapshots[at].Summary["total-data-files"]); err == nil && len(read.Files) == 0 &&
		counted > 0 {
		err = fmt.Errorf("the manifests of snapshot %d list none of its %d files", id, counted)
	}
	return read, err
}

// IsMetadata reports whether a file's name is that of a table's metadata.
func IsMetadata(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

func (t *table) load(ctx context.Context, path string) (err error) {
	if strings.HasSuffix(strings.TrimSuffix(model.PublicPath(path), ".gz"), ".json") {
		t.metadata, err = readMetadata(ctx, t.storage, path)
	} else {
		path, t.metadata, err = newestMetadata(ctx, t.storage, lake.Resolve(path, "metadata"))
	}
	if err != nil {
		return err
	}
	t.folder = lake.Resolve("", t.Location)
	if m := regexp.MustCompile(`^(|.*[/\\])metadata[/\\][^/\\]+$`).FindStringSubmatch(path); m != nil &&
		t.Properties["write.metadata.path"] == "" {
		t.folder = cmp.Or(m[1], ".")
	}
	return nil
}

// resolve finds a file below where the table is now, so that a copy never reads the original's files.
func (t *table) resolve(name string) string {
	name = lake.Resolve(t.Location, name)
	if below, ok := strings.CutPrefix(name, strings.TrimSuffix(lake.Resolve("", t.Location), "/")+"/"); ok {
		return lake.Resolve(t.folder, below)
	}
	return name
}

var errDamaged = errors.New("is damaged")

func readMetadata(ctx context.Context, storage lake.Storage, path string) (m metadata, _ error) {
	encoded, err := storage.Read(ctx, path)
	if err != nil {
		return m, err
	}
	if err := json.Unmarshal(encoded, &m); err != nil {
		return m, fmt.Errorf("%s %w: %w", model.PublicPath(path), errDamaged, err)
	}
	return m, nil
}
