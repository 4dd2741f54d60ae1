package odcsyaml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/hidden"
	"driftline/model"
)

var formats = map[string]model.Format{
	"csv": model.FormatCSV, "tsv": model.FormatCSV, "parquet": model.FormatParquet, "json": model.FormatJSON,
	"ndjson": model.FormatNDJSON, "jsonl": model.FormatNDJSON, "avro": model.FormatAvro, "arrow": model.FormatArrow,
	"xlsx": model.FormatExcel, "excel": model.FormatExcel, "delta": model.FormatDelta, "iceberg": model.FormatIceberg,
}

// storeSchemes are those that each type of server may name, so that a contract leads nowhere but to its server.
var storeSchemes = map[string][]string{
	"local": {"", "file"}, "s3": {"s3", "s3a"}, "gcs": {"gs", "gcs", "s3"}, "azure": {"az", "azure", "abfs", "abfss"},
}

// storeVariables has the variable of each setting of a store, after DATACONTRACT_.
var storeVariables = map[string]map[string]string{
	"s3": {
		"aws_access_key_id": "S3_ACCESS_KEY_ID", "aws_secret_access_key": "S3_SECRET_ACCESS_KEY",
		"aws_session_token": "S3_SESSION_TOKEN", "aws_region": "S3_REGION",
	},
	"gcs": {"aws_access_key_id": "GCS_KEY_ID", "aws_secret_access_key": "GCS_SECRET"},
	"azure": {
		"azure_storage_connection_string": "AZURE_CONNECTION_STRING", "azure_tenant_id": "AZURE_TENANT_ID",
		"azure_storage_account_key": "AZURE_STORAGE_ACCOUNT_KEY", "azure_client_id": "AZURE_CLIENT_ID",
		"azure_client_secret": "AZURE_CLIENT_SECRET",
	},
}

var namePlaceholder = regexp.MustCompile(`\$?\{(?:model|object|table)\}`)

// A store is a server of files.
type store struct {
	*serverReader
	location                    string
	format, delimiter, encoding string
	params                      map[string]string
	options                     map[string]any
}

func (s *serverReader) files(kind string) func(name, physicalName string) ([]model.Source, error) {
	key := "location"
	if kind == "local" {
		key = "path"
	}
	at := store{
		serverReader: s, location: s.require(key), format: strings.ToLower(s.get("format")),
		delimiter: s.get("delimiter"), encoding: s.get("encoding"),
		params: map[string]string{}, options: readerOptions(s.field),
	}
	for param, variable := range storeVariables[kind] {
		setIfGiven(at.params, param, os.Getenv("DATACONTRACT_"+variable))
	}
	at.location = accountFirst.ReplaceAllString(at.location, "$1://$3@$2")
	scheme, rest, isURL := strings.Cut(at.location, "://")
	if !isURL {
		scheme = ""
	}
	switch endpoint := s.get("endpointUrl"); {
	case at.location != "" && !slices.Contains(storeSchemes[kind], strings.ToLower(scheme)):
		if kind == "local" {
			s.key(key).fail("must be a path on this machine, since the server's type is local")
		} else {
			s.key(key).fail("must start with %s://", storeSchemes[kind][0])
		}
	case kind == "gcs" && (len(at.params) > 0 || scheme == "s3"): // such keys are for Google's copy of the S3 protocol
		at.location, at.params["aws_endpoint_url"] = "s3://"+rest, cmp.Or(endpoint, "https://storage.googleapis.com")
	case kind == "s3" && endpoint != "":
		at.params["aws_endpoint_url"] = endpoint
	case endpoint != "" && kind != "local": // another server than the one that is meant would be read
		s.key("endpointUrl").fail("is only for S3, and for GCS with DATACONTRACT_GCS_KEY_ID; remove it, and set %s",
			map[string]string{
				"gcs": "STORAGE_EMULATOR_HOST", "azure": "BlobEndpoint in DATACONTRACT_AZURE_CONNECTION_STRING",
			}[kind])
	}
	return at.places
}

// accountFirst is how the standard's examples spell a place in Azure: az://ACCOUNT.blob.core.windows.net/CONTAINER.
var accountFirst = regexp.MustCompile(`^(az|azure|abfss?)://([^/@.]+\.(?:blob|dfs)\.[^/@]+)/([^/]+)`)

func (s store) places(name, physicalName string) (places []model.Source, _ error) {
	if s.format != "" && formats[s.format] == "" {
		return nil, fmt.Errorf("driftline cannot read files of the format %s", s.format)
	}
	hasName := namePlaceholder.MatchString(s.location)
	for _, name := range slices.Compact([]string{cmp.Or(physicalName, name), name}) {
		if hasName && (strings.Contains(name, ":") || !fs.ValidPath(name)) {
			return nil, errors.New("its name would lead out of the server's location")
		}
		source, err := s.source(namePlaceholder.ReplaceAllLiteralString(s.location, name))
		if err != nil {
			return nil, err
		}
		if source.Format == model.FormatExcel && !hasName && physicalName != "" {
			source.Options["sheet_name"] = physicalName
		}
		if places = append(places, source); !hasName {
			break
		}
	}
	addOptions(places, s.options)
	return places, nil
}

func (s store) source(location string) (model.Source, error) {
	if !strings.Contains(location, "://") {
		location = s.localPath(location)
	}
	source, err := sourceblock.Files(location, formats[s.format])
	if err != nil {
		return source, err
	}
	if len(s.params) > 0 {
		maps.Copy(source.Connection.Params, s.params)
	}
	source.Connection.Hidden, source.Options = hidden.In(source, s.uses), map[string]any{}
	switch source.Format {
	case model.FormatJSON:
		if s.delimiter == "new_line" || s.delimiter != "array" && holdsLines(source.Paths[0]) {
			source.Format = model.FormatNDJSON
		}
	case model.FormatCSV:
		source.Options["drop_empty_rows"] = false // a row of NULLs is just what a rule looks for
		if separator := strings.ReplaceAll(s.delimiter, `\t`, "\t"); len(separator) == 1 {
			source.Options["separator"] = separator
		}
		if s.encoding != "" {
			source.Options["encoding"] = s.encoding
		}
	}
	if (source.Format == model.FormatCSV || source.Format == model.FormatParquet) && strings.Contains(location, "*") {
		source.Options["hive_partitioning"] = true // as datacontract-cli reads them
	}
	return source, nil
}

func firstMatch(glob string) (path string) {
	base, pattern := doublestar.SplitPattern(filepath.ToSlash(glob))
	_ = doublestar.GlobWalk(os.DirFS(base), pattern, func(name string, _ fs.DirEntry) error {
		path = filepath.Join(base, name)
		return fs.SkipAll
	}, doublestar.WithFilesOnly())
	return path
}

// holdsLines tells JSON with a record on each line from one document, since the standard has one name for both.
func holdsLines(path string) bool {
	if strings.Contains(path, ".ndjson") || strings.Contains(path, ".jsonl") {
		return true
	}
	const enough = 1 << 20
	head := headOf(cmp.Or(firstMatch(path), path), enough)
	line, _, _ := bytes.Cut(bytes.TrimLeft(head, "\uFEFF \t\r\n"), []byte("\n"))
	return bytes.HasPrefix(line, []byte("{")) && bytes.HasSuffix(bytes.TrimSpace(line), []byte("}"))
}

// headOf reads the start of a regular file. It is empty for any other, such as a pipe, which reading would use up.
func headOf(path string, size int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, size))
	return head
}
