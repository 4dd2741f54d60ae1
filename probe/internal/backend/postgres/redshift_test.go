package postgres

import (
	"testing"

	"driftline/model"
	"driftline/probe/internal/backend/sqldb"
	"driftline/probe/internal/testkit/drivertest"
	"driftline/probe/internal/testkit/testdb"
)

func TestRedshiftSuite(t *testing.T) {
	db := testdb.Redshift(t)
	drivertest.Run(t, drivertest.Backend{
		Open: OpenRedshift,
		Create: func(t *testing.T, table drivertest.Table) model.Source {
			db.Exec(t, table.SQL(drivertest.Standard, sqldb.Quote("public", table.Name))...)
			return db.Table(table.Name)
		},
		Quote: func(name model.TableName) string { return sqldb.Quote(name...) },
		At: func(address string) model.Connection {
			return db.Through(address).With("password", drivertest.Secret).Connection
		},
	})
}

func TestRedshiftTypes(t *testing.T) {
	db := testdb.Redshift(t)
	cases := []drivertest.TypeCase{
		{"int", "int32", "7", "7"},
		{"numeric(38,2)", "decimal(38, 2)", "70000000000000000.01", "70000000000000000.01"},
		{"char(3)", "string(3, 'char')", "'K9'", "K9 "},
		{"varchar(256)", "string(256)", "'K9'", "K9"},
		{"timetz", "unknown('time with time zone')", "'09:00Z'", "09:00:00+00"},
		{"timestamptz", "timestamp('UTC', 6)", "'2031-05-06 09:00+02'", "2031-05-06 07:00:00"},
	}
	db.Exec(t, drivertest.TypesSQL("public.sales", cases)...)
	drivertest.CheckTypes(t, OpenRedshift, db.Table("Sales"), cases)
	const want = "id int32, c0 int32, c1 decimal(38, 2), c2 string, c3 string, c4 time, c5 timestamp('UTC', 6)"
	if got := drivertest.Schema(t, OpenRedshift, db.Table("sales"), model.XorqReading).String(); got != want {
		t.Errorf("xorq's reading is %s", got)
	}
	hidden := drivertest.Answers(t, OpenRedshift, model.Request{Source: asReader(t, db).Table("sales")})
	drivertest.CheckFault(t, hidden[0].Err, model.Unreachable, "PermissionError")

	// Postgres has neither of these.
	if own := redshiftType("super", 0, 0, 0).own().String(); own != "unknown('super')" {
		t.Errorf("super is %s", own)
	}
	varbyte := scalarOf(redshiftType("binary varying", 64, 0, 0), 0)
	if value, err := varbyte.decodeOne([]byte("6162")); err != nil || string(value.([]byte)) != "ab" ||
		varbyte.stage.String() != "binary(64)" {
		t.Errorf("varbyte is %s and holds %q, %v", varbyte.stage, value, err)
	}
}
