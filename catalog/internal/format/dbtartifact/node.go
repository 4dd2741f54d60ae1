package dbtartifact

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftline/model/dbt"
)

// A node has the fields of any resource, by the manifest's names.
type node struct {
	Kind         dbt.Kind `json:"resource_type"`
	Name         string   `json:"name"`
	Version      any      `json:"version"`
	Package      string   `json:"package_name"`
	FQN          []string `json:"fqn"`
	Tags         any      `json:"tags"`
	File         string   `json:"original_file_path"`
	PatchPath    string   `json:"patch_path"`
	Database     string   `json:"database"`
	Schema       string   `json:"schema"`
	Alias        string   `json:"alias"`
	RelationName string   `json:"relation_name"`
	Deferred     bool     `json:"deferred"`

	Columns         columns      `json:"columns"`
	Constraints     []constraint `json:"constraints"`
	Config          config       `json:"config"`
	Language        string       `json:"language"`
	Template        string       `json:"raw_code"`
	TemplateUntilV6 string       `json:"raw_sql"`
	Code            string       `json:"compiled_code"`
	CodeUntilV6     string       `json:"compiled_sql"`
	DependsOn       dependsOn    `json:"depends_on"`

	Checksum         checksum       `json:"checksum"`
	Contract         checksum       `json:"contract"`
	UnrenderedConfig map[string]any `json:"unrendered_config"`

	SourceName       string         `json:"source_name"`
	Identifier       string         `json:"identifier"`
	UnrenderedSchema string         `json:"unrendered_schema"`
	Meta             location       `json:"meta"`
	SourceMeta       location       `json:"source_meta"`
	LoadedAtField    string         `json:"loaded_at_field"`
	LoadedAtQuery    string         `json:"loaded_at_query"`
	Freshness        jsontext.Value `json:"freshness"` // a model's has another form

	Attached string `json:"attached_node"`
	Test     *struct {
		Name      string         `json:"name"`
		Arguments map[string]any `json:"kwargs"`
	} `json:"test_metadata"`

	Type  string `json:"type"`
	URL   string `json:"url"`
	Owner struct {
		Name  string `json:"name"`
		Email any    `json:"email"`
	} `json:"owner"`
}

type (
	checksum struct {
		Checksum string `json:"checksum"`
	}
	dependsOn struct {
		Nodes  []string `json:"nodes"`
		Macros []string `json:"macros"`
	}
	location struct {
		External any `json:"external_location"`
	}
	constraint struct {
		Type    string   `json:"type"`
		Columns []string `json:"columns"`
	}
	column struct {
		Name        string       `json:"name"`
		DataType    string       `json:"data_type"`
		Quote       bool         `json:"quote"`
		Constraints []constraint `json:"constraints"`
	}
	config struct {
		Materialized   string   `json:"materialized"`
		Database       string   `json:"database"`
		Schema         string   `json:"schema"`
		OnSchemaChange string   `json:"on_schema_change"`
		UniqueKey      any      `json:"unique_key"`
		Where          string   `json:"where"`
		External       any      `json:"external_location"`
		Meta           location `json:"meta"`
		Contract       struct {
			Enforced bool `json:"enforced"`
		} `json:"contract"`

		// These may name columns.
		PreHook     any `json:"pre-hook"`
		PostHook    any `json:"post-hook"`
		UpdatedAt   any `json:"updated_at"`
		CheckCols   any `json:"check_cols"`
		Indexes     any `json:"indexes"`
		PartitionBy any `json:"partition_by"`
		ClusterBy   any `json:"cluster_by"`
		OrderBy     any `json:"order_by"`
		Sort        any `json:"sort"`
		Dist        any `json:"dist"`
		EventTime   any `json:"event_time"`
		Predicates  any `json:"incremental_predicates"`
		MergeUpdate any `json:"merge_update_columns"`
	}
)

// columns keeps the order of an object's members.
type columns []column

func (c *columns) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	*c = nil
	return eachMember(in, func(name string) error {
		*c = append(*c, column{Name: name})
		return json.UnmarshalDecode(in, &(*c)[len(*c)-1])
	})
}

