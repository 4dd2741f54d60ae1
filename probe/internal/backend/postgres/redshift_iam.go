package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/hashicorp/go-retryablehttp"

	"driftline/model/redact"
	"driftline/probe/internal/backend/awsauth"
	"driftline/probe/internal/driver"
)

// AWS's clients for Redshift's two APIs hold some 200 operations, of which signing in takes one.
// So that request is made here, with the SDK's credentials and signer.

// iamSettings are for AWS, and not for the server.
var iamSettings = []string{
	"iam", "cluster_id", "workgroup", "region", "profile", "db_groups",
	"access_key_id", "secret_access_key", "session_token",
}

// withIAM returns the settings for the server. Under iam=true, their user and password are fresh from AWS.
func withIAM(ctx context.Context, given map[string]string) (map[string]string, error) {
	params := map[string]string{}
	maps.Copy(params, given)
	usesIAM, err := strconv.ParseBool(cmp.Or(given["iam"], "false"))
	if err != nil {
		return nil, errors.New("iam must be true or false")
	}
	for _, name := range iamSettings {
		if delete(params, name); !usesIAM && name != "iam" && given[name] != "" {
			return nil, fmt.Errorf("%s is for signing in through IAM; add iam=true", name)
		}
	}
	if !usesIAM {
		return params, nil
	}
	login, err := iamLogin(ctx, given)
	params["user"], params["password"] = login.User, login.Password
	params["sslmode"] = cmp.Or(params["sslmode"], os.Getenv("PGSSLMODE"), "require") // as Redshift does of these logins
	return params, err
}

// An iamAnswer is the reply of either API, to any of the three requests.
type iamAnswer struct {
	User     string `json:"dbUser" xml:"DbUser"`
	Password string `json:"dbPassword" xml:"DbPassword"`
	Code     string `json:"__type" xml:"Code"`
	Message  string `json:"message" xml:"Message"`
}

// An iamCall asks for a login.
type iamCall struct {
	service, action, body string
	header                http.Header
}

func iamLogin(ctx context.Context, params map[string]string) (iamAnswer, error) {
	cluster, workgroup, region := params["cluster_id"], params["workgroup"], params["region"]
	endpoint := regexp.MustCompile(`^([^.]+)\.[^.]+\.([^.]+)\.redshift(-serverless)?\.amazonaws\.com(?:\.cn)?$`)
	if m := endpoint.FindStringSubmatch(strings.ToLower(params["host"])); m != nil && m[3] != "" {
		workgroup, region = cmp.Or(workgroup, m[1]), cmp.Or(region, m[2])
	} else if m != nil {
		cluster, region = cmp.Or(cluster, m[1]), cmp.Or(region, m[2])
	}
	if cluster == "" && workgroup == "" {
		return iamAnswer{}, errors.New("the host does not say which Redshift this is; add cluster_id or workgroup")
	}
	config, err := awsauth.Load(ctx, awsauth.Settings{
		Profile: params["profile"], Region: region, AccessKeyID: params["access_key_id"],
		SecretAccessKey: params["secret_access_key"], SessionToken: params["session_token"],
	})
	if err == nil && awsauth.IsAnonymous(config) {
		err = awsauth.ErrNoCredentials
	}
	if err != nil {
		return iamAnswer{}, &driver.Error{Class: "AuthenticationError", Err: err}
	}
	if workgroup != "" {
		return workgroupCall(workgroup, params).send(ctx, config)
	}
	return clusterCall(cluster, params).send(ctx, config)
}

func workgroupCall(workgroup string, params map[string]string) iamCall {
	request := map[string]string{"workgroupName": workgroup, "dbName": params["database"]}
	maps.DeleteFunc(request, func(_, value string) bool { return value == "" })
	body, _ := json.Marshal(request)
	return iamCall{"redshift-serverless", "GetCredentials", string(body), http.Header{
		"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"RedshiftServerless.GetCredentials"},
	}}
}

