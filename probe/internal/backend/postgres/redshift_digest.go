package postgres

import (
	"context"
	"fmt"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/digest"
)

func redshiftDigests() *digest.Dialect {
	d := &digest.Dialect{
		Engine: model.Redshift, Literal: redshiftLiteral, Constant: redshiftConstant,
		Concat: func(values ...string) string {
			return "(coalesce(" + strings.Join(values, ", '') || coalesce(") + ", ''))"
		},
		Bytes: "sha2(%[1]s, 256)", // "=" ignores the spaces that end text, and may ignore case
		// Text that has filled a varchar may have been cut, so it has no hash.
		Hash: "CASE WHEN octet_length(%[1]s) < 65530 THEN sha2(%[1]s, 256) END",
		Word: func(hash string, n int) string {
			return fmt.Sprintf("strtol(substring(%s, %d, 15), 16)", hash, 15*n+1)
		},
		Digits: "CAST(%[1]s AS varchar)",
		Sum:    "sum(CAST(%[1]s AS numeric(38, 0)))",
	}
	d.Spell = func(value string, t model.Type) digest.Column { return spellRedshift(d, value, t) }
	return d
}

// redshiftLiteral has no backslash in quotes, which Redshift takes for an escape.
func redshiftLiteral(text string) (string, bool) {
	quoted := "'" + strings.NewReplacer(`'`, `''`, `\`, `' || chr(92) || '`).Replace(text) + "'"
	return "CAST(" + quoted + " AS varchar(65535))", !strings.Contains(text, "\x00")
}

func redshiftConstant(text string, t model.Type) (string, bool) {
	if t.Kind == model.String {
		return redshiftLiteral(text)
	}
	return "'" + text + "'::" + scalarName(t), true
}

// spellRedshift leaves out the types that cannot be cast to the text that a client is sent, such as super.
func spellRedshift(d *digest.Dialect, value string, t model.Type) digest.Column {
	text := fmt.Sprintf(d.Digits, value)
	switch kind := t.Kind; {
	case kind.IsInteger():
		return digest.Column{Form: digest.Number, SQL: text, Integer: value + "::bigint"}
	case kind == model.Boolean:
		return digest.Column{Form: digest.Number, SQL: fmt.Sprintf(d.Digits, value+"::int")}
	case kind == model.Decimal && t.Precision > 0:
		return digest.Column{Form: digest.Number, Scale: t.Scale, SQL: text}
	case kind.IsFloat():
		return d.Float(value + "::float8")
	case kind == model.Date, kind == model.Time:
		return digest.Column{Form: digest.Form(kind), SQL: text}
	case kind == model.Timestamp: // the session is in UTC
		return digest.Column{Form: digest.Timestamp, SQL: fmt.Sprintf(d.Digits, value+"::timestamp")}
	case kind == model.String && t.Name == "char" && t.Length > 0: // a cast sheds the padding
		return digest.Column{Form: digest.Text, SQL: fmt.Sprintf("rpad(%s::varchar(%d), %[2]d, ' ')", value, t.Length)}
	case kind == model.String && t.Name != "char":
		return digest.Column{Form: digest.Text, SQL: value}
	}
	return digest.Column{}
}

// A redshiftTable is live, since a transaction gives no snapshot of an external table or a datashare.
type redshiftTable struct {
	conn      redshiftConn
	keepsCase bool
	found     relation
	types     typeSet
	table     digest.Table
}

func (c redshiftConn) Snapshot(ctx context.Context, source model.Source) (digest.Snapshot, error) {
	query, keepsCase, err := c.selectOf(ctx, source)
	if err != nil {
		return nil, err
	}
	t := &redshiftTable{conn: c, keepsCase: keepsCase}
	t.table = digest.Table{
		Dialect: redshiftDigests(), From: driver.Subquery(query) + " AS q", IsLive: true, IsUnlocked: true,
	}
	err = t.read(ctx, func(s *session) (err error) {
		t.found, t.types, err = s.redshiftResult(ctx, query)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, ref := range t.found.types {
		t.table.Columns = append(t.table.Columns,
			t.table.Spell("q."+sqldb.Quote(t.found.Schema[i].Name), t.types[ref].base().own()))
	}
	return t, nil
}

func (t *redshiftTable) read(ctx context.Context, work func(*session) error) error {
	return t.conn.readKeepingCase(ctx, t.keepsCase, work)
}

func (t *redshiftTable) Table() digest.Table { return t.table }

func (t *redshiftTable) Each(ctx context.Context, query string, use func(row []string)) error {
	return t.read(ctx, func(s *session) error { return s.each(ctx, query, use) })
}

func (t *redshiftTable) Load(
	ctx context.Context, engine *embedded.Engine, where string, words []string,
) (loaded embedded.Relation, err error) {
	query := "SELECT q.*, " + strings.Join(words, ", ") + " FROM " + t.table.From + " WHERE " + where
	err = t.read(ctx, func(s *session) error {
		result, types, err := s.redshiftResult(ctx, query)
		if err == nil {
			loaded, err = s.load(ctx, engine, query, s.redshiftColumns(result, types),
				driver.AttachRequest{Progress: func(int64) {}})
		}
		return err
	})
	return loaded, err
}

func (t *redshiftTable) LoadNone(ctx context.Context, engine *embedded.Engine) (embedded.Relation, error) {
	var s session // which is asked for nothing
	return s.load(ctx, engine, "", s.redshiftColumns(t.found, t.types), driver.AttachRequest{SchemaOnly: true})
}

func (*redshiftTable) Close() {}
