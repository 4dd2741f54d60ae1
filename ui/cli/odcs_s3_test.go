package cli_test

import (
	"crypto/rand"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
)

func TestODCSOnS3SignsInWithItsOwnVariables(t *testing.T) {
	server, err := url.Parse(need(t, "DRIFTLINE_TEST_S3"))
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(nil, err)
	secret, _ := server.User.Password()
	endpoint, bucket, key := "http://"+server.Host, "odcs-"+strings.ToLower(rand.Text()), "pets/part-0.csv"
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &endpoint, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(server.User.Username(), secret, ""),
	})
	must(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}))
	defer func() { must(client.DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: &bucket})) }()
	must(client.PutObject(t.Context(),
		&s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader("name,legs\nRex,4\nSid,\n")}))

	path := filepath.Join(t.TempDir(), "pets.odcs.yaml")
	writeContract(t, path, fields{
		"server": "lake", "type": "s3", "location": "s3://" + bucket + "/{model}/*.csv", "format": "csv",
		"endpointUrl": endpoint,
	}, []fields{{
		"name":       "pets",
		"properties": []fields{{"name": "name"}, {"name": "legs", "required": true}},
		"quality":    []fields{{"type": "sql", "query": "SELECT sum(legs) FROM pets", "mustBe": 4}},
	}}, nil)
	for given, wanted := range map[string][]string{
		secret:         {"broken     legs: required: 1 row", "holds      sql: 4", "exit 3"},
		"wrong-secret": {"inspection_unavailable", "exit 2"},
	} {
		check := exec.CommandContext(t.Context(), "driftline", "check", "--rows", path)
		check.Env = append(os.Environ(), "DATACONTRACT_S3_ACCESS_KEY_ID="+server.User.Username(),
			"DATACONTRACT_S3_SECRET_ACCESS_KEY="+given, "DATACONTRACT_S3_REGION=us-east-1")
		output, _ := check.CombinedOutput()
		for _, want := range wanted {
			if !strings.Contains(string(output), want) || strings.Contains(string(output), given) {
				t.Errorf("want %q, and no secret, in\n%s", want, output)
			}
		}
	}
}
