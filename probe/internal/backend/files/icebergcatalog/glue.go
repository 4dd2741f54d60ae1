package icebergcatalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/files/store"
	"driftline/probe/internal/driver"
)

// glue makes its three calls itself, since AWS's client for the service is among its largest.
type glue struct {
	signer       *awsSigner
	endpoint, id string
	// login reads the tables' files too, unless the storage options have another.
	login map[string]string
}

// awsOptions picks the settings that sign in to a catalog at AWS, such as profile or glue.access-key-id.
func awsOptions(params map[string]string) map[string]string {
	options := map[string]string{}
	for name, value := range params {
		if !strings.HasPrefix(name, storagePrefix) && !strings.HasPrefix(name, "s3.") && name != "token" &&
			!strings.Contains(strings.ToLower(name), "endpoint") {
			options[strings.TrimPrefix(name, "glue.")] = value
		}
	}
	return options
}

func openGlue(ctx context.Context, params map[string]string) (_ Catalog, err error) {
	g := glue{id: cmp.Or(params["database"], params["glue.id"]), login: awsOptions(params)}
	if region := params["host"]; region != "" && region != "default" {
		g.login["region"] = region
	}
	if g.signer, err = newAWSSigner(ctx, store.AWSLogin(g.login), "glue"); err != nil {
		return nil, err
	}
	region := g.signer.config.Region
	if !regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`).MatchString(region) {
		return nil, redact.Errorf("Glue is named by its region, as in glue://eu-west-1#sales.orders")
	}
	usual := "https://glue." + region + ".amazonaws.com"
	if strings.HasPrefix(region, "cn-") {
		usual += ".cn"
	}
	g.endpoint = cmp.Or(params["glue.endpoint"], params["endpoint"], os.Getenv("AWS_ENDPOINT_URL_GLUE"),
		aws.ToString(g.signer.config.BaseEndpoint), usual)
	// Even a refusal of this right shows that Glue is there, and knows the login.
	if _, err := g.call(ctx, "GetDatabases", glueRequest{MaxResults: 1}); err != nil && !isDenied(err) {
		return nil, err
	}
	return g, nil
}

func isDenied(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.kind == "AccessDeniedException"
}

type glueRequest struct {
	CatalogID                     string `json:"CatalogId,omitempty"`
	DatabaseName, Name, NextToken string `json:",omitempty"`
	MaxResults                    int    `json:",omitempty"`
}

type glueTable struct {
	Name       string
	Parameters map[string]string
}

// A glueAnswer is that of any of the calls.
type glueAnswer struct {
	Table                   *glueTable
	TableList, DatabaseList []glueTable
	NextToken               string
}

func (g glue) Load(ctx context.Context, database, name string, _ bool) (Table, error) {
	answer, err := g.call(ctx, "GetTable", glueRequest{DatabaseName: database, Name: name})
	switch {
	case isMissing(err):
		return Table{}, driver.Missing("Glue has no table %s.%s in %s", database, name, g.signer.config.Region)
	case err != nil:
		return Table{}, err
	case answer.Table == nil:
		return Table{}, redact.Errorf("Glue's answer has no table")
	}
	location := answer.Table.Parameters["metadata_location"]
	if !strings.EqualFold(answer.Table.Parameters["table_type"], "iceberg") || location == "" {
		return Table{}, redact.Errorf("%s.%s is not an Iceberg table; name its files by their s3:// URL",
			database, name)
	}
	return Table{MetadataLocation: location, Config: maps.Clone(g.login)}, nil
}

func (g glue) List(ctx context.Context, database string) (names []model.TableName, err error) {
	databases := []glueTable{{Name: database}}
	if database == "" {
		if databases, err = g.list(ctx, "GetDatabases", glueRequest{}); err != nil {
			return nil, err
		}
	}
	for _, database := range databases {
		tables, err := g.list(ctx, "GetTables", glueRequest{DatabaseName: database.Name})
		if err != nil && !isMissing(err) {
			return nil, err
		}
		for _, table := range tables {
			names = append(names, model.TableName{database.Name, table.Name})
		}
	}
	return names, nil
}

func (g glue) list(ctx context.Context, action string, request glueRequest) (all []glueTable, _ error) {
	for {
		page, err := g.call(ctx, action, request)
		if err != nil {
			return nil, err
		}
		driver.Heard(ctx)
		all = append(append(all, page.TableList...), page.DatabaseList...)
		switch page.NextToken {
		case "":
			return all, nil
		case request.NextToken:
			return nil, errSamePage
		}
		request.NextToken = page.NextToken
	}
}

// call tries again while Glue is busy, which it says with a 400.
func (g glue) call(ctx context.Context, action string, request glueRequest) (glueAnswer, error) {
	const shortestWait, longestWait = 200 * time.Millisecond, 2 * time.Second
	for wait := shortestWait; ; wait *= 2 {
		answer, err := g.callOnce(ctx, action, request)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || refused.kind != "ThrottlingException" && refused.status < 500 || wait > longestWait {
			return answer, err
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return answer, err
		}
	}
}

func (g glue) callOnce(ctx context.Context, action string, asked glueRequest) (answer glueAnswer, _ error) {
	asked.CatalogID = g.id
	body, _ := json.Marshal(asked)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.endpoint, bytes.NewReader(body))
	if err != nil {
		return answer, redact.Errorf("Glue's endpoint is not a valid URL")
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+action)
	token, err := g.signer.sign(request, body)
	if err != nil {
		return answer, err
	}
	response, err := g.signer.config.HTTPClient.Do(request)
	if err != nil {
		return answer, store.Unanswered(err)
	}
	if body, err = readBody(response); err != nil {
		return answer, err
	} else if response.StatusCode == http.StatusOK {
		err = decode(body, &answer)
		return answer, err
	}
	var fault struct {
		Kind    string `json:"__type"`
		Message string
	}
	_ = decode(body, &fault) // any other page may repeat the request, so it is left out
	kind := fault.Kind[strings.LastIndex(fault.Kind, "#")+1:]
	return answer, &refusal{response.StatusCode, hide(kind, token), hide(fault.Message, token)}
}
