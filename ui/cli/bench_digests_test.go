//go:build linux

package cli_test

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// BenchmarkDigests compares 5M rows in Postgres and MariaDB, of which 100 differ, beside reladiff.
func BenchmarkDigests(b *testing.B) {
	peer := need(b, "DRIFTLINE_TEST_RELADIFF")
	postgres, mariaDB := ordersOnTwoServers(b, 5_000_000, 100)
	b.Run("time", func(b *testing.B) {
		reladiff := contender{
			args: []string{
				peer, strings.Replace(postgres, "postgres:", "postgresql:", 1), "orders", mariaDB, "orders", "-k", "id",
				"-c", "%",
			},
		}
		costs := race(b, diffOrders(b, postgres, mariaDB), reladiff)
		if !strings.Contains(costs[0].stdout, `"total_mismatches": 100,`) ||
			strings.Count("\n"+costs[1].stdout, "\n+ ") != 100 {
			b.Fatalf("want 100 changed rows from each:\n%s\n%.2000s", costs[0].stdout, costs[1].stdout)
		}
		reportAgainst(b, costs[0], costs[1])
	})
	b.Run("bytes", func(b *testing.B) { reportBytes(b, postgres, mariaDB, 100) })
}

// BenchmarkDigestsNarrowed counts the bytes that cross where 1% of 2M rows differ.
func BenchmarkDigestsNarrowed(b *testing.B) {
	postgres, mariaDB := ordersOnTwoServers(b, 2_000_000, 20_000)
	reportBytes(b, postgres, mariaDB, 20_000)
}

// BenchmarkDigestsIntoTrino counts the bytes that cross where 100 of 5M rows differ between Postgres and Trino.
func BenchmarkDigestsIntoTrino(b *testing.B) {
	const rows = 5_000_000
	trino := ordersInTrino(b, rows)
	var loading sync.WaitGroup
	postgres := ordersInPostgres(b, &loading, rows, 100)
	loading.Wait()
	reportBytes(b, postgres, trino, 100)
}

func diffOrders(b *testing.B, source, target string, flags ...string) contender {
	args := []string{builtBinary(b), "diff", source + "#orders", target + "#orders", "-k", "id", "--json"}
	return contender{args: append(args, flags...), exit: 1}
}

// reportBytes reports what crosses the wire with digests, beside a read of every row.
func reportBytes(b *testing.B, postgres, other string, changed int) {
	var wire atomic.Int64
	source, target := metered(b, postgres, &wire), metered(b, other, &wire)
	for b.Loop() {
		digesting := measure(b, diffOrders(b, source, target))
		digested := float64(wire.Swap(0))
		streaming := measure(b, diffOrders(b, source, target, "--no-digest"))
		streamed := float64(wire.Swap(0))
		want := fmt.Sprintf(`"total_mismatches": %d,`, changed)
		if !strings.Contains(digesting.stdout, want) || !strings.Contains(streaming.stdout, want) {
			b.Fatalf("want %d changed rows from each:\n%.2000s\n%.2000s", changed, digesting.stdout, streaming.stdout)
		}
		b.ReportMetric(digesting.wall.Seconds(), "s")
		b.ReportMetric(digested/1e6, "MB")
		b.ReportMetric(streamed/1e6, "full-read-MB")
		b.ReportMetric(100*digested/streamed, "%-of-full-read")
		b.ReportMetric(streaming.wall.Seconds(), "full-read-s")
	}
	b.ReportMetric(0, "ns/op")
}

// createOrders takes a type of timestamp, an interval of seq seconds, and a table of the numbers seq.
const createOrders = `CREATE TABLE orders (id bigint PRIMARY KEY, customer int, status varchar(12), email varchar(60),
		total decimal(12, 2), weight double precision, placed %s, note varchar(64));
	INSERT INTO orders SELECT seq, mod(seq * 7919, 100000), CASE mod(seq, 3) WHEN 0 THEN 'new' WHEN 1 THEN 'paid' ELSE 'shipped' END,
		concat('user', mod(seq * 31, 999983), '@example.com'), mod(seq * 37, 1000000) / 100.0, mod(seq, 4096) / 8.0,
		TIMESTAMP '2030-01-01 00:00:00' + %s, CASE WHEN mod(seq, 5) > 0 THEN concat('ref ', md5(concat(seq))) END FROM %s`

