package mcpserver

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog"
	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/app"
	"driftline/ui/internal/output/console"
)

func schemaOf[T any]() *jsonschema.Schema { return console.SchemaOf(reflect.TypeFor[T]()) }

func share(fallback string, above float64) jsonschema.Schema {
	return jsonschema.Schema{Default: json.RawMessage(fallback), ExclusiveMinimum: &above, Maximum: new(1.0)}
}

func positive(fallback string) jsonschema.Schema {
	return jsonschema.Schema{Default: json.RawMessage(fallback), Minimum: new(1.0)}
}

// addRowTools adds Veridelta's tools, with its names, arguments and answers.
func (s *server) addRowTools() {
	type limits = map[string]jsonschema.Schema
	addTool(s, tool{
		name: "validate_config", description: "Check a row comparison's configuration. No rows are read.",
		output: schemaOf[console.ValidationJSON](),
	}, (*call).validateConfig)
	addTool(s, tool{
		name: "run_comparison", description: "Compare the rows of two datasets and count the differences. " +
			"It fills the configuration's output_path, if it has one.",
		output: schemaOf[runAnswer](), writes: true,
	}, (*call).runComparison)
	addTool(s, tool{
		name: "describe_schema", description: "List one side's columns and their types. No rows are returned.",
		output: schemaOf[schemaAnswer](), limits: limits{"side": {Enum: []any{"source", "target"}}},
	}, (*call).describeSchema)
	addTool(s, tool{
		name: "read_discrepancies", description: "Compare the rows and return the first that differ, in key order. " +
			"Needs --allow-row-values.",
		output:      schemaOf[rowsAnswer](),
		limits:      limits{"kind": {Enum: []any{"added", "removed", "changed"}}, "limit": positive("20")},
		showsValues: true,
	}, (*call).readDiscrepancies)
	addTool(s, tool{
		name: "propose_value_maps", description: "Propose a value_map for each text column whose values the target " +
			"consistently renames. Needs --allow-row-values.",
		output: schemaOf[valueMapsAnswer](), showsValues: true,
		limits: limits{
			"min_confidence":  share("0.95", 0.5),
			"min_support":     positive("5"),
			"sample_fraction": share("1", 0),
		},
	}, (*call).proposeValueMaps)
	addTool(s, tool{
		name: "suggest_rules", description: "Propose a rule for each column that differs, " +
			"and count the mismatches that it clears. Needs --allow-row-values.",
		output: schemaOf[suggestionsAnswer](), limits: limits{"max_share": share("0.01", 0)}, showsValues: true,
	}, (*call).suggestRules)
}

type configArgs struct {
	Path string `json:"path" jsonschema:"The configuration, such as driftline.yaml or veridelta.yaml. A relative path starts at the first root."`
}

// pairArgs name one pair of datasets.
type pairArgs struct {
	configArgs
	Table string `json:"table,omitempty" jsonschema:"The table, if the configuration is that of a whole migration."`
}

func (c *call) compareOptions() probe.CompareOptions { return probe.CompareOptions{Log: c.Log} }

type validateArgs struct {
	configArgs
	Schemas         bool `json:"schemas,omitempty" jsonschema:"Also read both sides' columns, and check keys and rules against them."`
	AllowMissingEnv bool `json:"allow_missing_env,omitempty" jsonschema:"Warn of an unset variable, and read it as its own name."`
}

func (c *call) validateConfig(args validateArgs) (any, error) {
	path, err := c.admit(args.Path)
	if err != nil {
		return nil, err
	}
	opts := app.ValidateOptions{
		Schemas:           args.Schemas,
		HideValues:        !c.AllowRowValues,
		ComparisonOptions: catalog.ComparisonOptions{AllowMissingEnv: args.AllowMissingEnv},
	}
	if file, unusable := catalog.ReadComparison(path, opts.ComparisonOptions); unusable == nil && args.Schemas {
		file.Config.Source.Query, file.Config.Target.Query = "", "" // validation runs none
		if err := c.checkSides(file); err != nil {
			return nil, err
		}
	}
	found, err := c.app.ValidateComparison(c.ctx, path, opts)
	return console.ValidationDocument(path, found.Errors, found.Warnings), err
}

type runAnswer struct {
	Verdict  string `json:"verdict" jsonschema:"match or drift."`
	ExitCode int    `json:"exit_code" jsonschema:"That of driftline run."`
	console.RowsJSON
	ArtifactsWritten bool     `json:"artifacts_written"`
	ArtifactWarnings []string `json:"artifact_warnings,omitempty"`
}

func (c *call) runComparison(args pairArgs) (any, error) {
	config, err := c.comparable(args)
	if err == nil && config.OutputPath != "" {
		err = c.checkPath(config.OutputPath)
	}
	if err != nil {
		return nil, err
	}
	comparison, err := c.app.CompareRows(c.ctx, config, c.compareOptions())
	if err != nil {
		return nil, err
	}
	defer comparison.Close()
	written, err := app.WriteDiscrepancies(c.ctx, comparison, config.Settings)
	result := app.ResultOf(args.Path, config, comparison.Summary())
	answer := runAnswer{"match", 0, console.ComparisonDocument(result), len(written) > 0, comparison.FileWarnings()}
	if !answer.IsMatch {
		answer.Verdict, answer.ExitCode = "drift", 1
	}
	return answer, err
}

type schemaArgs struct {
	pairArgs
	Side compare.Side `json:"side"`
}

type schemaAnswer struct {
	Side    compare.Side    `json:"side"`
	Columns json.RawMessage `json:"columns" jsonschema:"Each column's type, as Polars spells it."`
}

func (c *call) describeSchema(args schemaArgs) (any, error) {
	config, err := c.loadConfig(args.pairArgs)
	side := config.Source
	if args.Side == compare.Target {
		side = config.Target
	}
	if err == nil {
		err = c.checkSource(side)
	}
	if err != nil {
		return nil, err
	}
	schema, err := c.app.ReadSchema(c.ctx, side)
	return schemaAnswer{args.Side, typesObject(schema)}, err
}
