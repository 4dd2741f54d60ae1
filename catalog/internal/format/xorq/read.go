package xorq

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"driftline/model"
)

// inMemory lists the back ends on which replaying a read writes nothing.
var inMemory = []string{"duckdb", "datafusion", "xorq_datafusion", "pandas"}

func (l leaf) readRequest(backend string) (model.Request, error) {
	paths, method := l.kwargs["hash_path"].Texts(), l.Get("method_name").Text()
	req := model.Request{Reading: model.XorqReading, Source: model.Source{Connection: storeOf(paths), Paths: paths}}
	inferred := method == "read_csv" || method == "read_parquet"
	var err error
	switch {
	case !inferred && !slices.Contains(inMemory, backend):
		err = uncheckable(fmt.Sprintf("replaying %s would write to the %s database", method, backend))
	case !strings.HasPrefix(method, "read_"):
		err = fmt.Errorf("it names no read method: %q", method)
	case len(paths) == 0:
		err = errors.New("it records no path to read")
	case method == "read_csv":
		req.Source.Format = model.FormatCSV
		req.Source.Options, err = l.csvOptions(backend)
		if slices.ContainsFunc(l.schema, neverInferred) {
			req.Declared = l.schema
		}
	case method == "read_parquet":
		req.Source.Format = model.FormatParquet
	default:
		err = uncheckable(fmt.Sprintf("its types came from %s's own %s, which driftline cannot repeat",
			backend, method))
	}
	return req, err
}

// storeOf says where files are: on this disk, or behind a URL's host.
func storeOf(paths []string) model.Connection {
	store := model.Connection{Engine: model.Files}
	if len(paths) > 0 && strings.Contains(paths[0], "://") {
		if u, err := url.Parse(model.PublicPath(paths[0])); err == nil && u.Host != "" {
			store.Params = map[string]string{"host": u.Scheme + "://" + u.Host}
		}
	}
	return store
}

// neverInferred reports whether a CSV column's type can only have been declared.
func neverInferred(column model.Column) bool {
	switch column.Type.Kind {
	case model.Int64, model.Uint64, model.Float64, model.Boolean, model.String, model.Null:
		return column.Type.NotNull
	}
	return true
}
