package xorq

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftline/model"
)

// neutralOptions have no bearing on a file's columns, whatever their values.
// The recorded schema is among them: a live schema is never shaped by it.
var neutralOptions = []string{
	"hash_path", "table_name", "relocatable", "schema", "columns", "types", "dtype", "dtypes", "column_types",
	"mode", "temporary", "temp", "overwrite", "chunksize", "batch_size", "engine", "low_memory", "memory_map",
	"cache_dates",
	"float_precision", "parallel", "buffer_size", "max_line_size", "maximum_line_size", "sample_size", "auto_detect",
	"schema_infer_max_records", "file_extension", "newlines_in_values",
}

// defaultOptions lists the values with which an option changes nothing.
var defaultOptions = map[string][]string{
	"encoding":    {"utf-8", "utf8", "utf_8", "utf-8-sig"},
	"compression": {"infer", "auto", "gzip"}, "file_compression_type": {"gzip"},
	"decimal": {"."}, "decimal_separator": {"."}, "escape": {`"`}, "quoting": {"0", "1"}, "skipfooter": {"0"},
	"doublequote": {"true"}, "skip_blank_lines": {"true"}, "keep_default_na": {"true"}, "na_filter": {"true"},
	"strict_mode": {"true"},
	"index_col":   {"false"}, "skipinitialspace": {"false"}, "parse_dates": {"false"}, "all_varchar": {"false"},
	"filename": {"false"}, "normalize_names": {"false"}, "union_by_name": {"false"}, "hive_partitioning": {"false"},
	"ignore_errors": {"false"}, "null_padding": {"false"}, "on_bad_lines": {"error"},
}

// csvOptions puts the options of pandas, DuckDB and DataFusion into one
// vocabulary: sep, quotechar, header, skiprows and names. They do not apply
// to a file that, read without them, has the schema in "unless".
func (l leaf) csvOptions(backend string) (map[string]any, error) {
	options := csvLayout{}
	for _, name := range slices.Sorted(maps.Keys(l.kwargs)) {
		if !options.take(name, l.kwargs[name], backend) {
			return nil, uncheckable(fmt.Sprintf("it is read with the option %s, "+
				"which can change its columns and which driftline cannot honour", name))
		}
	}
	// Unless given a schema, xorq infers one with no options, and the file must be read that way again.
	if surely, maybe := options.wereIgnored(l.schema); surely {
		return nil, nil
	} else if maybe {
		options["unless"] = l.schema.String()
	}
	_, named := options["names"]
	if _, stated := options["header"]; named && !stated {
		options["header"] = backend == "duckdb" // pandas takes names to mean that there is no header
	}
	if options["header"] == false && !named {
		options.setNames(l.schema.Names())
	}
	return options, nil
}

type csvLayout map[string]any

// wereIgnored looks in a recorded schema for signs of a reading with no options: separators in
// names, other names than those given, a header taken for a row of text, a row taken for a header.
func (c csvLayout) wereIgnored(recorded model.Schema) (surely, maybe bool) {
	sep, _ := c["sep"].(string)
	given, _ := c["names"].([]any)
	allText, namedByValues := true, false
	for i, column := range recorded {
		surely = surely || sep != "" && sep != "," && strings.Contains(column.Name, sep) && len(recorded) == 1 ||
			i < len(given) && given[i] != column.Name
		maybe = maybe || sep != "" && strings.Contains(column.Name, sep)
		allText = allText && column.Type.Kind == model.String
		_, err := strconv.ParseFloat(column.Name, 64)
		namedByValues = namedByValues || err == nil || strings.HasPrefix(column.Name, "Unnamed: ")
	}
	return surely, maybe || c["quotechar"] != nil || c["skiprows"] != nil && allText || namedByValues
}

// take notes one recorded option, and reports whether it can be honoured.
func (c csvLayout) take(name string, value *node, backend string) bool {
	switch {
	case name == "header" || name == "has_header":
		return c.takeHeader(value, backend)
	case value.IsNull() || slices.Contains(neutralOptions, name):
		return true
	}
	switch name {
	case "sep", "delimiter", "delim":
		return c.takeCharacter("sep", value)
	case "quotechar", "quote":
		return c.takeCharacter("quotechar", value)
	case "skiprows", "skip":
		return c.skip(value)
	case "names", "column_names":
		c.setNames(value.Texts())
		return value.IsList()
	}
	return slices.Contains(defaultOptions[name], strings.ToLower(value.Text()))
}

func (c csvLayout) takeCharacter(name string, value *node) bool {
	character := strings.ReplaceAll(value.Text(), `\t`, "\t")
	c[name] = character
	return utf8.RuneCountInString(character) == 1
}

// takeHeader reads a boolean, or what pandas takes: the header's row, or None for no header.
func (c csvLayout) takeHeader(value *node, backend string) bool {
	present, isBool := value.Bool()
	switch {
	case value.Text() == "infer", value.IsNull() && backend == "duckdb":
	case isBool, value.IsNull():
		c["header"] = present
	case backend == "duckdb":
		c["header"] = value.Text() != "0"
	default:
		c["header"] = true
		return c.skip(value)
	}
	return true
}

func (c csvLayout) skip(value *node) bool {
	rows, err := strconv.ParseInt(value.Text(), 10, 32)
	before, _ := c["skiprows"].(int64)
	if rows > 0 {
		c["skiprows"] = before + rows
	}
	return err == nil && rows >= 0
}

func (c csvLayout) setNames(names []string) {
	list := make([]any, len(names))
	for i, name := range names {
		list[i] = name
	}
	c["names"] = list
}
