package warehouse_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/clickhouse"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testnet"
)

// A meddler sees a request and its body, and may answer in the server's place or call next.
type meddler func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler)

// behind starts a gateway before the fixture's server, and returns a connection through it.
func (f *fixture) behind(t *testing.T, meddle meddler) model.Connection {
	next := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = "http", f.address
		r.Out.Header.Set("Accept-Encoding", "identity")
	}}
	gateway := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		meddle(w, r, body, next)
	}))
	t.Cleanup(gateway.Close)
	return f.at(gateway.Listener.Addr().String(), "secret")
}

// spoilingRows lets spoil answer in place of each page that holds rows of a long result.
func spoilingRows(spoil func(w http.ResponseWriter, page *httptest.ResponseRecorder)) meddler {
	return func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
		page := httptest.NewRecorder()
		next.ServeHTTP(page, r)
		if page.Body.Len() > 10_000 {
			spoil(w, page)
		} else {
			send(w, page, page.Body.Len())
		}
	}
}

func send(w http.ResponseWriter, page *httptest.ResponseRecorder, size int) {
	maps.Copy(w.Header(), page.Header())
	w.WriteHeader(page.Code)
	_, _ = w.Write(page.Body.Bytes()[:size])
}

func TestASpoiledPageIsNeverTheEnd(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		for name, spoil := range map[string]func(http.ResponseWriter, *httptest.ResponseRecorder){
			"killed": func(w http.ResponseWriter, page *httptest.ResponseRecorder) {
				send(w, page, page.Body.Len()/2)
				panic(http.ErrAbortHandler)
			},
			"no body":   func(http.ResponseWriter, *httptest.ResponseRecorder) {},
			"no fields": func(w http.ResponseWriter, _ *httptest.ResponseRecorder) { _, _ = io.WriteString(w, "{}") },
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				got, err := drivertest.Read(t,
					f.open, model.Source{Connection: f.behind(t, spoilingRows(spoil)), Query: f.numbers(5000)})
				if err == nil {
					t.Fatalf("%d rows and no error", len(got.Values))
				}
				t.Log(err)
				drivertest.CheckFault(t, err, model.Unreachable, string(f.engine))
			})
		}
	})
}

func TestAThrottledRequestIsRepeated(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		var requests atomic.Int32
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
			if n := requests.Add(1); n == 1 || n == 4 {
				w.WriteHeader(http.StatusTooManyRequests)
				return
			}
			next.ServeHTTP(w, r)
		})
		if got, err := drivertest.Read(t, f.open, model.Source{Connection: connection,
			Query: f.numbers(5000)}); err != nil || len(got.Values) != 5000 {
			t.Errorf("got %d rows, %v", len(got.Values), err)
		}
	})
}

func TestARefusalNamesItsCauseAndNoSecret(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		check := func(connection model.Connection, cause string) {
			t.Helper()
			err := drivertest.Answers(t, f.open,
				model.Request{Source: model.Source{Connection: connection, Table: model.TableName{"absent"}}})[0].Err
			t.Log(err)
			drivertest.CheckFault(t, err, model.Unreachable, cause)
			if strings.Contains(err.Error(), drivertest.Secret[:7]) {
				t.Errorf("the secret is in %q", err)
			}
		}
		check(f.at(testnet.Closed(t), drivertest.Secret), "connection refused")
		for status, class := range map[int]string{
			http.StatusUnauthorized: "AuthenticationError",
			http.StatusForbidden:    "PermissionError",
			http.StatusNotFound:     "404",
		} {
			check(f.behind(t, func(w http.ResponseWriter, _ *http.Request, _ []byte, _ http.Handler) {
				w.WriteHeader(status)
			}), class)
		}
		if f.engine != model.Trino && f.engine != model.BigQuery {
			check(f.at(f.address, drivertest.Secret), "AuthenticationError")
		}

		untrusted := httptest.NewUnstartedServer(http.NotFoundHandler())
		untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
		untrusted.StartTLS()
		defer untrusted.Close()
		check(with(model.Source{Connection: f.at(untrusted.Listener.Addr().String(), drivertest.Secret)},
			map[model.Engine][]string{
				model.Snowflake: {"protocol", "https"}, model.Databricks: {"host", untrusted.URL},
				model.BigQuery: {"emulator", untrusted.URL}, model.ClickHouse: {"secure", "true"},
			}[f.engine]...).Connection, "TLSError")
	})
}

