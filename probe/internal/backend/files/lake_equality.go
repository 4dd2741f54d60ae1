package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/lake"
)

// deleteByKeys marks as gone each row whose key is in a newer file of deletes, in its partition.
func (j *job) deleteByKeys(
	ctx context.Context, storage *lakeStorage, files []lakeFile, deletes lake.EqualityDeletes,
) error {
	partitions := map[string]int{} // a number for each that has deletes, from 1
	newest := map[int]int64{}
	partitionOf := func(file lake.File) int {
		if deletes.Global {
			return 1
		}
		return partitions[file.Partition]
	}
	for _, file := range deletes.Files {
		if partitions[file.Partition] == 0 {
			partitions[file.Partition] = len(partitions) + 1
		}
		newest[partitionOf(file)] = max(newest[partitionOf(file)], file.Sequence)
	}
	older := slices.DeleteFunc(slices.Clone(files), func(f lakeFile) bool {
		return f.Sequence >= newest[partitionOf(f.File)]
	})
	if len(older) == 0 {
		return nil
	}
	quiet := *j
	quiet.progress = func(int64) {}
	rows, err := quiet.selectKeys(ctx, deletes.Keys, older, partitionOf)
	if err != nil {
		return err
	}
	quiet.peek = 0 // even the first rows may be deleted by the last key
	keyFiles, err := quiet.openKeyFiles(ctx, storage, deletes)
	if err != nil {
		return err
	}
	keys, err := quiet.selectKeys(ctx, deletes.Keys, keyFiles, partitionOf)
	if err != nil {
		return err
	}
	same := "r.part = k.part"
	for i := range deletes.Keys {
		same += fmt.Sprintf(" AND r.k%[1]d IS NOT DISTINCT FROM k.k%[1]d", i) // a NULL key deletes a NULL
	}
	return j.markGone(ctx, older, fmt.Sprintf("SELECT r.place FROM (%s) AS r "+
		"JOIN (SELECT * EXCLUDE (place, written), max(written) AS written FROM (%s) GROUP BY ALL) AS k ON %s "+
		"WHERE r.written < k.written", rows, keys, same))
}

// openKeyFiles refuses a file that lacks a part of its key, which would otherwise be read as NULL.
func (j *job) openKeyFiles(
	ctx context.Context, storage *lakeStorage, deletes lake.EqualityDeletes,
) ([]lakeFile, error) {
	files, err := j.openLakeFiles(ctx, storage, deletes.Files)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		for _, key := range deletes.Keys {
			if !holdsKey(key, file.parquet.fields) {
				return nil, file.parquet.wrap(redact.Errorf("these equality deletes lack a column of their key"))
			}
		}
	}
	return files, nil
}

func holdsKey(key lake.Field, stored []pqarrow.SchemaField) bool {
	at := findField(key, stored)
	return at >= 0 && (key.Type.Kind != model.Struct || holdsKey(key.Parts[0], stored[at].Children))
}

// selectKeys gives the SQL of each row's key, with its place, and the partition and sequence number of its file.
func (j *job) selectKeys(
	ctx context.Context, keys []lake.Field, files []lakeFile, partitionOf func(lake.File) int,
) (string, error) {
	d, err := j.scanFields(ctx, keys, files)
	if err != nil {
		return "", err
	}
	parts, sequences := make([]string, len(files)), make([]string, len(files))
	for i, file := range files {
		parts[i], sequences[i] = fmt.Sprint(partitionOf(file.File)), fmt.Sprint(file.Sequence)
	}
	selected := []string{
		d.position + " AS place",
		"(" + byFile(d.position, 0, d.counts, parts) + ")::BIGINT AS part",
		"(" + byFile(d.position, 0, d.counts, sequences) + ")::BIGINT AS written",
	}
	for i, key := range keys {
		value := d.Columns[i].SQL
		for ; key.Type.Kind == model.Struct && len(key.Parts) == 1; key = key.Parts[0] {
			value = fieldSQL(value, 0)
		}
		selected = append(selected, fmt.Sprintf("%s AS k%d", value, i))
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + d.From, nil
}

// markGone runs a query for places among the rows of files.
func (j *job) markGone(ctx context.Context, files []lakeFile, query string) error {
	ends := make([]int64, len(files))
	var total int64
	for i, file := range files {
		total += file.parquet.rows
		ends[i] = total
	}
	places, err := j.engine.DB.QueryContext(ctx, query)
	if err != nil {
		return redact.Errorf("applying equality deletes: %w", err)
	}
	defer places.Close()
	for places.Next() {
		var place int64
		if err := places.Scan(&place); err != nil {
			return err
		}
		at, _ := slices.BinarySearch(ends, place+1)
		files[at].gone.Add(uint64(place - (ends[at] - files[at].parquet.rows)))
	}
	return places.Err()
}
