package cli_test

import (
	"crypto/rand"
	"net/url"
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
	endpoint, bucket, key := "http://"+server.Host, "odcs-"+strings.ToLower(rand.Text()), petsKey
	client := s3.New(s3.Options{
		Region: "us-east-1", BaseEndpoint: &endpoint, UsePathStyle: true,
		Credentials: credentials.NewStaticCredentialsProvider(server.User.Username(), secret, ""),
	})
	must(client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: &bucket}))
	defer func() { must(client.DeleteBucket(t.Context(), &s3.DeleteBucketInput{Bucket: &bucket})) }()
	must(client.PutObject(t.Context(),
		&s3.PutObjectInput{Bucket: &bucket, Key: &key, Body: strings.NewReader(petsCSV)}))

	// An HMAC key of Google's is for its copy of the S3 protocol.
	for kind, names := range map[string]struct{ scheme, id, secret string }{
		"s3":  {"s3", "DATACONTRACT_S3_ACCESS_KEY_ID=", "DATACONTRACT_S3_SECRET_ACCESS_KEY="},
		"gcs": {"gs", "DATACONTRACT_GCS_KEY_ID=", "DATACONTRACT_GCS_SECRET="},
	} {
		location := names.scheme + "://" + bucket + "/{model}/*.csv"
		lake := fields{"type": kind, "location": location, "endpointUrl": endpoint}
		for given, wanted := range map[string][]string{
			secret:         petsVerdict,
			"wrong-secret": {"inspection_unavailable", "exit 2"},
		} {
			output := checkPets(t, lake, wanted, names.id+server.User.Username(), names.secret+given,
				"DATACONTRACT_S3_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true")
			if strings.Contains(output, given) {
				t.Errorf("the secret is in\n%s", output)
			}
		}
	}
}
