package mysql

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/driver"
)

// Each query's rows start with a table's name. Its %s selects the tables.
const (
	defaultsQuery = `SELECT table_name, column_name, column_default IS NOT NULL, column_default, extra,
		generation_expression, character_set_name FROM information_schema.columns WHERE %s`
	indexesQuery = `SELECT table_name, index_name, non_unique, column_name, %s, index_type
		FROM information_schema.statistics WHERE %s AND index_name <> 'PRIMARY' ORDER BY seq_in_index`
	foreignKeysQuery = `SELECT table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name,
		referenced_column_name FROM information_schema.key_column_usage
		WHERE %s AND referenced_table_name IS NOT NULL ORDER BY ordinal_position`
	actionsQuery = `SELECT table_name, constraint_name, delete_rule, update_rule
		FROM information_schema.referential_constraints WHERE %s`
	mariaDBChecksQuery = `SELECT table_name, constraint_name, check_clause
		FROM information_schema.check_constraints WHERE %s`
	mySQLChecksQuery = `SELECT table_name, constraint_name, check_clause FROM information_schema.table_constraints
		JOIN information_schema.check_constraints USING (constraint_schema, constraint_name)
		WHERE %s AND constraint_type = 'CHECK' AND enforced = 'YES'`
	triggersQuery = `SELECT event_object_table, trigger_name, action_timing, event_manipulation
		FROM information_schema.triggers WHERE %s`
)

// rightsQuery lists the user's own rights in a database, by table, or under "" for all of them.
// It cannot see those of a role, so a right that it misses may be there all the same.
const rightsQuery = `SELECT scope, privilege_type FROM (
	SELECT grantee, '' AS scope, privilege_type FROM information_schema.user_privileges
	UNION ALL SELECT grantee, '', privilege_type FROM information_schema.schema_privileges WHERE ? LIKE table_schema
	UNION ALL SELECT grantee, table_name, privilege_type FROM information_schema.table_privileges WHERE table_schema = ?
) r WHERE CAST(replace(grantee, '''', '') AS BINARY) = CAST(current_user() AS BINARY)`

// Structures takes a fixed number of queries for each database that the tables are in.
func (c *conn) Structures(ctx context.Context, req driver.StructureRequest) []driver.StructureAnswer {
	var version string
	err := c.limitLockWaits(ctx)
	if err == nil {
		err = c.each(ctx, "SELECT version()", nil, func(row []string) { version = row[0] })
	}
	if err != nil {
		return driver.FailStructures(req, c.classify(ctx, err))
	}
	answers := make([]driver.StructureAnswer, len(req.Sources))
	askedOf := map[string][]int{}
	for i, source := range req.Sources {
		database, err := c.databaseOf(source.Table)
		if err != nil {
			answers[i].Err = err
			continue
		}
		askedOf[database] = append(askedOf[database], i)
	}
	for database, asked := range askedOf {
		reader := &structureReader{isMariaDB: strings.Contains(version, "MariaDB")}
		for _, i := range asked {
			_, _, name := req.Sources[i].Table.Parts()
			reader.names = append(reader.names, name)
		}
		err := c.classify(ctx, reader.read(ctx, c, database))
		for _, i := range asked {
			answers[i].Err = err
			if err == nil {
				answers[i] = reader.answer(ctx, req.Sources[i])
			}
		}
	}
	return answers
}

// A structureReader gathers the constraints of some tables of one database.
type structureReader struct {
	*catalog
	isMariaDB  bool
	names      []string
	structures map[string]*model.Structure // by folded name
	rights     map[[2]string]bool          // by table and right
}

