//go:build linux

package cli_test

import (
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
	b.Run("bytes", func(b *testing.B) { reportBytes(b, postgres, mariaDB) })
}

// BenchmarkDigestsNarrowed counts the bytes that cross where 1% of 2M rows differ.
func BenchmarkDigestsNarrowed(b *testing.B) {
	postgres, mariaDB := ordersOnTwoServers(b, 2_000_000, 20_000)
	reportBytes(b, postgres, mariaDB)
}

func diffOrders(b *testing.B, source, target string, flags ...string) contender {
	args := []string{builtBinary(b), "diff", source + "#orders", target + "#orders", "-k", "id", "--json"}
	return contender{args: append(args, flags...), exit: 1}
}

// reportBytes reports what crosses the wire with digests, beside a read of every row.
func reportBytes(b *testing.B, postgres, mariaDB string) {
	var wire atomic.Int64
	source, target := metered(b, postgres, &wire), metered(b, mariaDB, &wire)
	for b.Loop() {
		digesting := measure(b, diffOrders(b, source, target))
		digested := float64(wire.Swap(0))
		streaming := measure(b, diffOrders(b, source, target, "--no-digest"))
		streamed := float64(wire.Swap(0))
		b.ReportMetric(digesting.wall.Seconds(), "s")
		b.ReportMetric(digested/1e6, "MB")
		b.ReportMetric(streamed/1e6, "full-read-MB")
		b.ReportMetric(100*digested/streamed, "%-of-full-read")
		b.ReportMetric(streaming.wall.Seconds(), "full-read-s")
	}
	b.ReportMetric(0, "ns/op")
}

// ordersOnTwoServers gives the URLs of two databases whose tables differ in some scattered rows.
func ordersOnTwoServers(b *testing.B, rows, changed int) (postgres, mariaDB string) {
	const orders = `CREATE TABLE orders (id bigint PRIMARY KEY, customer int, status varchar(12), email varchar(60),
			total decimal(12, 2), weight double precision, placed %s, note varchar(64));
		INSERT INTO orders SELECT seq, mod(seq * 7919, 100000), CASE mod(seq, 3) WHEN 0 THEN 'new' WHEN 1 THEN 'paid' ELSE 'shipped' END,
			concat('user', mod(seq * 31, 999983), '@example.com'), mod(seq * 37, 1000000) / 100.0, mod(seq, 4096) / 8.0,
			TIMESTAMP '2030-01-01 00:00:00' + %s, CASE WHEN mod(seq, 5) > 0 THEN concat('ref ', md5(concat(seq))) END FROM %s`
	var loading sync.WaitGroup
	load := func(variable string, run func(address, statements string) error, statements ...string) string {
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
	postgres = load("DRIFTLINE_TEST_POSTGRES", runPostgres,
		fmt.Sprintf(orders, "timestamp(0)", "seq * INTERVAL '1 second'",
			fmt.Sprintf("generate_series(1::bigint, %d) seq", rows)),
		fmt.Sprintf("UPDATE orders SET total = total + 1 WHERE id IN (SELECT 1 + i * 2654435761 %% %d FROM "+
			"generate_series(1, %d) i)", rows, changed),
		"VACUUM ANALYZE orders")
	mariaDB = load("DRIFTLINE_TEST_MYSQL", runMySQL,
		fmt.Sprintf(orders, "datetime", "INTERVAL seq SECOND", fmt.Sprintf("seq_1_to_%d", rows)),
		"ANALYZE TABLE orders")
	loading.Wait()
	return postgres, mariaDB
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
