package awsauth_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"driftline/probe/internal/backend/awsauth"
)

// setUp leaves AWS's tools nothing but a configuration file, in which DIR stands for its folder.
func setUp(t *testing.T, config string) (dir string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	dir = t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", os.DevNull)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(dir, "config"))
	write(t, filepath.Join(dir, "config"), strings.ReplaceAll(config, "DIR", dir))
	return dir
}

func write(t *testing.T, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestNoLoginIsAnonymous(t *testing.T) {
	setUp(t, "[default]\nregion = eu-west-1\n")
	cfg, err := awsauth.Load(t.Context(), awsauth.Settings{})
	if err != nil || !awsauth.IsAnonymous(cfg) || cfg.Region != "eu-west-1" {
		t.Errorf("anonymous %t in %s, %v", awsauth.IsAnonymous(cfg), cfg.Region, err)
	}
}

func TestFailedLoginIsNeverAnonymous(t *testing.T) {
	for config, want := range map[string]string{
		"credential_process = false":                        "may have expired",
		`credential_process = echo SecretAccessKey hunter2`: "other than credentials",
		"sso_start_url = https://sso.invalid\nsso_region = us-east-1\nsso_account_id = 1\nsso_role_name = r": "SSO",
		"role_arn = arn:aws:iam::1:role/r\nmfa_serial = m\nsource_profile = default\n" +
			"aws_access_key_id = a\naws_secret_access_key = hunter2": "MFA code",
	} {
		setUp(t, "[default]\n"+config+"\n")
		_, err := awsauth.Load(t.Context(), awsauth.Settings{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q", config, err, want)
		}
	}
}

func TestCredentialsAreSharedAndRenewed(t *testing.T) {
	dir := setUp(t, "[profile work]\ncredential_process = cat DIR/keys\n")
	issue := func(id string, lasts time.Duration) {
		write(t, filepath.Join(dir, "keys"), fmt.Sprintf(
			`{"Version": 1, "AccessKeyId": %q, "SecretAccessKey": "s", "Expiration": %q}`,
			id, time.Now().Add(lasts).Format(time.RFC3339)))
	}
	issue("first", time.Second)
	cfg, err := awsauth.Load(t.Context(), awsauth.Settings{Profile: "work"})
	if err != nil {
		t.Fatal(err)
	}
	issue("second", time.Hour)
	if keys, err := cfg.Credentials.Retrieve(t.Context()); keys.AccessKeyID != "second" {
		t.Errorf("keys about to expire gave way to %q, %v", keys.AccessKeyID, err)
	}
	issue("third", time.Hour)
	if cfg, err = awsauth.Load(t.Context(), awsauth.Settings{Profile: "work"}); err != nil {
		t.Fatal(err)
	}
	if keys, err := cfg.Credentials.Retrieve(t.Context()); keys.AccessKeyID != "second" {
		t.Errorf("another source signed in again, as %q, %v", keys.AccessKeyID, err)
	}
}
