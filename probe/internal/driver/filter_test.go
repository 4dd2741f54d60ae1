package driver

import (
	"fmt"
	"strings"
	"testing"

	"driftline/model"
)

func TestAFilterIsOneExpression(t *testing.T) {
	for _, c := range []struct {
		engine       model.Engine
		filter, want string
	}{
		{model.Postgres, `a IN (1, 2) AND b = 'x;)--' AND "c)" = 'it''s'`, ""},
		{model.Postgres, `path LIKE 'C:\'`, ""},
		{model.Postgres, `a = E'\')' AND doc #> '{a,b}' IS NULL AND tags && ARRAY[1, 2]`, ""},
		{model.Postgres, `price$usd$ > 1 AND selected`, ""},
		{model.MySQL, "`a)` = 'it\\'s'", ""},
		{model.MySQL, `a = '\'') UNION SELECT ('`, "did not open"},
		{model.Postgres, `a = '\') UNION SELECT ('`, "did not open"},
		{model.Postgres, `a = $$'$$) OR ($$'$$`, "dollar signs"},
		{model.MySQL, "a # '\n) OR (b = '", "comment"},
		{model.BigQuery, `a = 'it\'s' AND b = '' AND c = r'\d' AND d = "x"`, ""},
		{model.BigQuery, `a = ''' ' '''); DROP TABLE t; SELECT (''' ' '''`, "triple quotes"},
		{model.BigQuery, `a = """ " """); DROP TABLE t; SELECT (""" " """`, "triple quotes"},
		{model.Snowflake, `"a\\" = 'it\'s' AND b = '''quoted'''`, ""},
		{model.Snowflake, `"a\") ->> DELETE FROM t WHERE (x = "b\"" `, "backslash before a quote"},
		{model.Databricks, `a = r'\') UNION SELECT (r'`, "backslash before a quote"},
		{model.Databricks, "`a\\`) UNION SELECT (`", "backslash before a quote"},
		{model.Files, "a /* ' */", "comment"},
		{model.Files, "a; DROP TABLE b", "semicolon"},
		{model.Files, "a = 1, b = 2", "AND or OR"},
		{model.Files, "(a = 1", "never closed"},
		{model.Files, "a = 'x", "never closed"},
		{model.Files, "where a = 1", "starts with WHERE"},
		{model.Files, " ", "blank"},
	} {
		err := CheckFilter(model.Source{Connection: model.Connection{Engine: c.engine}, Where: c.filter})
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.filter, c.engine, err, c.want)
		}
	}
}
