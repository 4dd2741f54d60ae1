package compare

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"driftline/model"
)

// schemaOf reads columns such as "fee decimal(9, 2)", parted by semicolons, after an integer id.
func schemaOf(t *testing.T, columns string) (schema model.Schema) {
	t.Helper()
	if !strings.HasPrefix(columns, "id ") {
		columns = "id int64; " + columns
	}
	for column := range strings.SplitSeq(columns, "; ") {
		name, spelled, _ := strings.Cut(column, " ")
		parsed, err := model.ParseType(spelled)
		if err != nil {
			t.Fatal(err)
		}
		schema = append(schema, model.Column{Name: name, Type: parsed})
	}
	return schema
}

// outline spells each compared column as its source's name, its own, its rule, its method, and each side's steps.
func outline(plan Plan) string {
	var lines []string
	for _, column := range plan.Compared {
		line := fmt.Sprintf("%s>%s %d %s", column.Source.Name, column.Name, column.Rule, column.Match.Method)
		for _, side := range bothSides {
			line += " |"
			for _, step := range column.On(side).Steps {
				line += " " + strings.Join(append([]string{string(step.Op)}, step.Values...), ",")
			}
		}
		lines = append(lines, strings.TrimSuffix(line, " | |"))
	}
	return strings.Join(lines, "; ")
}

func TestResolve(t *testing.T) {
	on := func(names ...string) []string { return names }
	for _, c := range []struct {
		name, source, target string
		rules                []Rule
		want                 string
	}{
		{"methods", "a int32; b string; c null; d !string(5)", "a float64; b date; c int64; d uuid", nil,
			"a>a -1 by value; b>b -1 converted; c>c -1 never; d>d -1 same type"},
		{"a name beats an earlier pattern", "ab int64; ba int64", "ab int64; ba int64", []Rule{
			{Pattern: "a", Ignore: true},
			{ColumnNames: on("ab")},
		}, "ab>ab 1 same type; ba>ba -1 same type"},
		{"two columns swap", "a int64; b date", "a date; b int64",
			[]Rule{{ColumnNames: on("a"), RenameTo: "b"}, {ColumnNames: on("b"), RenameTo: "a"}},
			"a>b 0 same type; b>a 1 same type"},
		{"the order of steps", "a string", "a int64",
			[]Rule{
				{
					ColumnNames:     on("a"),
					CastTo:          CastInt64,
					PadZeros:        new(2),
					ValueMap:        []Replacement{{"x", "1"}},
					CaseInsensitive: new(true),
					WhitespaceMode:  TrimLeft,
					NullValues:      []any{"", -1},
				},
			},
			"a>a 0 same type | null_values, whitespace_mode case_insensitive value_map pad_zeros cast_to | " +
				"null_values,-1 pad_zeros cast_to"},
		{"only sentinels that a type holds",
			"a int8", "a float32", []Rule{{ColumnNames: on("a"), NullValues: []any{-128, 128, 0.5, 0.1}}},
			"a>a 0 by value | null_values,-128 | null_values,-128,128,0.5"},
		{"a rename onto a kept name", "a int64; b int64", "b int64", []Rule{{ColumnNames: on("a"), RenameTo: "b"}},
			`error: two columns called "b"`},
		{"an ignored key", "a int64", "a int64", []Rule{{Pattern: "i", Ignore: true}}, "error: a rule ignores it"},
		{"keys of two families", "id int64", "id float64", nil, "error: cast_to"},
		{"nothing to compare", "a int64", "b int64", nil, "error: no column would be compared"},
		{"types with no conversion", "a array<int64>", "a int64", nil, "error: cannot be compared"},
		{"a zone for a naive timestamp",
			"a timestamp(6)", "a timestamp(6)", []Rule{{ColumnNames: on("a"), Timezone: "UTC"}}, "error: no zone"},
		{"a bad rule on a column of one side", "a int64; b date", "a int64",
			[]Rule{{ColumnNames: on("b"), CastTo: CastBoolean}}, "error: cannot make Boolean"},
	} {
		settings := DefaultSettings("id")
		settings.Rules = c.rules
		plan, err := Resolve(settings, Input{Schema: schemaOf(t, c.source)}, Input{Schema: schemaOf(t, c.target)})
		fault, isFault := errors.AsType[*ConfigError](err)
		if cause, wantsFault := strings.CutPrefix(c.want, "error: "); wantsFault &&
			(!isFault || !strings.Contains(fault.Message, cause)) || !wantsFault && outline(plan) != c.want {
			t.Errorf("%s: got %q, %v", c.name, outline(plan), err)
		}
	}
}

func TestLeadingZerosAreTextUnlessSomethingSaysNumber(t *testing.T) {
	csv := Input{Schema: schemaOf(t, "zip int64"), Digits: map[string]bool{"zip": true}}
	for _, c := range []struct {
		target Input
		rule   Rule
		want   model.Kind
	}{
		{Input{Schema: csv.Schema, Digits: map[string]bool{"zip": false}}, Rule{}, model.String},
		{Input{Schema: schemaOf(t, "zip string")}, Rule{}, model.String},
		{Input{Schema: csv.Schema}, Rule{}, model.Int64},
		{csv, Rule{ColumnNames: []string{"zip"}, AbsoluteTolerance: new(1.0)}, model.Int64},
	} {
		settings := DefaultSettings("id")
		settings.Rules = []Rule{c.rule}
		if plan, err := Resolve(settings, csv, c.target); err != nil || plan.Compared[0].Source.Read.Kind != c.want {
			t.Errorf("%+v: got %+v, %v", c, plan.Compared, err)
		}
	}
}

func TestValidateListsEveryFault(t *testing.T) {
	settings := Settings{Threshold: 2, Rules: []Rule{{Pattern: "(", PadZeros: new(-1)}}}
	fault, _ := errors.AsType[*ConfigError](settings.Validate())
	var paths []any
	for _, field := range fault.Faults {
		paths = append(paths, field.Path)
	}
	if got := fmt.Sprint(paths); got != "[[primary_keys] [threshold] [rules 0 pattern] [rules 0 pad_zeros]]" {
		t.Error(got)
	}
}