func (raw *node) convert(id, fault string) *dbt.Node {
	kind, _, _ := strings.Cut(id, ".")
	c := raw.Config
	n := &dbt.Node{
		ID: id, Kind: cmp.Or(raw.Kind, dbt.Kind(kind)), Name: cmp.Or(raw.Name, id), Package: raw.Package, FQN: raw.FQN,
		Version: strings.Join(texts(raw.Version), ""), Tags: texts(raw.Tags),
		File: filePath(raw.File), YAMLFile: filePath(raw.PatchPath),
		Database: raw.Database, Schema: raw.Schema, Identifier: cmp.Or(raw.Identifier, raw.Alias, raw.Name),
		RelationName: raw.RelationName, Materialized: c.Materialized, Deferred: raw.Deferred,
		CustomDatabase: c.Database, CustomSchema: c.Schema, Template: cmp.Or(raw.Template, raw.TemplateUntilV6),
		FailsOnSchemaChange: c.Materialized == "incremental" && c.OnSchemaChange == "fail",
		ContractEnforced:    c.Contract.Enforced, UniqueKey: texts(c.UniqueKey),
		Settings: strings.Join(texts([]any{c.UniqueKey, c.PreHook, c.PostHook, c.UpdatedAt, c.CheckCols, c.Indexes,
			c.PartitionBy, c.ClusterBy, c.OrderBy, c.Sort, c.Dist, c.EventTime, c.Predicates, c.MergeUpdate}), "\n"),
		DependsOn: raw.DependsOn.Nodes, Definition: raw.definition(), Fault: fault,
	}
	if raw.Language != "python" {
		n.SQL = cmp.Or(raw.Code, raw.CodeUntilV6)
	}
	for _, each := range raw.Constraints {
		n.Constraints = append(n.Constraints, dbt.Constraint(each))
	}
	for _, column := range raw.Columns {
		name := strings.Trim(column.Name, "\"`")
		quoted := column.Quote || name != column.Name
		n.Columns = append(n.Columns, dbt.Column{Name: name, DataType: column.DataType, Quoted: quoted})
		for _, each := range column.Constraints {
			n.Constraints = append(n.Constraints, dbt.Constraint{Type: each.Type, Columns: []string{name}})
		}
	}
	switch n.Kind {
	case dbt.Source:
		n.SourceName, n.YAMLFile, n.Freshness = raw.SourceName, n.File, raw.freshness()
		locations := texts([]any{c.External, c.Meta.External, raw.Meta.External, raw.SourceMeta.External})
		n.ExternalLocation = cmp.Or(locations...)
	case dbt.Exposure:
		n.Type, n.URL, n.Owner = raw.Type, raw.URL, raw.Owner.Name
		email := strings.Join(texts(raw.Owner.Email), ", ")
		if n.Owner == "" {
			n.Owner = email
		} else if email != "" {
			n.Owner += " <" + email + ">"
		}
	case dbt.Test:
		n.Test = raw.genericTest()
	}
	return n
}

// filePath drops the package of "shop://models/schema.yml", and turns the slashes of a manifest from Windows.
func filePath(path string) string {
	if _, rest, hasPackage := strings.Cut(path, "://"); hasPackage {
		path = rest
	}
	return strings.ReplaceAll(path, `\`, "/")
}

func (raw *node) genericTest() *dbt.GenericTest {
	if raw.Test == nil {
		return nil
	}
	arguments := raw.Test.Arguments
	test := &dbt.GenericTest{Name: raw.Test.Name, Attached: raw.Attached, Where: raw.Config.Where}
	test.Columns = texts([]any{arguments["combination_of_columns"], arguments["column_list"]})
	if test.Columns == nil {
		test.Columns = texts(arguments["column_name"])
	}
	if test.Attached == "" && len(raw.DependsOn.Nodes) == 1 { // of a source, or before dbt 1.5
		test.Attached = raw.DependsOn.Nodes[0]
	}
	return test
}

// definition takes settings as they were written, so that they are the same under every target.
func (raw *node) definition() dbt.Definition {
	settings := raw.UnrenderedConfig
	relation := []any{settings["database"], settings["schema"], settings["alias"]}
	for _, key := range []string{"database", "schema", "alias", "tags", "group"} {
		delete(settings, key)
	}
	maps.DeleteFunc(settings, func(_ string, value any) bool { return len(texts(value)) == 0 })
	if raw.Kind == dbt.Source {
		relation = []any{cmp.Or(raw.UnrenderedSchema, raw.Schema), raw.Identifier}
	}
	return dbt.Definition{
		Body: raw.Checksum.Checksum, Contract: raw.Contract.Checksum, Macros: raw.DependsOn.Macros,
		Config: fmt.Sprint(settings), Relation: fmt.Sprint(relation), // maps print in the order of their keys
	}
}

func (raw *node) freshness() dbt.Freshness {
	type limit struct {
		Count  float64 `json:"count"`
		Period string  `json:"period"`
	}
	var settings struct {
		Warn   limit  `json:"warn_after"`
		Error  limit  `json:"error_after"`
		Filter string `json:"filter"`
	}
	_ = json.Unmarshal(raw.Freshness, &settings, lenient) // a source need not have any
	periods := map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}
	length := func(l limit) time.Duration {
		if l.Count == 0 && l.Period != "" {
			return time.Nanosecond // since 0 is no limit
		}
		return time.Duration(l.Count * float64(periods[l.Period]))
	}
	return dbt.Freshness{
		Field: raw.LoadedAtField, Query: raw.LoadedAtQuery, Filter: settings.Filter,
		WarnAfter: length(settings.Warn), ErrorAfter: length(settings.Error),
	}
}

// texts lists the scalars in a value, for the many fields that hold one or several.
func texts(value any) (all []string) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			all = append(all, texts(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			all = append(all, texts(value[key])...)
		}
	default:
		all = []string{fmt.Sprint(value)}
	}
	return all
}
