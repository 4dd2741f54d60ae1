package probe

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model"
	"driftline/model/contract"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver/guard"
)

// sampledFiles is how many of a files source's newest files give its columns.
const sampledFiles = 100

// readFolder reads a table of a files target: its newest load, and on request every file.
func (in *inspection) readFolder(relation contract.Relation) contract.Live {
	target := relation.Target
	if target.Format != model.FormatParquet {
		return unavailable(fmt.Sprintf(`the target has format = "%s", and such files keep no column types`,
			target.Format))
	}
	folder := strings.TrimRight(target.Path, "/") + "/" + relation.Folder
	from, entries, err := in.listFolder(target.Connection, folder, target.Format)
	if err == nil {
		entries, err = finishedFiles(entries, func(path string) ([]byte, error) {
			return inSlot(in, func(ctx context.Context) ([]byte, error) { return from.readSmall(ctx, path) })
		})
	}
	if err != nil {
		return unavailable(target.Connection.Redact(err.Error()))
	}
	if len(entries) == 0 {
		return contract.Live{Missing: true}
	}
	partitions, strays := partitionsOf(entries, relation.Partition)
	if len(strays) > 0 {
		return unavailable(strays...)
	}
	newest := newestLoad(partitions[len(partitions)-1])
	wanted := newest
	if in.allFiles {
		wanted = slices.Concat(partitions...)
	} else if len(newest) > target.MaxFooterReads {
		return unavailable(fmt.Sprintf("the newest load in %s wrote %d files, more footers than max_footer_reads = "+
			"%d allows reading for its schema; "+
			"raise max_footer_reads on the target", relation.Name, len(newest), target.MaxFooterReads))
	}

	footers, failures := in.readFooters(from, target.Connection, wanted)
	switch {
	case len(failures) > 0:
		return unavailable(failures...)
	case !in.allFiles:
		return contract.Live{Newest: footers}
	}
	return contract.Live{All: footers, Newest: slices.DeleteFunc(slices.Clone(footers), func(file contract.File) bool {
		_, isNewest := slices.BinarySearchFunc(newest, file.Key, func(e store.Entry, key string) int {
			return strings.Compare(e.Key, key)
		})
		return !isNewest
	})}
}

// inSlot does one read of a store, under a deadline of its own.
func inSlot[T any](in *inspection, read func(context.Context) (T, error)) (T, error) {
	in.slots <- struct{}{}
	defer func() { <-in.slots }()
	return withDeadline(in.ctx, in.timeout, read)
}

func (in *inspection) listFolder(
	connection model.Connection, folder string, format model.Format,
) (fileStore, []store.Entry, error) {
	guard.Protect(in.ctx, model.Source{Connection: connection, Paths: []string{folder}, Format: format})
	type listing struct {
		from    fileStore
		entries []store.Entry
	}
	l, err := inSlot(in, func(ctx context.Context) (l listing, err error) {
		if l.from, err = openFileStore(in.ctx, connection); err == nil {
			l.entries, err = l.from.list(ctx, folder)
		}
		return l, err
	})
	return l.from, l.entries, err
}

// readFooters gives up once a read has timed out, or a dead store would cost a timeout for each file.
func (in *inspection) readFooters(
	from fileStore, connection model.Connection, entries []store.Entry,
) (footers []contract.File, failures []string) {
	footers, failures = make([]contract.File, len(entries)), make([]string, len(entries))
	var silent atomic.Bool
	var schemas sync.Map // so that files with the same columns share them in memory
	in.each(len(entries), func(i int) {
		if silent.Load() {
			return
		}
		var answered atomic.Bool
		schema, err := inSlot(in, func(ctx context.Context) (model.Schema, error) {
			defer func() { answered.Store(ctx.Err() == nil) }()
			return from.footer(ctx, entries[i].Path)
		})
		if err != nil && (answered.Load() || !silent.Swap(true)) {
			failures[i] = entries[i].Key + " cannot be read: " + strings.TrimPrefix(connection.Redact(err.Error()),
				entries[i].Path+": ")
		}
		shared, _ := schemas.LoadOrStore(schema.String(), schema)
		footers[i] = contract.File{Key: entries[i].Key, Schema: shared.(model.Schema)}
	})
	return footers, slices.DeleteFunc(failures, func(reason string) bool { return reason == "" })
}

var sourceFiles = map[model.Format]string{
	model.FormatParquet: "**/*.parquet",
	model.FormatCSV:     "**/*.csv{,.gz,.zst}",
	model.FormatJSON:    "**/*.{json,ndjson,jsonl}{,.gz,.zst}",
	model.FormatNDJSON:  "**/*.{json,ndjson,jsonl}{,.gz,.zst}",
}

// listFiles unites the columns of a files source's newest files. Unless all can be read, they are unknown.
func (in *inspection) listFiles(source model.Source) contract.Listing {
	if len(source.Paths) == 0 {
		return contract.Listing{}
	}
	_, entries, err := in.listFolder(source.Connection, source.Paths[0], source.Format)
	if err != nil {
		return contract.Listing{}
	}
	entries = slices.DeleteFunc(entries, func(e store.Entry) bool {
		return isHiddenKey(e.Key) || !doublestar.MatchUnvalidated(sourceFiles[source.Format], strings.ToLower(e.Key))
	})
	slices.SortFunc(entries, func(a, b store.Entry) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(b.Key, a.Key))
	})
	var reqs []model.Request
	for _, entry := range entries[:min(len(entries), sampledFiles)] {
		reqs = append(reqs, model.Request{
			Source: model.Source{Connection: source.Connection, Format: source.Format, Paths: []string{entry.Path}},
		})
	}
	unwitnessed := *in.Prober // these files change with each load, so keep them out of the history
	unwitnessed.witness = nil
	observations, _ := unwitnessed.Observe(in.ctx, reqs...) // none if cancelled
	var union model.Schema
	known := map[string]bool{}
	for _, seen := range observations {
		if seen.Fault != nil {
			return contract.Listing{}
		}
		for _, column := range seen.Schema {
			if !known[column.Name] {
				known[column.Name] = true
				union = append(union, column)
			}
		}
	}
	return contract.Listing{Tables: []model.Table{{Schema: union}}}
}
