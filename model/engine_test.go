package model

import "testing"

func TestEachSchemeNamesOneEngine(t *testing.T) {
	for engine, traits := range engineTraits {
		for _, scheme := range traits.Schemes {
			if got := EngineOfScheme(scheme); got != engine {
				t.Errorf("%s:// names %q, want %q", scheme, got, engine)
			}
		}
		if traits.BlockType == "" || traits.IsWarehouse && !traits.CanPushDown {
			t.Errorf("the traits of %s do not fit together: %+v", engine, traits)
		}
	}
	if got := EngineOfScheme("s3"); got != "" {
		t.Errorf("s3:// names %q", got)
	}
}

func TestOnlyADatabaseOnDiskHasAFile(t *testing.T) {
	for _, c := range []struct {
		engine         Engine
		database, want string
	}{
		{SQLite, "shop.sqlite", "shop.sqlite"},
		{SQLite, ":memory:", ""},
		{SQLite, "md:notes", "md:notes"},
		{DuckDB, "mdx/shop.duckdb", "mdx/shop.duckdb"},
		{DuckDB, "md:shop", ""},
		{DuckDB, "MotherDuck:shop", ""},
		{Postgres, "shop", ""},
	} {
		connection := Connection{Engine: c.engine, Params: map[string]string{"database": c.database}}
		if got := connection.File(); got != c.want {
			t.Errorf("the file of %s %s is %q, want %q", c.engine, c.database, got, c.want)
		}
	}
}