func (r *structureReader) read(ctx context.Context, c *conn, database string) (err error) {
	if r.catalog, err = c.readCatalog(ctx, database, r.names); err != nil {
		return err
	}
	r.structures, r.rights = map[string]*model.Structure{}, map[[2]string]bool{}
	for name, found := range r.relations {
		r.structures[name] = new(sqldb.StructureOf(found.Table))
		r.structures[name].Charsets = map[string]string{}
	}
	expression, checksQuery := "expression", mySQLChecksQuery
	if r.isMariaDB {
		expression, checksQuery = "NULL", mariaDBChecksQuery
	}
	parts := []struct {
		query, databaseColumn, tableColumn string
		use                                func(*model.Structure, []string)
		kinds                              []model.ConstraintKind
	}{
		{defaultsQuery, "table_schema", "table_name", r.addDefault,
			[]model.ConstraintKind{model.Default, model.Generated, model.Sequence}},
		{fmt.Sprintf(indexesQuery, expression, "%s"), "table_schema", "table_name", r.addIndexPart,
			[]model.ConstraintKind{model.UniqueKey, model.Index}},
		{foreignKeysQuery, "table_schema", "table_name", addForeignKeyPart, []model.ConstraintKind{model.ForeignKey}},
		{actionsQuery, "constraint_schema", "table_name", addActions, nil},
		{checksQuery, "constraint_schema", "table_name", r.addCheck, []model.ConstraintKind{model.Check}},
		{triggersQuery, "event_object_schema", "event_object_table", addTrigger, []model.ConstraintKind{model.Trigger}},
	}
	for _, part := range parts {
		where, args := r.selection(part.databaseColumn, part.tableColumn)
		err := r.each(ctx, fmt.Sprintf(part.query, where), args, func(row []string) {
			if structure := r.structures[r.fold(row[0])]; structure != nil && structure.Kind != model.View {
				part.use(structure, row[1:])
			}
		})
		if err != nil && numberOf(err) == 0 {
			return err
		}
		if err != nil { // an older server lacks some of these views
			for _, structure := range r.structures {
				markUnread(structure, "the server does not list them: "+err.Error(), part.kinds...)
			}
		}
	}
	return r.each(ctx, rightsQuery, []string{database, database}, func(row []string) {
		r.rights[[2]string{r.fold(row[0]), row[1]}] = true
	})
}

// selection picks the wanted tables out of a view of the catalog. Asked for one, the server opens no other.
func (r *structureReader) selection(databaseColumn, tableColumn string) (where string, args []string) {
	where, args = databaseColumn+" = ?", []string{r.name}
	if len(r.names) > maxNames || slices.ContainsFunc(r.names, impossibleName) {
		return where, args
	}
	if len(r.names) == 1 {
		return where + " AND " + tableColumn + " = ?", append(args, r.names...)
	}
	return where + " AND " + tableColumn + " IN (?" + strings.Repeat(", ?", len(r.names)-1) + ")", append(args, r.names...)
}

// answer marks as unread what the server would hide from this user without a word.
func (r *structureReader) answer(ctx context.Context, source model.Source) driver.StructureAnswer {
	found, err := r.find(ctx, source)
	if err != nil {
		return driver.StructureAnswer{Err: err}
	}
	name := r.fold(found.Name[1])
	structure := *r.structures[name]
	structure.Constraints = slices.Clone(structure.Constraints)
	may := func(right string) bool { return r.rights[[2]string{"", right}] || r.rights[[2]string{name, right}] }
	hasName := func(trigger model.Constraint) bool { return trigger.Name != "" }
	if !may("TRIGGER") && !slices.ContainsFunc(structure.Of(model.Trigger), hasName) {
		markUnread(&structure, "the user lacks the TRIGGER right", model.Trigger)
	}
	structure.HidesTables = !r.complete
	if !r.complete && !may("SELECT") {
		markUnread(&structure, "the user lacks the SELECT right on the whole table", model.Check, model.ForeignKey)
	}
	if !r.complete && r.isMariaDB && len(structure.Of(model.Check)) == 0 {
		markUnread(&structure, "the user lacks the SELECT right on the whole database", model.Check)
	}
	return driver.StructureAnswer{Structure: structure}
}

func markUnread(structure *model.Structure, reason string, kinds ...model.ConstraintKind) {
	if structure.Unread == nil {
		structure.Unread = map[model.ConstraintKind]string{}
	}
	for _, kind := range kinds {
		structure.Unread[kind] = reason
	}
}

// named finds the constraint to which a further row of the catalog belongs, or starts it.
func named(structure *model.Structure, kind model.ConstraintKind, name string) *model.Constraint {
	i := slices.IndexFunc(structure.Constraints, func(c model.Constraint) bool { return c.Kind == kind && c.Name == name })
	if i < 0 {
		i = len(structure.Constraints)
		structure.Constraints = append(structure.Constraints, model.Constraint{Kind: kind, Name: name})
	}
	return &structure.Constraints[i]
}

