package files_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"driftline/model"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testenv"
	"driftline/probe/internal/testkit/testnet"
)

type bucket struct {
	name, address, user, password string
	client                        *s3.Client
}

func newBucket(t *testing.T) bucket {
	server, err := url.Parse(testenv.Need(t, "DRIFTLINE_TEST_S3"))
	must(t, err)
	b := bucket{name: strings.ToLower(rand.Text()), address: server.Host, user: server.User.Username()}
	b.password, _ = server.User.Password()
	b.client = s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: new("http://" + b.address), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(b.user, b.password, ""),
	})
	_, err = b.client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &b.name})
	must(t, err)
	t.Cleanup(func() { // SeaweedFS has room for few buckets, and removes one with all that it holds
		_, err := b.client.DeleteBucket(context.Background(), &s3.DeleteBucketInput{Bucket: &b.name})
		must(t, err)
	})
	return b
}

func (b bucket) put(t *testing.T, key string, content []byte) {
	_, err := b.client.PutObject(t.Context(),
		&s3.PutObjectInput{Bucket: &b.name, Key: &key, Body: bytes.NewReader(content)})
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
	checkCloud(t, b.put, b.source, func(address string) model.Connection {
		moved := bucket{name: b.name, address: address, user: b.user, password: drivertest.Secret}
		return moved.source("", "").Connection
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
			t.Setenv(name, "") // so that it is restored
			must(t, os.Unsetenv(name))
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

// asAWS answers as S3 does for a bucket in eu-west-1, to a reader who is granted only events/*.
func asAWS(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, code string) { http.Error(w, "<Error><Code>"+code+"</Code></Error>", status) }
	switch prefix := r.URL.Query().Get("prefix"); {
	case r.Method == http.MethodHead:
		w.Header().Set("X-Amz-Bucket-Region", "eu-west-1")
		w.WriteHeader(http.StatusMovedPermanently)
	case r.URL.Query().Has("location"):
		refuse(http.StatusForbidden, "AccessDenied")
	case !strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/s3/"):
		refuse(http.StatusMovedPermanently, "PermanentRedirect")
	case r.URL.Path == "/lake/events/a.csv":
		w.Header().Set("Last-Modified", "Sun, 05 Jan 2031 00:00:00 GMT")
		serveContent(w, r, []byte("id\n1\n"))
	case strings.HasPrefix(prefix, "events/"):
		fmt.Fprint(w, "<ListBucketResult><IsTruncated>false</IsTruncated>",
			"<Contents><Key>events/a.csv</Key><Size>5</Size></Contents></ListBucketResult>")
	default:
		refuse(http.StatusForbidden, "AccessDenied")
	}
}

func TestS3InAnotherRegionUnderANarrowGrant(t *testing.T) {
	withoutAWSSettings(t)
	b := bucket{name: "lake", address: strings.TrimPrefix(serve(t, asAWS), "http://"), user: "ann", password: "hunter2"}
	for _, key := range []string{"events/a.csv", "events", "events/*.csv"} {
		readCase{want: "id int64 | 1"}.checkSource(t, b.source(model.FormatCSV, key))
	}
	mistyped := b.source(model.FormatCSV, "events")
	mistyped.Connection.Params["aws_regoin"] = "eu-west-1"
	readCase{want: "id int64 | 1", note: `ignored the storage option "aws_regoin"`}.checkSource(t, mistyped)
	mistyped.Paths[0] = "s3://lake/payroll"
	checkFault(t, mistyped, model.Unreachable,
		`AccessDenied; ignored the storage option "aws_regoin"; did you mean aws_region?`)
}

func TestS3ByAProfileWithItsOwnEndpointAndAuthority(t *testing.T) {
	withoutAWSSettings(t)
	server := httptest.NewTLSServer(http.HandlerFunc(asAWS))
	t.Cleanup(server.Close)
	dir := t.TempDir()
	t.Setenv("AWS_CA_BUNDLE", write(t, dir+"/ca.pem",
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))))
	t.Setenv("AWS_CONFIG_FILE", write(t, dir+"/config", fmt.Sprintf(`[profile work]
endpoint_url = %[1]s
aws_access_key_id = ann
aws_secret_access_key = hunter2
[default]
endpoint_url = %[1]s
credential_process = false
`, server.URL)))
	source := sourceOf(model.FormatCSV, "s3://lake/events", nil)
	source.Connection.Params = map[string]string{"host": "s3://lake"}
	checkFault(t, source, model.Unreachable, "the AWS login failed")
	source.Connection.Params["aws_profile"] = "work"
	readCase{want: "id int64 | 1"}.checkSource(t, source)
}
