package cli_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/sas"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/rogpeppe/go-internal/testscript"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"
	storage "google.golang.org/api/storage/v1"
)

// useLakesCommand is `uselakes stores`, which makes $LAKE a bucket in GCS and a container in Azure that $SAS reads,
// or `uselakes catalogs`, which makes it a namespace at $REST and in Glue, as fill_catalogs.py says.
func useLakesCommand(ts *testscript.TestScript, _ bool, args []string) {
	t, name := ts.Value(testKey{}).(testscript.T), "lake"+strings.ToLower(rand.Text())
	ts.Setenv("LAKE", name)
	if args[0] == "catalogs" {
		useCatalogs(ts, t, name)
		return
	}
	ts.Setenv("STORAGE_EMULATOR_HOST", need(t, "DRIFTLINE_TEST_GCS"))
	ts.Setenv("AZURE_STORAGE_ENDPOINT", "http://"+need(t, "DRIFTLINE_TEST_AZURE")+"/driftline")
	ts.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential") // so that no metadata address is asked
	google, azure, key := storeClients(ts)
	_, err := google.Buckets.Insert("test", &storage.Bucket{Name: name}).Do()
	ts.Check(err)
	_, err = azure.CreateContainer(context.Background(), name, nil)
	ts.Check(err)
	token, err := sas.BlobSignatureValues{
		ContainerName: name, Permissions: "rl", ExpiryTime: time.Now().UTC().Add(time.Hour), Version: "2021-12-02",
	}.SignWithSharedKey(key)
	ts.Check(err)
	ts.Setenv("SAS", token.Encode())
}

func storeClients(ts *testscript.TestScript) (*storage.Service, *azblob.Client, *azblob.SharedKeyCredential) {
	google, err := storage.NewService(context.Background(), option.WithHTTPClient(http.DefaultClient),
		option.WithEndpoint("http://"+ts.Getenv("STORAGE_EMULATOR_HOST")+"/storage/v1/"))
	ts.Check(err)
	key, err := azblob.NewSharedKeyCredential("driftline", "dGVzdHNlY3JldA==")
	ts.Check(err)
	azure, err := azblob.NewClientWithSharedKeyCredential(ts.Getenv("AZURE_STORAGE_ENDPOINT"), key, nil)
	ts.Check(err)
	return google, azure, key
}

// uploadCommand is `upload gs|azure FILE KEY`.
func uploadCommand(ts *testscript.TestScript, _ bool, args []string) {
	google, azure, _ := storeClients(ts)
	content, err := []byte(ts.ReadFile(args[1])), error(nil)
	if args[0] == "gs" {
		_, err = google.Objects.Insert(ts.Getenv("LAKE"), &storage.Object{Name: args[2]}).
			Media(bytes.NewReader(content), googleapi.ChunkSize(0)).Do()
	} else {
		_, err = azure.UploadBuffer(context.Background(), ts.Getenv("LAKE"), args[2], content, nil)
	}
	ts.Check(err)
}

func useCatalogs(ts *testscript.TestScript, t testscript.T, name string) {
	server := serverURL(t, "DRIFTLINE_TEST_S3")
	rest, glue := need(t, "DRIFTLINE_TEST_ICEBERG"), need(t, "DRIFTLINE_TEST_GLUE")
	secret, _ := server.User.Password()
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: new("http://" + server.Host), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(server.User.Username(), secret, ""),
	})
	_, err := client.CreateBucket(context.Background(), &s3.CreateBucketInput{Bucket: &name})
	ts.Check(err)
	ts.Defer(func() {
		_, err := client.DeleteBucket(context.Background(), &s3.DeleteBucketInput{Bucket: &name})
		ts.Check(err)
	})
	ts.Check(ts.Exec(need(t, "DRIFTLINE_TEST_LAKES"),
		filepath.Join(checkout, "testdata", "standins", "fill_catalogs.py"), name, rest, glue, server.String()))
	ts.Setenv("FIRST_SNAPSHOT", strings.TrimSpace(ts.ReadFile("stdout")))
	ts.Setenv("REST", rest)
	ts.Setenv("AWS_ENDPOINT_URL_GLUE", "http://"+glue)
	ts.Setenv("AWS_ENDPOINT_URL_S3", "http://"+server.Host)
	ts.Setenv("S3_USER", server.User.Username())
	ts.Setenv("S3_SECRET", secret)
}
