package store

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/smithy-go/logging"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"driftline/model/redact"
)

// s3Settings holds storage options by one name each, whether they were spelled
// for Polars (aws_region), Delta Lake (AWS_REGION) or Iceberg (s3.region).
type s3Settings map[string]string

func s3SettingsOf(params map[string]string) s3Settings {
	settings := s3Settings{}
	for name, value := range params {
		name = strings.NewReplacer("-", "_", ".", "_").Replace(strings.ToLower(name))
		for _, prefix := range []string{"aws_", "s3_", "client_"} {
			name = strings.TrimPrefix(name, prefix)
		}
		settings[name] = value
	}
	return settings
}

func (s s3Settings) isOn(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(s[name], "true") })
}

func openS3(ctx context.Context, params map[string]string) (Store, error) {
	settings := s3SettingsOf(params)
	custom := cmp.Or(settings["endpoint_url"], settings["endpoint"], os.Getenv("AWS_ENDPOINT_URL_S3"),
		os.Getenv("AWS_ENDPOINT_URL"))
	address := cmp.Or(custom, "s3.amazonaws.com")
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	endpoint, err := url.Parse(address)
	if err != nil || endpoint.Host == "" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, redact.Errorf("the S3 endpoint must be a URL with no path, such as https://s3.example.com:9000")
	}
	keys, err := settings.credentials(ctx)
	if err != nil {
		return nil, err
	}
	opts := &minio.Options{
		Creds:  credentials.NewStaticV4(keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken),
		Secure: endpoint.Scheme != "http",
		Region: cmp.Or(settings["region"], settings["default_region"]), Transport: transport(),
		MaxRetries: mostAttempts,
	}
	if custom != "" { // AWS itself is asked where a bucket is
		opts.Region = cmp.Or(opts.Region, os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1")
	}
	if settings.isOn("virtual_hosted_style_request", "force_virtual_addressing") {
		opts.BucketLookup = minio.BucketLookupDNS
	}
	client, err := minio.New(endpoint.Host, opts)
	return s3{minio.Core{Client: client}, keys.AccessKeyID == ""}, err
}

// credentials takes the keys given, else those that AWS's own tools would find, else none.
func (s s3Settings) credentials(ctx context.Context) (credentials.Value, error) {
	given := credentials.Value{
		AccessKeyID: cmp.Or(s["access_key_id"], s["key"]), SecretAccessKey: cmp.Or(s["secret_access_key"], s["secret"]),
		SessionToken: cmp.Or(s["session_token"], s["token"]),
	}
	profile := cmp.Or(s["profile"], s["profile_name"])
	switch {
	case s.isOn("skip_signature", "anonymous", "anon"):
		return credentials.Value{}, nil
	case (given.AccessKeyID == "") != (given.SecretAccessKey == ""):
		return credentials.Value{}, redact.Errorf("S3 needs both an access key and its secret, but only one is set")
	case given.AccessKeyID != "":
		return given, nil
	}
	found, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(profile),
		config.WithLogger(logging.Nop{}))
	if err != nil {
		return credentials.Value{}, redact.Errorf("AWS's settings: %w", err)
	}
	keys, err := found.Credentials.Retrieve(ctx)
	if err != nil && cmp.Or(profile, os.Getenv("AWS_PROFILE")) != "" {
		return credentials.Value{}, redact.Errorf("the AWS profile's credentials: %w", err)
	}
	return credentials.Value{
		AccessKeyID:     keys.AccessKeyID,
		SecretAccessKey: keys.SecretAccessKey,
		SessionToken:    keys.SessionToken,
	}, nil
}
