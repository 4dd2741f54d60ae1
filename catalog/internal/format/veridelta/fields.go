package veridelta

import (
	"math"

	"github.com/google/jsonschema-go/jsonschema"

	"driftline/catalog/internal/syntax/form"
	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model"
	"driftline/model/compare"
)

func rootFields(s *compare.Settings) form.Fields {
	// The sides are read apart, before the rest.
	side := form.Type[any]{Schema: jsonschema.Schema{Type: "object"}, Read: func(form.Cursor) any { return nil }}
	keys := form.List(form.Text())
	keys.Schema.MinItems, keys.Schema.UniqueItems = new(1), true
	modes := form.Word(compare.Intersection, compare.Exact, compare.AllowAdditions, compare.AllowRemovals)
	formats := form.Word(model.FormatParquet, model.FormatCSV, model.FormatJSON, model.FormatNDJSON, model.FormatArrow,
		model.FormatXLSX)
	return form.Fields{
		form.On("source", side, func(any) {}, "The dataset that is taken as right.").Required(),
		form.On("target", side, func(any) {}, "The dataset that is checked against it.").Required(),
		form.Bind("primary_keys", keys, &s.PrimaryKeys, "The columns that pair rows, by the target's names. "+
			"Together they are unique on each side. They are required, unless any_keys or version is set."),
		form.Bind("schema_mode", modes, &s.SchemaMode, "Which columns may be on one side only: "+
			"any, none, the target's, or the source's."),
		form.Bind("strict_types", form.Bool(), &s.StrictTypes, "Fail every pair of a column whose two types differ."),
		form.Bind("normalize_column_names",
			form.Bool(), &s.NormalizeColumnNames, "Strip and lowercase names before they are aligned."),
		form.Bind("threshold", form.Lenient(form.Number(form.Range{Max: 1})), &s.Threshold,
			"The most differing rows, as a share of the source's, that still pass."),
		form.Bind("any_keys", form.Bool(), &s.AnyKeys, "Compare rows whatever their keys hold: "+
			"a key may repeat or be NULL, and with none, rows are compared whole."),
		form.Bind("infer_keys", form.Bool(), &s.InferKeys, "Without primary_keys, take a declared key, "+
			"or else a column that is unique on both sides. It needs any_keys."),
		form.Bind("candidate_keys", form.List(form.List(form.Text())), &s.CandidateKeys, "Without primary_keys, "+
			"take the first of these keys that neither side repeats."),
		form.Bind("loose_names", form.Bool(), &s.LooseNames, "Also pair names that differ only in letter case "+
			"and outer spaces."),
		form.Bind("compare_structure", form.Bool(), &s.CompareStructure, "Also list how the types, keys and "+
			"other constraints that the two sides declare differ."),
		form.Bind("match_by_meaning", form.Bool(), &s.MatchByMeaning, "Match two spellings of one value, "+
			"such as a timestamp and its text in an export."),
		form.Bind("loose_files", form.Bool(), &s.LooseFiles, "Also read a CSV file with a space after each "+
			"separator, and a folder whose files differ in their columns."),
		form.Bind("strict", form.Bool(), &s.Strict, "Also fail if the target lost a column, a constraint "+
			"or the room in a type."),
		form.Bind("default_absolute_tolerance",
			tolerance(), &s.DefaultAbsoluteTolerance, "absolute_tolerance, where no rule sets it."),
		form.Bind("default_relative_tolerance",
			tolerance(), &s.DefaultRelativeTolerance, "relative_tolerance, where no rule sets it."),
		form.Bind("default_treat_null_as_equal",
			form.Bool(), &s.DefaultTreatNullAsEqual, "treat_null_as_equal, where no rule sets it."),
		form.Bind("default_whitespace_mode",
			whitespaceMode(), &s.DefaultWhitespaceMode, "whitespace_mode, where no rule sets it."),
		form.Bind("default_null_values", sentinels(), &s.DefaultNullValues, "null_values, where no rule sets it."),
		form.Bind("rules", form.AtMost(mostRules, form.List(rule())), &s.Rules,
			"How particular columns are compared. One rule governs a column."),
		form.Bind("count_forgiven", form.Bool(), &s.CountForgiven, "Count the cells that each rule forgave "+
			"even where that costs a second join: past a million rows, and under pushdown."),
		form.Bind("profile_changes", form.Bool(), &s.ProfileChanges, "Profile the columns of two sides that "+
			"differ, which costs one more scan."),
		form.Bind("only_columns", form.List(form.Text()), &s.OnlyColumns, "Compare only these columns, "+
			"besides the key. A * stands for any text."),
		form.Bind("required_columns", form.List(form.Text()), &s.RequiredColumns, "Stop unless each of these "+
			"selects a column on some side. A * stands for any text."),
		form.Bind("baseline", form.OrNull(form.Text()), &s.Baseline, "A file of accepted differences, "+
			"in this file's folder or below it."),
		form.Bind("report_top_columns_limit", count(form.Lenient(form.Integer(0))), &s.ReportTopColumnsLimit,
			"How many drifting columns the summary lists."),
		form.Bind("pushdown_sample_rows", count(form.Integer(0)), &s.PushdownSampleRows,
			"How many changed rows may leave a server that compares in place."),
		form.Bind("output_path", form.OrNull(form.Text()), &s.OutputPath, "The folder for files of added, "+
			"removed and changed rows."),
		form.Bind("output_format", formats, &s.OutputFormat, "The format of those files."),
		form.Bind("output_as_read", form.Bool(), &s.OutputAsRead, "Have those files hold every column, "+
			"with its values as they were before any rule."),
	}
}

