package sourceblock

import "testing"

func TestAVariableInAURLIsShownAsItWasWritten(t *testing.T) {
	variables := map[string]string{
		"LINK": "0123456789", "PORT": "5433", "NAME": "analytics", "DIR": "/exports/today", "TOKEN": "s3cr",
		"BASE": "a1b2c3d4e5.lake/v1",
		"FILE": "https://me:pw@lake/0123456789/a.csv?sig=x", "DATABASE": "postgres://app:pw@db/shop",
	}
	env := Env{Lookup: func(name string) (string, bool) { value, ok := variables[name]; return value, ok }}
	for locator, want := range map[string]string{
		"https://${LINK}.lake/${LINK}/a.csv":        "https://${LINK}.lake/${LINK}/a.csv",
		"https://lake/${TOKEN}/a.csv":               "https://lake/${TOKEN}/a.csv",
		"postgres://${BASE}#orders":                 "postgres://${BASE}/v1#orders",
		"${FILE}":                                   "${FILE}",
		"postgres://${LINK}.db:${PORT}/shop#orders": "postgres://${LINK}.db:5433/shop#orders",
		"postgres://${NAME}@db/analytics#orders":    "postgres://db/analytics#orders",
		"postgres://a:${NAME}@db/analytics#orders":  "postgres://db/analytics#orders",
		"${DATABASE}#orders":                        "postgres://db/shop#orders",
		"${DIR}/a.csv":                              "/exports/today/a.csv",
	} {
		if parsed, err := Parse(locator, env); err != nil || parsed.Source.String() != want {
			t.Errorf("%s is shown as %s, %v; want %s", locator, parsed.Source, err, want)
		}
	}
}
