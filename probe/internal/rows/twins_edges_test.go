package rows

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/backend/files"
	"driftline/probe/internal/rows/explain"
)

func TestTwinsAgreeOnOddShapes(t *testing.T) {
	const rows = "SELECT i AS id, i % 7 AS n, 'note ' || i AS note FROM range(21000) r(i) "
	const odd = "SELECT i AS id, ['inf', '-inf', 'nan', '1e308', NULL][i % 5 + 1]::DOUBLE AS x, " +
		"['', ' ', 'é', NULL][i % 4 + 1] AS text FROM range(21000) r(i)"
	diff := func(edit func(*compare.Settings)) compare.Settings {
		settings := compare.DiffSettings()
		edit(&settings)
		return settings
	}
	keyed := func(keys ...string) compare.Settings {
		return diff(func(s *compare.Settings) { s.PrimaryKeys, s.InferKeys = keys, false })
	}
	for name, c := range map[string]struct {
		source, target string
		settings       compare.Settings
		twins          bool
	}{
		"a found key that only the source repeats, and late": {
			rows + "UNION ALL FROM (VALUES (-1, 1, 'x'), (-1, 2, 'y'))", rows, compare.DiffSettings(), false,
		},
		"a key past the target's last column": {
			"SELECT n, note, 1 AS a, id FROM (" + rows + ")", "SELECT id, n FROM (" + rows + ")", keyed("id"), true,
		},
		"every column as the key": {rows + "UNION ALL SELECT -1, 1, 'x'", rows, keyed("note", "n", "id"), true},
		"a tolerance, no key, and no row left": {rows, rows, diff(func(s *compare.Settings) {
			s.InferKeys, s.DefaultAbsoluteTolerance = false, 2
		}), true},
		"loose rules on odd values": {odd, odd, diff(func(s *compare.Settings) {
			s.DefaultRelativeTolerance = 0.1
			s.Rules = []compare.Rule{{ColumnNames: []string{"text"}, MinJaroWinklerSimilarity: new(1.0)}}
		}), true},
	} {
		t.Run(name, func(t *testing.T) {
			config := compare.Config{Source: parquetSource(t, c.source), Target: parquetSource(t, c.target)}
			config.Settings = c.settings
			if got, wereTwins := agreed(t, config, false); wereTwins != c.twins || got.Fault != "" {
				t.Errorf("twins %t, fault %q", wereTwins, got.Fault)
			}
		})
	}
}

func TestTwinsAgreeOnOddCSV(t *testing.T) {
	for name, c := range map[string]struct {
		source, target string
		keys           []string
	}{
		"one column":              {"id\n1\n\n2\n3\n\n", "id\n\n1\n2\n4", []string{"id"}},
		"one column and no key":   {"id\na\n\n\"\"\na\n", "id\na\n\"\"\n\n\nb\n", nil},
		"a key that is twice":     {"n,id\n1,1\n2,2\n3,3\n", "n,id\n1,1\n2,2\n4,3\n", []string{"id", "id"}},
		"every column as the key": {"n,id\na,1\nb,2\nc,3\n", "n,id\na,1\nb,2\nd,3\n", []string{"id", "n"}},
	} {
		t.Run(name, func(t *testing.T) {
			config := compare.Config{Source: csvSource(t, c.source, nil), Target: csvSource(t, c.target, nil)}
			config.Settings = compare.DiffSettings()
			config.PrimaryKeys, config.InferKeys = c.keys, false
			if got, wereTwins := agreed(t, config, true); !wereTwins && got.Fault == "" {
				t.Error("they were not twins")
			}
		})
	}
}

// twinsWithOneChange compares two CSV files by id, and ignores their column note.
func twinsWithOneChange(t *testing.T) (*Comparison, model.Source) {
	t.Helper()
	const text = "id,n,note\n1,a,x\n2,b,y\n3,%s,z\n"
	config := compare.Config{
		Source: csvSource(t, fmt.Sprintf(text, "c"), nil), Target: csvSource(t, fmt.Sprintf(text, "C"), nil),
		Settings: compare.DefaultSettings("id"),
	}
	config.Rules = []compare.Rule{{ColumnNames: []string{"note"}, Ignore: true}}
	c, err := Compare(t.Context(), config, Options{Connect: files.Open, twinsAlways: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = c.Close() })
	if _, wereTwins := c.site.(*twins); !wereTwins {
		t.Fatal("they were not twins")
	}
	return c, config.Target
}

func TestTwinsKeepTheirRowsIfTheRestCannotBeRead(t *testing.T) {
	c, _ := twinsWithOneChange(t)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if _, err := c.Suggest(stopped, explain.SuggestOptions{MaxShare: 1}); err == nil {
		t.Fatal("it was not stopped")
	}
	if ignored := c.leftOut(compare.Target); len(ignored) != 1 {
		t.Errorf("files would have these ignored columns: %+v", ignored)
	}
	if _, err := c.Suggest(t.Context(), explain.SuggestOptions{MaxShare: 1}); err != nil {
		t.Error(err)
	}
}

func TestTwinsSuggestNothingFromAFileThatHasChanged(t *testing.T) {
	c, target := twinsWithOneChange(t)
	if err := os.WriteFile(target.Paths[0], []byte("id,n,note\n1,a,x\n3,other,z\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := c.Suggest(t.Context(), explain.SuggestOptions{MaxShare: 1})
	if err == nil || !strings.Contains(err.Error(), "changed") {
		t.Errorf("got %+v, %v", got.Suggestions, err)
	}
}

func TestAWindowThatHasRolledOnIsWalked(t *testing.T) {
	config := compare.Config{
		Source:   parquetSource(t, "SELECT i AS id, i % 7 AS v FROM range(1000000) r(i)"),
		Target:   parquetSource(t, "SELECT i AS id, i % 7 AS v FROM range(15000, 1015000) r(i)"),
		Settings: compare.DefaultSettings("id"),
	}
	var log strings.Builder
	c, err := Compare(t.Context(), config, Options{Connect: files.Open, Log: slog.New(slog.NewTextHandler(&log, nil))})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	isWalked := strings.Contains(log.String(), "walking the files") && !strings.Contains(log.String(), "sifting the files")
	if s := c.Summary(); s.Added != 15000 || s.Removed != 15000 || s.Changed != 0 || !isWalked {
		t.Errorf("%d added, %d removed and %d changed, by\n%s", s.Added, s.Removed, s.Changed, &log)
	}
}