var (
	// bareDefault matches the defaults that MySQL lists as SQL. It lists any other constant as its bare value.
	bareDefault = map[model.Kind]*regexp.Regexp{
		model.Timestamp: regexp.MustCompile(`^CURRENT_TIMESTAMP`),
		model.Binary:    regexp.MustCompile(`^0x[0-9A-F]*$`),
	}
	escapeLiteral = strings.NewReplacer(`\`, `\\`, `'`, `''`)
	// unescape undoes the escapes that MySQL adds to each expression that it lists.
	unescape = strings.NewReplacer(`\\`, `\`, `\'`, `'`)
)

func (r *structureReader) expression(listed string) string {
	if r.isMariaDB {
		return listed
	}
	return unescape.Replace(listed)
}

func (r *structureReader) addDefault(structure *model.Structure, row []string) {
	column, hasDefault, value, extra, generation := row[0], row[1] == "1", row[2], strings.ToLower(row[3]), row[4]
	add := func(constraint model.Constraint) {
		constraint.Columns = []string{column}
		structure.Constraints = append(structure.Constraints, constraint)
	}
	if charset := row[5]; charset != "" {
		structure.Charsets[column] = charset
	}
	i := structure.Schema.Index(column)
	switch {
	case i < 0:
		return
	case generation != "":
		add(model.Constraint{Kind: model.Generated, Expression: r.expression(generation)})
	case strings.Contains(extra, "auto_increment"): // which the server keeps ahead of every row
		add(model.Constraint{Kind: model.Sequence, Counter: &model.Counter{Checked: true}})
	case r.isMariaDB && strings.HasPrefix(value, "nextval("):
		add(model.Constraint{Kind: model.Sequence, Name: value[len("nextval(") : len(value)-1], Counter: &model.Counter{}})
	case hasDefault && (!r.isMariaDB || value != "NULL"):
		add(model.Constraint{Kind: model.Default, Expression: r.defaultSQL(value, extra, structure.Schema[i].Type.Kind)})
	}
	if strings.Contains(extra, "on update") {
		add(model.Constraint{Kind: model.Trigger, Timing: "before", Events: []string{"update"}})
	}
}

func (r *structureReader) defaultSQL(value, extra string, kind model.Kind) string {
	if r.isMariaDB || strings.Contains(extra, "default_generated") {
		return r.expression(value)
	}
	if pattern := bareDefault[kind]; kind.IsNumeric() || pattern != nil && pattern.MatchString(value) {
		return value
	}
	return "'" + escapeLiteral.Replace(value) + "'"
}

func (r *structureReader) addIndexPart(structure *model.Structure, row []string) {
	name, isUnique, column, expression := row[0], row[1] == "0", row[2], r.expression(row[3])
	if row[4] == "FULLTEXT" { // which other engines make as an index on an expression
		expression = "fulltext(" + quote(column) + ")"
	}
	kind := model.Index
	if isUnique {
		kind = model.UniqueKey
	}
	index := named(structure, kind, name)
	if expression == "" && index.Expression == "" {
		index.Columns = append(index.Columns, column)
		return
	}
	var keys []string
	if index.Expression != "" {
		keys = append(keys, index.Expression)
	} else {
		for _, earlier := range index.Columns {
			keys = append(keys, quote(earlier))
		}
	}
	if expression == "" {
		expression = quote(column)
	}
	index.Expression = strings.Join(append(keys, expression), ", ")
	index.Columns = sqldb.Tokenize(model.MySQL, index.Expression).Columns(structure.Schema)
}

func addForeignKeyPart(structure *model.Structure, row []string) {
	key := named(structure, model.ForeignKey, row[0])
	if key.References == nil {
		key.References = &model.Reference{Table: model.TableName{row[2], row[3]}}
	}
	key.Columns = append(key.Columns, row[1])
	key.References.Columns = append(key.References.Columns, row[4])
}

// addActions gets no rows from MariaDB for a user who may only read.
func addActions(structure *model.Structure, row []string) {
	for _, key := range structure.Of(model.ForeignKey) {
		if key.Name == row[0] {
			key.References.OnDelete, key.References.OnUpdate = strings.ToLower(row[1]), strings.ToLower(row[2])
		}
	}
}

func (r *structureReader) addCheck(structure *model.Structure, row []string) {
	check := model.Constraint{Kind: model.Check, Name: row[0], Expression: r.expression(row[1])}
	check.Columns = sqldb.Tokenize(model.MySQL, check.Expression).Columns(structure.Schema)
	structure.Constraints = append(structure.Constraints, check)
}

func addTrigger(structure *model.Structure, row []string) {
	structure.Constraints = append(structure.Constraints, model.Constraint{
		Kind: model.Trigger, Name: row[0], Timing: strings.ToLower(row[1]), Events: []string{strings.ToLower(row[2])},
	})
}
