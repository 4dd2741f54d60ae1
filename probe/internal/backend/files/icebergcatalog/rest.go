package icebergcatalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/oauth2"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
)

// rest is a catalog that follows Iceberg's REST specification.
type rest struct {
	base string
	// properties are the source's, over the catalog's defaults and under its overrides.
	properties map[string]string
	// vended are the storage options that the catalog gives for all its tables.
	vended map[string]string
	tokens oauth2.TokenSource
	signer *awsSigner
}

func openREST(ctx context.Context, params map[string]string) (Catalog, error) {
	address := url.URL{Scheme: cmp.Or(params["protocol"], "https"), Host: params["host"], Path: params["database"]}
	if params["port"] != "" {
		address.Host = net.JoinHostPort(params["host"], params["port"])
	}
	c := &rest{base: strings.TrimSuffix(strings.TrimSuffix(address.String(), "/"), "/v1") + "/v1/", properties: params}
	if err := c.signIn(ctx); err != nil {
		return nil, err
	}
	query := url.Values{}
	if warehouse := params["warehouse"]; warehouse != "" {
		query.Set("warehouse", warehouse)
	}
	var config struct{ Defaults, Overrides map[string]string }
	if err := c.get(ctx, "config", query, nil, &config); err != nil {
		return nil, err
	}
	c.properties, c.vended = map[string]string{}, onlyStorage(config.Defaults)
	for _, layer := range []map[string]string{config.Defaults, params, config.Overrides} {
		maps.Copy(c.properties, layer)
	}
	maps.Copy(c.vended, onlyStorage(config.Overrides))
	if prefix := strings.Trim(c.properties["prefix"], "/"); prefix != "" { // which comes encoded
		c.base += prefix + "/"
	}
	return c, nil
}

// escape also encodes a plus sign, which some catalogs would read as a space.
func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), "+", "%20") }

// levels joins a namespace's levels as the catalog wants them.
func (c *rest) levels(namespace string) string {
	separator, err := url.PathUnescape(c.properties["namespace-separator"])
	if err != nil || separator == "" {
		separator = "\x1f"
	}
	return strings.ReplaceAll(namespace, ".", separator)
}

func (c *rest) tablesPath(namespace string) string {
	return "namespaces/" + escape(c.levels(namespace)) + "/tables"
}

const delegation = "X-Iceberg-Access-Delegation"

func (c *rest) Load(ctx context.Context, namespace, name string, withFiles bool) (table Table, _ error) {
	header := http.Header{}
	if withFiles { // which takes the right to read rows, and a schema does not
		header.Set(delegation, "vended-credentials")
	}
	err := c.get(ctx, c.tablesPath(namespace)+"/"+escape(name), nil, header, &table)
	switch {
	case isMissing(err):
		return table, driver.Missing("the catalog has no table %s.%s", namespace, name)
	case err == nil && table.Metadata == nil:
		return table, redact.Errorf("the catalog's answer has no metadata")
	}
	own := onlyStorage(table.Config)
	table.Config = maps.Clone(c.vended)
	maps.Copy(table.Config, own)
	return table, err
}

// A restPage is a part of either list.
type restPage struct {
	Namespaces  [][]string
	Identifiers []struct{ Name string }
	Next        string `json:"next-page-token"`
}

func (c *rest) list(ctx context.Context, path string, query url.Values) (all restPage, _ error) {
	query.Set("pageSize", cmp.Or(c.properties["rest-page-size"], "1000"))
	for token := ""; ; {
		query.Set("pageToken", token) // even an empty one, to say that pages are welcome
		var page restPage
		if err := c.get(ctx, path, query, nil, &page); err != nil && token != "" {
			// Only the first page can say that there is nothing to list, so the refusal is not wrapped.
			return all, redact.Errorf("the catalog's list was cut short: %s", err.Error())
		} else if err != nil {
			return all, err
		}
		all.Namespaces = append(all.Namespaces, page.Namespaces...)
		all.Identifiers = append(all.Identifiers, page.Identifiers...)
		switch page.Next {
		case "":
			return all, nil
		case token:
			return all, errSamePage
		}
		token = page.Next
		driver.Heard(ctx)
	}
}

