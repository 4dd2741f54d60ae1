package secrets

import (
	"os"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTakeLeavesAReferenceThatGivesTheLocatorBack(t *testing.T) {
	t.Setenv("MYSQL_TAKEN_PASSWORD", "another")
	for typed, want := range map[string]string{
		"postgres://app:s3cret@db/shop#orders":    "postgres://app:${POSTGRES_DB_SHOP_PASSWORD}@db/shop#orders",
		"mysql://app:p@ss%2F@127.0.0.1:3306/shop": "mysql://app:${MYSQL_SHOP_PASSWORD}@127.0.0.1:3306/shop",
		"mysql://app:x@localhost/taken":           "mysql://app:${MYSQL_TAKEN_PASSWORD_2}@localhost/taken",
		"trino://a.b.example/c?token=t&x=1":       "trino://a.b.example/c?token=${TRINO_A_B_C_TOKEN}&x=1",
		"postgres://app@db:5432/shop":             "postgres://app@db:5432/shop",
		"abfs://box@account.example/events":       "abfs://box@account.example/events",
		"a:b@c.csv":                               "a:b@c.csv",
	} {
		var v Variables
		got := v.Take(typed)
		if got != want || os.ExpandEnv(got) != typed || v.Take(got) != got || v.Take(typed) != got {
			t.Errorf("%s became %s, want %s", typed, got, want)
		}
		names := v.Names()
		if hidden := len(os.Environ()) - len(v.Others()); hidden != len(names) {
			t.Errorf("%s: another program is spared %d of %v", typed, hidden, names)
		}
		v.Keep()
		if len(names) > 0 && (FirstUnset(got) != names[0] || MayHold(got) || !MayHold(typed)) {
			t.Errorf("%s: %v was not unset, or a secret is misjudged", typed, names)
		}
	}
}

func TestNoKeystrokeShowsAPassword(t *testing.T) {
	for _, shape := range []string{
		"postgres://app:%@db:5432/shop#orders", "'mysql://app:%@db'", "postgres:/app:%@db/shop", "app:%@db/shop",
		"postgres://db/shop?password=%&sslmode=require", "host=db password=%", "postgres://app:${PW:-%}@db/shop",
	} {
		for _, password := range []string{"ZZZ", "Z@Z:Z", "999Z", "ŽZ%40Z"} {
			whole := []rune(strings.Replace(shape, "%", password, 1))
			for n := range len(whole) + 1 {
				shown := MaskLocator(string(whole[:n]))
				if strings.ContainsAny(shown, "ZŽ9") || utf8.RuneCountInString(shown) != n {
					t.Errorf("%s is shown as %s", string(whole[:n]), shown)
				}
			}
		}
	}
}

func TestWhatIsNoSecretIsShown(t *testing.T) {
	for _, text := range []string{
		"postgres:", "postgres://app@db:5432/shop", "postgres://app:${DB_PASSWORD}@db:5432/shop", "s3://lake/a:b",
		"data/10:30.csv", "sqlite:///srv/shop.sqlite#orders",
	} {
		if shown := MaskLocator(text); shown != text {
			t.Errorf("%s is shown as %s", text, shown)
		}
	}
}
