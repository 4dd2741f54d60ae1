// Package icebergcatalog finds Iceberg tables by name, in a REST catalog or in Glue. It only reads.
package icebergcatalog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/backend/awsauth"
	"driftline/probe/internal/backend/files/store"
)

// A Catalog is safe for concurrent use. A table's name is its namespace, with dots between the levels, and its own.
type Catalog interface {
	// Load asks for credentials to the table's files too, if withFiles is set.
	Load(ctx context.Context, namespace, name string, withFiles bool) (Table, error)
	// List names the tables of a namespace, or with "" of all. A namespace that does not exist has none.
	List(ctx context.Context, namespace string) ([]model.TableName, error)
}

// A Table is what a catalog holds of one.
type Table struct {
	// Metadata is empty if the catalog has only the location of its file.
	Metadata         json.RawMessage
	MetadataLocation string `json:"metadata-location"`
	// Config has storage options for all the table's files, and Credentials for those under some prefixes.
	Config      map[string]string
	Credentials []struct {
		Prefix string
		Config map[string]string
	} `json:"storage-credentials"`
}

// Open connects to the catalog that a connection leads to.
func Open(ctx context.Context, connection model.Connection) (Catalog, error) {
	if connection.Engine == model.Glue {
		return openGlue(ctx, connection.Params)
	}
	return openREST(ctx, connection.Params)
}

// storagePrefix starts the name of each storage option among a connection's settings.
const storagePrefix = "storage."

// StorageOptions picks from a connection's settings those that are for the tables' files.
func StorageOptions(params map[string]string) map[string]string {
	options := onlyStorage(params)
	for name, value := range params {
		if option, ok := strings.CutPrefix(name, storagePrefix); ok {
			options[option] = value
		}
	}
	return options
}

// onlyStorage picks by Iceberg's names, so that a catalog's own token never goes to a store.
func onlyStorage(properties map[string]string) map[string]string {
	options := map[string]string{}
	for name, value := range properties {
		group, _, _ := strings.Cut(name, ".")
		if slices.Contains([]string{"s3", "gcs", "adls", "client"}, group) {
			options[name] = value
		}
	}
	return options
}

// readBody bounds an answer, which may hold all of a table's metadata.
func readBody(response *http.Response) ([]byte, error) {
	const mostBytes = 1 << 30
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, mostBytes))
	if err != nil {
		return nil, redact.Errorf("the catalog's answer was cut short: %w", store.Unanswered(err))
	}
	return body, nil
}

// decode keeps a blank page, or a proxy's, from passing for an empty list.
func decode(body []byte, into any) error {
	if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) || json.Unmarshal(body, into) != nil {
		return redact.Errorf("the catalog's answer is blank, damaged or not JSON; check its address")
	}
	return nil
}

// An awsSigner signs the requests to one of AWS's services.
type awsSigner struct {
	config  aws.Config
	service string
}

func newAWSSigner(ctx context.Context, login awsauth.Settings, service string) (*awsSigner, error) {
	cfg, err := awsauth.Load(ctx, login)
	if err != nil {
		return nil, store.Unanswered(err)
	} else if awsauth.IsAnonymous(cfg) {
		return nil, awsauth.ErrNoCredentials
	}
	return &awsSigner{cfg, service}, nil
}

// sign returns the session's token, which an answer may repeat.
func (s *awsSigner) sign(request *http.Request, body []byte) (token string, _ error) {
	keys, err := s.config.Credentials.Retrieve(request.Context())
	if err != nil {
		return "", store.Unanswered(err)
	}
	sum := sha256.Sum256(body)
	return keys.SessionToken, v4.NewSigner().SignHTTP(request.Context(), keys, request, hex.EncodeToString(sum[:]),
		s.service, s.config.Region, time.Now())
}

// hide takes a token out of a catalog's words.
func hide(message, token string) string {
	return redact.OneLine(redact.URLs(redact.Replace(message, map[string]string{token: redact.Mask})))
}
