package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"driftline/model/redact"
)

var azureOptions = vocabulary{
	prefixes: []string{"azure_storage_", "azure_", "adls_"},
	logins: []string{
		"account_key access_key master_key key auth_shared_key_account_key", "sas_token sas_key sas",
		"connection_string", "bearer_token token", "client_secret", "skip_signature anonymous anon",
	},
	others: []string{
		"account_name account auth_shared_key_account_name", "endpoint endpoint_url", "client_id",
		"tenant_id authority_id", "use_azure_cli",
	},
}

// azureDomains may be sent a login. A table's files could name any other host.
var azureDomains = []string{
	"core.windows.net", "core.usgovcloudapi.net", "core.chinacloudapi.cn", "fabric.microsoft.com",
}

// cutAzureAccount splits an option that Iceberg gives for one account, as in adls.sas-token.HOST.
func cutAzureAccount(option string) (general, account string) {
	for _, general := range []string{"adls.sas-token", "adls.connection-string"} {
		if host, ok := strings.CutPrefix(option, general+"."); ok {
			account, _, _ = strings.Cut(host, ".")
			return general, account
		}
	}
	return option, ""
}

func forAzureAccount(options map[string]string, account string) map[string]string {
	chosen := maps.Clone(options)
	for option, value := range options {
		if general, only := cutAzureAccount(option); only == account {
			chosen[general] = value
		}
	}
	return chosen
}

// azureSettings gathers what is known of an account, which is unnamed in az://container.
func azureSettings(account string, own, vended map[string]string) settings {
	s := azureOptions.settingsOf(forAzureAccount(own, account), forAzureAccount(vended, account))
	s.takeConnectionString()
	s["account_name"] = cmp.Or(account, s["account_name"])

	variables := map[string]string{}
	for _, variable := range os.Environ() {
		if name, value, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_STORAGE_") && value != "" {
			variables[name] = value
		}
	}
	ambient := azureOptions.settingsOf(variables, nil)
	ambient.takeConnectionString()
	if named := ambient["account_name"]; named != "" && named != cmp.Or(s["account_name"], named) {
		return s // the variables are another account's
	}
	return azureOptions.settingsOf(withoutEmpty(s), ambient)
}

func withoutEmpty(s settings) settings {
	maps.DeleteFunc(s, func(_, value string) bool { return value == "" })
	return s
}

// takeConnectionString replaces a connection string with the options that it stands for.
func (s settings) takeConnectionString() {
	text := s["connection_string"]
	delete(s, "connection_string")
	if strings.HasPrefix(text, "http") { // Iceberg's is an endpoint
		text = "BlobEndpoint=" + text
	}
	parts := map[string]string{}
	for part := range strings.SplitSeq(text, ";") {
		name, value, _ := strings.Cut(strings.TrimSpace(part), "=")
		parts[strings.ToLower(name)] = value
	}
	if parts["endpointsuffix"] != "" && parts["blobendpoint"] == "" {
		parts["blobendpoint"] = parts["accountname"] + ".blob." + parts["endpointsuffix"]
	}
	for name, part := range map[string]string{
		"account_name": "accountname", "account_key": "accountkey", "sas_token": "sharedaccesssignature",
		"endpoint": "blobendpoint",
	} {
		s[name] = cmp.Or(s[name], parts[part])
	}
	withoutEmpty(s)
}

func openAzure(ctx context.Context, authority string, own, vended map[string]string) (bucket, error) {
	name, host, _ := strings.Cut(authority, "@")
	account, rest, _ := strings.Cut(strings.ToLower(host), ".")
	_, domain, _ := strings.Cut(rest, ".")
	s := azureSettings(account, own, vended)
	domain = cmp.Or(domain, azureDomains[0])
	isAccount := regexp.MustCompile(`^[a-z0-9-]+$`).MatchString(s["account_name"])
	if s["endpoint"] == "" && (!isAccount || !slices.Contains(azureDomains, domain)) {
		return nil, redact.Errorf("name the storage account, " +
			"as in abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, " +
			"or set azure_storage_endpoint in storage_options")
	}
	endpoint, err := endpointURL(cmp.Or(s["endpoint"], s["account_name"]+".blob."+domain))
	if err != nil {
		return nil, err
	}
	return s.signInToAzure(ctx, endpoint+"/"+url.PathEscape(name))
}

