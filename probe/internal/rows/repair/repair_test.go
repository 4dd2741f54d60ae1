package repair_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/probe/internal/testkit/anydb"
	"driftline/probe/internal/testkit/rowtest"
)

var hostileNames = []string{"select", `a"b`, "a`b", "it's", "x; --", "é 😀", "two\nlines", `back\`, "%s ?", ":v $1"}

func quoteFor(db *anydb.Database, name string) string {
	mark := `"`
	if db.Connection.Engine == model.MySQL {
		mark, name = "`", strings.ReplaceAll(name, "😀", "☃") // its names end at U+FFFF
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// repairOf compares some tables, and returns their repair and how many rows differ.
func repairOf(t *testing.T, source, target *anydb.Database, tables ...string) (compare.RepairScript, int64) {
	t.Helper()
	var repair probe.Repair
	var differing int64
	for _, name := range tables {
		config := compare.Config{Source: source.Table(name), Target: target.Table(name), Settings: compare.DiffSettings()}
		if !strings.HasPrefix(name, "keyless") {
			config.PrimaryKeys = []string{"id"}
		} else {
			config.InferKeys = false
		}
		comparison, err := probe.New(probe.Options{}).Compare(t.Context(), config, probe.CompareOptions{})
		if err != nil {
			t.Fatal(err)
		}
		differing += comparison.Summary().TotalMismatches()
		if err := repair.Add(t.Context(), comparison); err != nil {
			t.Fatal(err)
		}
		comparison.Close()
	}
	return repair.Script(), differing
}

// mend applies the repair, which must leave nothing to repair.
func mend(t *testing.T, source, target *anydb.Database, tables ...string) {
	t.Helper()
	script, differing := repairOf(t, source, target, tables...)
	if differing == 0 || script.Unrepaired > 0 {
		t.Fatalf("%d rows differ, and %d cannot be repaired:\n%.3000s", differing, script.Unrepaired, script.SQL)
	}
	target.Exec(t, string(script.SQL))
	if script, differing = repairOf(t, source, target, tables...); differing > 0 {
		t.Fatalf("%d rows still differ:\n%.3000s", differing, script.SQL)
	}
}

// fillAtRandom gives a database a table with a key and one without. The rows are drawn
// from a few that shared decides, so that two databases have some in common.
func fillAtRandom(t *testing.T, db *anydb.Database, samples []sample, shared uint64, own *rand.Rand) {
	t.Helper()
	var columns []string
	for i, s := range samples {
		columns = append(columns, quoteFor(db, fmt.Sprint(i, hostileNames[i%len(hostileNames)]))+" "+s.native)
	}
	common := rand.New(rand.NewPCG(shared, 0))
	cell := func(from *rand.Rand, s sample) string {
		return append(slices.Clone(s.values), "NULL")[from.IntN(len(s.values)+1)]
	}
	list, name := strings.Join(columns, ", "), quoteFor(db, hostileTable)
	script := fmt.Sprintf("CREATE TABLE %s (id int PRIMARY KEY, %s); CREATE TABLE keyless (%[2]s);", name, list)
	for id := range 24 {
		cells := make([]string, len(samples))
		for i, s := range samples {
			cells[i] = cell(common, s)
			if own.IntN(2*len(samples)) < id%3*id {
				cells[i] = cell(own, s)
			}
		}
		row := strings.Join(cells, ", ")
		if own.IntN(4) > 0 {
			script += fmt.Sprintf("INSERT INTO %s VALUES (%d, %s);", name, id, row)
		}
		script += strings.Repeat("INSERT INTO keyless VALUES ("+row+");", own.IntN(3))
	}
	db.Exec(t, script)
}

const hostileTable = "it's \"a\" `t`; --"

func TestRepairMakesRandomTablesOfEveryTypeMatch(t *testing.T) {
	types := map[string][]sample{
		"postgres": postgresTypes, "mysql": mysqlTypes, "sqlite": sqliteTypes, "duckdb": duckdbTypes,
		"mariadb": append(slices.Clone(mysqlTypes), of("uuid", "'6f9619ff-8b86-1011-b42d-00c04fc964ff'"), of("inet6", "'::1'")),
	}
	prelude := map[string]string{
		"postgres": `CREATE TYPE mood AS ENUM ('sad', 'it''s ok'); CREATE TYPE pair AS (n int, s text);
			CREATE DOMAIN positive AS int CHECK (VALUE > 0)`,
		"mysql": "SET sql_mode = ''",
	}
	for _, product := range anydb.Products {
		for seed := range rowtest.Seeds(1) {
			t.Run(fmt.Sprint(product, "/", seed), func(t *testing.T) {
				source, target := anydb.New(t, product), anydb.New(t, product)
				own := rand.New(rand.NewPCG(seed, 1))
				for _, db := range []*anydb.Database{source, target} {
					if prelude[product] != "" {
						db.Exec(t, prelude[product])
					}
					fillAtRandom(t, db, types[product], seed, own)
				}
				mend(t, source, target, hostileTable, "keyless")
			})
		}
	}
}

func TestRepairWritesInTheTargetsTypes(t *testing.T) {
	products := []string{"postgres", "mariadb", "sqlite", "duckdb"}
	for from := range products {
		for step := range min(len(products)-1, int(rowtest.Seeds(1))) {
			to := (from + 1 + step) % len(products)
			t.Run(products[from]+" to "+products[to], func(t *testing.T) {
				own := rand.New(rand.NewPCG(uint64(from), uint64(to)))
				var sides []*anydb.Database
				for _, engine := range []int{from, to} {
					var samples []sample
					for _, portable := range portableTypes {
						samples = append(samples, sample{portable.natives[engine], portable.values})
					}
					sides = append(sides, anydb.New(t, products[engine]))
					fillAtRandom(t, sides[len(sides)-1], samples, 1, own)
				}
				mend(t, sides[0], sides[1], hostileTable, "keyless")
			})
		}
	}
}

// fillFamily draws people, who have a boss and two unique values, and their pets, who have toys.
func fillFamily(t *testing.T, db *anydb.Database, r *rand.Rand) {
	t.Helper()
	onDelete := []string{"", " ON DELETE CASCADE"}[r.IntN(2)]
	if db.Product == "duckdb" {
		onDelete = ""
	}
	script := `CREATE TABLE person (id int PRIMARY KEY, mail varchar(9) NOT NULL UNIQUE, desk int UNIQUE, boss int, age int,
			FOREIGN KEY (boss) REFERENCES person (id));
		CREATE TABLE pet (id int PRIMARY KEY, owner int NOT NULL, FOREIGN KEY (owner) REFERENCES person (id)` + onDelete + `);
		CREATE TABLE keyless (pet int, FOREIGN KEY (pet) REFERENCES pet (id)` + onDelete + `);`
	people, pets, mails, desks := r.Perm(12)[:9], r.Perm(12)[:9], r.Perm(10), r.Perm(9)
	if db.Product == "duckdb" { // which cannot update the keys of a row that is referred to
		fillFixedFamily(t, db, script, r)
		return
	}
	for i, id := range people {
		boss := "NULL"
		if i > 0 {
			boss = fmt.Sprint(people[r.IntN(i)])
		}
		script += fmt.Sprintf("INSERT INTO person VALUES (%d, 'm%d', %d, %s, %d);", id, mails[i], desks[i], boss, r.IntN(2))
	}
	script += fmt.Sprintf("UPDATE person SET boss = %d WHERE id = %d;", people[r.IntN(9)], people[0])
	for _, id := range pets {
		script += fmt.Sprintf("INSERT INTO pet VALUES (%d, %d);", id, people[r.IntN(9)])
	}
	for range 9 {
		script += fmt.Sprintf("INSERT INTO keyless VALUES (%d);", pets[r.IntN(9)])
	}
	db.Exec(t, script)
}

// fillFixedFamily draws part of one tree of people, each with a pet.
func fillFixedFamily(t *testing.T, db *anydb.Database, script string, r *rand.Rand) {
	t.Helper()
	script += "INSERT INTO person VALUES (1, 'm1', 1, NULL, 0);"
	isThere := map[int]bool{1: true}
	for id := 2; id < 14; id++ {
		if isThere[id] = isThere[id/2] && (id < 4 || r.IntN(3) > 0); isThere[id] {
			script += fmt.Sprintf("INSERT INTO person VALUES (%[1]d, 'm%[1]d', %[1]d, %[2]d, %[3]d);", id, id/2, r.IntN(2))
			script += fmt.Sprintf("INSERT INTO pet VALUES (%[1]d, %[1]d);", id)
			script += strings.Repeat(fmt.Sprintf("INSERT INTO keyless VALUES (%d);", id), r.IntN(3))
		}
	}
	db.Exec(t, script)
}

func TestRepairKeepsEveryKeyAtEveryStep(t *testing.T) {
	for _, product := range anydb.Products {
		for seed := range rowtest.Seeds(1) {
			t.Run(fmt.Sprint(product, "/", seed), func(t *testing.T) {
				source, target := anydb.New(t, product), anydb.New(t, product)
				r := rand.New(rand.NewPCG(seed, 2))
				fillFamily(t, source, r)
				fillFamily(t, target, r)
				mend(t, source, target, "keyless", "person", "pet")
			})
		}
	}
}

// Neither a shop nor its manager can exist without the other.
func TestRepairTakesRowsThatNeedEachOtherTogether(t *testing.T) {
	const tables = `CREATE TABLE shop (id int PRIMARY KEY, manager int NOT NULL %s);
		CREATE TABLE staff (id int PRIMARY KEY, shop int NOT NULL, FOREIGN KEY (shop) REFERENCES shop (id));`
	const rows = "INSERT INTO shop VALUES (%[1]d, %[1]d); INSERT INTO staff VALUES (%[1]d, %[1]d);"
	for _, product := range []string{"postgres", "mariadb", "sqlite"} {
		t.Run(product, func(t *testing.T) {
			source, target := anydb.New(t, product), anydb.New(t, product)
			for id, db := range []*anydb.Database{source, target} {
				script := fmt.Sprintf(tables, "") + fmt.Sprintf(rows, id) +
					"ALTER TABLE shop ADD FOREIGN KEY (manager) REFERENCES staff (id)"
				if product == "sqlite" {
					script = "PRAGMA foreign_keys = OFF;" + fmt.Sprintf(tables, "REFERENCES staff") + fmt.Sprintf(rows, id)
				}
				db.Exec(t, script)
			}
			mend(t, source, target, "shop", "staff")
		})
	}
}

func TestRepairLeavesWhatTheTargetCannotHold(t *testing.T) {
	source, target := anydb.New(t, "sqlite"), anydb.New(t, "postgres")
	source.Exec(t, `CREATE TABLE a (id int PRIMARY KEY, code text, fee real, n int, at datetime);
		INSERT INTO a VALUES (1, 'long', 1.25, 7, '2024-01-01 00:00'), (2, NULL, 1, 1, NULL), (3, 'ok', 1, 40000, NULL),
			(4, 'ok', 1, 1, '2024-01-01 10:00'), (5, 'a' || char(0), 1, 1, NULL), (6, 'ok', 1.5, -32768, NULL);
		CREATE TABLE b (id int PRIMARY KEY, a int); INSERT INTO b VALUES (1, 2), (2, 6)`)
	target.Exec(t, `CREATE TABLE a (id int PRIMARY KEY GENERATED ALWAYS AS IDENTITY, code varchar(3) NOT NULL,
			fee numeric(3,1), n smallint, at date, twice int GENERATED ALWAYS AS (id * 2) STORED);
		INSERT INTO a (code, fee, n, at) VALUES ('lon', 1.3, 0, '2024-01-01');
		CREATE TABLE b (id int PRIMARY KEY, a int REFERENCES a)`)
	script, _ := repairOf(t, source, target, "a", "b")
	for _, want := range []string{
		`("id" = 1): "code" is character varying(3), which cannot hold "long", and "fee" is numeric(3,1)`,
		`("id" = 2): "code" cannot be NULL`, `smallint, which cannot hold "40000"`, `date, which cannot hold "2024`,
		`cannot hold "a\x00"`, `"b" ("id" = 1): it needs "public"."a" ("id" = 2)`, `SET "n" = 7 WHERE "id" = 1`,
	} {
		if !strings.Contains(string(script.SQL), want) {
			t.Errorf("no %s in:\n%s", want, script.SQL)
		}
	}
	target.Exec(t, string(script.SQL))
	if again, differing := repairOf(t, source, target, "a", "b"); differing != 6 || script.Unrepaired != 6 ||
		again.Statements != 0 {
		t.Errorf("%d rows differ, where %d were left:\n%s", differing, script.Unrepaired, again.SQL)
	}
}

func TestRepairFindsARowWhoseKeyIsAwkward(t *testing.T) {
	for name, c := range map[string]struct{ product, tables, source, target string }{
		"a time that SQLite spells its own way": {
			"sqlite", "CREATE TABLE a (id datetime PRIMARY KEY, n int) WITHOUT ROWID",
			"INSERT INTO a VALUES ('2024-01-01 10:00:00', 1)",
			"INSERT INTO a VALUES ('2024-01-01T10:00', 2), ('2024-01-01T10:00:00.0001', 2)",
		},
		"a key that repeats, or is NULL": {
			"duckdb", "CREATE TABLE a (id int, n int)",
			"INSERT INTO a VALUES (1, 1), (1, 2), (NULL, 1)", "INSERT INTO a VALUES (1, 1), (1, 1), (NULL, 2), (NULL, 1)",
		},
		"two partitions with one row id": {
			"postgres", `CREATE TABLE a (id int, n int) PARTITION BY LIST (n);
				CREATE TABLE a1 PARTITION OF a FOR VALUES IN (1); CREATE TABLE a2 PARTITION OF a DEFAULT`,
			"INSERT INTO a VALUES (1, 1)", "INSERT INTO a VALUES (1, 1), (2, 2)",
		},
		"a key in another case, which a row refers to": {
			"mariadb", `CREATE TABLE a (id varchar(5) PRIMARY KEY);
				CREATE TABLE b (id int PRIMARY KEY, a varchar(5),
					FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE ON UPDATE CASCADE)`,
			"INSERT INTO a VALUES ('ABC'); INSERT INTO b VALUES (1, 'ABC')",
			"INSERT INTO a VALUES ('abc'); INSERT INTO b VALUES (1, 'ABC')",
		},
		"zero in a column that numbers itself": {
			"mariadb", "CREATE TABLE a (id int PRIMARY KEY AUTO_INCREMENT)",
			"INSERT INTO a VALUES (1); UPDATE a SET id = 0", "INSERT INTO a VALUES (5)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			source, target := anydb.New(t, c.product), anydb.New(t, c.product)
			source.Exec(t, c.tables+";"+c.source)
			target.Exec(t, c.tables+";"+c.target)
			mend(t, source, target, []string{"a", "b"}[:1+strings.Count(c.tables, "TABLE b")]...)
		})
	}
}

func TestRepairSwapsValuesUnderAnIndexThatIgnoresCase(t *testing.T) {
	const table = `CREATE TABLE t (id int PRIMARY KEY, mail text); CREATE UNIQUE INDEX one ON t (lower(mail));`
	for _, product := range []string{"postgres", "sqlite"} {
		t.Run(product, func(t *testing.T) {
			source, target := anydb.New(t, product), anydb.New(t, product)
			source.Exec(t, table+"INSERT INTO t VALUES (1, 'a'), (2, 'b')")
			target.Exec(t, table+"INSERT INTO t VALUES (1, 'B'), (2, 'A')")
			mend(t, source, target, "t")
		})
	}
}

func TestRepairWritesAnInheritedRowOnce(t *testing.T) {
	const tables = "CREATE TABLE log (id int PRIMARY KEY); CREATE TABLE log_2024 () INHERITS (log);"
	source, target := anydb.New(t, "postgres"), anydb.New(t, "postgres")
	source.Exec(t, tables+"INSERT INTO log_2024 VALUES (1)")
	target.Exec(t, tables+"INSERT INTO log_2024 VALUES (2)")
	script, _ := repairOf(t, source, target, "log", "log_2024")
	target.Exec(t, string(script.SQL))
	if _, differing := repairOf(t, source, target, "log", "log_2024"); differing > 0 {
		t.Errorf("%d rows still differ after:\n%s", differing, script.SQL)
	}
}
