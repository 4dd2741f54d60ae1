package testdb

import (
	"testing"

	"driftline/model"
)

// Redshift is Postgres with Redshift's two catalog views, which hide what a user
// may not read, its setting for letter case, and the functions that digests call.
func Redshift(t testing.TB) *Database {
	db := Postgres(t)
	db.Exec(t, `CREATE SCHEMA redshift; GRANT USAGE ON SCHEMA redshift TO public;
		CREATE VIEW redshift.svv_columns AS SELECT table_schema, table_name, column_name, ordinal_position, is_nullable, data_type,
			character_maximum_length, numeric_precision, numeric_scale FROM information_schema.columns WHERE table_schema <> 'redshift';
		CREATE VIEW redshift.svv_tables AS SELECT table_schema, table_name, table_type, NULL::text AS remarks FROM information_schema.tables;
		GRANT SELECT ON ALL TABLES IN SCHEMA redshift TO public;
		CREATE FUNCTION redshift.set_config(text, text, boolean) RETURNS text LANGUAGE sql AS
			$$ SELECT pg_catalog.set_config(replace($1, 'enable_case', 'redshift.enable_case'), $2, $3) $$;
		CREATE FUNCTION redshift.sha2(text, int) RETURNS text LANGUAGE sql AS $$ SELECT encode(sha256(textsend($1)), 'hex') $$;
		CREATE FUNCTION redshift.strtol(text, int) RETURNS bigint LANGUAGE sql AS $$ SELECT ('x' || lpad($1, 16, '0'))::bit(64)::bigint $$`,
		"ALTER DATABASE "+db.Name+" SET search_path = public, redshift, pg_catalog")
	db.Connection.Engine = model.Redshift
	return db
}
