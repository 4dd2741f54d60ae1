package sourceblock

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/redact"
)

// A Locator is a source as the command line names it: a path, folder, glob or
// URL, then for a database "#table", "#*" or "#schema.*", for a workbook
// "#sheet", and for other files "#format".
type Locator struct {
	// Block keeps the locator's ${NAME} references. Under AllTables it has no
	// table; [Block.WithTable] gives it one.
	Block Block
	// Source is what Block names now. Under AllTables it has only a connection.
	Source model.Source
	// AllTables is set by "#*", and by "#schema.*", which also sets Schema.
	AllTables bool
	Schema    string
}

// Parse reads a locator. An error shows no secret.
func Parse(text string, env Env) (Locator, error) {
	locator, err := parse(text, env)
	if err != nil {
		return Locator{}, fmt.Errorf("%s: %w", Display(text), err)
	}
	return locator, nil
}

// Display returns a locator without its credentials or the defaults of its references.
func Display(text string) string {
	return redact.OneLine(redact.Locator(cmp.Or(text, "the source")))
}

func parse(text string, env Env) (Locator, error) {
	if text == "" {
		return Locator{}, errors.New("is empty; name a file, or a database and #table")
	}
	written, fragment := splitFragment(text, env)
	place, err := env.expand(written)
	if err != nil {
		return Locator{}, err
	}
	scheme, _, isURL := cutScheme(place)
	switch {
	case model.IsMotherDuck(place) && !env.exists(place):
		return Locator{}, errors.New("driftline has no driver for MotherDuck")
	case !isURL && env.isConnectionString(place):
		return Locator{}, errors.New("a server is named by a URL, as in 'postgres://app:${DB_PASSWORD}@db/shop#orders'")
	case isURL && model.EngineOfScheme(scheme) != "":
		return databaseLocator(Block{}.with("type", "database").with("uri", written), fragment, env)
	case catalogEngine(scheme) != "":
		return catalogLocator(written, fragment, env)
	case isURL && !isStoreScheme(scheme):
		return Locator{}, unknownScheme(scheme)
	case isURL && scheme != "file":
		return fileLocator(written, place, fragment, env)
	}
	b := newBuilder(kind{}, env)
	b.location = place
	b.setPath()
	engine := engineOfFile(b.Paths[0])
	if _, err := os.Stat(b.Paths[0]); engine == "" && err != nil && strings.EqualFold(filepath.Ext(place), ".db") {
		engine = model.SQLite // so that the error is that it is missing
	}
	path := strings.TrimPrefix(written, "file://")
	switch engine {
	case model.SQLite:
		return databaseLocator(Block{}.with("type", "database").with("uri", sqliteURI(path)), fragment, env)
	case model.DuckDB:
		return databaseLocator(Block{}.with("type", "duckdb").with("database", path), fragment, env)
	}
	return fileLocator(written, b.Paths[0], fragment, env)
}

func (env Env) exists(path string) bool {
	_, err := os.Stat((&builder{env: env}).localPath(path))
	return err == nil
}

// isConnectionString reports whether what would be read as a path spells out a password, and names no file.
func (env Env) isConnectionString(path string) bool {
	return (redact.Path(path) != path || len(redact.Secrets(path)) > 0) && !env.exists(path)
}

// splitFragment cuts a locator at its "#". A file's own name may hold one, so
// the longest start that exists is the file. Otherwise it is the last "#" outside quotes.
func splitFragment(text string, env Env) (place, fragment string) {
	exists := func(written string) bool {
		path, _ := env.expand(written)
		return env.exists(path)
	}
	masked := maskReferences(text)
	if !strings.Contains(masked, "#") || exists(text) {
		return text, ""
	}
	var cuts []int
	inQuotes, last := false, -1
	for i := range len(masked) {
		switch masked[i] {
		case '"':
			inQuotes = last >= 0 && !inQuotes
		case '#':
			cuts = append(cuts, i)
			if !inQuotes {
				last = i
			}
		}
	}
	for _, i := range slices.Backward(cuts) {
		if exists(text[:i]) {
			return text[:i], text[i+1:]
		}
	}
	// What follows may be the rest of a password, or of a glob or missing file's name.
	_, _, isURL := cutScheme(text)
	tail := masked[last+1:]
	if isURL && strings.Contains(tail, "@") && !strings.HasSuffix(tail, `"`) ||
		!isURL && formatBySuffix(suffixOf(tail)) != "" {
		return text, ""
	}
	return text[:last], text[last+1:]
}

