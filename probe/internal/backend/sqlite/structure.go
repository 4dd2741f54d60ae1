package sqlite

import (
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// Structures reads one snapshot of each file, whose whole schema SQLite then holds in memory.
func (c *conn) Structures(ctx context.Context, req driver.StructureRequest) []driver.StructureAnswer {
	answers := make([]driver.StructureAnswer, len(req.Sources))
	askedOf := map[string][]int{}
	for i, source := range req.Sources {
		path, err := c.fileOf(source)
		if err != nil {
			answers[i].Err = err
			continue
		}
		askedOf[path] = append(askedOf[path], i)
	}
	for path, asked := range askedOf {
		err := c.read(ctx, path, func(s *snapshot) error {
			definitions, err := s.readDefinitions(ctx)
			if err != nil {
				return err
			}
			for _, i := range asked {
				answers[i].Structure, answers[i].Err = s.structure(ctx, req.Sources[i], definitions)
			}
			return ctx.Err()
		})
		if err != nil {
			for _, i := range asked {
				answers[i] = driver.StructureAnswer{Err: err}
			}
		}
	}
	return answers
}

// A definition is the CREATE statement of a table, an index or a trigger.
type definition struct{ kind, name, statement string }

// readDefinitions groups the statements by the folded name of their table.
func (s *snapshot) readDefinitions(ctx context.Context) (map[string][]definition, error) {
	const query = "SELECT tbl_name, type, name, sql FROM sqlite_schema WHERE sql IS NOT NULL"
	definitions := map[string][]definition{}
	return definitions, s.each(ctx, query, func(row []sqldriver.Value) {
		table := sqldb.FoldASCII(text(row[0]))
		definitions[table] = append(definitions[table], definition{text(row[1]), text(row[2]), text(row[3])})
	})
}

func (s *snapshot) structure(
	ctx context.Context, source model.Source, definitions map[string][]definition,
) (model.Structure, error) {
	entry, err := s.find(source, model.OwnReading)
	if err != nil {
		return model.Structure{}, err
	}
	table, err := s.describe(ctx, entry, model.OwnReading)
	structure := sqldb.StructureOf(table)
	if err != nil || table.Kind == model.View || entry.virtual.isFTS5() {
		return structure, err
	}
	keyHasIndex, err := s.addUniqueKeys(ctx, &structure)
	if err != nil {
		return structure, err
	}
	for _, defined := range definitions[sqldb.FoldASCII(entry.name)] {
		statement := sqldb.Tokenize(model.SQLite, defined.statement)
		switch defined.kind {
		case "table":
			addFromCreateTable(&structure, statement, keyHasIndex)
		case "index":
			isUnique := statement.Find("unique") == 1
			structure.Constraints = append(structure.Constraints,
				sqldb.IndexOf(statement, defined.name, isUnique, table.Schema))
		case "trigger":
			structure.Constraints = append(structure.Constraints, sqldb.TriggerOf(statement, defined.name))
		}
	}
	return structure, cmp.Or(s.addDefaults(ctx, &structure), s.addForeignKeys(ctx, &structure))
}

func pragma(name, subject string) string {
	return "PRAGMA main." + name + "(" + sqldb.Quote(subject) + ")"
}

// addUniqueKeys adds those of the CREATE TABLE statement. A primary key with no index is the row's own number.
func (s *snapshot) addUniqueKeys(ctx context.Context, structure *model.Structure) (keyHasIndex bool, err error) {
	var indexes []string
	err = s.each(ctx, pragma("index_list", structure.Table[0]), func(row []sqldriver.Value) {
		switch name, origin := text(row[1]), text(row[3]); origin {
		case "u":
			indexes = append(indexes, name)
		case "pk":
			keyHasIndex = true
		}
	})
	for _, index := range indexes {
		key := model.Constraint{Kind: model.UniqueKey}
		err = cmp.Or(err, s.each(ctx, pragma("index_info", index), func(row []sqldriver.Value) {
			key.Columns = append(key.Columns, text(row[2]))
		}))
		structure.Constraints = append(structure.Constraints, key)
	}
	return keyHasIndex, err
}

// addFromCreateTable adds what no pragma lists: checks, generated columns and AUTOINCREMENT.
func addFromCreateTable(structure *model.Structure, statement sqldb.Tokens, keyHasIndex bool) {
	if statement.Find("virtual") == 1 {
		return
	}
	add := func(constraint model.Constraint) { structure.Constraints = append(structure.Constraints, constraint) }
	body, _ := statement.Bracketed()
	for _, item := range body.Split() {
		for rest := item; rest.Find("check") >= 0; {
			var condition sqldb.Tokens
			condition, rest = rest.From(rest.Find("check")).Bracketed()
			add(model.Constraint{
				Kind: model.Check, Columns: condition.Columns(structure.Schema), Expression: condition.String(),
			})
		}
		if as := item.Find("as"); as > 0 {
			column, _ := sqldb.FindColumn(structure.Schema, item.List[0].Name())
			expression, _ := item.From(as).Bracketed()
			add(model.Constraint{Kind: model.Generated, Columns: []string{column}, Expression: expression.String()})
		}
	}
	if key := structure.PrimaryKey(); len(key) == 1 && !keyHasIndex {
		isAskedFor := slices.ContainsFunc(body.List, func(token sqldb.Token) bool {
			return strings.EqualFold(token.Text, "autoincrement")
		})
		// SQLite numbers a new row after the largest, so it is never behind.
		add(model.Constraint{
			Kind: model.Sequence, Columns: key, Counter: &model.Counter{Implicit: !isAskedFor, Checked: true},
		})
	}
}

func (s *snapshot) addDefaults(ctx context.Context, structure *model.Structure) error {
	return s.each(ctx, pragma("table_xinfo", structure.Table[0]), func(row []sqldriver.Value) {
		if value := text(row[4]); value != "" && !strings.EqualFold(value, "null") {
			structure.Constraints = append(structure.Constraints,
				model.Constraint{Kind: model.Default, Columns: []string{text(row[1])}, Expression: value})
		}
	})
}

func (s *snapshot) addForeignKeys(ctx context.Context, structure *model.Structure) error {
	var keys []model.Constraint
	err := s.each(ctx, pragma("foreign_key_list", structure.Table[0]), func(row []sqldriver.Value) {
		if isFirstColumn := row[1] == int64(0); isFirstColumn {
			// PRAGMA defer_foreign_keys can put off any of them.
			keys = append(keys, model.Constraint{Kind: model.ForeignKey, Deferrable: true, References: &model.Reference{
				Table:    model.TableName{text(row[2])},
				OnUpdate: strings.ToLower(text(row[5])), OnDelete: strings.ToLower(text(row[6])),
			}})
		}
		key := &keys[len(keys)-1]
		key.Columns = append(key.Columns, text(row[3]))
		if row[4] != nil {
			key.References.Columns = append(key.References.Columns, text(row[4]))
		}
	})
	for _, key := range keys {
		s.resolve(ctx, key.References)
	}
	structure.Constraints = append(structure.Constraints, keys...)
	return err
}

// resolve spells a reference as its table does, and fills in the primary key where it names no columns.
// A reference to a table that is gone or broken stays as it was written.
func (s *snapshot) resolve(ctx context.Context, reference *model.Reference) {
	entry, found := s.relations[sqldb.FoldASCII(reference.Table[0])]
	if !found {
		return
	}
	parent, _ := s.describe(ctx, entry, model.OwnReading)
	reference.Table = parent.Name
	for i, column := range reference.Columns {
		reference.Columns[i], _ = sqldb.FindColumn(parent.Schema, column)
	}
	if len(reference.Columns) == 0 {
		reference.Columns = parent.PrimaryKey
	}
}
