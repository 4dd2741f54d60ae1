package sourceblock

import (
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
)

var fileFormats = []model.Format{
	model.FormatCSV, model.FormatParquet, model.FormatJSON, model.FormatNDJSON, model.FormatArrow, model.FormatAvro,
	model.FormatExcel,
}

func fileFields(b *builder) form.Fields {
	options := form.Type[map[string]any]{Schema: jsonschema.Schema{Type: "object"}, Read: readOptions}
	return form.Fields{
		form.Bind("path", notEmpty(), &b.location, "A file, folder, glob or URL. "+
			"A relative path starts from the working folder.").Required(),
		form.Bind("format", orReference(form.Word(fileFormats...)), &b.Format, "Without it, the suffix decides, "+
			"and an unknown suffix means csv."),
		form.On("options", options, func(options map[string]any) { b.Options = options }, "Options of the reader, "+
			"such as separator or sheet_name."),
	}
}

func readOptions(c form.Cursor) map[string]any {
	options := map[string]any{}
	for _, entry := range form.Entries(form.Type[any]{Read: readOption}).Read(c) {
		options[entry.Key] = entry.Value
	}
	return options
}

func readOption(c form.Cursor) any {
	switch data := c.Data.(type) {
	case yaml11.Map:
		return readOptions(c)
	case yaml11.List:
		return form.List(form.Type[any]{Read: readOption}).Read(c)
	case yaml11.Date:
		return string(data)
	case *big.Int:
		c.Fail("is too large a number")
	}
	return c.Data
}

func finishFile(b *builder, c form.Cursor) {
	if at := c.Key("options").Key("storage_options"); at.IsSet() {
		for name, value := range readOptions(at) {
			if value != nil {
				b.setParam(name, fmt.Sprint(value))
			}
		}
	}
	delete(b.Options, "storage_options")
	b.refuseConnectionString(c.Key("path"))
	b.setPath()
	if b.Format != "" {
		return
	}
	if engine := engineBySuffix(b.Paths[0]); engine != "" {
		c.Key("path").Fail("names a database, not a file of rows; write %s", map[model.Engine]string{
			model.SQLite: "type: database, with uri: sqlite://PATH and a table",
			model.DuckDB: "type: duckdb, with database: PATH and a table",
		}[engine])
		return
	}
	var err error
	if b.Format, _, err = formatOf(b.Paths[0]); err != nil {
		c.Key("path").Fail("%v; set format, or narrow it with a glob", err)
	}
}

const (
	stateDoc   = "The state to read. Without it, the latest."
	storageDoc = "Settings and credentials of the object store. They are never printed."
)

func deltaFields(b *builder) form.Fields {
	b.Format = model.FormatDelta
	return form.Fields{
		form.Bind("table_uri", notEmpty(), &b.location, "The table's folder or URL.").Required(),
		option(b, "version", form.Integer(0), stateDoc),
		option(b, "partition_time_zone", notEmpty(), "The zone of the writer, for partitions by a timestamp "+
			"that the log gives with none. Without it, UTC."),
		b.params("storage_options", "", storageDoc),
	}
}

// params declares a map of settings of the connection, whose names get a prefix.
func (b *builder) params(key, prefix, doc string) form.Field {
	return form.On(key, form.Entries(form.Text()), func(entries []form.Entry[string]) {
		for _, entry := range entries {
			b.setParam(prefix+entry.Key, entry.Value)
		}
	}, doc)
}

func finishLake(b *builder, c form.Cursor) {
	b.refuseConnectionString(c.Key("table_uri"))
	b.setPath()
}

// refuseConnectionString keeps a mistyped URL from being printed as the name of a missing file.
func (b *builder) refuseConnectionString(c form.Cursor) {
	if _, _, isURL := cutScheme(b.location); !isURL && b.env.isConnectionString(b.location) {
		c.Fail("names no file, and looks like a server's address with a password; a server is named by a URL")
	}
}

// setPath makes the location the source's path, and a URL's store its connection.
func (b *builder) setPath() {
	scheme, rest, isURL := cutScheme(b.location)
	switch {
	case !isURL:
		b.Paths = []string{b.localPath(b.location)}
	case scheme == "file":
		b.Paths = []string{b.localPath(unescapePath(rest))}
	default:
		b.Paths = []string{SetStore(b.Connection.Params, b.location)}
	}
}

// SetStore adds a URL's store to a connection's settings, and returns the URL to read.
// Azure's SAS token is taken off it, since that signs every path below too.
func SetStore(params map[string]string, url string) string {
	scheme, _, _ := cutScheme(url)
	_, public, _ := strings.Cut(model.PublicPath(url), "://")
	authority, _, _ := strings.Cut(public, "/")
	params["host"] = scheme + "://" + authority
	isAzure := slices.Contains(strings.Fields("abfss abfs wasbs wasb az azure"), scheme)
	if path, token, _ := strings.Cut(url, "?"); isAzure && strings.Contains(token, "sig=") {
		params["azure_storage_sas_token"] = token
		return path
	}
	return url
}

// unescapePath decodes a path from a URI. A stray percent sign stands for itself.
func unescapePath(path string) string {
	if decoded, err := url.PathUnescape(path); err == nil {
		return decoded
	}
	return path
}
