package dbtyaml

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"driftline/model"
	"driftline/model/dbt"
)

// A Table is a node with its live columns.
type Table struct {
	*dbt.Node
	Live model.Schema
}

type block struct {
	Name     string   `yaml:"name,omitempty"`
	Version  any      `yaml:"v,omitempty"`
	Columns  []column `yaml:"columns,omitempty"`
	Tables   []block  `yaml:"tables,omitempty"`
	Versions []block  `yaml:"versions,omitempty"`
}

type column struct {
	Name     string `yaml:"name"`
	DataType string `yaml:"data_type"`
	Quote    bool   `yaml:"quote,omitempty"`
}

// Declare writes the properties that give each table's columns their live types.
func Declare(engine model.Engine, tables []Table) ([]byte, error) {
	var file struct {
		Sources   []block `yaml:"sources,omitempty"`
		Seeds     []block `yaml:"seeds,omitempty"`
		Snapshots []block `yaml:"snapshots,omitempty"`
		Models    []block `yaml:"models,omitempty"`
	}
	for _, table := range tables {
		declared := block{Name: table.Name, Columns: columnsOf(engine, table.Live)}
		switch {
		case table.Kind == dbt.Source:
			source := blockNamed(&file.Sources, table.SourceName)
			source.Tables = append(source.Tables, declared)
		case table.Kind == dbt.Seed:
			file.Seeds = append(file.Seeds, declared)
		case table.Kind == dbt.Snapshot:
			file.Snapshots = append(file.Snapshots, declared)
		case table.Version != "":
			declared.Name, declared.Version = "", table.Version
			if number, err := strconv.Atoi(table.Version); err == nil {
				declared.Version = number
			}
			versioned := blockNamed(&file.Models, table.Name)
			versioned.Versions = append(versioned.Versions, declared)
		default:
			file.Models = append(file.Models, declared)
		}
	}
	return encode(file)
}

func encode(value any) ([]byte, error) {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return text.Bytes(), err
}

func blockNamed(blocks *[]block, name string) *block {
	at := slices.IndexFunc(*blocks, func(b block) bool { return b.Name == name })
	if at < 0 {
		at, *blocks = len(*blocks), append(*blocks, block{Name: name})
	}
	return &(*blocks)[at]
}

var bareName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// reservedWords are those of standard SQL that are likely to name a column. dbt quotes no name unless it is told to.
var reservedWords = strings.Fields(`all and any array as asc at both by case cast check column constraint create cross
	current_date current_time current_timestamp current_user default desc distinct do else end except false fetch for
	foreign from full grant group having in inner intersect into is join leading left like limit natural not null
	offset on only or order outer primary qualify references right select some table then to trailing true union
	unique user using values when where window with`)

func needsQuotes(name string) bool {
	return !bareName.MatchString(name) || slices.Contains(reservedWords, strings.ToLower(name))
}

func columnsOf(engine model.Engine, live model.Schema) (columns []column) {
	for _, each := range live {
		c := column{Name: each.Name, DataType: each.Native, Quote: needsQuotes(each.Name)}
		if c.DataType == "" {
			c.DataType = each.Type.String()
		}
		if engine != model.ClickHouse && !strings.ContainsAny(c.DataType, `'"<`) && !strings.HasPrefix(c.DataType, "STRUCT") {
			c.DataType = strings.ToLower(c.DataType)
		}
		switch lower := strings.ToLower(c.Name); {
		case c.Quote:
		case engine == model.Snowflake && c.Name == strings.ToUpper(c.Name):
			c.Name = lower
		case engine == model.Snowflake, engine == model.Postgres && c.Name != lower:
			c.Quote = true
		}
		columns = append(columns, c)
	}
	return columns
}
