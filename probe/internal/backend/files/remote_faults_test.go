package files_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/drivertest"
)

func TestACatalogsRedirectTakesNoCredentialsToAnotherHost(t *testing.T) {
	var arrived atomic.Int32
	elsewhere := strings.Replace(serve(t, func(http.ResponseWriter, *http.Request) { arrived.Add(1) }),
		"127.0.0.1", "localhost", 1)
	server := serve(t, http.RedirectHandler(elsewhere, http.StatusTemporaryRedirect).ServeHTTP)
	for _, name := range []string{"header.X-Api-Key", "credential"} {
		_, err := files.OpenCatalog(t.Context(), restAt(server, map[string]string{name: "id:hunter2"}))
		if drivertest.CheckFault(t, err, model.Unreachable, "redirects to "+elsewhere); arrived.Load() != 0 {
			t.Errorf("%s was sent on", name)
		}
	}
}

// On a first page, each of these refusals means that there is nothing to list.
func TestACatalogsListThatFailsLaterIsNotWhole(t *testing.T) {
	for list, status := range map[string]int{"tables": http.StatusNotFound, "namespaces": http.StatusBadRequest} {
		server := serve(t, func(w http.ResponseWriter, r *http.Request) {
			isAsked := path.Base(r.URL.Path) == list && (list == "tables" || r.FormValue("parent") != "")
			switch {
			case isAsked && r.FormValue("pageToken") != "":
				http.Error(w, `{"error": {"type": "NoSuchNamespaceException"}}`, status)
			case isAsked:
				fmt.Fprint(w, `{"next-page-token": "2"}`)
			default:
				fmt.Fprint(w, `{"namespaces": [["sales"]]}`)
			}
		})
		_, err := drivertest.Connect(t, files.OpenCatalog, restAt(server, nil)).(driver.Lister).Tables(t.Context())
		drivertest.CheckFault(t, err, model.Unreachable, "cut short")
	}
}

// inFakeBucket names a key of an S3 bucket that a handler serves.
func inFakeBucket(server string, format model.Format, key string) model.Source {
	source := sourceOf(format, "s3://lake/"+key, nil)
	source.Connection.Params = map[string]string{"host": "s3://lake", "endpoint": server, "skip_signature": "true"}
	return source
}

func TestAFolderThatCannotBeListedIsNotAnEmptyFile(t *testing.T) {
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { // the folder's marker is an empty object
		if r.URL.Query().Has("list-type") {
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		}
	})
	checkFault(t, inFakeBucket(server, model.FormatCSV, "events"), model.Unreachable, "SlowDown")
}

func TestTwoSnapshotsFetchAFileOnce(t *testing.T) {
	var fetched sync.Map
	folder := os.DirFS(lakes)
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("list-type") {
			names, _ := fs.Glob(folder, r.FormValue("prefix")+"*")
			fmt.Fprintf(w, "<ListBucketResult><IsTruncated>false</IsTruncated><Contents><Key>%s</Key></Contents>"+
				"</ListBucketResult>", strings.Join(names, "</Key></Contents><Contents><Key>"))
			return
		}
		key := strings.TrimPrefix(r.URL.Path, "/lake/")
		if _, again := fetched.LoadOrStore(key, true); again && !strings.Contains(key, "_delta_log") {
			t.Errorf("%s was fetched again", key)
		}
		content, _ := fs.ReadFile(folder, key)
		serveContent(w, r, content)
	})
	source, engine := inFakeBucket(server, model.FormatDelta, "delta"), newEngine(t)
	for range 2 {
		relation, err := drivertest.Connect(t, files.Open, source.Connection).(driver.RowSource).
			Attach(t.Context(), engine, driver.AttachRequest{Source: source, Progress: func(int64) {}})
		if must(t, err); relation.Rows == 0 {
			t.Error("the table has no rows")
		}
	}
}
