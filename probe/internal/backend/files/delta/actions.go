package delta

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/files/lake"
)

type action struct {
	Add, Remove, Sidecar *addAction
	MetaData             *metadata
	Protocol             *protocol
}

type addAction struct {
	Path            string
	PartitionValues textMap
	DeletionVector  *deletionVector
}

type metadata struct {
	Format           struct{ Provider string }
	SchemaString     string
	PartitionColumns []string
	Configuration    textMap
}

type protocol struct {
	MinReaderVersion int
	ReaderFeatures   []string
}

// A textMap is an object in a commit, and a list of entries in a checkpoint.
type textMap map[string]*string

func (m *textMap) UnmarshalJSON(encoded []byte) error {
	if encoded[0] != '[' {
		return json.Unmarshal(encoded, (*map[string]*string)(m))
	}
	var entries []struct {
		Key   string
		Value *string
	}
	err := json.Unmarshal(encoded, &entries)
	*m = textMap{}
	for _, entry := range entries {
		(*m)[entry.Key] = entry.Value
	}
	return err
}

func (m textMap) text(key string) string {
	if m[key] == nil {
		return ""
	}
	return *m[key]
}

// A fileKey tells files apart as the protocol does: by path and deletion vector.
type fileKey struct{ path, vector string }

type replay struct {
	storage   lake.Storage
	folder    string
	withFiles bool

	live     map[fileKey]addAction
	metadata *metadata
	protocol *protocol
	sidecars []string
}

func (r *replay) logPath(name string) string {
	return lake.Resolve(r.folder, strings.TrimSuffix(LogFolder+"/"+name, "/"))
}

func (r *replay) applyFile(ctx context.Context, path string, isCheckpoint bool) error {
	if err := r.readActions(ctx, path, isCheckpoint); err != nil {
		return fmt.Errorf("%s: %w", model.PublicPath(path), err)
	}
	sidecars := r.sidecars
	r.sidecars = nil
	for _, name := range sidecars {
		if err := r.readActions(ctx, lake.Resolve(r.logPath("_sidecars"), name), true); err != nil {
			return fmt.Errorf("the sidecar %s: %w", model.PublicPath(name), err)
		}
	}
	return nil
}

func (r *replay) readActions(ctx context.Context, path string, isCheckpoint bool) error {
	if strings.HasSuffix(path, ".json") {
		lines, err := r.storage.Read(ctx, path)
		if err != nil {
			return err
		} else if len(bytes.TrimSpace(lines)) == 0 {
			return errors.New("the commit is empty")
		}
		return r.apply(lines, isCheckpoint)
	}
	columns := []string{
		"protocol", "metaData.format.provider", "metaData.schemaString", "metaData.partitionColumns",
		"metaData.configuration",
	}
	if r.withFiles {
		columns = append(columns, "add.path", "add.partitionValues", "add.deletionVector", "sidecar.path")
	}
	for lines, err := range r.storage.ParquetJSON(ctx, path, columns...) {
		if err == nil {
			err = r.apply(lines, true)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// apply takes one commit, or part of a checkpoint, whose removals are only tombstones.
func (r *replay) apply(lines []byte, isCheckpoint bool) error {
	for decoder := json.NewDecoder(bytes.NewReader(lines)); ; {
		var a action
		if err := decoder.Decode(&a); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("the log is damaged: %w", err)
		}
		r.metadata, r.protocol = cmp.Or(a.MetaData, r.metadata), cmp.Or(a.Protocol, r.protocol)
		switch {
		case !r.withFiles:
		case a.Add != nil:
			r.live[a.Add.key()] = *a.Add
		case a.Remove != nil && !isCheckpoint:
			delete(r.live, a.Remove.key())
		case a.Sidecar != nil:
			r.sidecars = append(r.sidecars, a.Sidecar.key().path)
		}
	}
}

func (a *addAction) key() fileKey {
	key := fileKey{path: a.Path}
	if decoded, err := url.PathUnescape(a.Path); err == nil {
		key.path = decoded
	}
	if v := a.DeletionVector; v != nil {
		key.vector = fmt.Sprint(v.StorageType, v.PathOrInlineDv, "@", v.Offset)
	}
	return key
}
