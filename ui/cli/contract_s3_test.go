package cli_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func TestContractOnAnS3Target(t *testing.T) {
	server, err := url.Parse(need(t, "DRIFTLINE_TEST_S3"))
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(nil, err)
	secret, _ := server.User.Password()
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: new("http://" + server.Host), UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(server.User.Username(), secret, ""),
	})
	bucket, path := "contract-"+strings.ToLower(rand.Text()), lakeProject(t)
	must(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}))
	defer func() { must(client.DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: &bucket})) }()
	loaded, err := os.ReadFile(filepath.Join(filepath.Dir(path), "lake/drop/drop/n=0/part-a-0.parquet"))
	must(nil, err)
	for key, content := range map[string]string{
		"n=1/part-a-0.parquet": string(loaded),
		"n=2/part-b-0.parquet": "writing", "_sqlload/pending/b": "writing", // a load that is under way
	} {
		must(client.PutObject(t.Context(),
			&s3.PutObjectInput{Bucket: &bucket, Key: new("drop/drop/" + key), Body: strings.NewReader(content)}))
	}
	writeProjectFile(t, path,
		fmt.Sprintf(`connections.lake = { kind = "s3", bucket = %q, region = "us-east-1", endpoint = "http://%s" }
targets.files = { connection = "lake", path = "{source}/{table}/n={cursor}" }
sources.drop = { kind = "files", connection = "lake", path = "drop/drop/n=1", tables.drop.columns.id = "text" }
sources.new = { kind = "files", connection = "lake", path = "drop/drop/n=1", tables.new.columns.idd = "int" }
sources.none = { kind = "files", connection = "lake", path = "nowhere" }`, bucket, server.Host))

	diff := exec.CommandContext(t.Context(), builtBinary(t), "contract", "diff", "--all-files", "-c", path)
	diff.Env = append(os.Environ(), "AWS_ACCESS_KEY_ID="+server.User.Username(), "AWS_SECRET_ACCESS_KEY="+secret,
		"AWS_SESSION_TOKEN=", "AWS_PROFILE=")
	output, _ := diff.CombinedOutput()
	for _, want := range []string{
		"column 'id' is declared text but physical type is int", `did you mean "id"?`,
		"physical relation s3://" + bucket + "/none/none/ does not exist", "2 contract difference(s)",
	} {
		if !strings.Contains(string(output), want) {
			t.Errorf("no %q in\n%s", want, output)
		}
	}
}