func TestClickHouseSendsNoPasswordUnderASettingThatItDoesNotKnow(t *testing.T) {
	t.Parallel()
	server := testnet.Silent(t)
	for _, setting := range [][]string{
		{"sslmode", "require"},
		{"ssl", "true"},
		{"secure", "yes"},
		{"protocol", "native"},
	} {
		source := with(model.Source{
			Connection: model.Connection{
				Params: hostAndPort(server.Address, map[string]string{"password": drivertest.Secret}),
			},
		}, setting...)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		_, err := clickhouse.Open(ctx, source.Connection)
		cancel()
		drivertest.CheckFault(t, err, model.Unreachable, setting[0])
		if server.Accepted.Load() > 0 {
			t.Fatalf("it connected with %s", setting)
		}
	}
}

func TestAForbiddenTableIsNotMissing(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		f.run(t, "CREATE TABLE "+f.name("private")+" (id "+f.types[0]+") "+f.suffix)
		source := with(f.source("private"), "user", "stranger")
		if f.engine != model.Trino { // the stand-ins have no rights, so a gateway gives the vendor's answer
			source.Connection = f.behind(t, func(
				w http.ResponseWriter, r *http.Request, body []byte, next http.Handler,
			) {
				switch request := r.URL.Path + string(body); {
				case !strings.Contains(request, "private"):
					next.ServeHTTP(w, r)
				case f.engine == model.Snowflake:
					_, _ = io.WriteString(w,
						`{"code": "002003", "message": "SQL compilation error:\nSchema 'DB.S' does not exist or not authorized.", "data": {"sqlState": "02000"}}`)
				case f.engine == model.BigQuery:
					http.Error(w,
						`{"error": {"code": 403, "message": "Access Denied: Table private", "errors": [{"reason": "accessDenied"}]}}`, http.StatusForbidden)
				case strings.Contains(request, "DESCRIBE"): // ClickHouse's catalog only leaves the table out
					w.Header().Set("X-ClickHouse-Exception-Code", "497")
					http.Error(w, "Code: 497. DB::Exception: test: Not enough privileges. (ACCESS_DENIED)",
						http.StatusInternalServerError)
				}
			})
		}
		drivertest.CheckFault(t, drivertest.Answers(t, f.open, model.Request{Source: source})[0].Err, model.Unreachable,
			"PermissionError")
	}, model.Trino, model.Snowflake, model.BigQuery, model.ClickHouse)
}

func TestCancellingStopsTheQueryOnTheServer(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		// The gateway interrupts at the request that would wait for the result.
		waits := regexp.MustCompile(map[model.Engine]string{
			model.Trino: "/executing/", model.Databricks: "GetOperationStatus", model.BigQuery: "/queries/",
			model.Snowflake: "marked", model.ClickHouse: "marked",
		}[f.engine])
		stops := regexp.MustCompile(`^DELETE /v1/query/|abort-request|CloseSession|/cancel|KILL QUERY`)
		ctx, cancel := context.WithCancel(t.Context())
		var started, stopped atomic.Bool
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, body []byte, next http.Handler) {
			request := r.Method + " " + r.URL.Path + string(body)
			started.CompareAndSwap(false, strings.Contains(request, "marked"))
			stopped.CompareAndSwap(false, stops.MatchString(request))
			if started.Load() && waits.MatchString(request) {
				cancel()
				time.Sleep(50 * time.Millisecond)
			}
			next.ServeHTTP(w, r)
		})
		query := "SELECT count(*) AS marked FROM (" + f.numbers(1000) + ") x"
		if f.engine == model.Databricks {
			query = "SELECT sum(hash(id)) AS marked FROM range(0, 100000000000, 1, 1)"
		}
		err := drivertest.Connect(t, f.open, connection).(interface {
			Query(context.Context, string) error
		}).Query(ctx, query)
		if !errors.Is(err, context.Canceled) || !stopped.Load() {
			t.Errorf("got %v, and the server was told to stop: %t", err, stopped.Load())
		}
	})
}

func TestNothingCallsHome(t *testing.T) {
	t.Parallel()
	each(t, func(t *testing.T, f *fixture) {
		connection := f.behind(t, func(w http.ResponseWriter, r *http.Request, _ []byte, next http.Handler) {
			if !regexp.MustCompile(`^/(sql|session|session/v1/login-request|queries/v1/query-request)$`).
				MatchString(r.URL.Path) {
				t.Errorf("the client asked for %s", r.URL.Path)
			}
			next.ServeHTTP(w, r)
		})
		err := drivertest.Answers(t, f.open,
			model.Request{Source: model.Source{Connection: connection, Table: model.TableName{"absent"}}})[0].Err
		drivertest.CheckFault(t, err, model.TableMissing, "absent")
	}, model.Snowflake, model.Databricks)
}
