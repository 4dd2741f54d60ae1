package dbt

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/contract"
)

// DeclaresTypes reports whether n has an enforced contract, or any column with a data_type.
func (n *Node) DeclaresTypes() bool {
	return n.ContractEnforced || slices.ContainsFunc(n.Columns, func(c Column) bool { return c.DataType != "" })
}

// JudgeColumns gives table the rows and findings of n's columns against the live ones.
// It returns a warning for each column that is only documented, and does not exist.
func (n *Node) JudgeColumns(
	table *contract.Table, engine model.Engine, live model.Observation, lineOf func(column string) int,
) (warnings []contract.Problem) {
	if live.Fault != nil {
		table.Findings = []contract.Finding{unread(table.Relation, live.Fault)}
	}
	rows := make([]contract.Row, len(live.Schema))
	for i, column := range live.Schema {
		native := cmp.Or(column.Native, column.Type.String())
		rows[i] = contract.Row{LiveName: column.Name, LiveType: native, Native: native}
	}
	for _, declared := range n.Columns {
		at := declared.indexIn(live.Schema, engine)
		if outer, _, isField := strings.Cut(declared.Name, "."); at < 0 && isField {
			if (Column{Name: outer}).indexIn(live.Schema, engine) >= 0 {
				continue // a field of a nested column, which that column's type covers
			}
		}
		line := lineOf(declared.Name)
		switch {
		case at >= 0:
			rows[at].DeclaredName, rows[at].DeclaredType, rows[at].Line = declared.Name, declared.DataType, line
			if declared.DataType != "" && !agrees(engine, declared.DataType, live.Schema[at]) {
				rows[at].Finding = contract.TypeMismatch
			}
		case declared.DataType != "" || n.ContractEnforced:
			row := contract.Row{DeclaredName: declared.Name, DeclaredType: declared.DataType, Line: line}
			if live.Fault == nil {
				row.Finding = contract.MissingPhysicalColumn
			}
			rows = append(rows, row)
		case live.Fault == nil:
			message := fmt.Sprintf("%s: documented column '%s' does not exist", table.Resource, declared.Name)
			warnings = append(warnings, contract.Problem{Message: message, File: table.File, Line: line})
		}
	}
	for i := range rows {
		if n.ContractEnforced && rows[i].DeclaredName == "" {
			rows[i].Finding = contract.MissingDeclaration
		}
		if rows[i].Finding != "" {
			table.Findings = append(table.Findings, findingOf(rows[i]))
		}
	}
	table.Rows = rows
	return warnings
}

func unread(relation string, fault *model.Fault) contract.Finding {
	if fault.Verdict == model.TableMissing {
		return contract.Finding{Kind: contract.RelationMissing, Message: relation + " does not exist"}
	}
	message := "cannot read the columns of " + relation + ": " + fault.Message
	return contract.Finding{Kind: contract.InspectionUnavailable, Message: message}
}

func findingOf(row contract.Row) contract.Finding {
	f := contract.Finding{
		Kind: row.Finding, Column: cmp.Or(row.DeclaredName, row.LiveName),
		DeclaredType: row.DeclaredType, PhysicalType: row.LiveType,
	}
	switch row.Finding {
	case contract.TypeMismatch:
		f.Message = fmt.Sprintf("column '%s' is declared %s and is %s", f.Column, f.DeclaredType, f.PhysicalType)
	case contract.MissingDeclaration:
		f.Message = fmt.Sprintf("column '%s' (%s) is not in the enforced contract", f.Column, f.PhysicalType)
	default:
		f.Message = fmt.Sprintf("declared column '%s' does not exist", f.Column)
	}
	return f
}

// indexIn finds c among live columns. Letter case counts only for a quoted name, where the engine minds it.
func (c Column) indexIn(live model.Schema, engine model.Engine) int {
	at := live.Index(c.Name)
	if at >= 0 || c.Quoted && (engine == model.Postgres || engine == model.Snowflake) {
		return at
	}
	return slices.IndexFunc(live, func(column model.Column) bool { return strings.EqualFold(column.Name, c.Name) })
}

// agrees follows dbt's check of a contract: synonyms are one type, and sizes count only on DuckDB.
func agrees(engine model.Engine, declared string, live model.Column) bool {
	if engine == model.Files { // which only dbt-duckdb reads, with types of its own guessing
		want := model.DBTType(model.DuckDB, declared).Kind
		return want == live.Type.Kind || want.IsInteger() && live.Type.Kind.IsInteger() ||
			want.IsNumeric() && !want.IsInteger() && live.Type.Kind.IsNumeric()
	}
	want, is := model.DBTType(engine, declared), live.Type
	if want.Kind == model.Unknown && !strings.ContainsAny(want.Name, "(<") { // as in a bare "struct"
		name := strings.Replace(want.Name, "record", "struct", 1)
		return is.Name == want.Name || strings.HasPrefix(is.Name, name+"<") || strings.HasPrefix(is.Name, name+"(") ||
			name == "array" && is.Kind == model.Array
	}
	if engine == model.DuckDB {
		return want.Equal(is)
	}
	return unsized(want).Equal(unsized(is))
}

func unsized(t model.Type) model.Type {
	t.Precision, t.Scale, t.HasScale, t.Length = 0, 0, false, 0
	if t.Kind == model.String {
		t.Name = ""
	}
	if t.Elem != nil {
		t.Elem = new(unsized(*t.Elem))
	}
	return t
}