// ordersOnTwoServers gives the URLs of two databases whose tables differ in some scattered rows.
func ordersOnTwoServers(b *testing.B, rows, changed int) (postgres, mariaDB string) {
	var loading sync.WaitGroup
	postgres = ordersInPostgres(b, &loading, rows, changed)
	mariaDB = loadingDatabase(b, &loading, "DRIFTLINE_TEST_MYSQL", runMySQL,
		fmt.Sprintf(createOrders, "datetime", "INTERVAL seq SECOND", fmt.Sprintf("seq_1_to_%d", rows)),
		"ANALYZE TABLE orders")
	loading.Wait()
	return postgres, mariaDB
}

func ordersInPostgres(b *testing.B, loading *sync.WaitGroup, rows, changed int) string {
	return loadingDatabase(b, loading, "DRIFTLINE_TEST_POSTGRES", runPostgres,
		fmt.Sprintf(createOrders, "timestamp(0)", "seq * INTERVAL '1 second'",
			fmt.Sprintf("generate_series(1::bigint, %d) seq", rows)),
		fmt.Sprintf("UPDATE orders SET total = total + 1 WHERE id IN (SELECT 1 + i * 2654435761 %% %d FROM "+
			"generate_series(1, %d) i)", rows, changed),
		"VACUUM ANALYZE orders")
}

// loadingDatabase gives the URL of a new database, in which the statements have run once loading is done.
func loadingDatabase(
	b *testing.B, loading *sync.WaitGroup, variable string, run func(address, statements string) error,
	statements ...string,
) string {
	database := emptyDatabase(b, variable, run)
	loading.Go(func() {
		for _, statement := range statements {
			if err := run(database, statement); err != nil {
				b.Error(err)
			}
		}
	})
	return database
}

// ordersInTrino gives the URL of a schema whose orders are a view, since the test cluster has no room for them.
func ordersInTrino(b *testing.B, rows int) string {
	const orders = `CREATE VIEW memory.%s.orders AS SELECT seq AS id, CAST(seq * 7919 %% 100000 AS integer) AS customer,
		CASE seq %% 3 WHEN 0 THEN 'new' WHEN 1 THEN 'paid' ELSE 'shipped' END AS status,
		'user' || CAST(seq * 31 %% 999983 AS varchar) || '@example.com' AS email,
		CAST(CAST(seq * 37 %% 1000000 AS decimal(10)) * 0.01 AS decimal(12, 2)) AS total, seq %% 4096 / 8e0 AS weight,
		date_add('second', seq, TIMESTAMP '2030-01-01 00:00:00') AS placed,
		IF(seq %% 5 > 0, 'ref ' || lower(to_hex(md5(to_utf8(CAST(seq AS varchar)))))) AS note
		FROM (SELECT a * 1000 + b AS seq FROM UNNEST(sequence(0, %d / 1000 - 1)) x (a), UNNEST(sequence(1, 1000)) y (b))`
	address, schema := need(b, "DRIFTLINE_TEST_TRINO"), "b"+strings.ToLower(rand.Text())
	db, err := sql.Open("trino", "http://test@"+address)
	if err != nil {
		b.Fatal(err)
	}
	run := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			b.Fatal(err)
		}
	}
	run("CREATE SCHEMA memory." + schema)
	b.Cleanup(func() {
		run("DROP SCHEMA memory." + schema + " CASCADE")
		db.Close()
	})
	run(fmt.Sprintf(orders, schema, rows))
	return "trino://test@" + address + "/memory/" + schema
}

// metered gives a URL that reaches the same database, and counts the bytes that pass either way.
func metered(b *testing.B, address string, wire *atomic.Int64) string {
	database, _ := url.Parse(address)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { listener.Close() })
	relay := func(to, from net.Conn) {
		defer to.Close()
		_, _ = io.Copy(io.MultiWriter(byteCounter{wire}, to), from)
	}
	go func(target string) {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", target); err == nil {
				go relay(server, client)
				go relay(client, server)
			} else {
				client.Close()
			}
		}
	}(database.Host)
	database.Host = listener.Addr().String()
	return database.String()
}

type byteCounter struct{ *atomic.Int64 }

func (c byteCounter) Write(p []byte) (int, error) {
	c.Add(int64(len(p)))
	return len(p), nil
}
