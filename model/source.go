package model

import (
	"encoding/json"
	"fmt"
	"strings"

	"driftline/model/redact"
)

// A Format is a way of storing a table in files.
type Format string

// The formats that a file source can have.
const (
	FormatCSV     Format = "csv"
	FormatParquet Format = "parquet"
	FormatJSON    Format = "json"
	FormatNDJSON  Format = "ndjson"
	FormatArrow   Format = "arrow"
	FormatAvro    Format = "avro"
	FormatExcel   Format = "excel"
	FormatDelta   Format = "delta"
	FormatIceberg Format = "iceberg"
)

// FormatXLSX is the format of a workbook that driftline writes. A source that is one has [FormatExcel].
const FormatXLSX Format = "xlsx"

// A Source is one live dataset: a table, a query, or files. xorq profiles,
// SQLLoad connections and Veridelta's source blocks all convert to it.
// Printing or encoding it never shows a secret.
type Source struct {
	Connection Connection

	// A database source has one of these.
	Table TableName
	Query string

	// A file source has these. Each path is a file, folder, glob or URL.
	Paths  []string
	Format Format

	// Options are the reader's, by Veridelta's names, or by xorq's under [XorqReading].
	// Values are nil, bool, int64, float64, string, []any or map[string]any.
	Options map[string]any

	// Where is one boolean SQL expression, run where the data lives. Only the rows that pass it are compared.
	Where string

	// Pushdown asks for a row comparison to run on the source's server.
	Pushdown bool
	// NoPushdown has the rows read even of two tables on one Snowflake, Databricks or BigQuery connection.
	NoPushdown bool
}

// Name is the short name of s: its table or its paths.
func (s Source) Name() string {
	if s.Query != "" {
		return "(query)"
	}
	if len(s.Paths) == 0 {
		return s.Table.String()
	}
	return strings.Join(s.publicPaths(), ", ")
}

func (s Source) publicPaths() (paths []string) {
	for _, path := range s.Paths {
		paths = append(paths, s.Connection.public(path))
	}
	return paths
}

// Public returns as much of s as may be stored: it prints as s does, and cannot be opened.
func (s Source) Public() Source {
	c := s.Connection
	params := map[string]string{"host": c.public(c.Server()), "database": c.public(c.Params["database"])}
	public := Source{
		Connection: Connection{Engine: c.Engine, Params: params},
		Table:      s.Table,
		Paths:      s.publicPaths(),
		Format:     s.Format,
	}
	if s.Query != "" {
		public.Query = s.Name()
	}
	return public
}

// String names s as the command line does, as in "shop.sqlite#orders", without secrets.
func (s Source) String() string {
	if len(s.Paths) > 0 {
		return s.Name()
	}
	return s.Connection.String() + "#" + s.Name()
}

// GoString keeps secrets out of %#v.
func (s Source) GoString() string { return s.String() }

// MarshalJSON keeps secrets out of JSON.
func (s Source) MarshalJSON() ([]byte, error) { return json.Marshal(s.String()) }

// Key is equal for sources that read the same data in the same way. It holds
// secrets: never show or store it.
func (s Source) Key() string {
	return fmt.Sprintf("%s %q %q %q %s %#v %q", s.Connection.Key(), []string(s.Table), s.Query, s.Paths, s.Format,
		s.Options, s.Where)
}

// Redact replaces the secrets of s in text, those in its URLs included.
func (s Source) Redact(text string) string {
	for _, path := range s.Paths {
		text = redact.PathIn(text, path)
	}
	return s.Connection.Redact(text)
}

// PublicPath returns a URL without its user, query and fragment, any of which
// may be a credential, and no secret of a connection string. Any other path is returned as it is.
func PublicPath(path string) string { return redact.Path(path) }
