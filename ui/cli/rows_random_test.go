package cli_test

import (
	"cmp"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// A theme is a kind of column: the types its sides may have, the values they
// may hold, and the settings that bear on them. Themes stay clear of the
// deliberate differences in docs/from-veridelta.md, which the cases cover.
type theme struct {
	sourceTypes, targetTypes []string
	// Each value is text that DuckDB casts, or "source|target" where the sides spell it differently.
	values   []string
	settings []string
	// fitsText is whether the column can go through CSV and JSON.
	fitsText bool
}

var (
	numberTypes = []string{"SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE", "DECIMAL(12,3)", "DECIMAL(20,1)"}
	numberRules = []string{
		"absolute_tolerance: 0.01", "absolute_tolerance: 1", "absolute_tolerance: 0", "relative_tolerance: 0.01",
		"relative_tolerance: 0.29", "null_values: [-999, 0]", "null_values: [1.5, x]", "cast_to: Float64",
		"cast_to: Int64", "cast_to: String", "cast_to: Boolean", "pad_zeros: 5",
	}
	textType     = []string{"VARCHAR"}
	instantTypes = []string{"TIMESTAMP", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMPTZ"}
)

var themes = []theme{
	{textType, textType, []string{
		"a", "A", " a", "a\t", "\u00a0A ", "Straße", "STRASSE", "İ", "ΟΔΟΣ", "οδος", "N/A", "", "x-12", "x-٣", "kitten",
		"sitting", "mitten", "M", "Male", "it's", `a,"b"`,
	}, []string{
		"whitespace_mode: both", "whitespace_mode: left", "whitespace_mode: right", "case_insensitive: true",
		"case_insensitive: true", "null_values: [N/A, '']", "null_values: [0]", "null_values: []",
		`regex_replace: {'\d+': '#', '^x': ''}`, `regex_replace: {'(\w)(\w)': '$2$1'}`, `regex_replace: {'\s*': ''}`,
		`regex_replace: {'(?i)\bs': '$$'}`, `regex_replace: {'(?=a)': ''}`,
		"value_map: {M: Male, a: A, m: male}", "max_levenshtein_distance: 1", "max_levenshtein_distance: 3",
		"min_jaro_winkler_similarity: 0.8", "pad_zeros: 3", "cast_to: String",
	}, true},
	{textType, textType, []string{
		"M|Male", "M|Male", "M|Male", "F|Female", "F|Female", "U", "u|U ", "n/a",
	}, []string{"value_map: {F: Female}", "case_insensitive: true", "whitespace_mode: both"}, true},
	{numberTypes, numberTypes, []string{
		"0", "1", "1.01", "1.5", "-1.5", "100", "100.5", "129", "-999", "2.004", "2", "0.1", "1000|1001", "2000|2002",
	}, numberRules, true},
	{[]string{"FLOAT", "DOUBLE"}, []string{"FLOAT", "DOUBLE"}, []string{"nan",
		"inf", "-inf", "-0.0", "0", "1e-7", "0.00001", "1e16", "1e30", "0.1", "1", "1.01"}, numberRules, false},
	{textType, append([]string{"BOOLEAN"}, numberTypes...), []string{
		"1", "1.0|1", "007|7", "-12", "+5|5", "1.5", "0", "true|1", "1e1|10",
	}, append([]string{"whitespace_mode: both", "max_levenshtein_distance: 2"}, numberRules...), false},
	{[]string{"BIGINT", "DOUBLE", "DECIMAL(12,3)"}, textType, []string{"1", "7|007", "-12", "5|+5", "0", "100"},
		numberRules, false},
	{[]string{"BOOLEAN"}, []string{"BOOLEAN", "INTEGER", "DOUBLE"}, []string{"1", "0"}, []string{"null_values: [false]",
		"cast_to: Int64", "cast_to: String", "pad_zeros: 5", "absolute_tolerance: 1"}, false},
	{append([]string{"DATE"}, instantTypes...), append([]string{"DATE"}, instantTypes...), []string{"2031-01-05",
		"2031-01-05 23:30:00", "2031-01-06 00:00:00.25", "1969-12-31 23:59:59.5", "2031-07-01 12:00:00"}, []string{
		"cast_to: Date", "cast_to: Datetime", "cast_to: String", "cast_to: Int64", "timezone: Asia/Tokyo",
		"datetime_format: '%Y'", "absolute_tolerance: 5",
	}, false},
	{textType, []string{"DATE", "TIMESTAMP", "VARCHAR"}, []string{
		"2031-01-05", "05/01/2031|2031-01-05", "5/1/31|2031-01-05", "2031-01-05 06:30:00", "2031-01-05T06:30:00",
		"2031-01-05 06:30:00.5", "5 Jan 2031|2031-01-05", "2031-02-30|2031-03-02",
		"2031-01-05 08:30:00+0200|2031-01-05 06:30:00",
	}, []string{
		"datetime_format: '%Y-%m-%d'", "datetime_format: '%d/%m/%Y'", "datetime_format: '%d/%m/%y'",
		"datetime_format: '%F %T'", "datetime_format: '%Y-%m-%d %H:%M:%S.%f'", "datetime_format: '%d %b %Y'",
		"datetime_format: '%Y-%m-%d %H:%M:%S%z'", "cast_to: Date", "cast_to: String",
	}, false},
	{[]string{"INTEGER[]", "DOUBLE[]"}, []string{"INTEGER[]", "BIGINT[]"}, []string{"[]",
		"[1]", "[1,2]", "[2,1]", "[1,NULL]"}, []string{"absolute_tolerance: 1"}, false},
}

var rootSettings = []string{
	"schema_mode: exact", "schema_mode: allow_additions", "schema_mode: allow_removals", "strict_types: true",
	"normalize_column_names: true", "threshold: 0.5", "threshold: '1'",
	"default_absolute_tolerance: 0.5", "default_relative_tolerance: 0.01", "default_treat_null_as_equal: no",
	"default_whitespace_mode: both", "default_null_values: [N/A, -999]", "report_top_columns_limit: 1",
}

// A randomPair is two tables and their configuration, all made from one seed.
type randomPair struct {
	*rand.Rand
	asText         bool
	rows           int
	source, target []string // a SQL expression for each column, over i
	rules          []string
}

func (p *randomPair) oneOf(choices []string) string { return choices[p.IntN(len(choices))] }

func (p *randomPair) someOf(choices []string, most int) (chosen []string) {
	for range p.IntN(most + 1) {
		chosen = append(chosen, p.oneOf(choices))
	}
	return chosen
}

func (p *randomPair) addColumn(name string) {
	th := themes[p.IntN(len(themes))]
	for p.asText && !th.fitsText {
		th = themes[p.IntN(len(themes))]
	}
	var values [2][]string
	for row := range p.rows {
		value := p.oneOf(th.values)
		for side := range values {
			if p.IntN(4) == 0 {
				value = p.oneOf(th.values)
			}
			spellings := strings.Split(value, "|")
			literal := "'" + strings.ReplaceAll(spellings[side%len(spellings)], "'", "''") + "'"
			if row > 0 && p.IntN(8) == 0 {
				literal = "NULL"
			}
			values[side] = append(values[side], literal)
		}
	}
	column := func(values []string, sqlType, name string) string {
		value := fmt.Sprintf("[%s][i + 1]", strings.Join(values, ", "))
		if sqlType == "BOOLEAN" {
			value += "::DOUBLE"
		}
		return fmt.Sprintf("%s::%s AS %s", value, sqlType, name)
	}
	settings, targetName := p.someOf(th.settings, 2), name
	selector := p.oneOf([]string{
		"column_names: [" + name + "]", "column_names: [" + name + ", absent]", "pattern: '(?!id)" + name + "$'",
	})
	switch p.IntN(12) {
	case 0:
		targetName = "new_" + name
		selector = "column_names: [" + name + "], rename_to: " + targetName
	case 1:
		settings = append(settings, "treat_null_as_equal: false")
	case 2:
		if name != "c0" {
			settings = append(settings, "ignore: true")
		}
	}
	p.source = append(p.source, column(values[0], p.oneOf(th.sourceTypes), name))
	p.target = append(p.target, column(values[1], p.oneOf(th.targetTypes), targetName))
	p.rules = append(p.rules, "{"+strings.Join(append([]string{selector}, settings...), ", ")+"}")
}

func (p *randomPair) addKey() (names string) {
	source, target, names := "i::INTEGER AS id", "i AS id", "id"
	switch p.IntN(10) {
	case 0:
		source, target = "'k' || i AS id", "'K' || i || ' ' AS id"
		p.rules = append(p.rules, "{column_names: [id], case_insensitive: true, whitespace_mode: right}")
	case 1:
		source = "i // 3 AS id, 'p' || (i % 3) AS part"
		target = "'p' || (i % 3) AS part, i // 3 AS id"
		names = "part, id"
	case 2:
		source, target = "nullif(i, 2) AS id", "nullif(i, 2) AS id"
	case 3:
		target = "i::VARCHAR AS id"
		p.rules = append(p.rules, p.oneOf([]string{"{column_names: [id], cast_to: Int64}",
			"{column_names: [id], pad_zeros: 4}", "{}"}))
	case 4:
		target = p.oneOf([]string{"least(i, 5) AS id", "i::DOUBLE AS id", "i AS id, 1 AS extra", "i AS id, 1 AS extra"})
	}
	p.source = append(p.source, source)
	p.target = append(p.target, target)
	return names
}

// writeRandomPairs returns the paths of so many configurations, or of DRIFTLINE_TEST_CONFIGS.
// DRIFTLINE_TEST_SEED is the first seed, and go test -artifacts keeps the files.
func writeRandomPairs(t *testing.T, count uint64) (paths []string) {
	wanted, _ := strconv.ParseUint(os.Getenv("DRIFTLINE_TEST_CONFIGS"), 10, 64)
	first, _ := strconv.ParseUint(os.Getenv("DRIFTLINE_TEST_SEED"), 10, 64)
	db, err := sql.Open("duckdb", "?autoinstall_known_extensions=false&autoload_known_extensions=false")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for i := range cmp.Or(wanted, count) {
		paths = append(paths, writeRandomPair(t, db, t.ArtifactDir(), first+i))
	}
	return paths
}

// writeRandomPair writes two files and their configuration into dir, and returns the configuration's path.
func writeRandomPair(t *testing.T, db *sql.DB, dir string, seed uint64) string {
	p := &randomPair{Rand: rand.New(rand.NewPCG(seed, 0))}
	p.asText, p.rows = p.IntN(4) == 0, 4+p.IntN(24)
	keys := p.addKey()
	for i := range 1 + p.IntN(3) {
		p.addColumn(fmt.Sprint("c", i))
	}
	write := func(side string, columns []string) string {
		format, suffix := "parquet", "parquet"
		if p.asText {
			suffix = p.oneOf([]string{"csv", "ndjson"})
			format = strings.TrimPrefix(suffix, "nd")
		}
		path := filepath.Join(dir, fmt.Sprintf("%d-%s.%s", seed, side, suffix))
		_, err := db.Exec(fmt.Sprintf("COPY (SELECT %s FROM range(%d) t(i) WHERE i <> %d ORDER BY hash(i + %d)) TO "+
			"'%s' (FORMAT %s)",
			strings.Join(columns, ", "), p.rows, 1+p.IntN(2*p.rows), p.IntN(99), path, format))
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		return path
	}
	config := fmt.Sprintf("source: {path: '%s'}\ntarget: {path: '%s'}\nprimary_keys: [%s]\n%s\nrules:\n- %s\n",
		write("source", p.source), write("target", p.target), keys, strings.Join(p.someOf(rootSettings, 2), "\n"),
		strings.Join(p.rules, "\n- "))
	path := filepath.Join(dir, fmt.Sprintf("%d.yaml", seed))
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
