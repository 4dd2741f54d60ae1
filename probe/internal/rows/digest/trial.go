package digest

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/awkward"
)

// A use is a column as a query spells it.
type use struct {
	column compare.Column
	read   model.Type
	// steps are those that the server applies, and scale the digits that a number is padded to.
	steps []compare.Step
	scale int
}

// Try has the server digest literal rows of each type and step that the query uses, and does the same here
// from those rows' known text. An error says that the server cannot be trusted.
// What is in passed is not tried again, and what passes is added to it.
func (q *Query) Try(ctx context.Context, server Answerer, engine *embedded.Engine, passed *sync.Map) error {
	var untried []use
	var signatures []string
	for _, u := range q.uses {
		signature := q.signature(u)
		if _, isTrusted := passed.Load(signature); !isTrusted && !slices.Contains(signatures, signature) {
			untried, signatures = append(untried, u), append(signatures, signature)
		}
	}
	for some := range slices.Chunk(untried, awkward.MostColumns) {
		agrees, err := q.agrees(ctx, server, engine, some)
		if err != nil {
			return err
		}
		if !agrees {
			return fmt.Errorf("%s gave a wrong digest of rows whose answer is known%s",
				q.table.Engine, q.blame(ctx, server, engine, some))
		}
	}
	for _, signature := range signatures {
		passed.Store(signature, true)
	}
	return nil
}

// signature is the same for two uses that the same trial would cover.
func (q *Query) signature(u use) string {
	v := u.spelled(q.table.Dialect, q.table.Spell("c", u.read))
	return fmt.Sprint(u.read, q.key == nil, q.integerKey == "", q.isUnique,
		v.encode(max(u.scale, v.Scale)), v.unfinished)
}

// blame names a column that the server gets wrong, unless it does so with none.
func (q *Query) blame(ctx context.Context, server Answerer, engine *embedded.Engine, uses []use) string {
	if agrees, _ := q.agrees(ctx, server, engine, nil); !agrees {
		return ""
	}
	for _, u := range uses {
		if agrees, _ := q.agrees(ctx, server, engine, []use{u}); !agrees {
			return fmt.Sprintf(", with the type and rules of the column %q", u.column.Name)
		}
	}
	return ""
}

func (q *Query) agrees(ctx context.Context, server Answerer, engine *embedded.Engine, uses []use) (bool, error) {
	key := use{read: model.Type{Kind: model.Int64}}
	tried := []use{key}
	var written, known [][]string
	for i, u := range append([]use{key}, uses...) {
		var sqls, texts []string
		for _, value := range awkward.Values(u.read, u.steps, q.table.Constant) {
			sqls, texts = append(sqls, value.SQL), append(texts, embedded.Literal(knownText(value.Known, u.read)))
		}
		if sqls == nil {
			continue
		}
		if written, known = append(written, sqls), append(known, texts); i > 0 {
			tried = append(tried, u)
		}
	}
	rows := awkward.RowsFor(written)
	theirs := Table{Dialect: q.table.Dialect, From: awkward.Rows(written, rows) + " AS q"}
	ours := Table{Dialect: here, From: awkward.Rows(known, rows) + " AS q"}
	for i, u := range tried {
		name := fmt.Sprint("q.c", i)
		column := q.table.Spell(name, u.read)
		column.Unsure = "" // which would have a row fetched whatever its digest is
		theirs.Columns = append(theirs.Columns, column)
		ours.Columns = append(ours.Columns,
			Column{Form: column.Form, Scale: column.Scale, SQL: name, Integer: name + "::BIGINT"})
	}
	want, err := q.over(ours, tried).readSums(ctx, Embedded{engine}, "")
	if err != nil {
		return false, err
	}
	got, err := q.over(theirs, tried).readSums(ctx, server, "")
	return err == nil && *got == *want, err
}

// over is a query like q for a literal table. Its first column is an integer, which stands in for the key.
func (q *Query) over(table Table, uses []use) *Query {
	trial := &Query{table: table, salt: q.salt, isUnique: q.isUnique}
	for i, u := range uses {
		v := u.spelled(table.Dialect, table.Columns[i])
		u.column.Match.NullsMatch = true // or one NULL would hide what the other columns make of its row
		trial.add(v, max(u.scale, v.Scale), u.column, i == 0 && q.key != nil)
	}
	if q.integerKey != "" {
		trial.integerKey = table.Columns[0].Integer
	}
	return trial
}

func (u use) spelled(dialect *Dialect, column Column) value {
	v := value{Dialect: dialect, Column: column}
	for _, step := range u.steps {
		v.apply(step)
		v.Bare = ""
	}
	return v
}

// knownText is the text of an awkward value in its type's form.
func knownText(text string, t model.Type) string {
	switch t.Kind {
	case model.Boolean:
		return map[string]string{"true": "1", "false": "0"}[text]
	case model.Float32, model.Float64:
		number, _ := strconv.ParseFloat(text, map[model.Kind]int{model.Float32: 32, model.Float64: 64}[t.Kind])
		return floatText(number)
	case model.Binary:
		bytes, _ := hex.DecodeString(text)
		return fmt.Sprintf("%x", sha256.Sum256(bytes))
	}
	return text
}

// here is the dialect of the embedded engine.
var here = &Dialect{
	Engine:  model.DuckDB,
	Literal: func(text string) (string, bool) { return embedded.Literal(text), true },
	Concat:  func(values ...string) string { return "concat(" + strings.Join(values, ", ") + ")" },
	Hash:    "sha256(%[1]s)",
	Word: func(hash string, n int) string {
		return fmt.Sprintf("CAST('0x' || substr(%s, %d, 15) AS BIGINT)", hash, 15*n+1)
	},
	Size: "strlen(%[1]s)",
}

// Embedded answers with the embedded engine.
type Embedded struct{ *embedded.Engine }

// Each implements [Answerer].
func (e Embedded) Each(ctx context.Context, query string, use func(row []string)) error {
	var joined string
	return e.Engine.Each(ctx, "SELECT concat_ws(' ', *COLUMNS(*)) FROM ("+query+")", []any{&joined}, func() {
		use(strings.Fields(joined))
	})
}
