package warehouse_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftline/catalog"
	"driftline/model"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/stepstest"
)

func onBigQuery(t *testing.T, test func(*testing.T, *fixture)) {
	t.Parallel()
	each(t, test, model.BigQuery)
}

func bigQueryFault(w http.ResponseWriter, status int, reason, message string) {
	http.Error(w, fmt.Sprintf(`{"error": {"code": %d, "message": %q, "errors": [{"reason": %q}]}}`,
		status, message, reason), status)
}

func TestBigQueryGivesAViewsPresentColumns(t *testing.T) {
	onBigQuery(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE TABLE "+f.name("base")+" AS SELECT 1 AS id, 2 AS gone",
			"CREATE VIEW "+f.name("whole")+" AS SELECT * FROM "+f.name("base"),
			"CREATE VIEW "+f.name("part")+" AS SELECT gone FROM "+f.name("base"),
			"CREATE OR REPLACE TABLE "+f.name("base")+" AS SELECT 'a' AS id, 1.5e0 AS added")
		columns := func(reading model.Reading) string {
			return drivertest.Schema(t, f.open, f.source("whole"), reading).String()
		}
		if got := columns(model.OwnReading); got != "id string, added float64" {
			t.Errorf("the view has %s", got)
		}
		if got := columns(model.XorqReading); got != "id int64, gone int64" {
			t.Errorf("xorq, which takes what is listed, has %s", got)
		}
		drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: f.source("part")})[0].Err,
			model.Changed, "failed to parse view")

		viewer := f.source("whole")
		viewer.Connection = f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
			if strings.HasSuffix(r.URL.Path, "/jobs") {
				bigQueryFault(w, http.StatusForbidden, "accessDenied",
					"Access Denied: Project test-project: User does not have bigquery.jobs.create permission")
			} else {
				next.ServeHTTP(w, r)
			}
		})
		drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: viewer})[0].Err,
			model.Unreachable, "grant BigQuery Job User on test-project")
	})
}

func TestBigQueryBillsOneProjectForAnothersTable(t *testing.T) {
	onBigQuery(t, func(t *testing.T, f *fixture) {
		decoy := f.server.Quote("billing-project", f.schema)
		f.run(t, "CREATE TABLE "+f.name("t")+" AS SELECT 'data' AS v",
			"CREATE SCHEMA "+decoy, "CREATE TABLE "+decoy+".t AS SELECT 'decoy' AS v")
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
			if strings.Contains(r.URL.Path, "/test-project/jobs") {
				bigQueryFault(w, http.StatusForbidden, "accessDenied",
					"User does not have bigquery.jobs.create permission")
			} else {
				next.ServeHTTP(w, r)
			}
		})
		for _, settings := range [][]string{
			{"billing_project", "billing-project"},
			{"project", "billing-project", "database", "test-project"}, // as from dbt's execution_project
		} {
			for _, source := range []model.Source{
				{Connection: connection, Table: model.TableName{f.schema, "t"}},
				{Connection: connection, Query: "SELECT v FROM " + f.name("t")},
			} {
				got, err := drivertest.Read(t, f.open, with(with(source, "schema", ""), settings...))
				if err != nil || fmt.Sprint(got.Values) != "[[data]]" {
					t.Errorf("%s with %s: got %s, %v", source.Name(), settings, got.Values, err)
				}
			}
		}
	})
}

func TestBigQuerySaysHowToReadATableThatItRefusesWhole(t *testing.T) {
	onBigQuery(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE TABLE "+f.name("events")+" (day DATE) "+
			"PARTITION BY day OPTIONS (require_partition_filter = true)",
			"INSERT INTO "+f.name("events")+" VALUES ('2031-05-06'), ('2031-05-07')",
			"CREATE TABLE "+f.name("large")+" AS "+f.numbers(151_000))
		for table, filter := range map[string]string{"events": "day = '2031-05-07'", "large": "n = 7"} {
			source := f.source(table)
			_, err := drivertest.Read(t, f.open, source)
			drivertest.CheckFault(t, err, model.Unreachable, "--where")
			source.Where = filter
			if got, err := drivertest.Read(t, f.open, source); err != nil || len(got.Values) != 1 {
				t.Errorf("%s: got %s, %v", filter, got.Values, err)
			}
		}
	})
}

