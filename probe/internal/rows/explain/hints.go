package explain

import (
	"context"
	"fmt"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/embedded"
	"driftline/probe/internal/rows/workspace"
)

// NoteAmbiguousText says which setting would settle text that faces a date or a number, and reads two ways.
func (r *Result) NoteAmbiguousText(ctx context.Context) error {
	for n, column := range r.Plan.Compared {
		i := len(r.Plan.Keys) + n
		text, other := r.Rows.Compared(compare.Source, i), r.Rows.Compared(compare.Target, i)
		if other.Type.Kind == model.String {
			text, other = other, text
		}
		var pattern, shape, advice string // a note shows a made-up value, never one from the rows
		switch kind := other.Type.Kind; {
		case text.Type.Kind != model.String || column.Match.Method != compare.Converted ||
			r.Summary.Columns[n].Mismatches == 0:
			continue
		case kind == model.Date || kind == model.Timestamp:
			pattern = `\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?([ T].*)?`
			shape = "01/02/2024"
			advice = "a date, since day or month may come first; say which with datetime_format, such as '%d/%m/%Y'"
		case kind.IsNumeric():
			pattern = `[-+]?[\d.]+(,[\d.]+)+`
			shape = "1,234"
			advice = "a number, since its comma may mark thousands or decimals; " +
				"say which with regex_replace, such as {',': ''}, and cast_to: Float64"
		default:
			continue
		}
		var count int64
		query := fmt.Sprintf("SELECT count(*) FROM %s WHERE %s AND %s AND regexp_full_match(%s, %s)",
			r.Rows.Table, r.Rows.Shown(), r.Rows.Differs(i), text.SQL, embedded.Literal(pattern))
		if err := r.Scan(ctx, "looking for ambiguous text", query, &count); err != nil {
			return err
		}
		if count > 0 {
			r.Summary.Notes = append(r.Summary.Notes, fmt.Sprintf("column %q: text in the form %s (%s) is not read as %s",
				column.Name, shape, workspace.Counted(count, "row"), advice))
		}
	}
	return nil
}

// AddHints names a rule for each column in which two types leave no value matching.
func (r *Result) AddHints() {
	pairs := r.Summary.SourceRows - r.Summary.Removed
	for i, column := range r.Plan.Compared {
		result := &r.Summary.Columns[i]
		result.Hint = ""
		if pairs > 0 && result.Mismatches == pairs && column.Match.Method != compare.SameType {
			result.Hint = hintFor(column)
		}
	}
}

func hintFor(column compare.Column) string {
	source, target := column.Source.Type.Kind, column.Target.Type.Kind
	either := func(kind model.Kind) bool { return source == kind || target == kind }
	switch {
	case either(model.Null):
		return ""
	case column.Match.Method == compare.Never:
		return "strict_types keeps the two types apart; give the column a rule with cast_to, or turn strict_types off"
	case either(model.String) && either(model.Timestamp):
		return "give the column a rule with the text's datetime_format, such as '%Y-%m-%d %H:%M:%S'"
	case either(model.String) && either(model.Date):
		return "give the column a rule with the text's datetime_format, such as '%d/%m/%Y'"
	case either(model.String) && (source.IsNumeric() || target.IsNumeric()):
		return "give the column a rule with cast_to: " +
			"Float64 or Int64, after a regex_replace for any units or separators"
	case either(model.String):
		return "give the column a rule with cast_to: String and a value_map"
	case source.IsNumeric() && target.IsNumeric() && (source.IsFloat() || target.IsFloat() || either(model.Decimal)):
		return "if the two types only round differently, give the column a rule with absolute_tolerance or " +
			"relative_tolerance"
	}
	return "give the column a rule with cast_to, so that both sides have one type"
}
