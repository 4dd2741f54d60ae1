package files_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testenv"
)

// catalogs has the tables that pyiceberg wrote, in a namespace with the bucket's name.
type catalogs struct {
	bucket
	rest, glue    string
	firstSnapshot int64
}

func TestCatalogs(t *testing.T) {
	c := catalogs{rest: testenv.Need(t, "DRIFTLINE_TEST_ICEBERG"), glue: testenv.Need(t, "DRIFTLINE_TEST_GLUE")}
	c.bucket = newBucket(t)
	withoutAWSSettings(t)
	script, err := filepath.Abs("../../../../testdata/standins/fill_catalogs.py")
	must(t, err)
	fill := exec.Command(testenv.Need(t, "DRIFTLINE_TEST_LAKES"), script, c.name, c.rest, c.glue,
		testenv.Need(t, "DRIFTLINE_TEST_S3"))
	fill.Dir, fill.Stderr = t.TempDir(), t.Output()
	printed, err := fill.Output()
	must(t, err)
	c.firstSnapshot, _ = strconv.ParseInt(strings.TrimSpace(string(printed)), 10, 64)

	for name, connection := range map[string]model.Connection{"REST": restAt(c.rest, nil), "Glue": c.glueAt(c.glue)} {
		t.Run(name, func(t *testing.T) {
			checkSameRows(t, newEngine(t), c.table(connection, "orders"),
				sourceOf(model.FormatParquet, fill.Dir+"/orders.parquet", nil))
			readCase{want: "id int64, region string"}.checkSource(t, c.table(connection, "empty"))
			readCase{want: "code string"}.checkSource(t, c.table(connection, "again"))
			checkFault(t, c.table(connection, "absent"), model.TableMissing, "has no table")
			checkFault(t, model.Source{Connection: connection, Table: model.TableName{"absent", "orders"}},
				model.TableMissing, "has no table")
		})
	}
	t.Run("a folder in which a table was dropped", func(t *testing.T) {
		checkRecorded(t, c.source(model.FormatIceberg, "rest/again"), "code string")
	})
	t.Run("snapshots and levels", func(t *testing.T) {
		first := c.table(restAt(c.rest, nil), "orders")
		first.Options = options{"snapshot_id": c.firstSnapshot}
		readCase{want: "id int64, region string | 1, south | 2, north | 3, south"}.checkSource(t, first)
		readCase{want: "id int64, region string | 7, south"}.
			checkSource(t, c.table(restAt(c.rest, nil), "inner", "a+b c"))
	})
	t.Run("listing", c.listing)
	t.Run("signing in", c.signingIn)
	t.Run("vended credentials", c.vending)
	t.Run("a busy Glue", c.busyGlue)
}

func restAt(address string, properties map[string]string) model.Connection {
	host, port, _ := strings.Cut(strings.TrimPrefix(address, "http://"), ":")
	params := map[string]string{"protocol": "http", "host": host, "port": port}
	maps.Copy(params, properties)
	return model.Connection{Engine: model.Iceberg, Params: params}
}

func (c catalogs) glueAt(address string) model.Connection {
	return model.Connection{Engine: model.Glue, Params: map[string]string{
		"host": "eu-west-1", "glue.endpoint": "http://" + strings.TrimPrefix(address, "http://"),
		"glue.access-key-id": c.user, "glue.secret-access-key": c.password, "storage.endpoint": "http://" + c.address,
	}}
}

func (c catalogs) table(connection model.Connection, name ...string) model.Source {
	return model.Source{Connection: connection, Table: append(model.TableName{c.name}, name...)}
}

func (c catalogs) listing(t *testing.T) {
	list := func(connection model.Connection, namespace string) string {
		// Other tests' tables may have lost their buckets, which the catalog takes long to give up on.
		ctx := driver.OnlyColumnsOf(t.Context(), func(table model.Table) bool {
			return strings.HasPrefix(table.Name[0], c.name)
		})
		tables, err := driver.TablesIn(ctx,
			drivertest.Connect(t, files.OpenCatalog, connection).(driver.Lister), namespace)
		must(t, err)
		var lines []string
		for _, table := range tables {
			if name, isOurs := strings.CutPrefix(strings.Join(table.Name, "/"), c.name); isOurs {
				lines = append(lines, fmt.Sprint(name, table.Schema.Names(), table.Fault != nil))
			}
		}
		return strings.Join(lines, ", ")
	}
	const top = "/again[code] false, /empty[id region] false, /orders[id region] false"
	paged := restAt(c.rest, map[string]string{"rest-page-size": "2"})
	for _, got := range [][2]string{
		{list(paged, c.name), top},
		{list(paged, ""), top + ", .inner/a+b c[id region] false"},
		{list(paged, "absent"), ""},
		{list(c.glueAt(c.glue), ""), strings.Replace(top, "/orders", "/hive[] true, /orders", 1)},
	} {
		if got[0] != got[1] {
			t.Errorf("listed %s\nwant   %s", got[0], got[1])
		}
	}
}

// before puts a handler in front of a server, for what that lacks. The server answers whatever the handler does not.
func before(t *testing.T, address string, handled func(w http.ResponseWriter, r *http.Request) bool) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: address})
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if !handled(w, r) {
			proxy.ServeHTTP(w, r)
		}
	})
}

