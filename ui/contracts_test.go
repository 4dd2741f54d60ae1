package ui

import (
	"fmt"
	"os"
	"testing"
)

func TestContractsShowFindingsAndPreviewAdoption(t *testing.T) {
	s := demoProject(t).open().press("3").inOrder(">DIFF app__orders (enforced)", "OK app__customers").
		see("1 table is off contract")
	s.see("status varchar(50) │ status VARCHAR │ stored alike",
		"~ total decimal([18],2) │ ~ total decimal([12],2) │ type_mismatch",
		"- coupon text │ │ missing_physical_column", "│ + note text │ missing_declaration")
	s.press("n").see(">~ total").resize(80, 24).see("decimal([18],2)", "decimal([12],2)", "missing_physical").resize(50,
		24).see("type_mismatch").resize(120, 32)

	before, err := os.ReadFile("sqlload.toml")
	s.must(err)
	const command = "driftline contract generate app__orders --overwrite --write"
	s.press("a").see(command, "-columns = {", `note = "text"`).press("y").sawCopy(command).press("esc")
	if after, _ := os.ReadFile("sqlload.toml"); string(after) != string(before) {
		t.Error("the preview wrote the file")
	}

	s.sql("warehouse.duckdb", "DROP TABLE raw.app__customers")
	s.press("r").see("DIFF app__customers new", ">DIFF app__orders").press("[").see("relation_missing",
		"email varchar(120)").miss("- email")
	s.write("sqlload.toml", "[sources")
	s.press("r").see("ERROR sqlload.toml", "1 contract problem", "r retry")
}

func TestEnterOnAFilesFindingListsTheFiles(t *testing.T) {
	p := newProject(t)
	p.write("sqlload.toml", `connections.lake = { kind = "filesystem", root = "lake" }
targets.files = { connection = "lake", path = "{source}/{table}/n={cursor}" }
sources.drop = { kind = "files", connection = "lake", path = "drop/drop/n=1" }
`)
	for load, id := range []string{"'one'", "1::BIGINT"} {
		folder := fmt.Sprint("lake/drop/drop/n=", load)
		p.must(os.MkdirAll(folder, 0o777))
		p.sql("", "COPY (SELECT "+id+" AS id) TO '"+folder+"/part-a-0.parquet'")
	}
	s := p.open().see("[3 Contracts]").miss("files_type_mismatch")
	s.press("A").see("every file", "files_type_mismatch").press("shift+tab enter").see("1 file in",
		" n=0/part-a-0.parquet")
}

func TestTheAdoptCommandQuotesWhatAShellWouldRead(t *testing.T) {
	got := adoptCommand("my project/sqlload.toml", "a'; rm x", false)
	if want := `driftline contract generate 'a'\''; rm x' --config 'my project/sqlload.toml' --write`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestRecheckingWhatFailedTakesContractsFromAnyView(t *testing.T) {
	p := shopProject(t)
	p.must(os.Rename("web.offline", "web.sqlite"))
	p.write("sqlload.toml", "[sources")
	s := p.open().see("[1 Entries]", "1 contract problem")
	s.write("sqlload.toml", "version = [")
	s.press("F").miss("nothing has failed").press("3").miss("[sources")
}
