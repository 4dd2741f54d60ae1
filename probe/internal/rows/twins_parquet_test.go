package rows

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/rows/explain"
)

// parquetColumns each make a value of the integer n.
var parquetColumns = []string{
	"n % 2 = 0", "(n % 100)::TINYINT", "n::INTEGER", "n::UINTEGER + 4000000000", "n * 1000000007",
	"n::UBIGINT + 18000000000000000000", "(n / 8)::FLOAT", "[n / 7, 'nan'::DOUBLE, -0.0::DOUBLE, 0][n % 4 + 1]",
	"(n / 100)::DECIMAL(9, 2)", "(n / 100)::DECIMAL(18, 2)", "(-n / 100)::DECIMAL(30, 4)",
	"repeat('é', n % 9) || n", "repeat('x', n % 300)", "encode(repeat('b', n % 20))", "md5(n::VARCHAR)::UUID",
	"DATE '2020-01-01' + n::INTEGER", "make_timestamp(n * 1000003)", "make_timestamp_ns(n * 1000003)",
	"make_timestamp(n * 1000000)::TIMESTAMP_MS", "make_timestamp(n * 1000003)::TIMESTAMPTZ",
	"TIME '00:00:00' + to_seconds(n % 86400)",
}

func parquetSource(t *testing.T, query string) model.Source {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows.parquet")
	statement := fmt.Sprintf("COPY (%s) TO '%s' (ROW_GROUP_SIZE 2048)", query, path)
	if _, err := testSite(t).Engine.DB.ExecContext(t.Context(), statement); err != nil {
		t.Fatal(err)
	}
	return fileSource(path, nil)
}

