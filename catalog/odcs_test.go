package catalog_test

import (
	"os"
	"path/filepath"
	"testing"

	"driftline/catalog"
	"driftline/model"
	"driftline/model/odcs"
)

func standardExamples(t *testing.T) []string {
	shared := os.Getenv("DRIFTLINE_TEST_SHARED")
	if shared == "" && os.Getenv("CI") == "" {
		t.Skip("DRIFTLINE_TEST_SHARED is not set; see docs/contributing.md")
	}
	project, err := catalog.Discover(filepath.Join(shared, "public", "odcs", "examples"))
	all, _ := filepath.Glob(filepath.Join(project.Root, "*", "*.yaml"))
	if err != nil || len(project.ODCS) != len(all) || len(all) == 0 {
		t.Fatalf("found %d of %d examples: %v", len(project.ODCS), len(all), err)
	}
	return project.ODCS
}

// Each example is read without a fault, and then adopts a table that has lost, retyped and gained a column.
func TestTheStandardsExamplesAreReadAndEdited(t *testing.T) {
	for _, path := range standardExamples(t) {
		file, err := catalog.Project{}.LoadODCS(path)
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		c := file.Contract()
		if len(c.Problems)+len(c.Warnings) > 0 || len(c.Objects) == 0 {
			t.Errorf("%s has %d objects: %v %v", path, len(c.Objects), c.Problems, c.Warnings)
		}
		live := model.Schema{{Name: "gained", Type: model.Type{Kind: model.Int32}, Native: "integer"}}
		if properties := c.Objects[0].Properties; len(properties) > 0 {
			live = append(live, model.Column{Name: properties[0].Name, Type: model.Type{Kind: model.Boolean},
				Native: "boolean"})
		}
		judge := func(c *odcs.Contract) *odcs.Table {
			c.Objects[0].WhyUnchecked = ""
			return c.Table(c.Objects[0], model.Source{Connection: model.Connection{Engine: model.Postgres}},
				model.Observation{Schema: live})
		}
		if c.Objects[0].WhyUnchecked == "the contract's schema lists no table" {
			continue
		}
		edit, _, err := file.Adopt([]*odcs.Table{judge(c)})
		adopted := filepath.Join(t.TempDir(), "adopted.odcs.yaml")
		if err != nil || os.WriteFile(adopted, edit[0].After, 0o666) != nil {
			t.Fatal(path, err)
		}
		if file, err = (catalog.Project{}).LoadODCS(adopted); err != nil {
			t.Fatal(path, err)
		}
		table := judge(file.Contract())
		left := table.Judge(make([]odcs.Measure, len(table.Rules)), false).Findings
		if len(left)+len(file.Contract().Problems) > 0 || len(file.Contract().Objects) != len(c.Objects) {
			t.Errorf("%s is left with %v %v", path, left, file.Contract().Problems)
		}
	}
}

func TestAContractSignsInToBigQueryAsTheAccountThatIsNamed(t *testing.T) {
	const account, text = "reader@acme.iam.gserviceaccount.com", `{apiVersion: v3.1.0, kind: DataContract, id: a,
  version: '1', servers: [{server: a, type: bigquery, project: acme, dataset: shop}], schema: [{name: orders}]}`
	t.Setenv("DATACONTRACT_BIGQUERY_IMPERSONATION_ACCOUNT", account)
	path := filepath.Join(t.TempDir(), "a.odcs.yaml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := catalog.Project{}.LoadODCS(path)
	if err != nil {
		t.Fatal(err)
	}
	if got := file.Contract().Objects[0].Places[0].Connection.Params["impersonate_service_account"]; got != account {
		t.Errorf("it signs in as %q", got)
	}
}
