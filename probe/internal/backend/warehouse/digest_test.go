package warehouse_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/testkit/digesttest"
	"driftline/probe/internal/testkit/drivertest"
)

func (f *fixture) digester(t *testing.T) digesttest.Server {
	inSchema := *f // from which alone fakesnow calls a table function
	conn := drivertest.Connect(t, f.open, f.source("").Connection)
	inSchema.server = conn.(interface{ Server() warehouse.Server }).Server()
	return digesttest.Server{
		Open: f.open, Connection: f.source("").Connection, Numbers: f.numbers,
		Create: func(t *testing.T, name, query string) model.Source {
			inSchema.run(t, "DROP TABLE IF EXISTS "+f.name(name),
				fmt.Sprintf("CREATE TABLE %s %s AS %s", f.name(name), f.suffix, query))
			return f.source(name)
		},
		Lacks: map[model.Engine][]model.Kind{
			model.Snowflake: {model.Float32}, model.BigQuery: {model.Float32}, model.Databricks: {model.Time},
			model.ClickHouse: {model.Binary, model.Time},
		}[f.engine],
		LacksZones: f.engine == model.Snowflake,
	}
}

func TestDigestsGiveTheLocalResult(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		digesttest.Run(t, f.digester(t))
		digesttest.RunNarrowed(t, f.digester(t))
	})
}

// fakesnow says that its instants have nanoseconds, as Snowflake's do, but it drops them.
func TestAWarehouseThatGetsKnownRowsWrongIsNotTrusted(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		const row = "SELECT CAST(1 AS BIGINT) AS id, CAST('2031-05-06 08:15:00+00:00' AS %s) AS v"
		config := compare.Config{
			Source:   digesttest.Postgres(t).Create(t, "instants", fmt.Sprintf(row, "timestamptz")),
			Target:   f.digester(t).Create(t, "instants", fmt.Sprintf(row, "TIMESTAMP_TZ")),
			Settings: compare.DiffSettings("id"),
		}
		result, note := digesttest.ResultOf(t, config, probe.CompareOptions{})
		if result.Summary.TargetRows != 1 || !strings.Contains(note, "snowflake gave a wrong digest") {
			t.Errorf("%d rows were read, and %s", result.Summary.TargetRows, note)
		}
	}, model.Snowflake)
}

func TestATableThatChangesBetweenStatementsIsReadAgain(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		server := f.digester(t)
		if f.engine == model.Databricks { // where a session would go on looking for a table's old Parquet files
			server.Create = func(t *testing.T, name, query string) model.Source {
				f.run(t, "CREATE OR REPLACE VIEW "+f.name(name)+" AS "+query)
				return f.source(name)
			}
		}
		digesttest.RunLive(t, server)
	})
}

// Both sides repeat the key, so their sums agree, and both are live, so no second statement looks for it.
func TestTheSumsFindARepeatedKey(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		source := f.digester(t).Create(t, "twice",
			"SELECT CASE WHEN n = 5 THEN 4 ELSE n END AS id, 1 AS v FROM ("+f.numbers(1000)+") x")
		target := source
		target.Connection = f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
			next.ServeHTTP(w, r)
		})
		result, note := digesttest.Check(t,
			compare.Config{Source: source, Target: target, Settings: compare.DiffSettings("id")})
		if result.Summary.RepeatedKeys == (compare.RepeatedKeys{}) ||
			!strings.HasPrefix(note, "digests proved 998 rows") {
			t.Errorf("got %+v, and %s", result.Summary.RepeatedKeys, note)
		}
	}, model.Trino, model.ClickHouse)
}