// rewrite has Arrow store a file's rows in pages and row groups of any size.
func rewrite(t *testing.T, d dice, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	table, err := pqarrow.ReadTable(t.Context(), bytes.NewReader(data), nil, pqarrow.ArrowReadProperties{},
		memory.DefaultAllocator)
	if err != nil {
		t.Fatal(err)
	}
	codecs := compress.Codecs
	properties := parquet.NewWriterProperties(
		parquet.WithDataPageVersion(oneOf(d, parquet.DataPageV1, parquet.DataPageV2)),
		parquet.WithCompression(oneOf(d, codecs.Uncompressed, codecs.Snappy, codecs.Zstd, codecs.Gzip)),
		parquet.WithDictionaryDefault(!d.oneIn(3)), parquet.WithDictionaryPageSizeLimit(oneOf[int64](d, 500, 1<<20)),
		parquet.WithDataPageSize(oneOf[int64](d, 300, 1<<20)), parquet.WithBatchSize(oneOf[int64](d, 77, 1024)),
	)
	var out bytes.Buffer
	err = pqarrow.WriteTable(table, &out, oneOf[int64](d, 333, 3000, 1<<20), properties, pqarrow.DefaultWriterProps())
	if err == nil {
		err = os.WriteFile(path, out.Bytes(), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func drawParquet(t *testing.T, d dice) compare.Config {
	rows, salt, editedFrom := 1+d.IntN(7000), d.Uint32(), oneOf(d, 0, 0, 4500)
	columns := []string{"['a', 'b', ' a'][i % 3 + 1] AS text"}
	for n := range 4 {
		number := fmt.Sprintf("((hash(i, %d, %d) %% %d)::BIGINT + (is_edited AND i %% 4 = %[1]d)::BIGINT)",
			n, salt, oneOf(d, 3, 1000, 1000000))
		value := strings.NewReplacer("n ", number+" ", "n:", number+":", "|| n", "|| "+number).Replace(oneOf(d, parquetColumns...))
		columns = append(columns, fmt.Sprintf("CASE WHEN hash(i, %d) %% 100 >= %d THEN %s END AS c%[1]d",
			n, oneOf(d, 0, 0, 5, 60, 100), value))
	}
	write := func(side int, order string) model.Source {
		again := ""
		if d.oneIn(10) {
			again = "UNION ALL SELECT 0"
		}
		return parquetSource(t, fmt.Sprintf(`SELECT i AS id, %s FROM (
			SELECT i, %[2]d = 1 AND i >= %[3]d AND hash(i, 9) %% 80 = 0 AS is_edited FROM (FROM range(%[4]d) %[5]s) r(i))
			WHERE i < %[3]d OR hash(i, %[2]d, 7) %% 200 > 0 ORDER BY %[6]s`,
			strings.Join(columns, ", "), side, editedFrom, rows, again, order))
	}
	config := compare.Config{Source: write(0, "i"), Target: write(1, oneOf(d, "i", "i", "hash(i)"))}
	if d.oneIn(2) {
		rewrite(t, d, config.Source.Paths[0])
		rewrite(t, d, config.Target.Paths[0])
	}
	config.Settings = drawSettings(d, "text")
	return config
}

func TestTwinsOfParquetAgreeWithThePlainEngine(t *testing.T) { agreeOnSeeds(t, 24, drawParquet) }

func TestLargeParquetFilesThatAreBuiltToTripTwins(t *testing.T) {
	const rows = "SELECT i AS id, i % 7 AS n, 'note ' || i AS note FROM range(50000) r(i) "
	const shuffled = rows + "ORDER BY hash(i)"
	for name, c := range map[string]struct {
		source, target string
		mismatches     int64
		fault          string
		twins          bool
	}{
		"the same bytes":               {rows, rows, 0, "", true},
		"rows appended":                {rows, rows + "UNION ALL SELECT -1, 1, 'x'", 1, "", true},
		"another order":                {rows + "UNION ALL SELECT -1, 1, 'x'", shuffled, 1, "", true},
		"columns in another order":     {rows, "SELECT note, n, id FROM (" + shuffled + ")", 0, "", true},
		"two columns that are swapped": {"SELECT id, n, id AS m FROM (" + rows + ")", "SELECT id, n AS m, id AS n FROM (" + rows + ")", 49993, "", false},
		"two values that are swapped":  {rows, "SELECT id, CASE id WHEN 1 THEN 2 WHEN 2 THEN 1 ELSE n END AS n, note FROM (" + shuffled + ")", 2, "", true},
		"the same bits in another unit": {
			"SELECT id, make_timestamp(n) AS at FROM (" + rows + ")", "SELECT id, make_timestamp_ns(n) AS at FROM (" + rows + ")",
			50000 - 7143, "", false,
		},
		"the same bits at another scale": {
			"SELECT id, n::DECIMAL(9, 1) AS n FROM (" + rows + ")", "SELECT id, (n / 10)::DECIMAL(9, 2) AS n FROM (" + rows + ")",
			50000 - 7143, "", false,
		},
		"a far repeat in shared bytes":   {rows + "UNION ALL SELECT 0, 0, 'note 0'", rows + "UNION ALL SELECT 0, 0, 'note 0'", 0, "not unique in the source", false},
		"a repeat of a shared key":       {rows + "UNION ALL SELECT 0, 9, 'x'", shuffled, 0, "not unique in the source", false},
		"zero and minus zero as the key": {"SELECT id::DOUBLE AS id FROM (" + rows + ") UNION ALL SELECT '-0'::DOUBLE", "SELECT id::DOUBLE AS id FROM (" + rows + ")", 0, "not unique in the source", false},
	} {
		t.Run(name, func(t *testing.T) {
			config := compare.Config{
				Source: parquetSource(t, c.source), Target: parquetSource(t, c.target), Settings: compare.DefaultSettings("id"),
			}
			got, wereTwins := agreed(t, config, false)
			if got.Summary.TotalMismatches() != c.mismatches || wereTwins != c.twins ||
				!strings.Contains(got.Fault, c.fault) || c.fault == "" && got.Fault != "" {
				t.Errorf("%d mismatches, twins %t, fault %q", got.Summary.TotalMismatches(), wereTwins, got.Fault)
			}
		})
	}
}

func TestARuleIsTriedOnTheRowsThatTwinsDiscarded(t *testing.T) {
	// A map from "a" to "b" would clear the 50 mismatches, and spoil 30,000 rows that are equal.
	const rows = "SELECT i AS id, CASE WHEN i < %d THEN 'b' ELSE 'a' END AS text FROM range(30050) r(i)"
	config := compare.Config{
		Source: parquetSource(t, fmt.Sprintf(rows, 0)), Target: parquetSource(t, fmt.Sprintf(rows, 50)),
		Settings: compare.DefaultSettings("id"),
	}
	c, err := Compare(t.Context(), config, Options{Connect: files.Open})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	explanation, err := c.Suggest(t.Context(), explain.SuggestOptions{MaxShare: 1})
	if _, wereTwins := c.site.(*twins); !wereTwins || err != nil || len(explanation.Suggestions) > 0 {
		t.Errorf("twins %t suggest %+v, %v", wereTwins, explanation.Suggestions, err)
	}
}