func azureClientOptions() azcore.ClientOptions {
	return azcore.ClientOptions{
		Transport: &http.Client{Transport: transport()},
		Retry: policy.RetryOptions{
			MaxRetries: mostAttempts - 1, RetryDelay: shortestWait, MaxRetryDelay: longestWait,
		},
		Telemetry: policy.TelemetryOptions{Disabled: true},
	}
}

func (s settings) signInToAzure(ctx context.Context, address string) (c azureContainer, err error) {
	options := &container.ClientOptions{ClientOptions: azureClientOptions()}
	var identity azcore.TokenCredential
	switch {
	case s.isOn("skip_signature"):
	case s["account_key"] != "":
		key, err := container.NewSharedKeyCredential(s["account_name"], s["account_key"])
		if err != nil {
			return c, redact.Errorf("the Azure account key is not base64, so it may have been cut short")
		}
		c.client, err = container.NewClientWithSharedKeyCredential(address, key, options)
		return c, err
	case s["sas_token"] != "":
		query, err := url.ParseQuery(strings.ReplaceAll(strings.TrimPrefix(s["sas_token"], "?"), "+", "%2B"))
		if err != nil || !query.Has("sig") {
			return c, redact.Errorf("the SAS token is not whole; it is a query such as sv=...&sig=...")
		}
		c.client, err = container.NewClientWithNoCredential(address+"?"+query.Encode(), options)
		return c, err
	case s["bearer_token"] != "":
		identity = givenToken(s["bearer_token"])
	default:
		if identity, err = s.azureIdentity(ctx); err != nil {
			return c, err
		}
	}
	if identity != nil {
		c.client, err = container.NewClient(address, identity, options)
		return c, err
	}
	c.signIn = "no Azure credentials were found, so run az login, or set them in storage_options"
	c.client, err = container.NewClientWithNoCredential(address, options)
	return c, err
}

type givenToken string

func (t givenToken) GetToken(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return azcore.AccessToken{Token: string(t), ExpiresOn: time.Now().Add(time.Hour)}, nil
}

// A signedIn is an identity with its first token, since the az command takes a second to give one.
type signedIn struct {
	identity azcore.TokenCredential
	first    azcore.AccessToken
}

func (s signedIn) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	if time.Until(s.first.ExpiresOn) > 5*time.Minute && options.Claims == "" && options.TenantID == "" {
		return s.first, nil
	}
	token, err := s.identity.GetToken(ctx, options)
	if err != nil {
		return token, azureLoginError(err)
	}
	return token, nil
}

var azureLogins memo[azcore.TokenCredential]

// azureIdentity signs in as a service principal, or else as Azure's own tools would. It is nil if none is set up.
func (s settings) azureIdentity(ctx context.Context) (azcore.TokenCredential, error) {
	key := fmt.Sprintf("%q %q %q %q", s["tenant_id"], s["client_id"], s["client_secret"], os.Environ())
	return azureLogins.get(key, func() (_ azcore.TokenCredential, err error) {
		var login signedIn
		if s["client_secret"] != "" {
			login.identity, err = azidentity.NewClientSecretCredential(
				s["tenant_id"], s["client_id"], s["client_secret"],
				&azidentity.ClientSecretCredentialOptions{ClientOptions: azureClientOptions()})
		} else {
			login.identity, err = azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
				ClientOptions: azureClientOptions(), TenantID: s["tenant_id"],
			})
		}
		if err != nil {
			return nil, redact.Errorf("the Azure login: %s", redact.OneLine(err.Error()))
		}
		login.first, err = login.identity.GetToken(ctx,
			policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}})
		_, isRefused := errors.AsType[*azidentity.AuthenticationFailedError](err)
		switch {
		case err == nil:
			return login, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		// The client takes an expired login of the az command for none, but passes on Entra's code.
		case isRefused || s["client_secret"] != "" || strings.Contains(err.Error(), "AADSTS"):
			return nil, azureLoginError(err)
		}
		return nil, nil
	})
}

// azureLoginError keeps only Entra's own sentence, since the client's message holds whole responses.
func azureLoginError(err error) error {
	cause := regexp.MustCompile(`AADSTS\d+: [^.\n"]*`).FindString(err.Error())
	return classed{
		redact.Errorf("the Azure login failed, and may have expired: %s", cmp.Or(cause, "no token was given")),
		fs.ErrPermission,
	}
}