func TestABilledWarehouseIsScannedFewTimes(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		const rows = "SELECT mod(n, 20) + 16381 * (n - mod(n, 20)) AS id, " +
			"CASE WHEN n < %d THEN -1 ELSE n END AS v FROM (%s) x"
		postgres := digesttest.Postgres(t)
		target := f.digester(t).Create(t, "billed", fmt.Sprintf(rows, 0, f.numbers(2000)))
		var scans atomic.Int32
		target.Connection = f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			if strings.Contains(string(body), "`billed`") {
				scans.Add(1)
			}
			next.ServeHTTP(w, r)
		})
		for differing, want := range map[int]int32{0: 1, 2: 2, 9: 4} {
			scans.Store(0)
			source := postgres.Create(t, "billed", fmt.Sprintf(rows, differing, postgres.Numbers(2000)))
			result, note := digesttest.ResultOf(t,
				compare.Config{Source: source, Target: target, Settings: compare.DiffSettings("id")},
				probe.CompareOptions{})
			if result.Summary.Changed != int64(differing) || scans.Load() != want {
				t.Errorf("%d of %d rows were found in %d scans, not %d; %s",
					result.Summary.Changed, differing, scans.Load(), want, note)
			}
		}
	}, model.BigQuery)
}

// A full read would meet the same fault, so it ends the comparison. A refusal of the statement alone does not.
func TestAFaultWhileDigestingIsNeverAMatch(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		postgres := digesttest.Postgres(t)
		config := compare.Config{
			Source:   postgres.Create(t, "faulty", "SELECT 1 AS id, 2 AS v"),
			Target:   f.digester(t).Create(t, "faulty", "SELECT 1 AS id, 2 AS v"),
			Settings: compare.DiffSettings("id"),
		}
		for _, c := range []struct {
			status       int
			reason, want string
		}{
			{http.StatusUnauthorized, "authError", "cannot read the target"},
			{http.StatusForbidden, "quotaExceeded", "cannot read the target"},
			{http.StatusBadRequest, "resourcesExceeded", "every row is read, without digests"},
		} {
			config.Target.Connection = f.behind(t, func(
				w http.ResponseWriter, r *http.Request, body []byte, next http.Handler,
			) {
				if !strings.Contains(string(body), "verdict") || !strings.Contains(string(body), "`faulty`") {
					next.ServeHTTP(w, r)
					return
				}
				http.Error(w, fmt.Sprintf(`{"error": {"code": %d, "message": %q, "errors": [{"reason": %[2]q}]}}`,
					c.status, c.reason), c.status)
			})
			comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprint(comparison.Summary().Notes)
				_ = comparison.Close()
			}
			if !strings.Contains(got, c.want) || !strings.Contains(got, c.reason) {
				t.Errorf("%s: got %s", c.reason, got)
			}
		}
	}, model.BigQuery)
}

func TestABlankAnswerDoesNotMatchAnEmptyTable(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		config := compare.Config{
			Source:   digesttest.Postgres(t).Create(t, "blank", "SELECT 1 AS id, 2 AS v WHERE FALSE"),
			Target:   f.digester(t).Create(t, "blank", "SELECT 1 AS id, 2 AS v"),
			Settings: compare.DiffSettings("id"),
		}
		var isDigesting atomic.Bool
		config.Target.Connection = f.behind(t, func(
			w http.ResponseWriter, r *http.Request, body []byte, next http.Handler,
		) {
			if text := string(body); r.Method == http.MethodPost {
				isDigesting.Store(strings.Contains(text, "`blank`") && strings.Contains(text, `"query":"SELECT CAST(b `))
			} else if isDigesting.Load() {
				fmt.Fprint(w, `{"jobReference": {}, "jobComplete": true}`)
				return
			}
			next.ServeHTTP(w, r)
		})
		comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		if err == nil {
			defer comparison.Close()
			t.Fatalf("the target has %d rows", comparison.Summary().TargetRows)
		} else if !strings.Contains(err.Error(), "sent no rows of a source that is not empty") {
			t.Error(err)
		}
		config.Source, config.Target = f.digester(t).Create(t, "none", "SELECT 1 AS id, 2 AS v LIMIT 0"), config.Source
		if result, note := digesttest.ResultOf(t, config, probe.CompareOptions{}); result.Summary.SourceRows != 0 ||
			strings.Contains(note, "without digests") {
			t.Errorf("two empty tables gave %d rows, and %s", result.Summary.SourceRows, note)
		}
	}, model.BigQuery)
}
