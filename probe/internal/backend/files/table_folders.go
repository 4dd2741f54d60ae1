package files

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/delta"
	"driftline/probe/internal/backend/files/iceberg"
	"driftline/probe/internal/backend/files/store"
)

// sparkLog is the folder in which a stream of Spark's lists the files that it has committed.
const sparkLog = "_spark_metadata"

// liveFiles takes the files below a folder. If its writer keeps a log there, only the log knows which of them count.
func liveFiles(ctx context.Context, from store.Store, folder string, entries []store.Entry) ([]store.Entry, error) {
	var batches []store.Entry
	for _, entry := range entries {
		switch top, name, _ := strings.Cut(entry.Key, "/"); {
		case top == delta.LogFolder:
			return nil, isLake{model.PublicPath(folder), model.FormatDelta}
		case top == "metadata" && iceberg.IsMetadata(name):
			return nil, isLake{model.PublicPath(folder), model.FormatIceberg}
		case top == ".hoodie" || strings.HasPrefix(path.Base(entry.Key), ".hoodie_partition_metadata"):
			return nil, redact.Errorf("driftline cannot read the Hudi table in %s, whose files hold superseded rows; "+
				"read it through Trino, or export it", model.PublicPath(folder))
		case top == sparkLog:
			batches = append(batches, entry)
		}
	}
	if batches == nil {
		return entries, nil
	}
	committed, err := committedBySpark(ctx, from, batches)
	if err != nil {
		return nil, redact.Errorf("%s in %s: %w", sparkLog, model.PublicPath(folder), err)
	}
	return keepCommitted(entries, committed)
}

// isLake refuses to read a table's folder as plain files, some of which no longer count.
type isLake struct {
	folder string
	format model.Format
}

func (e isLake) Error() string {
	return fmt.Sprintf("%s is a table whose files may hold deleted rows; read it with type: %[2]s "+
		"(#%[2]s on the command line), or name its files with a glob", e.folder, e.format)
}

// committedBySpark reads the log back to its last compacted batch, which repeats all before it.
func committedBySpark(ctx context.Context, from store.Store, log []store.Entry) (paths []string, _ error) {
	batches, latest := map[int]store.Entry{}, -1
	for _, entry := range log {
		if n, err := strconv.Atoi(strings.TrimSuffix(path.Base(entry.Key), ".compact")); err == nil {
			batches[n], latest = entry, max(latest, n)
		}
	}
	for n := latest; n >= 0; n-- {
		batch, isThere := batches[n]
		if !isThere {
			return nil, redact.Errorf("batch %d is missing", n)
		}
		listed, err := readSparkBatch(ctx, input{Entry: batch, store: from})
		if err != nil {
			return nil, redact.Errorf("batch %d: %w", n, err)
		}
		if paths = append(paths, listed...); strings.HasSuffix(batch.Key, ".compact") {
			break
		}
	}
	return paths, nil
}

func readSparkBatch(ctx context.Context, batch input) (paths []string, _ error) {
	stream, err := batch.stream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	content, err := io.ReadAll(stream)
	if err != nil {
		return nil, err
	}
	version, lines, _ := bytes.Cut(content, []byte("\n"))
	if string(version) != "v1" {
		return nil, redact.Errorf("it does not start with v1")
	}
	for line := range bytes.Lines(lines) {
		var file struct{ Path, Action string }
		if json.Unmarshal(line, &file) != nil || file.Action != "add" {
			return nil, redact.Errorf("it is damaged")
		}
		decoded, err := url.PathUnescape(file.Path)
		if err != nil {
			return nil, redact.Errorf("it is damaged")
		}
		paths = append(paths, decoded)
	}
	return paths, nil
}

// keepCommitted goes by how a path ends, since the log has the place where the folder was written.
func keepCommitted(entries []store.Entry, committed []string) (kept []store.Entry, _ error) {
	byKey, found := map[string]store.Entry{}, map[string]bool{}
	for _, entry := range entries {
		byKey[entry.Key] = entry
	}
	for _, written := range committed {
		key, hasMore := written, true
		for hasMore && byKey[key].Path == "" {
			_, key, hasMore = strings.Cut(key, "/")
		}
		if !hasMore {
			return nil, redact.Errorf("%s lists %s, which is gone; to read what is left, name the files with a glob",
				sparkLog, path.Base(written))
		}
		found[key] = true
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		kept = append(kept, byKey[key])
	}
	return kept, nil
}
