package files_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"driftline/model"
)

func copyOf(t *testing.T, folder string) string {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(folder)))
	return dir
}

func TestEqualityDeletesOutliveTheirColumn(t *testing.T) {
	dir := copyOf(t, lakes+"/iceberg_keys")
	found, _ := filepath.Glob(dir + "/metadata/v*.json")
	encoded, err := os.ReadFile(slices.Max(found))
	must(t, err)
	var metadata map[string]json.RawMessage
	must(t, json.Unmarshal(encoded, &metadata))
	metadata["current-schema-id"] = []byte("99")
	metadata["schemas"] = append(metadata["schemas"][:len(metadata["schemas"])-1], `, {"schema-id": 99, "fields": [
		{"id": 1, "name": "key", "type": "long"}, {"id": 8, "name": "fee", "type": "string"}]}]`...)
	encoded, err = json.Marshal(metadata)
	must(t, err)
	write(t, dir+"/metadata/v99.metadata.json", string(encoded))
	engine, relation, err := attach(t, sourceOf(model.FormatIceberg, dir, nil), "")
	must(t, err)
	got := strings.ReplaceAll(strings.Join(rowsOf(t, engine, relation), " "), ", ∅", "")
	if got != "1 1 2 2 3 5 6 7 8 8" {
		t.Errorf("the keys that are left are %s", got)
	}
}

func TestIcebergFolderOfSeveralTables(t *testing.T) {
	type span struct{ first, last int }
	for _, tables := range [][]span{
		{{0, 9}, {0, 2}}, {{0, 2}, {0, 9}}, {{0, 4}, {0, 4}}, {{7, 9}, {0, 1}}, {{0, 9}, {3, 5}},
		{{0, 9}, {0, 5}, {0, 1}},
	} {
		dir, clock := t.TempDir(), 0
		must(t, os.Mkdir(dir+"/metadata", 0o755))
		for n, table := range tables {
			for version := table.first; version <= table.last; version++ {
				clock++
				write(t, fmt.Sprintf("%s/metadata/%05d-%d.metadata.json", dir, version, n), fmt.Sprintf(
					`{"format-version": 2, "table-uuid": "%[1]d", "last-updated-ms": %[2]d,
					"schemas": [{"fields": [{"id": 1, "name": "table%[1]d_v%[3]d", "type": "long"}]}]}`,
					n, clock, version))
			}
		}
		checkRecorded(t, sourceOf(model.FormatIceberg, dir, nil),
			fmt.Sprintf("table%d_v%d int64", len(tables)-1, tables[len(tables)-1].last))
	}
}

func TestDeltaPartitionsByAnInstant(t *testing.T) {
	for _, c := range []struct{ written, zone, want, note string }{
		{"2031-07-05T06:30:00.000001Z", "Asia/Tokyo", "2031-07-05 06:30:00.000001", ""},
		{"2031-07-05 06:30:00", "Europe/Paris", "2031-07-05 04:30:00", ""},
		{"2031-07-05 06:30:00", "", "2031-07-05 06:30:00", `took the partitions of "at" to be in UTC`},
	} {
		dir := t.TempDir()
		must(t, os.CopyFS(dir, os.DirFS(lakes+"/vectors")))
		data, _ := filepath.Glob(dir + "/*.parquet")
		must(t, os.RemoveAll(dir+"/_delta_log"))
		must(t, os.Mkdir(dir+"/_delta_log", 0o755))
		write(t, dir+"/_delta_log/00000000000000000000.json", fmt.Sprintf(`{"protocol": {"minReaderVersion": 1}}
			{"metaData": {"format": {"provider": "parquet"}, "partitionColumns": ["at"], "schemaString": %q}}
			{"add": {"path": %q, "partitionValues": {"at": %q}}}`,
			`{"fields": [{"name": "at", "type": "timestamp", "nullable": true}]}`, filepath.Base(data[0]), c.written))
		readCase{want: "at timestamp('UTC', 6) | " + c.want, note: c.note}.
			checkSource(t, sourceOf(model.FormatDelta, dir, options{"partition_time_zone": c.zone}))
	}
}

func TestDeltaLogIsListedFromItsLastCheckpoint(t *testing.T) {
	b, dir := newBucket(t), copyOf(t, lakes+"/delta")
	logs, _ := filepath.Glob(dir + "/_delta_log/*")
	for _, path := range logs {
		content, err := os.ReadFile(path)
		must(t, err)
		b.put(t, "t/_delta_log/"+filepath.Base(path), content)
	}
	var wholeListings atomic.Int32
	front := b
	front.address = strings.TrimPrefix(before(t, b.address, func(_ http.ResponseWriter, r *http.Request) bool {
		if r.URL.Query().Has("prefix") && !r.URL.Query().Has("start-after") {
			wholeListings.Add(1)
		}
		return false
	}), "http://")
	const schema = "id int32, fee decimal(9, 2), at timestamp('UTC', 6), " +
		"box struct<w: int64, tags: array<string>>, counts map<string, int64>, region string, note string"
		// All but the first are wrong.
	for i, hint := range []string{`{"version": 1}`, `{"version": 2}`, `{"version": 70}`, `{"vers`} {
		b.put(t, "t/_delta_log/_last_checkpoint", []byte(hint))
		checkRecorded(t, front.source(model.FormatDelta, "t"), schema)
		if got := wholeListings.Load(); got != int32(i) {
			t.Errorf("after the hint %s, the whole log has been listed %d times", hint, got)
		}
	}
}

func TestHudiFolderIsRefused(t *testing.T) {
	for _, mark := range []string{".hoodie/hoodie.properties", ".hoodie_partition_metadata"} {
		dir := t.TempDir()
		must(t, os.MkdirAll(filepath.Dir(dir+"/"+mark), 0o755))
		write(t, dir+"/"+mark, "x")
		write(t, dir+"/a.csv", "id\n1\n")
		readCase{err: "cannot read the Hudi table"}.checkSource(t, sourceOf(model.FormatCSV, dir, nil))
	}
}
