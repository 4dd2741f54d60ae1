package postgres

import (
	"testing"

	"driftline/model"
	"driftline/probe/internal/drivertest"
	"driftline/probe/internal/sqldb"
	"driftline/probe/internal/testdb"
)

func TestSuite(t *testing.T) {
	db := testdb.Postgres(t)
	drivertest.Run(t, drivertest.Backend{
		Open: Open,
		Create: func(t *testing.T, table drivertest.Table) model.Source {
			db.Exec(t, table.SQL(drivertest.Standard, sqldb.Quote(table.Name))...)
			return db.Table(table.Name)
		},
		Quote: func(name model.TableName) string { return sqldb.Quote(name...) },
		At: func(address string) model.Connection {
			return db.Through(address).With("password", drivertest.Secret).Connection
		},
	})
}
