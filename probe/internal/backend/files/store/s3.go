package store

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"driftline/model/redact"
	"driftline/probe/internal/backend/awsauth"
)

var s3Options = vocabulary{
	prefixes: []string{"aws_", "s3_", "client_"},
	logins: []string{
		"access_key_id key", "secret_access_key secret", "session_token token", "profile profile_name",
		"role_arn assume_role_arn", "role_session_name assume_role_session_name", "external_id assume_role_external_id",
		"skip_signature anonymous anon",
	},
	others: []string{
		"region default_region region_name", "endpoint_url endpoint", "request_payer requester_pays",
		"virtual_hosted_style_request force_virtual_addressing", "path_style_access", "allow_unsafe_rename",
	},
}

// AWSLogin reads the options that say how to sign in to AWS.
func AWSLogin(options map[string]string) awsauth.Settings {
	return s3Options.settingsOf(options, nil).awsLogin()
}

func (s settings) awsLogin() awsauth.Settings {
	return awsauth.Settings{
		Profile: s["profile"], Region: s["region"], Anonymous: s.isOn("skip_signature"),
		AccessKeyID: s["access_key_id"], SecretAccessKey: s["secret_access_key"], SessionToken: s["session_token"],
		RoleARN: s["role_arn"], RoleSessionName: s["role_session_name"], ExternalID: s["external_id"],
	}
}

type s3Bucket struct {
	name     string
	client   *s3.Client
	settings settings
	payer    types.RequestPayer
	signIn   string
	region   atomic.Pointer[string]
}

func openS3(ctx context.Context, name string, own, vended map[string]string) (_ bucket, err error) {
	s := s3Options.settingsOf(own, vended)
	b := &s3Bucket{name: name, settings: s}
	cfg, err := awsauth.Load(ctx, s.awsLogin())
	if err != nil {
		return nil, Unanswered(err)
	}
	if awsauth.IsAnonymous(cfg) {
		b.signIn = "no AWS credentials were found, so set them in storage_options or the environment"
	}
	if s.isOn("request_payer") || s["request_payer"] == "requester" {
		b.payer = types.RequestPayerRequester
	}
	b.region.Store(&cfg.Region)
	b.client = s3.NewFromConfig(cfg, func(o *s3.Options) {
		if custom := cmp.Or(s["endpoint_url"], aws.ToString(o.BaseEndpoint)); custom != "" {
			custom, err = endpointURL(custom)
			o.BaseEndpoint, o.UsePathStyle = &custom, !s.isOn("virtual_hosted_style_request")
		}
		o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired // a range has no checksum
		o.Retryer = retry.NewStandard(func(r *retry.StandardOptions) {
			r.MaxAttempts, r.RateLimiter = cmp.Or(cfg.RetryMaxAttempts, mostAttempts), ratelimit.None
			r.Backoff = retry.BackoffDelayerFunc(func(attempt int, _ error) (time.Duration, error) {
				return min(shortestWait<<min(attempt, 8), longestWait), nil
			})
		})
	})
	return b, err
}

func (b *s3Bucket) fetch(ctx context.Context, key string, want span) (part, error) {
	input := &s3.GetObjectInput{Bucket: &b.name, Key: &key, RequestPayer: b.payer}
	if want.length > 0 {
		input.Range = new(want.header())
	}
	object, err := inRegion(ctx, b, b.client.GetObject, input)
	if statusOf(err) == http.StatusRequestedRangeNotSatisfiable {
		return emptyPart(), nil
	} else if err != nil {
		return part{}, b.classify(err)
	}
	response := rawResponse(object.ResultMetadata)
	return partOf(object.Body, response.Header, response.ContentLength)
}

func (b *s3Bucket) list(ctx context.Context, want listing) (objects []Entry, next string, _ error) {
	input := &s3.ListObjectsV2Input{
		Bucket: &b.name, Prefix: &want.prefix, MaxKeys: &want.size, RequestPayer: b.payer,
		EncodingType: types.EncodingTypeUrl, // XML cannot hold every key
	}
	if want.token != "" {
		input.ContinuationToken = &want.token
	} else if want.after != "" {
		input.StartAfter = &want.after
	}
	page, err := inRegion(ctx, b, b.client.ListObjectsV2, input)
	if err != nil {
		return nil, "", b.classify(err)
	}
	if aws.ToBool(page.IsTruncated) {
		next = aws.ToString(page.NextContinuationToken)
	}
	if page.IsTruncated == nil && page.Contents == nil || aws.ToBool(page.IsTruncated) && next == "" {
		return nil, "", errBlankPage
	}
	for _, object := range page.Contents {
		key := aws.ToString(object.Key)
		if page.EncodingType == types.EncodingTypeUrl {
			if key, err = url.QueryUnescape(key); err != nil {
				return nil, "", redact.Errorf("the store's list is damaged: %w", err)
			}
		}
		objects = append(objects, Entry{
			Key: key, Size: aws.ToInt64(object.Size), Modified: aws.ToTime(object.LastModified),
		})
	}
	return objects, next, nil
}

// inRegion makes a call, and again if the bucket turns out to be in another region.
func inRegion[In, Out any](
	ctx context.Context, b *s3Bucket, call func(context.Context, In, ...func(*s3.Options)) (Out, error), input In,
) (Out, error) {
	region := *b.region.Load()
	in := func(o *s3.Options) { o.Region = region }
	output, err := call(ctx, input, in)
	if status := statusOf(err); status != http.StatusMovedPermanently && status != http.StatusBadRequest {
		return output, err
	}
	found := regionOf(err)
	if found == "" { // HeadBucket gives the region even when it refuses, so it needs no right
		head, headErr := b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &b.name}, in)
		if found = regionOf(headErr); headErr == nil {
			found = aws.ToString(head.BucketRegion)
		}
	}
	if found == "" || found == region {
		return output, err
	}
	region = found
	b.region.Store(&found)
	return call(ctx, input, in)
}

func rawResponse(metadata middleware.Metadata) *smithyhttp.Response {
	return awsmiddleware.GetRawResponse(metadata).(*smithyhttp.Response)
}

func statusOf(err error) int {
	if answered, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return answered.HTTPStatusCode()
	}
	return 0
}

func regionOf(err error) string {
	if answered, ok := errors.AsType[*smithyhttp.ResponseError](err); ok {
		return answered.Response.Header.Get("X-Amz-Bucket-Region")
	}
	return ""
}

func (b *s3Bucket) classify(err error) error {
	_, isLogin := errors.AsType[redact.Error](err) // whose status is not the store's
	a := answer{status: statusOf(err)}
	switch {
	case isLogin || a.status == 0:
		return Unanswered(err)
	case a.status == http.StatusOK:
		return redact.Errorf("the store's list is damaged or cut short")
	}
	if coded, ok := errors.AsType[smithy.APIError](err); ok {
		a.code, a.message = coded.ErrorCode(), b.settings.hide(strings.TrimPrefix(coded.ErrorMessage(), "UnknownError"))
	}
	return a.asError(a.code == "NoSuchKey", b.signIn)
}
