package dbtyaml

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
)

func TestTheManualsSampleOfPinsLoads(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/formats.md")
	if err != nil {
		t.Fatal(err)
	}
	_, sample, _ := strings.Cut(string(page), "title="+PinsFile+"\n")
	sample, _, _ = strings.Cut(sample, "```")
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, PinsFile), []byte(sample), 0o666); err != nil {
		t.Fatal(err)
	}
	pins, err := ReadPins(dir)
	if got := pins.Of(model.DuckDB, "source.shop.crm.accounts").String(); got != "id int32, region string" {
		t.Errorf("got %q and %v", got, err)
	}
}
