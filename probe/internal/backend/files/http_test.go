package files_test

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testnet"
)

func webSource(format model.Format, server, name string) model.Source {
	source := sourceOf(format, strings.Replace(server, "//", "//ann:hunter2@", 1)+"/"+name+"?signature=hunter2", nil)
	source.Connection.Params = map[string]string{"host": server}
	return source
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func serveContent(w http.ResponseWriter, r *http.Request, content []byte) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
}

func largeTable() drivertest.Table {
	table := drivertest.Table{Columns: small.Columns}
	for i := range int64(100_000) {
		table.Rows = append(table.Rows, [3]any{i * 7919, strconv.FormatInt(i*i*i, 36), float64(i) / 7})
	}
	return table
}

func TestHTTP(t *testing.T) {
	for format, content := range smallFiles(t) {
		var asked atomic.Int64
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch _, password, _ := r.BasicAuth(); {
			case password != "hunter2" || r.URL.RawQuery == "" || r.Method != http.MethodGet:
				w.WriteHeader(http.StatusForbidden)
			case asked.Add(1) == 1:
				w.WriteHeader(http.StatusTooManyRequests)
			case r.URL.Path == "/whole":
				_, _ = io.WriteString(w, content)
			default:
				serveContent(w, r, []byte(content))
			}
		})
		for _, name := range []string{"ranges", "whole"} {
			readCase{want: smallRead}.checkSource(t, webSource(format, server, name))
			checkRecorded(t, webSource(format, server, name), "id int64, name string, score float64")
		}
	}
}

func TestHTTPReadsOnlyTheFooter(t *testing.T) {
	content := parquetOf(t, batchOf(largeTable()))
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { serveContent(w, r, content) })
	proxy := testnet.Proxy(t, strings.TrimPrefix(server, "http://"))
	checkRecorded(t, webSource(model.FormatParquet, "http://"+proxy.Address, "a"),
		"id int64, name string, score float64")
	if sent := proxy.Received.Load(); sent > 140<<10 {
		t.Errorf("%d of %d bytes were sent", sent, len(content))
	}
}

func TestHTTPFaults(t *testing.T) {
	content := encodeCSV(t, largeTable())
	var version atomic.Int64
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := r.URL.Path[1:]; name {
		case "login":
			_, _ = io.WriteString(w, "<!DOCTYPE html>\n<p>Sign in")
		case "cut":
			w.Header().Set("Content-Length", strconv.Itoa(len(content)))
			_, _ = w.Write(content[:bytes.LastIndexByte(content[:99_000], '\n')+1])
		case "changing":
			w.Header().Set("ETag", strconv.FormatInt(version.Add(1), 10))
			serveContent(w, r, content)
		case "redirect":
			http.Redirect(w, r, "http://"+testnet.Closed(t)+"/a?signature=hunter2", http.StatusFound)
		default:
			status, _ := strconv.Atoi(name)
			http.Error(w, r.URL.String(), status)
		}
	})
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	for _, c := range []struct{ server, name, want string }{
		{server, "401", "PermissionError"}, {server, "503", "503"}, {server, "204", "204"},
		{server, "login", "web page"},
		{server, "cut", "connection was lost"}, {server, "changing", "changed while"}, {server, "redirect", "refused"},
		{untrusted.URL, "a", "certificate"},
	} {
		source := webSource(model.FormatCSV, c.server, c.name)
		err := drivertest.Answers(t, files.Open, model.Request{Source: source})[0].Err
		drivertest.CheckFault(t, err, model.Unreachable, c.want)
		if strings.Contains(err.Error(), "hunter2") {
			t.Errorf("the secret is in %q", err)
		}
	}
	readCase{err: "connection was lost"}.checkSource(t, webSource(model.FormatCSV, server, "cut"))
	gone := webSource(model.FormatCSV, server, "404")
	answers := drivertest.Answers(t, files.Open,
		model.Request{Source: gone}, model.Request{Source: gone, Reading: model.XorqReading})
	drivertest.CheckFault(t, answers[0].Err, model.TableMissing, "/404")
	drivertest.CheckFault(t, answers[1].Err, model.Unreachable, "404")
}

func TestOtherSchemesAreRefusedByName(t *testing.T) {
	for _, scheme := range []string{"hf", "ftp"} {
		readCase{err: "cannot read " + scheme + "://"}.checkSource(t,
			webSource(model.FormatCSV, scheme+"://store", "a.csv"))
	}
}