const mostRules = 10_000

func rule() form.Type[compare.Rule] {
	return form.Type[compare.Rule]{
		Schema: *ruleFields(&compare.Rule{}).Schema(),
		Read: func(c form.Cursor) (r compare.Rule) {
			ruleFields(&r).Read(c)
			return r
		},
	}
}

func ruleFields(r *compare.Rule) form.Fields {
	text, flag := form.OrNull(form.Text()), form.Optional(form.Bool())
	casts := form.Word(compare.CastInt64, compare.CastFloat64, compare.CastString, compare.CastBoolean,
		compare.CastDate, compare.CastDatetime, compare.CastJSON)
	return form.Fields{
		form.Bind("column_names", form.List(form.Text()), &r.ColumnNames, "The columns that this rule governs."),
		form.Bind("pattern",
			text, &r.Pattern, "A regular expression that selects columns by the start of their names."),
		form.Bind("ignore", form.Bool(), &r.Ignore, "Leave the columns out."),
		form.Bind("rename_to", text, &r.RenameTo, "The target's name for the one source column in column_names."),
		form.Bind("null_values",
			form.OrNull(sentinels()), &r.NullValues, "Values to read as NULL, in columns of their own type."),
		form.Bind("regex_replace", replacements(), &r.RegexReplace, "Patterns and what replaces each match, "+
			"applied in order. $1 is a group."),
		form.Bind("whitespace_mode",
			form.OrNull(whitespaceMode()), &r.WhitespaceMode, "Which ends of a text lose their whitespace."),
		form.Bind("case_insensitive", flag, &r.CaseInsensitive, "Lowercase text first."),
		form.Bind("value_map", replacements(), &r.ValueMap, "Source values and what the target calls them."),
		form.Bind("pad_zeros", form.Optional(count(form.Integer(0))), &r.PadZeros, "Write values as text, "+
			"with zeros in front up to this width."),
		form.Bind("datetime_format", text, &r.DatetimeFormat, "Read text as a timestamp, as in %Y-%m-%d %H:%M:%S. "+
			"What does not fit is NULL."),
		form.Bind("assume_timezone", text, &r.AssumeTimezone, "The zone in which a timestamp that has none "+
			"was written, as in Europe/Oslo. Without it, UTC."),
		form.Bind("timezone",
			text, &r.Timezone, "The zone in which zoned timestamps are labelled, as in Europe/Oslo or +02:00."),
		form.Bind("cast_to", form.OrNull(casts), &r.CastTo, "Convert both sides to this type. "+
			"A value that cannot be converted stops the run."),
		form.Bind("absolute_tolerance",
			form.Optional(tolerance()), &r.AbsoluteTolerance, "How far apart two numbers may be."),
		form.Bind("relative_tolerance",
			form.Optional(tolerance()), &r.RelativeTolerance, "How much further, as a share of the source's value."),
		form.Bind("max_levenshtein_distance",
			form.Optional(count(form.Integer(1))), &r.MaxLevenshteinDistance, "How many edits apart two texts may be."),
		form.Bind("min_jaro_winkler_similarity", form.Optional(form.Number(form.Range{AboveMin: true, Max: 1})),
			&r.MinJaroWinklerSimilarity, "The least similarity at which two texts match."),
		form.Bind("treat_null_as_equal", flag, &r.TreatNullAsEqual, "Whether two NULLs match."),
	}
}

func tolerance() form.Type[float64] { return form.Number(form.Range{}) }

func count(t form.Type[int64]) form.Type[int] {
	return form.Convert(t, func(n int64) int { return int(n) })
}

func whitespaceMode() form.Type[compare.WhitespaceMode] {
	return form.Word(compare.TrimNone, compare.TrimLeft, compare.TrimRight, compare.TrimBoth)
}

func sentinels() form.Type[[]any] {
	return form.List(form.Type[any]{
		Schema: jsonschema.Schema{Types: []string{"string", "number", "boolean"}},
		Read: func(c form.Cursor) any {
			switch data := c.Data.(type) {
			case nil, yaml11.Date, yaml11.List, yaml11.Map:
				c.Fail("must be text, a number or a boolean, and YAML reads it as %s; for text, put it in quotes",
					c.Kind())
			case float64:
				if math.IsNaN(data) || math.IsInf(data, 0) {
					c.Fail("must be a finite number")
				}
			}
			return c.Data
		},
	})
}

func replacements() form.Type[[]compare.Replacement] {
	return form.OrNull(form.Convert(form.Entries(form.Text()), func(
		entries []form.Entry[string],
	) []compare.Replacement {
		list := make([]compare.Replacement, len(entries))
		for i, entry := range entries {
			list[i] = compare.Replacement{From: entry.Key, To: entry.Value}
		}
		return list
	}))
}
