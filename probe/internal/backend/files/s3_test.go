package files_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testenv"
	"driftline/probe/internal/testkit/testnet"
)

type bucket struct {
	name, address, user, password string
	client                        *minio.Client
}

func newBucket(t *testing.T) bucket {
	server, err := url.Parse(testenv.Need(t, "DRIFTLINE_TEST_S3"))
	must(t, err)
	b := bucket{name: strings.ToLower(rand.Text()), address: server.Host, user: server.User.Username()}
	b.password, _ = server.User.Password()
	b.client, err = minio.New(b.address, &minio.Options{Creds: credentials.NewStaticV4(b.user, b.password, "")})
	must(t, err)
	must(t, b.client.MakeBucket(t.Context(), b.name, minio.MakeBucketOptions{}))
	t.Cleanup(func() {
		objects := b.client.ListObjects(context.Background(), b.name, minio.ListObjectsOptions{Recursive: true})
		for failed := range b.client.RemoveObjects(context.Background(), b.name, objects,
			minio.RemoveObjectsOptions{}) {
			t.Error(failed.Err)
		}
		must(t, b.client.RemoveBucket(context.Background(), b.name))
	})
	return b
}

func (b bucket) put(t *testing.T, key string, content []byte) {
	_, err := b.client.PutObject(t.Context(), b.name, key, bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{DisableContentSha256: true})
	must(t, err)
}

func (b bucket) source(format model.Format, key string) model.Source {
	source := sourceOf(format, "s3://"+b.name+"/"+key, nil)
	source.Connection.Params = map[string]string{
		"host": "s3://" + b.name, "aws_endpoint_url": "http://" + b.address, "AWS_ACCESS_KEY_ID": b.user,
		"s3.secret-access-key": b.password,
	}
	return source
}

func TestS3(t *testing.T) {
	b := newBucket(t)
	t.Run("suite", func(t *testing.T) {
		drivertest.Run(t, drivertest.Backend{
			Open: files.Open,
			Create: func(t *testing.T, table drivertest.Table) model.Source {
				key := "suite/" + strings.NewReplacer("/", "_", `\`, "_").Replace(table.Name)
				b.put(t, key, parquetOf(t, batchOf(table)))
				return b.source(model.FormatParquet, key)
			},
			At: func(address string) model.Connection {
				return bucket{name: b.name, address: address, user: b.user, password: drivertest.Secret}.source("",
					"").Connection
			},
		})
	})
	t.Run("lakes", func(t *testing.T) {
		must(t, fs.WalkDir(os.DirFS(lakes), ".", func(path string, entry fs.DirEntry, err error) error {
			if content, readErr := os.ReadFile(lakes + "/" + path); err == nil && readErr == nil {
				b.put(t, "lakes/"+path, content)
			}
			return err
		}))
		checkLakes(t, func(source model.Source, table string) model.Source {
			located := b.source(source.Format, "lakes/"+table)
			located.Options = source.Options
			return located
		})
		checkSameRows(t, newEngine(t), b.source(model.FormatCSV, "lakes/delta"),
			sourceOf(model.FormatParquet, lakes+"/delta.3.parquet", nil))
	})
	t.Run("more than a page of files", func(t *testing.T) {
		const count = 1010
		for i := range count {
			b.put(t, fmt.Sprintf("many/%04d.csv", i), fmt.Appendf(nil, "id\n%d\n", i))
		}
		b.put(t, "many/empty.csv", nil)
		b.put(t, "many-more/a.csv", []byte("other\n"))
		for key, want := range map[string]int64{"many": count, "many/000*.csv": 10} {
			if _, relation, err := attach(t, b.source(model.FormatCSV, key), ""); err != nil || relation.Rows != want {
				t.Errorf("%s has %d rows, %v; want %d", key, relation.Rows, err, want)
			}
		}
	})
	t.Run("faults", b.faults)
}

func (b bucket) faults(t *testing.T) {
	b.put(t, "large.csv", encodeCSV(t, largeTable()))
	wrongSecret, wrongBucket, anonymous := b, b, b
	wrongSecret.password = "hunter2"
	wrongBucket.name = "absent"
	anonymous.user = ""
	anonymous.password = ""
	withoutAWSSettings(t)
	for want, b := range map[string]bucket{
		"SignatureDoesNotMatch": wrongSecret,
		"NoSuchBucket":          wrongBucket,
		"no AWS credentials":    anonymous,
	} {
		for _, key := range []string{"large.csv", "many/*.csv"} {
			answer := drivertest.Answers(t, files.Open, model.Request{Source: b.source(model.FormatCSV, key)})[0]
			drivertest.CheckFault(t, answer.Err, model.Unreachable, want)
		}
	}
	t.Setenv("AWS_ACCESS_KEY_ID", b.user)
	t.Setenv("AWS_SECRET_ACCESS_KEY", b.password)
	checkRecorded(t, anonymous.source(model.FormatCSV, "large.csv"), "id int64, name string, score float64")

	proxy := testnet.Proxy(t, b.address)
	b.address = proxy.Address
	proxy.CutAfter(1 << 20)
	readCase{err: "connection was lost"}.checkSource(t, b.source(model.FormatCSV, "large.csv"))
}

func withoutAWSSettings(t *testing.T) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", os.DevNull)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
}

// No real store can be made to throttle, or to send an empty page, on demand.
func TestS3ListingOutlastsThrottlingAndEmptyPages(t *testing.T) {
	var throttled atomic.Bool
	page := func(body string) string { return "<ListBucketResult>" + body + "</ListBucketResult>" }
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case strings.HasSuffix(r.URL.Path, ".csv"):
			w.Header().Set("Last-Modified", "Sun, 05 Jan 2031 00:00:00 GMT")
			serveContent(w, r, []byte("id\n1\n"))
		case query.Get("continuation-token") == "":
			fmt.Fprint(w, page("<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"))
		case query.Get("prefix") == "busy/" || !throttled.Swap(true):
			http.Error(w, "<Error><Code>SlowDown</Code></Error>", http.StatusServiceUnavailable)
		case query.Get("prefix") == "fine/":
			fmt.Fprint(w, page("<Contents><Key>fine/a.csv</Key><Size>5</Size></Contents>"))
		}
	})
	b := bucket{name: "lake", address: strings.TrimPrefix(server, "http://"), user: "ann", password: "hunter2"}
	readCase{want: "id int64 | 1"}.checkSource(t, b.source(model.FormatCSV, "fine/"))
	for key, want := range map[string]string{"busy/": "SlowDown", "blank/": "empty page"} {
		drivertest.CheckFault(t,
			drivertest.Answers(t, files.Open, model.Request{Source: b.source(model.FormatCSV, key)})[0].Err,
			model.Unreachable, want)
	}
}
