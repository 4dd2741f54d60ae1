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

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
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
	client, err := minio.New(server.Host, &minio.Options{
		Creds: credentials.NewStaticV4(server.User.Username(), secret, ""),
	})
	must(nil, err)
	bucket, path := "contract-"+strings.ToLower(rand.Text()), lakeProject(t)
	must(nil, client.MakeBucket(t.Context(), bucket, minio.MakeBucketOptions{}))
	defer func() {
		_ = client.RemoveBucketWithOptions(t.Context(), bucket, minio.RemoveBucketOptions{ForceDelete: true})
	}()
	must(client.FPutObject(t.Context(), bucket, "drop/drop/n=1/part-a-0.parquet",
		filepath.Join(filepath.Dir(path), "lake/drop/drop/n=0/part-a-0.parquet"), minio.PutObjectOptions{}))
	for _, key := range []string{"n=2/part-b-0.parquet", "_sqlload/pending/b"} { // a load that is under way
		must(client.PutObject(t.Context(), bucket, "drop/drop/"+key, strings.NewReader("writing"), 7,
			minio.PutObjectOptions{}))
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