// misplacedSetting matches "?name=" in a table's name, outside double quotes.
var misplacedSetting = regexp.MustCompile(`^(?:[^"]|"[^"]*")*[?&;][\w.-]+=`)

func databaseLocator(block Block, fragment string, env Env) (Locator, error) {
	source, err := block.with("table", "any").Source(env)
	if err != nil {
		return Locator{}, err
	}
	if fragment == "" {
		return Locator{}, fmt.Errorf("is a database, so name a table after #, as in '%s#orders'", source.Connection)
	}
	expanded, err := env.expand(fragment)
	if err != nil {
		return Locator{}, err
	}
	if misplacedSetting.MatchString(expanded) { // as a table's name, a password would be printed
		return Locator{}, errors.New("a URL's settings go before the table, " +
			"as in 'postgres://db/shop?sslmode=require#orders'")
	}
	name, err := model.ParseTableName(expanded)
	if err != nil {
		return Locator{}, err
	}
	if expanded == "*" || strings.HasSuffix(expanded, ".*") {
		catalog, schema, _ := name.Parts()
		if catalog != "" {
			return Locator{}, errors.New("every table is #* or #schema.*, with the database in the URL")
		}
		return Locator{
			Block:     block,
			Source:    model.Source{Connection: source.Connection},
			AllTables: true,
			Schema:    cmp.Or(schema, warehouseSchema(source.Connection)),
		}, nil
	}
	if expanded == fragment {
		// Reports name a source by its database and table, so two schemas' tables of one name would look the same.
		// A schema that comes from a variable may be another tomorrow.
		schema := warehouseSchema(source.Connection)
		isWritten := strings.Contains(strings.ToLower(block.text("uri")), strings.ToLower(schema))
		if len(name) == 1 && schema != "" && isWritten {
			name = model.TableName{schema, name[0]}
		}
		return resolve(block.WithTable(name), env)
	}
	return resolve(block.with("table", fragment), env)
}

func fileLocator(written, place, fragment string, env Env) (Locator, error) {
	format, suffix, err := formatOf(place)
	if scheme, _, isURL := cutScheme(place); isURL && !strings.HasPrefix(scheme, "http") && suffixOf(place) == "" {
		format = model.FormatParquet // what a folder in a lake nearly always holds
	}
	var options Block
	switch named := model.Format(fragment); {
	case fragment == "" && err != nil:
		return Locator{}, fmt.Errorf("%w; add #csv, #parquet or another format, or narrow it with a glob", err)
	case fragment == "":
	case format == model.FormatExcel && suffix != "":
		options = options.with("sheet_name", fragment)
	case named == "tsv":
		format, suffix = model.FormatCSV, ".tsv"
	case slices.Contains(fileFormats, named) || named == model.FormatDelta || named == model.FormatIceberg:
		format, suffix = named, ""
	default:
		return Locator{}, errors.New("is not a database or workbook, so # can only name its format, " +
			"as in #csv or #parquet")
	}
	if format == model.FormatDelta || format == model.FormatIceberg {
		return resolve(Block{}.with("type", string(format)).with("table_uri", written), env)
	}
	block := Block{}.with("path", written)
	if format != formatBySuffix(suffixOf(written)) {
		block = block.with("format", string(format))
	}
	if suffix == ".tsv" || suffix == ".tab" {
		options = options.with("separator", "\t")
	}
	if options.Node != nil {
		block = block.with("options", options)
	}
	return resolve(block, env)
}

func resolve(block Block, env Env) (Locator, error) {
	source, err := block.Source(env)
	return Locator{Block: block, Source: source}, err
}
