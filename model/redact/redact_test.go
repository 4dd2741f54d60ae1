package redact_test

import (
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"driftline/model/redact"
)

func TestNoLocatorShowsItsSecret(t *testing.T) {
	for _, c := range []struct{ locator, shown string }{
		{"postgres://app:SECRET@db:5432/shop#t", "postgres://db:5432/shop"},
		{"postgres://app:a/SECRET#?@db/shop", "postgres://db/shop"},
		{"postgres://app@db/shop?password=a@SECRET", "postgres://db/shop"},
		{"postgres:///app:SECRET@db/shop", "postgres://db/shop"},
		{"postgres:/app:SECRET@db/shop#t", "***@db/shop"},
		{"postgres//app:SECRET@db/shop", "***@db/shop"},
		{"postgres;//app:SECRET@db/shop", "***@db/shop"},
		{`postgres:\\app:SECRET@db`, "***@db"},
		{"postgres:app:SECRET@db/shop", "***@db/shop"},
		{"//app:SECRET@db/shop", "***@db/shop"},
		{"app:SECRET@tcp(db:3306)/shop", "***@tcp(db:3306)/shop"},
		{"md:shop?motherduck_token=SECRET#t", "md:shop"},
		{"md:?saas_mode=true&token=SECRET", "md:"},
		{"mssql://db:1433;user=sa;password=x@SECRET#t", "mssql://db:1433"},
		{"jdbc:postgresql://db/shop?user=app&password=SECRET", "jdbc:postgresql://db/shop"},
		{"host=db password='a SECRET' dbname=shop", "(a connection string)"},
		{"Server=db;Pwd={a;SECRET};", "(a connection string)"},
		{"AccountName=lake;AccountKey=SECRET==", "(a connection string)"},
		{"https://SECRET@host/a.csv", "https://host/a.csv"},
		{"https:/host/a.csv?X-Amz-Signature=SECRET", "https:/host/a.csv"},
		{"host/a.csv?sv=1&sig=SECRET", "host/a.csv"},
	} {
		if got := redact.Locator(c.locator); got != c.shown {
			t.Errorf("%s is shown as %s, want %s", c.locator, got, c.shown)
		}
		repeated := fmt.Sprintf("%s, %[1]q and %s", c.locator, path.Clean(c.locator))
		shown := redact.Path(c.locator) + redact.Arguments(repeated, []string{"--config=" + c.locator})
		if strings.Contains(shown, "SECRET") || !strings.Contains(fmt.Sprint(redact.Secrets(c.locator)), "SECRET") {
			t.Errorf("%s shows in %s, and holds %q", c.locator, shown, redact.Secrets(c.locator))
		}
	}
}

func TestARefusedLocatorShowsNothingThatMayBeASecret(t *testing.T) {
	for _, locator := range []string{
		"postgres://app:SECRET/shop", "postgres://app:${UNSET:-SECRET}@db", "${URL:-SECRET", "app:SECRET@db",
		"app/SECRET@db:1521#t", "jdbc:oracle:thin:app/SECRET@db:1521:shop", "odbc://db;pw=SECRET",
	} {
		if shown := redact.Locator(locator); strings.Contains(shown, "SECRET") {
			t.Errorf("%s is shown as %s", locator, shown)
		}
	}
}

func TestOrdinaryPathsStayAsTheyAre(t *testing.T) {
	for _, name := range []string{
		"a.csv", "key=1/a.csv", "lake/token=x/passengers=2/a.parquet", "my key=1.csv", "icons/a@2x.csv", "a?.csv",
		"dump_10:00@utc.csv", "data/10:00@utc/a.csv", `C:\me@work\a.csv`, "md:shop", "s3://lake/auth=1/a@b.csv",
		"abfss://box@lake.dfs.core.windows.net/a", "file:///data/a@b.csv", "http://host:8080/a@b.csv",
	} {
		if shown := redact.Path(name); shown != name {
			t.Errorf("%s is shown as %s", name, shown)
		}
	}
}

func TestOnlyWhatIsVouchedForIsShownWithoutValues(t *testing.T) {
	foreign := errors.New("bad input PRIVATE")
	for _, c := range []struct {
		err           error
		full, without string
	}{
		{foreign, "bad input PRIVATE", "the reason is hidden, because it may quote the data"},
		{
			redact.Errorf("line %d of %q: %w", 3, "a.csv", foreign), `line 3 of "a.csv": bad input PRIVATE`,
			`line 3 of "a.csv": the reason is hidden, because it may quote the data`,
		},
		{redact.Errorf("%.4q is no date", redact.Value("PRIVATE")), `"PRIV" is no date`, "[value hidden] is no date"},
		{fmt.Errorf("near PRIVATE: %w", redact.NoValues(io.EOF)), "near PRIVATE: EOF", "EOF"},
	} {
		if full, without := c.err.Error(), redact.WithoutValues(c.err); full != c.full || without != c.without {
			t.Errorf("got %q and %q, want %q and %q", full, without, c.full, c.without)
		}
	}
	if !errors.Is(redact.Errorf("reading: %w", redact.NoValues(io.EOF)), io.EOF) {
		t.Error("the cause is lost")
	}
}

func TestOnlyIndentedLinesKeepTheirBreak(t *testing.T) {
	if got, want := redact.Lines("a\nb\r:\n  - c"), `a\nb\r:`+"\n  - c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
