package rowfile

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"driftline/model"
	"driftline/probe/internal/rows/rowsql"
)

// lines writes a text format, for which the engine spells each row.
type lines struct {
	out                  *bufio.Writer
	row                  string
	before, between, end string
}

func newLines(out *bufio.Writer, dialect *rowsql.Embedded, columns []Column, format model.Format) *lines {
	names, values := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		if format != model.FormatCSV {
			names[i], values[i] = column.Name, dialect.JSON(column.Value)
			continue
		}
		names[i], values[i] = column.Name, dialect.Text(column.Value)
		if column.Name == "" || strings.ContainsAny(column.Name, "\",\r\n") {
			names[i] = `"` + strings.ReplaceAll(column.Name, `"`, `""`) + `"`
		}
		switch column.Value.Type.Kind {
		case model.String, model.Binary, model.Array, model.Struct: // quotes tell empty text from NULL
			values[i] = fmt.Sprintf(`CASE WHEN regexp_matches(%s, '^$|[",\r\n]') THEN '"' || replace(%[1]s, '"', '""') || '"' ELSE %[1]s END`, values[i])
		}
	}
	switch format {
	case model.FormatCSV:
		return &lines{
			out, "concat(" + strings.Join(values, ", ',', ") + ")", strings.Join(names, ",") + "\n", "\n", "\n",
		}
	case model.FormatJSON:
		return &lines{out, rowsql.JSONObject(names, values), "[\n", ",\n", "\n]\n"}
	}
	return &lines{out, rowsql.JSONObject(names, values), "", "\n", "\n"}
}

func (l *lines) selected() []string { return []string{l.row} }

func (l *lines) write(batch arrow.RecordBatch) (err error) {
	rows := batch.Column(0).(*array.String)
	for i := 0; i < rows.Len() && err == nil; i++ {
		_, _ = l.out.WriteString(l.before) // the next write repeats an error
		_, err = l.out.WriteString(rows.Value(i))
		l.before = l.between
	}
	return err
}

func (l *lines) finish() error {
	_, err := l.out.WriteString(l.end)
	return err
}