func (c catalogs) signingIn(t *testing.T) {
	var throttled atomic.Bool
	server := before(t, c.rest, func(w http.ResponseWriter, r *http.Request) bool {
		refuse := func(status int, kind string) {
			http.Error(w,
				fmt.Sprintf(`{"error": {"type": %q, "message": %q}}`, kind, r.Header.Get("Authorization")),
				status)
		}
		table, hasPrefix := strings.CutPrefix(r.URL.Path, "/v1/main/")
		switch authorization := r.Header.Get("Authorization"); {
		case r.URL.Path == "/v1/oauth/tokens" && r.FormValue("client_secret") == "right:too":
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"access_token": "hunter2", "token_type": "bearer", "expires_in": 3600}`)
		case r.URL.Path == "/v1/oauth/tokens":
			http.Error(w, `{"error": "invalid_client"}`, http.StatusUnauthorized)
		case authorization != "Bearer hunter2" && !strings.Contains(authorization, "/eu-west-1/s3tables/"):
			refuse(419, "AuthenticationTimeoutException")
		case r.URL.Path == "/v1/config" && r.FormValue("warehouse") == "prod":
			fmt.Fprint(w, `{"defaults": {}, "overrides": {"prefix": "main"}}`)
		case !hasPrefix:
			refuse(http.StatusNotFound, "NoSuchWarehouseException")
		case strings.HasSuffix(table, "/payroll"):
			refuse(http.StatusForbidden, "ForbiddenException")
		case strings.HasSuffix(table, "/blank"):
		case strings.HasSuffix(table, "/busy") || !throttled.Swap(true):
			refuse(http.StatusTooManyRequests, "SlowDown")
		default:
			r.URL.Path = "/v1/" + table
			return false
		}
		return true
	})
	type properties = map[string]string
	signedIn := restAt(server, properties{"warehouse": "prod", "credential": "id:right:too"})
	for _, connection := range []model.Connection{
		signedIn, restAt(server, properties{"warehouse": "prod", "token": "hunter2"}),
		restAt(server, properties{
			"warehouse": "prod", "rest.sigv4-enabled": "true", "rest.signing-name": "s3tables",
			"rest.signing-region": "eu-west-1", "client.access-key-id": c.user, "client.secret-access-key": c.password,
		}),
	} {
		checkRecorded(t, c.table(connection, "orders"), "id int64, region string")
	}
	for want, source := range map[string]model.Source{
		"wrong or expired":                   c.table(restAt(server, properties{"token": "stale"}), "orders"),
		"invalid_client":                     c.table(restAt(server, properties{"credential": "id:wrong"}), "orders"),
		"404 NoSuchWarehouseException":       c.table(restAt(server, properties{"token": "hunter2"}), "orders"),
		"403 ForbiddenException: Bearer ***": c.table(signedIn, "payroll"),
		"429 SlowDown":                       c.table(signedIn, "busy"),
		"blank":                              c.table(signedIn, "blank"),
	} {
		checkFault(t, source, model.Unreachable, want)
	}
}

// vending has the catalog give its keys by prefix, and first some that the store refuses, as if they had expired.
func (c catalogs) vending(t *testing.T) {
	var loads atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.rest})
	proxy.ModifyResponse = func(response *http.Response) error {
		if response.Request.Header.Get("X-Iceberg-Access-Delegation") != "vended-credentials" {
			return nil
		}
		var table map[string]json.RawMessage
		must(t, json.NewDecoder(response.Body).Decode(&table))
		secret := c.password
		if loads.Add(1) == 1 {
			secret = "expired"
		}
		table["config"] = fmt.Appendf(nil, `{"s3.endpoint": "http://%s"}`, c.address)
		table["storage-credentials"] = fmt.Appendf(nil, `[
			{"prefix": "s3://%s/rest/orders", "config": {"s3.access-key-id": %q, "s3.secret-access-key": %q}},
			{"prefix": "s3", "config": {"s3.access-key-id": "another", "s3.secret-access-key": "table's"}}]`,
			c.name, c.user, secret)
		body, err := json.Marshal(table)
		response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), -1
		response.Header.Del("Content-Length")
		return err
	}
	readCase{want: "id int64, region string | 1, south | 3, south | 4, north"}.
		checkSource(t, c.table(restAt(serve(t, proxy.ServeHTTP), nil), "orders"))
	if loads.Load() != 2 {
		t.Errorf("the table was loaded %d times, want 2", loads.Load())
	}
}

func (c catalogs) busyGlue(t *testing.T) {
	var calls atomic.Int32
	server := before(t, c.glue, func(w http.ResponseWriter, _ *http.Request) bool {
		kind := map[int32]string{ // each check lists the databases, and then gets its table
			1: "AccessDeniedException", 2: "ThrottlingException", 5: "AccessDeniedException",
		}[calls.Add(1)]
		if kind != "" {
			http.Error(w, `{"__type": "`+kind+`", "Message": "no"}`, http.StatusBadRequest)
		}
		return kind != ""
	})
	checkRecorded(t, c.table(c.glueAt(server), "orders"), "id int64, region string")
	checkFault(t, c.table(c.glueAt(server), "orders"), model.Unreachable, "400 AccessDeniedException")
}
