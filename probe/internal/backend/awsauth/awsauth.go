// Package awsauth signs in to AWS as its own tools do: by the environment, a profile (keys, a role, single sign-on,
// `aws login` or a process), a web identity, a container's role or an instance's. Credentials renew themselves.
package awsauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ec2rolecreds"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	"github.com/aws/smithy-go/logging"

	"driftline/model/redact"
)

// Settings are what a source says of its login. Each overrides what AWS's tools would find.
type Settings struct {
	Profile, Region                            string
	AccessKeyID, SecretAccessKey, SessionToken string
	// RoleARN is a role to assume, with whatever credentials are found.
	RoleARN, RoleSessionName, ExternalID string
	// Anonymous looks for no credentials.
	Anonymous bool
}

// ErrNoCredentials is for a caller that cannot go on when [IsAnonymous].
var ErrNoCredentials = redact.Errorf("no AWS credentials were found; sign in with the aws command, name a profile, " +
	"or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")

// IsAnonymous reports whether no login is set up at all.
func IsAnonymous(cfg aws.Config) bool { return cfg.Credentials == nil }

// A login is shared by all sources with the same settings, so that a role is assumed, or a person asked, once.
type login struct {
	turn   chan struct{}
	config aws.Config
	loaded time.Time
	renews bool
}

var logins sync.Map

// Load returns the configuration for AWS's clients, with a region, and with credentials that have been fetched once.
// A login that is set up and fails is an error, and never anonymous.
func Load(ctx context.Context, s Settings) (aws.Config, error) {
	variables := slices.DeleteFunc(os.Environ(), func(v string) bool { return !strings.HasPrefix(v, "AWS_") })
	shared, _ := logins.LoadOrStore(fmt.Sprintf("%#v %q", s, variables), &login{turn: make(chan struct{}, 1)})
	l := shared.(*login)
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return aws.Config{}, ctx.Err()
	}
	if l.isGood(ctx) {
		return l.config, nil
	}
	cfg, keys, err := s.load(ctx)
	if err != nil {
		l.loaded, l.renews = time.Time{}, false
		return aws.Config{}, err
	}
	l.config, l.loaded, l.renews = cfg, time.Now(), keys.CanExpire
	return cfg, nil
}

// isGood is soon false for keys with no expiry, since a sign-in tool may have rewritten their file.
func (l *login) isGood(ctx context.Context) bool {
	if !l.renews {
		return time.Since(l.loaded) < 10*time.Second
	}
	_, err := l.config.Credentials.Retrieve(ctx)
	return err == nil
}

func (s Settings) load(ctx context.Context) (aws.Config, aws.Credentials, error) {
	cfg, err := s.configure(ctx)
	if err != nil || s.Anonymous {
		cfg.Credentials = nil
		return cfg, aws.Credentials{}, err
	}
	// An instance's role is the chain's last resort, so only its absence means that nothing is set up.
	isLastResort := aws.IsCredentialsProvider(cfg.Credentials, (*ec2rolecreds.Provider)(nil)) &&
		cmp.Or(s.Profile, os.Getenv("AWS_PROFILE"), s.RoleARN) == ""
	if s.RoleARN != "" {
		cfg.Credentials = aws.NewCredentialsCache(s.role(cfg), renewEarly)
	}
	cfg.Credentials = explained{cfg.Credentials}
	keys, err := cfg.Credentials.Retrieve(ctx)
	if err != nil && isLastResort && ctx.Err() == nil {
		cfg.Credentials, err = nil, nil
	}
	return cfg, keys, err
}

func (s Settings) configure(ctx context.Context) (aws.Config, error) {
	client := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.ResponseHeaderTimeout = time.Minute
	})
	options := []func(*config.LoadOptions) error{
		config.WithSharedConfigProfile(s.Profile), config.WithRegion(s.Region), config.WithDefaultRegion("us-east-1"),
		config.WithCredentialsCacheOptions(renewEarly), config.WithHTTPClient(client), config.WithLogger(logging.Nop{}),
	}
	switch {
	case s.Anonymous:
		options = append(options, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	case (s.AccessKeyID == "") != (s.SecretAccessKey == ""):
		return aws.Config{}, redact.Errorf("AWS needs both an access key and its secret, but only one is set")
	case s.AccessKeyID != "":
		options = append(options, config.WithCredentialsProvider(
			credentials.NewStaticCredentialsProvider(s.AccessKeyID, s.SecretAccessKey, s.SessionToken)))
	}
	cfg, err := config.LoadDefaultConfig(ctx, options...)
	if _, needsCode := errors.AsType[config.AssumeRoleTokenProviderNotSetError](err); needsCode {
		return cfg, redact.Errorf("the AWS profile asks for an MFA code; enter it first, with " +
			`eval "$(aws configure export-credentials --profile NAME --format env)", and name no profile`)
	} else if err != nil {
		return cfg, redact.Errorf("AWS's settings: %w", redact.NoValues(err))
	}
	return cfg, nil
}

func (s Settings) role(cfg aws.Config) aws.CredentialsProvider {
	return stscreds.NewAssumeRoleProvider(sts.NewFromConfig(cfg), s.RoleARN, func(o *stscreds.AssumeRoleOptions) {
		o.RoleSessionName = cmp.Or(s.RoleSessionName, "driftline")
		if s.ExternalID != "" {
			o.ExternalID = &s.ExternalID
		}
	})
}

// renewEarly keeps a request from being signed with keys that expire on its way.
func renewEarly(o *aws.CredentialsCacheOptions) { o.ExpiryWindow = time.Minute }

// explained words a provider's failure, at the first fetch or at a renewal.
type explained struct{ provider aws.CredentialsProvider }

func (e explained) Retrieve(ctx context.Context) (aws.Credentials, error) {
	keys, err := e.provider.Retrieve(ctx)
	if err == nil {
		return keys, nil
	}
	// The client's message would quote what the process printed.
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok && strings.Contains(err.Error(), "parse failed") {
		err = errors.New("the profile's credential_process printed something other than credentials as JSON")
	}
	return keys, redact.Errorf("the AWS login failed, and may have expired: %w", redact.NoValues(err))
}
