package history

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"driftline/model"
	"driftline/model/contract"
)

var measured = []model.Source{{Connection: model.Connection{Engine: model.Files}, Paths: []string{"/data/orders.csv"}}}

func appendCounts(t *testing.T, l Log, from int, counts ...float64) {
	t.Helper()
	for i, count := range counts {
		rules := [][]contract.Rule{{{ID: "rows", Value: &count}, {ID: "not run"}}}
		if err := l.AppendMeasures(t.Context(), time.Unix(int64(from+i), 0), measured, rules); err != nil {
			t.Fatal(err)
		}
	}
}

func spellCounts(t *testing.T, l Log) (text string) {
	t.Helper()
	found, err := l.Measures(t.Context(), measured)
	if err != nil || len(found[0]) > 1 {
		t.Fatal(found, err)
	}
	for _, sample := range found[0]["rows"] {
		text += fmt.Sprintf("%v@%d ", sample.Value, sample.At.Unix())
	}
	return text
}

func copyOfSample(t *testing.T, name string) Log {
	t.Helper()
	l := Log(filepath.Join(t.TempDir(), name))
	if err := os.WriteFile(string(l), bytesOf(t, Log(filepath.Join("testdata", name))), 0o600); err != nil {
		t.Fatal(err)
	}
	return l
}

func versionOf(t *testing.T, l Log) (found int) {
	t.Helper()
	if err := l.read(t.Context(), func(s *session) error { found = s.version; return nil }); err != nil {
		t.Fatal(err)
	}
	return found
}

func TestFormatOneMigratesWithItsFirstMeasure(t *testing.T) {
	l := copyOfSample(t, "v1.sqlite")
	if got := spellCounts(t, l); got != "" || versionOf(t, l) != 1 {
		t.Fatalf("reading gave %q, and left version %d", got, versionOf(t, l))
	}
	appendCounts(t, l, 1, 1200, 0)
	if got := spellCounts(t, l); got != "1200@1 0@2 " || spell(t, l) != storyPeriods || versionOf(t, l) != 2 {
		t.Errorf("version %d has %q and %s", versionOf(t, l), got, spell(t, l))
	}
}

func TestSampleOfFormatTwoOpens(t *testing.T) {
	l := copyOfSample(t, "v2.sqlite")
	appendCounts(t, l, 3, 2.5)
	if got := spellCounts(t, l); got != "1200@1 0@2 2.5@3 " || spell(t, l) != storyPeriods {
		t.Errorf("got %q and %s", got, spell(t, l))
	}
}

func TestOnlyTheLatestMeasuresAreKept(t *testing.T) {
	l := Log(filepath.Join(t.TempDir(), "new.sqlite"))
	appendCounts(t, l, 0, 0)
	err := l.use(t.Context(), "rw", func(s *session) error {
		_, err := s.ExecContext(s.ctx, `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 600)
			INSERT INTO measures SELECT source, rule, i * 1000, i FROM n, (SELECT * FROM measures)`)
		return err
	})
	appendCounts(t, l, 601, 601)
	found, _ := l.Measures(t.Context(), measured)
	if kept := found[0]["rows"]; err != nil || len(kept) != keptSamples || kept[keptSamples-1].Value != 601 {
		t.Errorf("kept %d: %v", len(kept), err)
	}
}

func TestANewHistoryIsOfFormatOneUntilItHasAMeasure(t *testing.T) {
	l := newLog(t, failed(model.TableMissing, 0))
	if got := versionOf(t, l); got != 1 {
		t.Errorf("an older driftline cannot open version %d", got)
	}
}
