// Package xorqread infers the schemas of files as xorq does: CSV by the rules
// of pandas, Parquet by those of DataFusion. A xorq entry recorded what they
// saw, so only the same rules can tell whether a file has changed since.
package xorqread

import (
	"errors"
	"fmt"
	"io"
	"strconv"

	"driftline/model"
)

// sampleRows is how many rows of a CSV file xorq looks at.
const sampleRows = 10_000

// CSV infers the schema of a CSV file under an entry's recorded options.
// A column of declared keeps its type if every sampled value reads as it.
func CSV(r io.Reader, options map[string]any, declared model.Schema) (model.Schema, error) {
	records := newTokenizer(r, character(options["sep"], ','), character(options["quotechar"], '"'))
	skipped, _ := options["skiprows"].(int64)
	if err := records.skip(skipped); err != nil {
		return nil, err
	}
	names, row, err := readHeader(records, options, declared)
	if err != nil {
		return nil, err
	}
	columns := make([]columnSample, len(names))
	for i, name := range names {
		if at := declared.Index(name); at >= 0 {
			columns[i].declared = &declared[at].Type
		}
	}

	// pandas takes the surplus cells of the first row, and as many of every other, as an index.
	indexCells := max(0, len(row)-len(names))
	for count := 1; row != nil; count++ {
		if len(row) > indexCells+len(names) {
			return nil, fmt.Errorf("line %d has %d fields, but the rows before it have %d",
				records.line, len(row), indexCells+len(names))
		}
		for i := range columns {
			cell := ""
			if indexCells+i < len(row) {
				cell = row[indexCells+i]
			}
			columns[i].add(cell)
		}
		if count == sampleRows {
			break
		}
		if row, err = records.next(); err != nil {
			return nil, err
		}
	}

	schema := make(model.Schema, len(names))
	for i, name := range names {
		schema[i] = model.Column{Name: name, Type: columns[i].dtype()}
	}
	return schema, nil
}

func character(option any, otherwise rune) rune {
	if text, _ := option.(string); text != "" {
		return []rune(text)[0]
	}
	return otherwise
}

// readHeader returns the columns' names and the first row of data, if there is one.
func readHeader(records *tokenizer, options map[string]any, declared model.Schema) (names, row []string, err error) {
	first, err := records.next()
	if err != nil {
		return nil, nil, err
	}
	if first == nil {
		return nil, nil, errors.New("the file is empty")
	}
	if options["header"] == false {
		names, row = make([]string, len(first)), first
		for i := range names {
			names[i] = strconv.Itoa(i)
		}
		copy(names, declared.Names())
	} else {
		names = distinctNames(first)
		row, err = records.next()
	}
	given, _ := options["names"].([]any)
	for i, name := range given[:min(len(given), len(names))] {
		names[i] = fmt.Sprint(name)
	}
	return names, row, err
}

// distinctNames names empty header cells "Unnamed: N", and repeats "a.1", "a.2".
func distinctNames(header []string) []string {
	names := make([]string, len(header))
	taken := make(map[string]bool, len(header))
	var named, unnamed []int
	for i, cell := range header {
		if cell == "" {
			cell = "Unnamed: " + strconv.Itoa(i)
			unnamed = append(unnamed, i)
		} else {
			named = append(named, i)
		}
		names[i], taken[cell] = cell, true
	}
	repeats := make(map[string]int, len(header))
	for _, i := range append(named, unnamed...) { // a name that was written keeps its spelling
		name := names[i]
		n := repeats[name]
		for ; n > 0 && taken[names[i]]; n++ {
			names[i] = name + "." + strconv.Itoa(n)
		}
		repeats[name], taken[names[i]] = max(n, 1), true
	}
	return names
}
