//go:build linux

package cli_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"
)

// twentyRules declares the table of [racedContract]. Each rule holds.
func twentyRules() fields {
	options := func(name, logical string, options fields, required bool, quality ...fields) fields {
		p := fields{"name": name, "logicalType": logical, "required": required}
		if options != nil {
			p["logicalTypeOptions"] = options
		}
		if quality != nil {
			p["quality"] = quality
		}
		return p
	}
	id := options("id", "integer", fields{"minimum": 0}, true)
	id["unique"] = true
	return fields{"name": "orders", "properties": []fields{
		id,
		options("customer", "integer", fields{"minimum": 0, "maximum": 100_000}, true),
		options("status", "string", fields{"maxLength": 10}, true, fields{
			"metric": "invalidValues", "arguments": fields{"validValues": []string{"new", "paid", "sent"}}, "mustBe": 0,
		}),
		options("code", "string", fields{"minLength": 4, "pattern": `^[A-Z]{2}-\d+$`}, false,
			fields{"metric": "missingValues", "arguments": fields{"missingValues": []string{"", "n/a"}}, "mustBe": 0}),
		options("total", "number", fields{"minimum": 0, "maximum": 1000}, false),
		options("note", "string", fields{"maxLength": 40}, false,
			fields{"metric": "nullValues", "unit": "percent", "mustBeLessThan": 20}),
		options("placed", "timestamp", fields{"minimum": "2020-01-01 00:00:00"}, true),
	}, "quality": []fields{
		{"metric": "rowCount", "mustBeGreaterThan": 0},
		{"type": "sql", "query": "SELECT count(*) FROM {object} WHERE status = 'sent' AND total IS NULL", "mustBe": 0},
	}}
}

// racedContract has both tools check [twentyRules] on a Parquet file of so many rows.
func racedContract(b *testing.B, rows int) {
	peer, dir := need(b, "DRIFTLINE_TEST_DATACONTRACT"), b.TempDir()
	err := runInFile("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false", fmt.Sprintf(`COPY (
		SELECT i AS id, i * 7919 %% 100000 AS customer, ['new', 'paid', 'sent'][1 + i %% 3] AS status,
			'AB-' || i * 31 %% 1000000 AS code, (i * 104729 %% 100000 / 100)::DECIMAL(10,2) AS total,
			CASE WHEN i %% 10 > 0 THEN 'note ' || i %% 5000 END AS note, TIMESTAMP '2024-01-01' + to_seconds(i) AS placed
		FROM range(%d) t(i)) TO '%s'`, rows, filepath.Join(dir, "orders.parquet")))
	if err != nil {
		b.Fatal(err)
	}
	server := fields{"server": "local", "type": "local", "path": "orders.parquet", "format": "parquet"}
	writeContract(b, filepath.Join(dir, "orders.odcs.yaml"), server, []fields{twentyRules()}, nil)
	costs := race(b,
		contender{args: []string{builtBinary(b), "check", "--rows", "orders.odcs.yaml"}, dir: dir},
		contender{args: []string{peer, "test", "orders.odcs.yaml"}, dir: dir})
	reportAgainst(b, costs[0], costs[1])
}

func BenchmarkODCSOneContract(b *testing.B) { racedContract(b, 1000) }

// BenchmarkODCSTwentyRules reads 10M rows, or as many as DRIFTLINE_BENCH_ODCS_ROWS says.
func BenchmarkODCSTwentyRules(b *testing.B) {
	rows, _ := strconv.Atoi(os.Getenv("DRIFTLINE_BENCH_ODCS_ROWS"))
	racedContract(b, cmp.Or(rows, 10_000_000))
}