var errSamePage = redact.Errorf("the catalog sent the same page twice")

func (c *rest) List(ctx context.Context, namespace string) (names []model.TableName, err error) {
	namespaces := []string{namespace}
	if namespace == "" {
		if namespaces, err = c.namespacesUnder(ctx, ""); err != nil {
			return nil, err
		}
	}
	for _, namespace := range namespaces {
		listed, err := c.list(ctx, c.tablesPath(namespace), url.Values{})
		if err != nil && !isMissing(err) {
			return nil, err
		}
		for _, table := range listed.Identifiers {
			names = append(names, model.TableName{namespace, table.Name})
		}
		driver.Heard(ctx)
	}
	return names, nil
}

func (c *rest) namespacesUnder(ctx context.Context, parent string) (all []string, _ error) {
	query := url.Values{}
	if parent != "" {
		query.Set("parent", c.levels(parent))
	}
	listed, err := c.list(ctx, "namespaces", query)
	if refused, ok := errors.AsType[*refusal](err); ok && parent != "" && refused.status == http.StatusBadRequest {
		return nil, nil // the catalog has only one level
	} else if err != nil {
		return nil, err
	}
	driver.Heard(ctx)
	for _, levels := range listed.Namespaces {
		namespace := strings.Join(levels, ".")
		if namespace == "" || parent != "" && !strings.HasPrefix(namespace, parent+".") {
			continue // such a catalog may ignore the parent
		}
		inner, err := c.namespacesUnder(ctx, namespace)
		if err != nil {
			return nil, err
		}
		all = append(append(all, namespace), inner...)
	}
	return all, nil
}

func (c *rest) get(ctx context.Context, path string, query url.Values, header http.Header, into any) error {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.base+path, nil)
	if err != nil {
		return redact.Errorf("the catalog's address or prefix is not valid")
	}
	maps.Copy(request.Header, header)
	request.Header.Set("User-Agent", "driftline")
	for property, value := range c.properties {
		if name, ok := strings.CutPrefix(property, "header."); ok {
			request.Header.Set(name, value)
		}
	}
	if request.Header.Get(delegation) == "none" {
		request.Header.Del(delegation)
	}
	token, err := c.authorize(request)
	if err != nil {
		return err
	}
	response, err := store.Client().Do(request)
	if err != nil {
		return store.Unanswered(err)
	}
	body, err := readBody(response)
	if err != nil {
		return err
	} else if response.StatusCode == http.StatusOK {
		return decode(body, into)
	}
	var answer struct {
		Error struct{ Type, Message string }
	}
	_ = decode(body, &answer) // any other page may repeat the request, so it is left out
	return &refusal{response.StatusCode, hide(answer.Error.Type, token), hide(answer.Error.Message, token)}
}

// A refusal is a catalog's answer other than 200.
type refusal struct {
	status        int
	kind, message string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("the catalog answered %d %s", r.status, cmp.Or(r.kind, http.StatusText(r.status)))
	if r.message != "" {
		text += ": " + r.message
	}
	if r.isOfLogin() {
		text += "; its token or credential is missing, wrong or expired"
	}
	return text
}

// WithoutValues implements [redact.Error]. A catalog holds no rows.
func (r *refusal) WithoutValues() string { return r.Error() }

func (r *refusal) isOfLogin() bool {
	const authenticationTimeout = 419
	return r.status == http.StatusUnauthorized || r.status == authenticationTimeout
}

func (r *refusal) Is(target error) bool {
	return target == fs.ErrPermission && (r.isOfLogin() || r.status == http.StatusForbidden ||
		r.kind == "AccessDeniedException")
}

// isMissing goes by the error's type, since a wrong address or warehouse is a 404 too.
func isMissing(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && slices.Contains([]string{
		"NoSuchTableException", "NoSuchIcebergTableException", "NoSuchNamespaceException", "EntityNotFoundException",
	}, refused.kind)
}
