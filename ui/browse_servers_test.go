package ui

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib"

	"driftline/ui/internal/app"
	"driftline/ui/internal/secrets"
)

// The password has characters that a URL must escape.
const shopPassword, shopPasswordInURL = "Zq/7#zq", "Zq%2F7%23zq"

// serverShop makes a database and a user of its own on a test server. It returns that user's URL, and a way to run SQL.
func (p project) serverShop(variable string) (string, *sql.DB) {
	p.Helper()
	if os.Getenv(variable) == "" && os.Getenv("CI") == "" {
		p.Skip(variable + " is not set; see docs/contributing.md")
	}
	server, err := url.Parse(os.Getenv(variable))
	p.must(err)
	name := "shop_" + strings.ToLower(rand.Text()[:6])
	connect := func(database string) *sql.DB {
		address := *server
		address.Path = database
		driver, dsn := "pgx", address.String()
		if server.Scheme == "mysql" {
			driver, dsn = "mysql", server.User.String()+"@tcp("+server.Host+")/"+database+"?multiStatements=true"
		}
		db, err := sql.Open(driver, dsn)
		p.must(err)
		p.Cleanup(func() { db.Close() })
		return db
	}
	setUp := []string{"CREATE USER NAME PASSWORD 'SECRET' IN ROLE pg_read_all_data"}
	tearDown := []string{"DROP DATABASE NAME WITH (FORCE)", "DROP USER NAME"}
	if server.Scheme == "mysql" {
		setUp = []string{
			"CREATE USER NAME@'127.0.0.1' IDENTIFIED BY 'SECRET'", "GRANT SELECT ON NAME.* TO NAME@'127.0.0.1'",
		}
		tearDown = []string{"DROP DATABASE NAME", "DROP USER NAME@'127.0.0.1'"}
	}
	admin := connect(strings.TrimPrefix(server.Path, "/"))
	run := func(statements ...string) {
		for _, statement := range statements {
			_, err := admin.Exec(strings.NewReplacer("NAME", name, "SECRET", shopPassword).Replace(statement))
			p.must(err)
		}
	}
	run(append([]string{"CREATE DATABASE NAME"}, setUp...)...)
	p.Cleanup(func() { run(tearDown...) })
	db := connect(name)
	_, err = db.Exec(`CREATE TABLE customers (id INT PRIMARY KEY, email VARCHAR(40) NOT NULL);
		CREATE TABLE orders (id INT PRIMARY KEY, customer INT, total DECIMAL(9,2));
		INSERT INTO customers VALUES (1, 'al@x.io'), (2, 'bo@x.io');
		INSERT INTO orders VALUES (10, 1, 9.50), (11, 2, 3)`)
	p.must(err)
	return server.Scheme + "://" + name + ":" + shopPasswordInURL + "@" + server.Host + "/" + name, db
}

func TestFromAnEmptyFolderAndTwoURLsToAGreenCheck(t *testing.T) {
	p := newProject(t)
	oldURL, _ := p.serverShop("DRIFTLINE_TEST_MYSQL")
	newURL, postgres := p.serverShop("DRIFTLINE_TEST_POSTGRES")
	var needed []string
	s := p.explore(Options{OnQuit: func(variables []string) { needed = variables }})

	s.press("enter").answer(strings.Replace(oldURL, "Zq", "wrong", 1)).see("Access denied").miss("wrong")
	s.press("O ctrl+u")
	for _, letter := range oldURL {
		s.press(string(letter)).miss("Zq", "zq")
	}
	s.press("enter").see("[ ] customers").openSource(newURL).press("j j p").see("10 │ 1 │ 9.50").press("esc k k")
	var sessions int
	p.must(postgres.QueryRow(`SELECT count(*) FROM pg_stat_activity
		WHERE usename = current_database() AND xact_start IS NOT NULL`).Scan(&sessions))
	if sessions > 0 {
		t.Errorf("%d transactions are open while the explorer is idle", sessions)
	}

	s.press("a").answer("shop").see("set POSTGRES_SHOP_", "percent-encoded").miss("Zq").press("enter").see("exit 0")
	s.press("g c enter").see("[4 Rows]", "= customers", "= orders", "2/2 tables")
	s.press("W enter").see("set MYSQL_SHOP_", "set POSTGRES_SHOP_").miss("Zq")
	s.press("enter").see("2/2 tables", "exit 0")
	s.press("1 R").see("= shop equal", "exit 0").press("q").e.close()

	state, _ := filepath.Glob(filepath.Join(filepath.Dir(string(p.history)), "*.*"))
	written := p.files()
	for _, path := range state {
		written[path] = p.read(path)
	}
	for path, text := range written {
		if strings.Contains(text, "Zq") {
			t.Errorf("%s holds the password", path)
		}
	}
	check := func() int {
		r, err := p.app.Check(t.Context(), p.discover(), app.CheckOptions{Rows: true})
		p.must(err)
		if r.ExitCode() == 0 && (len(r.Sources) != 1 || len(r.Migrations) != 1 || len(r.Migrations[0].Tables) != 2) {
			t.Errorf("too little was checked: %+v", r)
		}
		return r.ExitCode()
	}
	if len(needed) != 2 || secrets.FirstUnset("${"+needed[0]+"}") == "" || check() != 2 {
		t.Fatalf("want two variables, which the explorer has taken with it; got %v", needed)
	}
	for _, name := range needed {
		t.Setenv(name, shopPasswordInURL)
	}
	green := check()
	_, err := postgres.Exec("UPDATE orders SET total = 3.01 WHERE id = 11")
	if red := check(); err != nil || green != 0 || red != 3 {
		t.Errorf("check exits %d, and after a change %d: %v", green, red, err)
	}
}

func TestAContractsPasswordIsLentToNoOtherServer(t *testing.T) {
	const variable = "DATACONTRACT_POSTGRES_PASSWORD"
	p := newProject(t)
	first, _ := p.serverShop("DRIFTLINE_TEST_POSTGRES")
	second, _ := p.serverShop("DRIFTLINE_TEST_POSTGRES")
	s := p.browse(first).press("j D enter enter j D enter").see("set " + variable).press("enter").openSource(second)
	if os.Getenv(variable) != shopPassword {
		t.Error("the contracts of one database cannot sign in")
	}
	s.press("j D").answer("other").see("set " + variable).press("enter")
	if _, isSet := os.LookupEnv(variable); isSet {
		t.Error("one database's password is there for another's contract")
	}
}
