package catalog_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"driftline/catalog"
	"driftline/model"
)

// A history finds a source by a digest of its name and options, which therefore may never change.
func TestTheFirstReleasesHistoryStillKnowsItsSources(t *testing.T) {
	sample, err := os.ReadFile("../testdata/formats/project-v1/history.sqlite")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "history.sqlite")
	if err := os.WriteFile(path, sample, 0o600); err != nil {
		t.Fatal(err)
	}
	for locator, want := range map[string]string{
		"/tmp/sample/old.tsv":            "[[id zip fee day] [id zip]]",
		"/tmp/sample/shop.sqlite#totals": "[[id name]]",
		"/tmp/sample/new.tsv":            "[]",
	} {
		source, err := catalog.ParseSource(locator)
		if err != nil {
			t.Fatal(err)
		}
		timelines, err := catalog.History(path).Timelines(t.Context(), []model.Request{{Source: source}})
		if err != nil {
			t.Fatal(err)
		}
		var seen [][]string
		for _, period := range timelines[0] {
			seen = append(seen, period.Schema.Names())
		}
		if fmt.Sprint(seen) != want {
			t.Errorf("%s was seen as %v, want %s", locator, seen, want)
		}
	}
}
