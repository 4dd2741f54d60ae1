package catalog_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"driftline/catalog"
	"driftline/catalog/internal/format/dbtartifact"
	"driftline/catalog/internal/lineage"
	"driftline/model"
	"driftline/model/dbt"
)

func needVariable(t *testing.T, variable string) string {
	if os.Getenv(variable) == "" && os.Getenv("CI") == "" {
		t.Skip(variable + " is not set; see docs/contributing.md")
	}
	return os.Getenv(variable)
}

func publicDBT(t *testing.T, path string) string {
	return filepath.Join(needVariable(t, "DRIFTLINE_TEST_SHARED"), "public", "dbt", path)
}

func publicManifest(t *testing.T, path string) *dbt.Manifest {
	m, err := catalog.ReadDBTManifest(path)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestEveryPublicManifestIsReadWhole(t *testing.T) {
	paths, _ := filepath.Glob(publicDBT(t, "*/manifest*.json.gz"))
	if len(paths) < 9 {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		m, tables := publicManifest(t, path), 0
		for i, n := range m.Nodes {
			if n.Fault != "" || n.HasTable() && (n.Schema == "" || n.File == "") {
				t.Errorf("%s: %s lacks its table or file: %s", path, n.ID, n.Fault)
			}
			for _, parent := range n.Parents {
				if slices.Index(m.Nodes, parent) > i {
					t.Errorf("%s: %s comes before its parent %s", path, n.ID, parent.ID)
				}
			}
			if n.HasTable() {
				tables++
			}
		}
		if tables == 0 || m.Adapter == "" || m.Notes != nil || len(m.Modified(publicManifest(t, path))) > 0 {
			t.Errorf("%s: %d tables on %q, notes %q, or it differs from itself", path, tables, m.Adapter, m.Notes)
		}
	}
}

func TestSelectionOnARealManifest(t *testing.T) {
	path := publicDBT(t, "versions/manifest-v12-dbt1.12.json.gz")
	m, state := publicManifest(t, path), publicManifest(t, path)
	state.Macros["macro.jaffle_shop.default__cents_to_dollars"] = dbt.Macro{}
	state.Node("model.jaffle_shop.locations").Definition.Body = "earlier"
	for selector, want := range map[string]string{
		"locations stg_locations":              "locations stg_locations",
		"+locations":                           "ecom.raw_stores locations stg_locations",
		"1+locations":                          "locations stg_locations",
		"source:ecom.raw_stores+1":             "ecom.raw_stores stg_locations",
		"staging.stg_o*":                       "stg_order_items stg_orders",
		"models/staging,+orders,stg_p*":        "stg_products",
		"stg_orders.sql":                       "stg_orders",
		"@supplies":                            "ecom.raw_supplies stg_supplies supplies",
		"state:modified":                       "locations stg_orders stg_products stg_supplies",
		"state:modified.body":                  "locations",
		"state:new":                            "",
		"config.materialized:table,+locations": "locations",
	} {
		nodes, err := m.Select(dbt.Selection{Select: []string{selector}, State: state})
		var got []string
		for _, n := range nodes {
			if n.HasTable() {
				got = append(got, n.Label())
			}
		}
		slices.Sort(got)
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s selects %q (%v), want %s", selector, got, err, want)
		}
	}
}

// No origin of a column that sqlglot finds may be missing from ours, and we may add few.
func TestLineageAgreesWithSqlglot(t *testing.T) {
	python, parse := needVariable(t, "DRIFTLINE_TEST_DBT"), sqlParser(t)
	for _, project := range []struct {
		manifest, catalog string
		leastModels       int
	}{
		{"stripe/manifest.json.gz", "stripe/catalog.json.gz", 69},
		{"flow/manifest.json.gz", "flow/catalog.json.gz", 70},
		{"versions/manifest-v12-dbt1.12.json.gz", "versions/catalog-dbt1.12.json.gz", 13},
	} {
		manifestPath, catalogPath := publicDBT(t, project.manifest), publicDBT(t, project.catalog)
		oracle := exec.CommandContext(t.Context(), python, "testdata/sqlglot_lineage.py", manifestPath, catalogPath)
		oracle.Stderr = os.Stderr
		var theirs map[string]map[string][][2]string
		output, err := oracle.Output()
		if err == nil {
			err = json.Unmarshal(output, &theirs)
		}
		recorded, catalogErr := dbtartifact.ReadCatalog(catalogPath)
		if err != nil || catalogErr != nil {
			t.Fatal(err, catalogErr)
		}
		m := publicManifest(t, manifestPath)
		var tally lineageTally
		for id, origins := range theirs {
			query, err := lineage.Parse(lineage.AsDuckDB(model.Engine(m.Adapter), m.Node(id).SQL), parse)
			if err != nil {
				continue // and so it is reported as "may use"
			}
			if ours := query.Bind(tablesOf(recorded)); ours.Unsure == "" {
				tally.add(t, id, ours, origins)
			}
		}
		t.Logf("%s: of %d models, %+v", project.manifest, len(theirs), tally)
		if tally.models < project.leastModels || tally.wider*100 > tally.columns {
			t.Errorf("%s: too little was proved: %+v", project.manifest, tally)
		}
	}
}

func tablesOf(recorded *dbtartifact.Catalog) func([]string) lineage.Table {
	return func(name []string) lineage.Table {
		found := lineage.Table{ID: strings.Join(name[max(0, len(name)-2):], ".")}
		for _, table := range recorded.Tables {
			if strings.EqualFold(table.Schema+"."+table.Name, found.ID) {
				found.Columns = table.Recorded("").Names()
			}
		}
		return found
	}
}

type lineageTally struct{ models, columns, wider int }

func (tally *lineageTally) add(t *testing.T, id string, ours lineage.Result, theirs map[string][][2]string) {
	tally.models++
	for name, origins := range theirs {
		at := slices.IndexFunc(ours.Outputs, func(o lineage.Output) bool { return strings.EqualFold(o.Name, name) })
		if at < 0 {
			if ours.Rest == nil {
				t.Errorf("%s: we have no column %s", id, name)
			}
			continue
		}
		for _, origin := range origins {
			if !ours.Outputs[at].From[lineage.Column{Table: origin[0], Name: origin[1]}] {
				t.Errorf("%s: %s comes from %s too", id, name, origin)
			}
		}
		tally.columns++
		if len(ours.Outputs[at].From) > len(origins) {
			tally.wider++
		}
	}
}
