// Package delta replays the log of a Delta Lake table.
//
// It is our own because DuckDB reads Delta only through an extension that it downloads at run time, which
// driftline never does, and the reference reader, delta-kernel, is Rust with no Go binding in this build.
package delta

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"driftline/probe/internal/backend/files/lake"
)

// LogFolder is the folder that makes its parent a table.
const LogFolder = "_delta_log"

// ErrNoTable reports a folder with no log.
var ErrNoTable = errors.New("there is no Delta table")

// Read gives a version of the table in a folder, or the latest if version is negative.
func Read(
	ctx context.Context, storage lake.Storage, folder string, version int64, withFiles bool,
) (lake.Snapshot, error) {
	r := replay{storage: storage, folder: folder, withFiles: withFiles, live: map[fileKey]addAction{}}
	checkpoint, commits, err := r.plan(ctx, version)
	if err != nil {
		return lake.Snapshot{}, err
	}
	for _, name := range checkpoint {
		if err := r.applyFile(ctx, r.logPath(name), true); err != nil {
			return lake.Snapshot{}, err
		}
	}
	for _, name := range commits {
		if err := r.applyFile(ctx, r.logPath(name), false); err != nil {
			return lake.Snapshot{}, err
		}
	}
	return r.snapshot(ctx)
}

// plan lists the log from its last checkpoint, since it may hold a month of commits.
// That is only a hint, so the whole log is listed if it leads nowhere.
func (r *replay) plan(ctx context.Context, version int64) (checkpoint, commits []string, _ error) {
	var last struct{ Version int64 }
	hint, err := r.storage.Read(ctx, r.logPath("_last_checkpoint"))
	if err == nil && json.Unmarshal(hint, &last) == nil && last.Version > 0 &&
		(version < 0 || version >= last.Version) {
		names, err := r.storage.List(ctx, r.logPath(""), fmt.Sprintf("%020d", last.Version))
		if err != nil {
			return nil, nil, err
		}
		if checkpoint, commits, err = indexOf(names).plan(version); err == nil {
			return checkpoint, commits, nil
		}
	}
	names, err := r.storage.List(ctx, r.logPath(""), "")
	if err != nil {
		return nil, nil, err
	}
	return indexOf(names).plan(version)
}

// An index is the files of a log by version.
type index struct {
	latest      int64
	commits     map[int64]string
	checkpoints map[int64][]string // whole ones only
}

func indexOf(names []string) index {
	pattern := regexp.MustCompile(`^(\d{20})\.(?:(json)|` +
		`checkpoint\.(?:\d{10}\.(\d{10})\.parquet|parquet|[0-9a-fA-F-]{36}\.(?:json|parquet)))$`)
	x := index{latest: -1, commits: map[int64]string{}, checkpoints: map[int64][]string{}}
	parts := map[string][]string{}
	for _, name := range names {
		m := pattern.FindStringSubmatch(name)
		if m == nil {
			continue
		}
		version, err := strconv.ParseInt(m[1], 10, 64)
		whole, _ := strconv.Atoi(m[3])
		switch {
		case err != nil:
			continue
		case m[2] != "":
			x.commits[version] = name
		case m[3] == "":
			x.checkpoints[version] = []string{name}
		default:
			parts[m[1]+m[3]] = append(parts[m[1]+m[3]], name)
			if len(parts[m[1]+m[3]]) == whole {
				x.checkpoints[version] = parts[m[1]+m[3]]
			}
		}
		x.latest = max(x.latest, version)
	}
	return x
}

// plan walks back from a version to a checkpoint or the start. No commit between may be missing.
func (x index) plan(version int64) (checkpoint, commits []string, _ error) {
	switch {
	case x.latest < 0:
		return nil, nil, ErrNoTable
	case version > x.latest:
		return nil, nil, fmt.Errorf("there is no version %d; the latest is %d", version, x.latest)
	case version < 0:
		version = x.latest
	}
	at := version
	for ; at >= 0 && x.checkpoints[at] == nil; at-- {
		if x.commits[at] == "" {
			return nil, nil, fmt.Errorf("version %d cannot be read, because the log no longer has commit %d",
				version, at)
		}
		commits = append(commits, x.commits[at])
	}
	slices.Reverse(commits)
	return x.checkpoints[at], commits, nil
}
