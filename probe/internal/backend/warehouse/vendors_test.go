package warehouse_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe"
	"driftline/probe/internal/backend/warehouse"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/drivertest"
)

// These tests hold the drivers to what the vendors document of their services.

func TestAViewHasTheColumnsThatItGivesNow(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		replace := func(columns string) {
			f.run(t, "DROP TABLE IF EXISTS "+f.name("BASE"), "CREATE TABLE "+f.name("BASE")+" ("+columns+") "+f.suffix)
		}
		read := func(reading model.Reading) driver.Answer {
			return drivertest.Answers(t, f.open, model.Request{Source: f.source("V"), Reading: reading})[0]
		}
		replace("ID INT, FEE DECIMAL(10,2), NOTE VARCHAR(5)")
		follows := map[model.Engine]string{model.Databricks: " WITH SCHEMA TYPE EVOLUTION"}[f.engine]
		f.run(t, "CREATE VIEW "+f.name("V")+follows+" AS SELECT ID, FEE, NOTE FROM "+f.name("BASE"))
		if got := read(model.OwnReading); got.Err != nil || got.Schema[1].Type.String() != "decimal(10, 2)" {
			t.Fatalf("at first it has %s, %v", got.Schema, got.Err)
		}

		replace("ID INT, FEE DECIMAL(12,4), NOTE VARCHAR(5)")
		if got := read(model.OwnReading); got.Err != nil || got.Schema[1].Type.String() != "decimal(12, 4)" {
			t.Errorf("after its table changed it has %s, %v", got.Schema, got.Err)
		}
		replace("ID INT")
		drivertest.CheckFault(t, read(model.OwnReading).Err, model.Changed, string(f.engine))
		f.run(t, "DROP TABLE "+f.name("BASE"))
		drivertest.CheckFault(t, read(model.OwnReading).Err, model.Changed, string(f.engine))
		if got := read(model.XorqReading); f.engine == model.Snowflake &&
			(got.Err != nil || got.Schema[1].Type.String() != "decimal(10, 2)") {
			t.Errorf("xorq, which only describes it, would see %s, %v", got.Schema, got.Err)
		}
	}, model.Snowflake, model.Databricks)
}

func TestDatabricksLeavesNoFieldOutOfAWideStruct(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var fields []string
		for i := range 30 {
			fields = append(fields, fmt.Sprintf("%d AS f%[1]d", i))
		}
		query := "SELECT array(struct(" + strings.Join(fields, ", ") + ")) AS wide"
		got, err := drivertest.Read(t, f.open, model.Source{Connection: f.source("").Connection, Query: query})
		if err != nil || !strings.HasSuffix(got.Schema().String(), "f29: int32>>") ||
			!strings.HasSuffix(got.Values[0][0], "'f29': 29}]") {
			t.Errorf("got %s, %q, %v", got.Schema(), got.Values, err)
		}
	}, model.Databricks)
}

func TestDatabricksKeepsAShapesSRID(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		const point = "000000000000F03F0000000000000040"
		var shapes []string
		for _, srid := range []int{0, 4326, 3857} {
			shapes = append(shapes,
				fmt.Sprintf("st_setsrid(st_geomfromwkb(X'0101000000%s'), %d) AS s%[2]d", point, srid))
		}
		query := "SELECT " + strings.Join(shapes, ", ")
		got, err := drivertest.Read(t, f.open, model.Source{Connection: f.source("").Connection, Query: query})
		want := []string{"0101000000" + point, "0101000020E6100000" + point, "0101000020110F0000" + point} // as PostGIS
		if err != nil || !slices.Equal(got.Values[0], want) {
			t.Errorf("got %q, %v", got.Values, err)
		}
	}, model.Databricks)
}

func TestSnowflakeSpellsEveryDigitOfATimeInAVariant(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var login struct {
			Data struct {
				Parameters map[string]any `json:"SESSION_PARAMETERS"`
			}
		}
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			if strings.HasSuffix(r.URL.Path, "login-request") {
				_ = json.Unmarshal(body, &login)
			}
			next.ServeHTTP(w, r)
		})
		drivertest.Connect(t, f.open, connection)
		for _, kind := range []string{"TIME", "TIMESTAMP", "TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"} {
			if format := fmt.Sprint(login.Data.Parameters[kind+"_OUTPUT_FORMAT"]); !strings.Contains(format, ".FF9") {
				t.Errorf("a %s is spelled as %s", kind, format)
			}
		}
	}, model.Snowflake)
}

const noSuchTable = `{"code": "002003", "message": "Table 'T' does not exist or not authorized.", "data": {}}`

func TestSnowflakeNamesTheTableInCapitals(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		// fakesnow ignores letter case, even in quotes.
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			if !strings.Contains(string(body), "orders") {
				next.ServeHTTP(w, r)
				return
			}
			fmt.Fprint(w, noSuchTable)
		})
		f.run(t, "CREATE TABLE "+f.name("ORDERS")+" (ID INT)")
		source := model.Source{Connection: connection, Table: model.TableName{"orders"}}
		drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: source})[0].Err,
			model.TableMissing, "did you mean ORDERS?")
	}, model.Snowflake)
}

