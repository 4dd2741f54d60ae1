package warehouse

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/rowsql"
)

// A Comparer is a [Server] that can compare two of its own tables.
type Comparer interface {
	// Dialect says how it spells SQL, and what it can do exactly.
	Dialect() *rowsql.Server
	// Plain is SQL for a value that the local engine holds as text: that same
	// text, under a collation that compares bytes.
	Plain(value string, t model.Type) string
}

// A pushdown makes a [driver.Pushdown] of a [Comparer].
type pushdown struct {
	*Conn
	comparer Comparer
}

func (p pushdown) Dialect(context.Context) (*rowsql.Server, error) { return p.comparer.Dialect(), nil }

// Table names no unique key, since no warehouse enforces one.
func (p pushdown) Table(ctx context.Context, source model.Source) (driver.ServerTable, error) {
	found := p.describe(ctx, source)[0]
	table := driver.ServerTable{Schema: found.Schema}
	var values []string
	for i, column := range found.Schema {
		value := p.server.Quote("q", column.Name)
		if embedded.StorageType(column.Type) == "VARCHAR" && column.Type.Kind != model.Decimal {
			value = p.comparer.Plain(value, column.Type)
		}
		// Generated names, so that none clashes with an alias in the statements.
		table.Columns = append(table.Columns, fmt.Sprintf("x.c%d", i))
		values = append(values, fmt.Sprintf("%s AS c%d", value, i))
	}
	table.From = fmt.Sprintf("(SELECT %s FROM %s AS %s%s)",
		strings.Join(values, ", "), p.server.Quote(source.Table...), p.server.Quote("q"), driver.Where(source))
	return table, found.Err
}

func (p pushdown) Counts(ctx context.Context, statement string, n int) ([]int64, error) {
	rows, err := awaitValue(ctx, func() ([][]string, error) { return Texts(ctx, p.server, statement, n) })
	if err == nil && len(rows) != 1 {
		err = fmt.Errorf("the server sent %d rows of counts, not 1", len(rows))
	}
	counts := make([]int64, n)
	for i := 0; i < n && err == nil; i++ {
		counts[i], err = strconv.ParseInt(rows[0][i], 10, 64)
	}
	return counts, p.classify(ctx, err)
}

// Holds reports whether a type, or one inside it, passes a test.
func Holds(t model.Type, test func(model.Type) bool) (holds bool) {
	Rewrite(t, func(part model.Type) model.Type {
		holds = holds || test(part)
		return part
	})
	return holds
}

// LowerFailsOn finds the capitals that servers lowercase in different ways: the
// two with special rules, and those added to Unicode since version 6.
const LowerFailsOn = "[\u0130\u03a3\u037f\u0528-\u052f\u10c7\u10cd\u13a0-\u13f5\u1c89-\u1cbf" +
	"\u2c2f\u2cf2\ua698-\ua69b\ua78d-\ua7ff" +
	"\U000104b0-\U000104d3\U00010570-\U00010595\U00010c80-\U00010cb2\U00010d50-\U00010d65" +
	"\U000118a0-\U000118bf\U00016e40-\U00016eb8\U0001e900-\U0001e921]"

// JavaRegex is the syntax of engines on the JVM, given their templates.
func JavaRegex(finds, replaceAll string) rowsql.RegexSyntax {
	return rowsql.RegexSyntax{
		Finds: finds, ReplaceAll: replaceAll, Start: `\A`, End: `\z`, Character: Character,
		Group: "$%[1]d", WholeMatch: "$0", Escape: strings.NewReplacer(`\`, `\\`, `$`, `\$`), Perl: true,
	}
}

// Character spells a code point for any warehouse's regular expressions, which share no escape for one outside ASCII.
func Character(c rune) string {
	if c <= unicode.MaxASCII && (unicode.IsPunct(c) || unicode.IsSymbol(c)) && !strings.ContainsRune("_<>'`", c) {
		return `\` + string(c)
	}
	return string(c)
}

// DecimalType is [rowsql.Server.DecimalType] in standard SQL.
func DecimalType(precision, scale int) string {
	return fmt.Sprintf("DECIMAL(%d, %d)", precision, scale)
}

// WithoutNUL is [rowsql.Server.String], given a way to quote.
func WithoutNUL(literal func(string) string) func(string) (string, bool) {
	return func(text string) (string, bool) { return literal(text), !strings.Contains(text, "\x00") }
}
