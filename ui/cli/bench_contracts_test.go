//go:build linux

package cli_test

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

const benchColumns = "id bigint, name text, code varchar(20), total numeric(12,2), ratio float8, day date, " +
	"seen timestamptz, ok boolean, token uuid, body jsonb"

// loadedDatabase makes n tables, and the n that they load into.
func loadedDatabase(b *testing.B, n int) *url.URL {
	server, err := url.Parse(need(b, "DRIFTLINE_TEST_POSTGRES"))
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	must(err)
	admin, name := server.String(), "bench_"+strings.ToLower(rand.Text())
	must(runPostgres(admin, "CREATE DATABASE "+name))
	b.Cleanup(func() { must(runPostgres(admin, "DROP DATABASE "+name+" WITH (FORCE)")) })
	server.Path = name
	must(runPostgres(server.String(), "CREATE SCHEMA raw"))
	must(runPostgres(server.String(), fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..%d LOOP
		EXECUTE format('CREATE TABLE t%%s (%s); CREATE TABLE raw.app__t%%1$s (LIKE t%%1$s)', i); COMMIT; END LOOP; END $$`, n, benchColumns)))
	must(runPostgres(server.String(), "VACUUM ANALYZE pg_class, pg_attribute, pg_type"))
	return server
}

// declaredDiff is `contract diff` on a project that declares every column of a [loadedDatabase].
func declaredDiff(b *testing.B, server *url.URL, address string, n int) contender {
	host, port, _ := net.SplitHostPort(address)
	var project strings.Builder
	fmt.Fprintf(&project,
		`connections.db = { kind = "postgres", host = %q, port = %s, user = %q, database = %q, sslmode = "disable" }
targets.main = { connection = "db", loader_schema = "raw" }
[sources.app]
kind = "postgres"
connection = "db"
include = ["public.*"]
contract = "enforced"
`, host, port, server.User.Username(), server.Path)
	for i := range n {
		fmt.Fprintf(&project, "\n[sources.app.tables.\"public.t%d\".columns]\n", i+1)
		for column := range strings.SplitSeq(benchColumns, ", ") {
			name, written, _ := strings.Cut(column, " ")
			fmt.Fprintf(&project, "%s = %q\n", name, written)
		}
	}
	path := filepath.Join(b.TempDir(), "sqlload.toml")
	writeProjectFile(b, path, project.String())
	return contender{args: []string{builtBinary(b), "contract", "diff", "-c", path}}
}

// countStatements runs declaredDiff through a proxy that counts what it asks the server to execute.
func countStatements(b *testing.B, server *url.URL, n int) int64 {
	proxy, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	defer proxy.Close()
	var statements atomic.Int64
	relay := func(client net.Conn) {
		defer client.Close()
		upstream, err := net.Dial("tcp", server.Host)
		if err != nil {
			return
		}
		defer upstream.Close()
		go func() { _, _ = io.Copy(client, upstream) }()
		messages := pgproto3.NewBackend(io.TeeReader(client, upstream), io.Discard)
		for message, err := messages.ReceiveStartupMessage(); err == nil; message, err = messages.Receive() {
			switch message.(type) {
			case *pgproto3.Query, *pgproto3.Execute:
				statements.Add(1)
			}
		}
	}
	go func() {
		for client, err := proxy.Accept(); err == nil; client, err = proxy.Accept() {
			go relay(client)
		}
	}()
	measure(b, declaredDiff(b, server, proxy.Addr().String(), n))
	return statements.Load()
}

func BenchmarkContractDiff(b *testing.B) {
	const tables, few = 2000, 3
	server := loadedDatabase(b, tables)
	statements := countStatements(b, server, tables)
	if forFew := countStatements(b, loadedDatabase(b, few), few); statements != forFew {
		b.Fatalf("%d tables take %d statements, and %d take %d", tables, statements, few, forFew)
	}
	costs := race(b, declaredDiff(b, server, server.Host, tables),
		contender{args: []string{"psql", "-X", server.String(), "-c", `
		SELECT n.nspname, c.relname, a.attname, format_type(a.atttypid, a.atttypmod)
		FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname IN ('public', 'raw') AND c.relkind = 'r' AND a.attnum > 0 ORDER BY 1, 2, a.attnum`}})
	b.ReportMetric(float64(statements), "statements")
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-psql")
}

// allFiles is `contract diff --all-files` on n files of 2 MB, 100 to a partition.
func allFiles(b *testing.B, n int) contender {
	path := lakeProject(b)
	table := filepath.Join(filepath.Dir(path), "lake/drop/drop")
	for i := 1; i < n; i++ {
		partition := filepath.Join(table, "n="+strconv.Itoa(1+i/100))
		_ = os.Mkdir(partition, 0o755)
		if err := os.Link(filepath.Join(table, "n=0/part-a-0.parquet"),
			filepath.Join(partition, fmt.Sprintf("part-a-%d.parquet", i))); err != nil {
			b.Fatal(err)
		}
	}
	return contender{args: []string{builtBinary(b), "contract", "diff", "--all-files", "-c", path}}
}

// bytesRead counts what this process and its ended children have read.
func bytesRead(b *testing.B) (n float64) {
	counters, err := os.ReadFile("/proc/self/io")
	if err == nil {
		_, err = fmt.Sscanf(string(counters), "rchar: %f", &n)
	}
	if err != nil {
		b.Skip(err)
	}
	return n
}

func BenchmarkContractAllFiles(b *testing.B) {
	many, tenth := allFiles(b, 10_000), allFiles(b, 1000)
	costs := race(b, many, tenth)
	b.ReportMetric(costs[0].wall.Seconds(), "s")
	b.ReportMetric(costs[0].wall.Seconds()/costs[1].wall.Seconds(), "times-1000-files")
	before := bytesRead(b)
	measure(b, many)
	b.ReportMetric((bytesRead(b)-before)/10_000, "bytes-read/file")
}