// showing answers SHOW as Snowflake does for a database with these objects, each a schema and a name, in order.
func showing(objects [][2]string) meddler {
	show := regexp.MustCompile(
		`SHOW TERSE (\w+) IN (?:DATABASE \S+|SCHEMA "DB"\."(\w+)")(?: LIMIT (\d+))?(?: FROM '(\w+)')?`)
	return func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
		var request struct{ SQLText string }
		_ = json.Unmarshal(body, &request)
		m := show.FindStringSubmatch(request.SQLText)
		if m == nil {
			next.ServeHTTP(w, r)
			return
		}
		var rows [][]string
		for _, object := range objects {
			name := object[map[string]int{"SCHEMAS": 0, "OBJECTS": 1}[m[1]]]
			row := []string{"", name, "TABLE", "DB", object[0]}
			isNew := rows == nil || !slices.Equal(rows[len(rows)-1], row)
			if (m[2] == "" || m[2] == object[0]) && name > m[4] && isNew {
				rows = append(rows, row)
			}
		}
		limit, _ := strconv.Atoi(m[3])
		if limit == 0 || limit > 10_000 {
			limit = 10_000
		}
		rows = rows[:min(limit, len(rows))]
		_ = json.NewEncoder(w).Encode(map[string]any{"success": true, "data": map[string]any{
			"queryResultFormat": "json", "rowset": rows, "total": len(rows),
			"rowtype": slices.Repeat([]map[string]string{{"name": "c", "type": "text"}}, 5),
		}})
	}
}

func TestSnowflakeListsMoreThanOneShowGives(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var objects [][2]string
		for i := range 10_050 {
			objects = append(objects, [2]string{"A", fmt.Sprintf("T%05d", i)})
		}
		objects = append(objects, [2]string{f.schema, "T00001"})
		conn := drivertest.Connect(t, f.open, f.behind(t, showing(objects)))
		f.run(t, "CREATE TABLE "+f.name("T00001")+" (ID INT)")
		// Describing the other schema's tables would find them missing, and leave them out.
		tables, err := conn.(interface {
			TablesIn(context.Context, string) ([]model.Table, error)
		}).TablesIn(t.Context(), f.schema)
		if err != nil || len(tables) != len(objects) || len(tables[len(tables)-1].Schema) != 1 {
			t.Errorf("got %d of %d tables, %v", len(tables), len(objects), err)
		}
	}, model.Snowflake)
}

func TestAReadOnlyClickHouseUserIsSentNoSetting(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		source := model.Source{Connection: f.source("").Connection, Query: f.numbers(3)}
		seen, err := probe.New(probe.Options{Timeout: time.Minute}).Observe(ctx, model.Request{Source: source})
		if err != nil || seen[0].Fault != nil {
			t.Errorf("got %v, %v", seen, err)
		}
		if _, err := warehouse.Texts(ctx, f.server, "SELECT '1'", 1); err != nil {
			t.Error(err)
		}
	}, model.ClickHouse)
}

func TestADatabricksWarehouseIsGivenTimeToStart(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var refusals atomic.Int32
		starting := func(times int32) model.Request {
			refusals.Store(times)
			connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
				if refusals.Add(-1) >= 0 {
					w.WriteHeader(http.StatusServiceUnavailable)
					return
				}
				next.ServeHTTP(w, r)
			})
			return model.Request{Source: model.Source{Connection: connection, Query: "SELECT 1 AS n"}}
		}
		var notice atomic.Value
		ctx := probe.OnWait(t.Context(), func(text string) func() {
			notice.Store(text)
			return func() {}
		})
		seen, _ := probe.New(probe.Options{Timeout: 7 * time.Second}).Observe(ctx, starting(5))
		if seen[0].Fault != nil || !strings.Contains(fmt.Sprint(notice.Load()), "to start") {
			t.Errorf("got %v, and was told %q", seen[0].Fault, notice.Load())
		}
	}, model.Databricks)
}

func TestATimeoutBoundsSilenceAndKeepsWhatWasAnswered(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		const timeout = 2 * time.Second
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			switch {
			case strings.Contains(string(body), "STUCK"):
				<-r.Context().Done()
			case strings.Contains(string(body), "SLOW"):
				time.Sleep(timeout / 5)
				fmt.Fprint(w, noSuchTable)
			default:
				fmt.Fprint(w, `{"success": true, "data": {"token": "t"}}`)
			}
		})
		reqs := []model.Request{{Source: model.Source{Connection: connection, Table: model.TableName{"STUCK"}}}}
		for i := range 20 { // three at a time, these take longer than the timeout
			reqs = append(reqs, model.Request{
				Source: model.Source{Connection: connection, Table: model.TableName{fmt.Sprint("SLOW", i)}},
			})
		}
		seen, _ := probe.New(probe.Options{Timeout: timeout}).Observe(t.Context(), reqs...)
		for i, observation := range seen {
			want := map[bool]string{true: "TimeoutError", false: "NotFoundError"}[i == 0]
			if observation.Fault.Class != want {
				t.Errorf("%s: got %v, want a %s", reqs[i].Source.Name(), observation.Fault, want)
			}
		}
	}, model.Snowflake)
}