// clusterCall signs in as the named user, whom it never asks to be created, or else as the IAM identity itself.
func clusterCall(cluster string, params map[string]string) iamCall {
	form := url.Values{
		"Action": {"GetClusterCredentialsWithIAM"}, "Version": {"2012-12-01"}, "ClusterIdentifier": {cluster},
	}
	if params["database"] != "" {
		form.Set("DbName", params["database"])
	}
	if params["user"] != "" {
		form.Set("Action", "GetClusterCredentials")
		form.Set("DbUser", params["user"])
		for i, group := range strings.FieldsFunc(params["db_groups"], func(r rune) bool { return r == ',' }) {
			form.Set(fmt.Sprintf("DbGroups.DbGroup.%d", i+1), group)
		}
	}
	return iamCall{"redshift", form.Get("Action"), form.Encode(), http.Header{
		"Content-Type": {"application/x-www-form-urlencoded"},
	}}
}

func (c iamCall) endpoint(config aws.Config) string {
	own := fmt.Sprintf("https://%s.%s.amazonaws.com", c.service, config.Region)
	if strings.HasPrefix(config.Region, "cn-") {
		own += ".cn"
	}
	variable := "AWS_ENDPOINT_URL_" + strings.ToUpper(strings.ReplaceAll(c.service, "-", "_"))
	return cmp.Or(os.Getenv(variable), aws.ToString(config.BaseEndpoint), own)
}

func (c iamCall) send(ctx context.Context, config aws.Config) (answer iamAnswer, _ error) {
	keys, err := config.Credentials.Retrieve(ctx)
	if err != nil {
		return answer, &driver.Error{Class: "AuthenticationError", Err: err}
	}
	var status int
	for attempt := range 4 {
		if answer, status, err = c.attempt(ctx, config, keys); err != nil || !answer.isTransient(status) {
			break
		}
		select {
		case <-time.After(retryablehttp.DefaultBackoff(250*time.Millisecond, 2*time.Second, attempt, nil)):
		case <-ctx.Done():
			return answer, ctx.Err()
		}
	}
	if err != nil {
		return answer, fmt.Errorf("cannot ask AWS for a login to redshift: %w", err)
	} else if status == http.StatusOK && answer.Password != "" {
		return answer, nil
	}
	cause := cmp.Or(strings.TrimSpace(answer.Code+" "+answer.Message), fmt.Sprint("status ", status))
	cause = redact.Replace(cause, map[string]string{keys.SessionToken: redact.Mask}) // a bad signature's message has it
	refusal := &driver.Error{Class: "AuthenticationError", Err: fmt.Errorf("AWS gave no login to redshift: %s", cause)}
	switch {
	case strings.Contains(answer.Code, "AccessDenied"):
		refusal.Class, refusal.Hint = "PermissionError", "allow "+c.service+":"+c.action
	case answer.isTransient(status):
		refusal.Class, refusal.Hint = "ThrottledError", "try again later"
	}
	return answer, refusal
}

func (a iamAnswer) isTransient(status int) bool {
	return strings.Contains(a.Code, "Throttling") || status == http.StatusTooManyRequests ||
		status >= http.StatusInternalServerError
}

func (c iamCall) attempt(
	ctx context.Context, config aws.Config, keys aws.Credentials,
) (answer iamAnswer, status int, _ error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint(config), strings.NewReader(c.body))
	if err != nil {
		return answer, 0, err
	}
	req.Header = c.header.Clone()
	sum := fmt.Sprintf("%x", sha256.Sum256([]byte(c.body)))
	if err := v4.NewSigner().SignHTTP(ctx, keys, req, sum, c.service, config.Region, time.Now()); err != nil {
		return answer, 0, err
	}
	resp, err := config.HTTPClient.Do(req)
	if err != nil {
		return answer, 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	var document struct {
		Parts []iamAnswer `xml:",any"` // the result or the error, and the request's ID
	}
	if json.Unmarshal(body, &answer) != nil && xml.Unmarshal(body, &document) == nil {
		for _, part := range document.Parts {
			answer = cmp.Or(answer, part)
		}
	}
	return answer, resp.StatusCode, err
}
