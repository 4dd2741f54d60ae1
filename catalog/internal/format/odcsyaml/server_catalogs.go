package odcsyaml

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"os"
	"regexp"
	"strings"

	"driftline/catalog/internal/hidden"
	"driftline/model"
)

// catalogLogin has the settings by which a REST catalog is signed in to.
var catalogLogin = []setting{
	{"token", "", "TOKEN"}, {"credential", "", "CREDENTIAL"}, {"rest.signing-name", "", "SIGNING_NAME"},
}

var (
	awsRegion  = regexp.MustCompile(`^[a-z0-9-]*$`)
	awsCatalog = regexp.MustCompile(`^(s3tables|glue)\.([a-z0-9-]+)\.amazonaws\.com$`)
)

// catalog reads a server whose tables are Iceberg's, found by name.
func (s *serverReader) catalog(engine model.Engine) func(name, physicalName string) ([]model.Source, error) {
	params, namespace := map[string]string{}, ""
	if engine == model.Glue {
		namespace = s.glue(params)
	} else {
		namespace = s.restCatalog(params)
	}
	for param, variable := range storeVariables["s3"] {
		value := os.Getenv("DATACONTRACT_" + variable)
		setIfGiven(params, "storage."+param, value)
		if engine == model.Glue || params["rest.signing-name"] != "" { // which take the same login as the files
			setIfGiven(params, param, value)
		}
	}
	return func(name, physicalName string) ([]model.Source, error) {
		table := model.TableName{namespace, cmp.Or(physicalName, name)}
		if dot := strings.LastIndex(table[1], "."); namespace == "" && dot > 0 {
			table = model.TableName{table[1][:dot], table[1][dot+1:]}
		}
		if table[0] == "" {
			return nil, errors.New("it is in no namespace; give its server one")
		}
		source := model.Source{Connection: model.Connection{Engine: engine, Params: params}, Table: table}
		source.Connection.Hidden = hidden.In(source, s.uses)
		return []model.Source{source}, nil
	}
}

func setIfGiven(params map[string]string, name, value string) {
	if value != "" {
		params[name] = value
	}
}

// restCatalog fills in the settings of a server of type iceberg, and returns its namespace.
func (s *serverReader) restCatalog(params map[string]string) (namespace string) {
	overridden := func(key, variable string) string {
		if value := os.Getenv(variableOf(model.Iceberg, variable)); value != "" {
			return value
		}
		return s.get(key)
	}
	// A setting after a "?" could send the credentials on to another host.
	address, err := url.Parse(overridden("catalogUrl", "CATALOG_URL"))
	if err != nil || address.Scheme != "https" && address.Scheme != "http" || address.Hostname() == "" ||
		address.User != nil || address.RawQuery != "" {
		s.key("catalogUrl").fail("must be a REST catalog's URL with no user or settings, such as https://HOST/api")
		return ""
	}
	params["protocol"], params["host"] = address.Scheme, address.Hostname()
	setIfGiven(params, "port", address.Port())
	setIfGiven(params, "database", strings.Trim(address.Path, "/"))
	setIfGiven(params, "warehouse", overridden("warehouse", "WAREHOUSE"))
	if m := awsCatalog.FindStringSubmatch(params["host"]); m != nil {
		params["rest.signing-name"], params["rest.signing-region"] = m[1], m[2]
	}
	for _, login := range catalogLogin {
		setIfGiven(params, login.param, os.Getenv(variableOf(model.Iceberg, login.variable)))
	}
	if params["rest.signing-name"] != "" {
		params["rest.sigv4-enabled"] = "true"
	}
	return overridden("namespace", "NAMESPACE")
}

// ownAccount stands for the account of whoever signs in, since the standard requires that one be named.
const ownAccount = "default"

// glue fills in the settings of a server of type glue, and returns its database.
func (s *serverReader) glue(params map[string]string) (database string) {
	region := cmp.Or(s.get("region"), s.custom("region"), os.Getenv("DATACONTRACT_S3_REGION"))
	if !awsRegion.MatchString(region) { // which becomes part of a host's name
		s.key("region").fail("must be a region such as eu-west-1")
	}
	params["host"] = cmp.Or(region, "default")
	account, inner, hasInner := strings.Cut(s.get("account"), ":")
	if account = strings.ReplaceAll(account, "-", ""); hasInner { // as in the standard's 1234-5678-9012
		account += ":" + inner
	}
	if account != ownAccount {
		setIfGiven(params, "database", account)
	}
	return s.require("database")
}

// catalogURL spells the address of a REST catalog.
func catalogURL(params map[string]string) string {
	host := params["host"]
	if params["port"] != "" {
		host = net.JoinHostPort(host, params["port"])
	}
	return strings.TrimSuffix(cmp.Or(params["protocol"], "https")+"://"+host+"/"+params["database"], "/")
}