func TestBigQueryActsAsAServiceAccount(t *testing.T) {
	onBigQuery(t, func(t *testing.T, f *fixture) {
		var granted atomic.Int32
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			w.Header().Set("Content-Type", "application/json")
			switch bearer := r.Header.Get("Authorization"); {
			case r.URL.Path == "/token":
				_, _ = io.WriteString(w, `{"access_token": "own", "token_type": "Bearer", "expires_in": 3600}`)
			case r.URL.Path == "/revoked":
				http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			case strings.HasSuffix(r.URL.Path, "/reader@p.iam:generateAccessToken") && bearer == "Bearer own" &&
				strings.Contains(string(body), "drive.readonly") && strings.Contains(string(body), "between@p.iam"):
				granted.Add(1) // and has expired already, so each request needs another
				_, _ = io.WriteString(w, `{"accessToken": "lent", "expireTime": "2001-01-01T00:00:00Z"}`)
			case strings.HasSuffix(r.URL.Path, ":generateAccessToken"):
				bigQueryFault(w, http.StatusForbidden, "forbidden",
					"Permission 'iam.serviceAccounts.getAccessToken' denied")
			case bearer != "Bearer lent":
				bigQueryFault(w, http.StatusUnauthorized, "authError", "Invalid Credentials")
			default:
				next.ServeHTTP(w, r)
			}
		})
		check := func(tokens, accounts string, verdict model.Verdict, cause string) {
			t.Helper()
			key, _ := json.Marshal(map[string]string{
				"type": "service_account", "private_key": newKey(t, ""),
				"token_uri": "http://" + connection.Params["emulator"] + tokens,
			})
			source := with(model.Source{Connection: connection, Table: model.TableName{"absent"}},
				"service_account_key", string(key), "impersonate_service_account", accounts)
			drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: source})[0].Err,
				verdict, cause)
		}
		// Only a user who has signed in learns that the table is missing.
		check("/token", "between@p.iam,reader@p.iam", model.TableMissing, "absent")
		if granted.Load() < 2 {
			t.Error("the token was not renewed")
		}
		check("/token", "other@p.iam", model.Unreachable, "Service Account Token Creator")
		check("/revoked", "reader@p.iam", model.Unreachable, "invalid_grant")
	})
}

// DuckDB, which runs the stand-in's queries, would take each of these.
func TestTheStandInHasBigQuerysAnalyser(t *testing.T) {
	onBigQuery(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE TABLE "+f.name("t")+" AS SELECT 1 AS n, 1.5e0 AS x")
		for _, selected := range []string{
			"n = '1'", "[n] = [n]", "n || 'a'", "count(*) OVER (PARTITION BY x)", "CAST(n AS NUMERIC(9, 2))",
		} {
			statement := "SELECT " + selected + " FROM " + f.name("t")
			if _, err := warehouse.Texts(t.Context(), f.server, statement, 1); err == nil {
				t.Errorf("%s was accepted", selected)
			}
		}
	})
}

func TestABigQueryURLIsTestedAndRead(t *testing.T) {
	f := fixtureOf(t, model.BigQuery)
	t.Setenv("BIGQUERY_EMULATOR_HOST", f.address)
	f.run(t, "CREATE TABLE "+f.name("t")+" AS SELECT 1 AS id, 'a' AS v")
	source, err := catalog.ParseSource("bigquery://test-project/" + f.schema + "?maximum_bytes_billed=100000000#t")
	if err != nil {
		t.Fatal(err)
	}
	stepstest.Check(t, time.Minute, source,
		"ok sign in", "ok list", "ok describe", "ok read a row", "ok known rows")
	if got, err := drivertest.Read(t, f.open, source); err != nil || fmt.Sprint(got.Values) != "[[1 a]]" {
		t.Errorf("got %s, %v", got.Values, err)
	}
}
