package rowfile

import (
	"bufio"
	"regexp"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/probe/internal/rows/rowsql"
)

// lines writes a text format, for which the engine spells each row.
type lines struct {
	out *bufio.Writer
	// values are a row's text and, for CSV, how many formulas it has.
	values               []string
	before, between, end string
	formulas             int64
}

// A spreadsheet runs a field of a CSV file that starts as a formula, quoted or not, unless it is a number or a dash.
const (
	formulaStart = `[\t\r\n ]*[-=+@]`
	noFormula    = `\s*(-+|[-+]?[\d.,]+([eE][-+]?\d+)?%?)\s*`
)

var formula, harmless = regexp.MustCompile("^" + formulaStart), regexp.MustCompile("^" + noFormula + "$")

func newCSV(out *bufio.Writer, dialect *rowsql.Embedded, columns []Column) *lines {
	l := &lines{out: out, between: "\n", end: "\n"}
	names, values := make([]string, len(columns)), make([]rowsql.Value, len(columns))
	for i, column := range columns {
		names[i], values[i] = column.Name, column.Value
		if column.Name == "" || strings.ContainsAny(column.Name, "\",\r\n") {
			names[i] = `"` + strings.ReplaceAll(column.Name, `"`, `""`) + `"`
		}
		if formula.MatchString(column.Name) && !harmless.MatchString(column.Name) {
			l.formulas++
		}
	}
	l.before = strings.Join(names, ",") + "\n"
	l.values = []string{dialect.CSVRecord(values), rowsql.CountMatching(values, formulaStart, noFormula)}
	return l
}

func newJSON(out *bufio.Writer, dialect *rowsql.Embedded, columns []Column, format model.Format) *lines {
	names, values := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i], values[i] = column.Name, dialect.JSON(column.Value)
	}
	object := []string{rowsql.JSONObject(names, values)}
	if format == model.FormatJSON {
		return &lines{out: out, values: object, before: "[\n", between: ",\n", end: "\n]\n"}
	}
	return &lines{out: out, values: object, between: "\n", end: "\n"}
}

func (l *lines) selected() []string { return l.values }

func (l *lines) write(batch arrow.RecordBatch) (err error) {
	rows := batch.Column(0).(*array.String)
	for i := 0; i < rows.Len() && err == nil; i++ {
		_, _ = l.out.WriteString(l.before) // the next write repeats an error
		_, err = l.out.WriteString(rows.Value(i))
		l.before = l.between
	}
	if batch.NumCols() > 1 {
		for _, count := range batch.Column(1).(*array.Int64).Values() {
			l.formulas += count
		}
	}
	return err
}

func (l *lines) finish() error {
	_, err := l.out.WriteString(l.end)
	return err
}
