package probe

import (
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/testkit/anydb"
	"driftline/probe/internal/testkit/testdb"
)

func readStructures(t *testing.T, sources ...model.Source) []driver.StructureAnswer {
	t.Helper()
	conn, err := New(Options{}).open(t.Context(), sources[0].Connection)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	return driver.ReadStructures(t.Context(), conn, driver.StructureRequest{Sources: sources, Counters: true})
}

// sketch spells what every engine must agree on, without the expressions that each prints its own way.
func sketch(t *testing.T, answer driver.StructureAnswer) (lines []string) {
	t.Helper()
	if answer.Err != nil {
		t.Fatal(answer.Err)
	}
	for _, c := range answer.Constraints {
		line := string(c.Kind) + " " + strings.Join(c.Columns, ",")
		switch {
		case c.Kind == model.ForeignKey || c.Kind == model.Trigger:
			line = c.String()
		case c.Where != "":
			line += " partial"
		case c.Expression != "" && (c.Kind == model.Index || c.Kind == model.UniqueKey):
			line += " expression"
		case c.Counter.IsBehind():
			line += " at " + c.Counter.Next
		case c.Counter != nil && !c.Counter.Checked:
			line += " unchecked"
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return lines
}

func TestStructureIsReadFromEveryCatalog(t *testing.T) {
	const columns = `"a b" varchar(9) NOT NULL DEFAULT 'x)' UNIQUE, n int DEFAULT NULL, m int, CHECK (n > 0 AND "a b" <> 'm')`
	const child = `CREATE TABLE child (x int, y int, parent_id int, PRIMARY KEY (y, x),
		FOREIGN KEY (parent_id) REFERENCES parent (id));
		CREATE INDEX by_parent ON child (parent_id, x); CREATE VIEW seen AS SELECT x FROM child;
		INSERT INTO parent (id, "a b") VALUES (7, 'q');`
	const partial = `CREATE UNIQUE INDEX some_rows ON parent (n) WHERE m > 1;`
	const onExpression = `CREATE UNIQUE INDEX lowered ON parent ((lower("a b")), m);`
	const numbered = `CREATE TABLE parent (id int AUTO_INCREMENT PRIMARY KEY, g int AS (id2 + 1), id2 int, ` + columns + `);
		CREATE TRIGGER stamp BEFORE UPDATE ON parent FOR EACH ROW SET NEW.m = 1;`
	for product, own := range map[string]struct{ script, declares string }{
		"postgres": {`CREATE TABLE parent (id serial PRIMARY KEY, g int GENERATED ALWAYS AS (id + 1) STORED, ` + columns + `);
			CREATE TRIGGER stamp BEFORE UPDATE ON parent FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();` +
			partial + onExpression,
			"sequence id at 1|trigger stamp before update|unique key n partial|unique key m,a b expression"},
		"mariadb": {numbered, "sequence id|trigger stamp before update"},
		"mysql":   {numbered + onExpression, "sequence id|trigger stamp before update|unique key a b,m expression"},
		"sqlite": {`CREATE TABLE parent (id integer PRIMARY KEY AUTOINCREMENT, /* check (m) */ g int AS (id + 1), ` + columns + `);
			CREATE TRIGGER stamp BEFORE UPDATE ON parent BEGIN SELECT 1; END;` + partial + onExpression,
			"sequence id|trigger stamp before update|unique key n partial|unique key a b,m expression"},
		"duckdb": {`CREATE SEQUENCE s; SELECT nextval('s');
			CREATE TABLE parent (id int PRIMARY KEY DEFAULT nextval('s'), ` + columns + `, g int AS (id + 1));` + onExpression,
			"sequence id at 2|unique key a b,m expression"},
	} {
		t.Run(product, func(t *testing.T) {
			db := anydb.New(t, product)
			script := own.script + child
			if db.Connection.Engine == model.MySQL {
				script = strings.ReplaceAll(script, `"`, "`")
			}
			db.Exec(t, script)
			answers := readStructures(t, db.Table("parent"), db.Table("child"), db.Table("seen"), db.Table("gone"))

			want := strings.Split("check n,a b|default a b|generated column g|primary key id|unique key a b|"+own.declares, "|")
			slices.Sort(want)
			if got := sketch(t, answers[0]); !slices.Equal(got, want) || len(answers[0].Unread) > 0 {
				t.Errorf("parent declares %q and leaves %v unread, want %q", got, answers[0].Unread, want)
			}
			if keys := answers[0].UniqueKeys(); len(keys) != 1 || keys[0][0] != "a b" {
				t.Errorf("the whole unique keys are %q", keys)
			}
			want = []string{"foreign key (parent_id) references parent (id)", "index parent_id,x", "primary key y,x"}
			if got := sketch(t, answers[1]); !slices.Equal(got, want) {
				t.Errorf("child declares %q, want %q", got, want)
			}
			if view := answers[2]; view.Kind != model.View || view.Unread[model.PrimaryKey] == "" {
				t.Errorf("the view is read as %+v", view)
			}
			if gone := answers[3]; gone.Err == nil || gone.Unread[model.PrimaryKey] == "" {
				t.Errorf("a missing table is read as %+v", gone)
			}
		})
	}
}

func TestStructureSaysWhatAReaderMayNotSee(t *testing.T) {
	t.Run("postgres", func(t *testing.T) {
		db := anydb.New(t, "postgres")
		role := db.Server.Name
		db.Exec(t, `CREATE TABLE t (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY); CREATE ROLE `+role+` LOGIN PASSWORD 'p';
			GRANT SELECT ON t TO `+role)
		t.Cleanup(func() { db.Exec(t, "DROP OWNED BY "+role+"; DROP ROLE "+role) })
		got := sketch(t, readStructures(t, db.Server.With("user", role, "password", "p").Table("t"))[0])
		if want := []string{"primary key id", "sequence id unchecked"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
	for _, product := range []string{"mariadb", "mysql"} {
		t.Run(product, func(t *testing.T) {
			db := anydb.New(t, product)
			user := db.Server.Name
			db.Exec(t, `CREATE TABLE t (id int PRIMARY KEY, up int, CHECK (id > 0), FOREIGN KEY (up) REFERENCES t (id));
				CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW SET NEW.up = NULL;
				CREATE USER `+user+`; GRANT SELECT ON t TO `+user)
			t.Cleanup(func() { db.Exec(t, "DROP USER "+user) })
			answer := readStructures(t, db.Server.With("user", user, "password", "").Table("t"))[0]
			if !answer.HidesTables {
				t.Error("a user with a right on one table is not shown the others")
			}
			for _, kind := range []model.ConstraintKind{model.Check, model.ForeignKey, model.Index, model.Trigger} {
				if isSeen, isUnread := len(answer.Of(kind)) > 0, answer.Unread[kind] != ""; isSeen == isUnread {
					t.Errorf("the %s must be seen or said to be unread: %q, %v", kind, sketch(t, answer), answer.Unread)
				}
			}
		})
	}
}

func TestASequenceOfMariaDBIsNoTable(t *testing.T) {
	db := testdb.MySQL(t)
	if !db.IsMariaDB(t) {
		t.Skip("MySQL has no sequences")
	}
	db.Exec(t, "CREATE SEQUENCE ticket; CREATE TABLE orders (id int DEFAULT nextval(ticket))")
	tables, err := New(Options{}).Tables(t.Context(), db.Connection)
	if err != nil || len(tables) != 1 || tables[0].Name[1] != "orders" {
		t.Errorf("got %v, %v", tables, err)
	}
}
