package dbt

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/contract"
)

// Freshness says how old a source's newest row may be. A limit of 0 is none.
type Freshness struct {
	Field, Query, Filter  string
	WarnAfter, ErrorAfter time.Duration
}

// IsSet reports whether there is a limit.
func (f Freshness) IsSet() bool { return f.WarnAfter > 0 || f.ErrorAfter > 0 }

// An Age is how long ago a source was last loaded.
type Age struct {
	time.Duration
	// Empty is set if no row has a time.
	Empty bool
	// Err says why the age is not known.
	Err error
}

// ErrNoLoadedAt is the error of a source whose freshness dbt takes from the warehouse's metadata.
var ErrNoLoadedAt = errors.New("its freshness was not checked, as it has no loaded_at_field")

var thisInJinja = regexp.MustCompile(`\{\{-?\s*this\s*-?\}\}`)

// FreshnessProbe turns the source of n's table into one with a column whose greatest value is when it was last loaded.
func (n *Node) FreshnessProbe(table model.Source) (_ model.Source, column string, _ error) {
	f, relation := n.Freshness, n.RelationName
	if table.Connection.Engine == model.DuckDB { // its file is opened alone, and not under dbt's name for it
		_, schema, name := table.Table.Parts()
		relation = `"` + strings.ReplaceAll(schema, `"`, `""`) + `"."` + strings.ReplaceAll(name, `"`, `""`) + `"`
	}
	switch {
	case f.Field == "" && f.Query == "":
		return table, "", ErrNoLoadedAt
	case table.Connection.Engine == model.Files && (f.Query != "" || f.Filter != ""):
		return table, "", errors.New("the freshness of a file is read with no filter and no loaded_at_query")
	case table.Connection.Engine == model.Files:
		return table, strings.Trim(f.Field, `"`), nil
	case f.Query != "":
		query := strings.TrimRight(thisInJinja.ReplaceAllLiteralString(f.Query, relation), "; \t\r\n")
		table.Query = "select (" + query + "\n) as loaded_at"
	case f.Filter != "":
		table.Query = fmt.Sprintf("select max(%s\n) as loaded_at from %s where %s", f.Field, relation, f.Filter)
	default:
		table.Query = fmt.Sprintf("select max(%s\n) as loaded_at from %s", f.Field, relation)
	}
	if strings.Contains(table.Query, "{{") || strings.Contains(table.Query, "{%") {
		return table, "", errors.New("its loaded_at_query has Jinja other than {{ this }}, which only dbt can render")
	}
	table.Table = nil
	return table, "loaded_at", nil
}

// Judge notes a source's age in its table, with a finding if it is past error_after. It returns any warning.
func (f Freshness) Judge(table *contract.Table, age Age) (warnings []contract.Problem) {
	warn := func(message string) []contract.Problem {
		return []contract.Problem{{Message: table.Resource + ": " + message, File: table.File, Line: table.Line}}
	}
	switch {
	case errors.Is(age.Err, ErrNoLoadedAt):
		return warn(age.Err.Error())
	case age.Err != nil:
		finding := contract.Finding{Kind: contract.FreshnessUnavailable, Message: age.Err.Error()}
		table.Findings = append(table.Findings, finding)
		return nil
	case age.Empty:
		table.Freshness = "no row says when it was loaded"
	default:
		table.Freshness = "its newest row is " + spellAge(max(age.Duration, 0)) + " old"
	}
	exceeds := func(limit time.Duration) bool { return limit > 0 && (age.Empty || age.Duration > limit) }
	switch {
	case exceeds(f.ErrorAfter):
		message := table.Freshness + ", and error_after is " + spellAge(f.ErrorAfter)
		table.Findings = append(table.Findings, contract.Finding{Kind: contract.Stale, Message: message})
	case exceeds(f.WarnAfter):
		return warn(table.Freshness + ", and warn_after is " + spellAge(f.WarnAfter))
	}
	return nil
}

// spellAge words a duration by its two largest units, as in "2d 3h".
func spellAge(age time.Duration) string {
	minutes := int64(age / time.Minute)
	switch hours := minutes / 60; {
	case hours >= 48:
		return strings.TrimSuffix(fmt.Sprintf("%dd %dh", hours/24, hours%24), " 0h")
	case hours > 0:
		return strings.TrimSuffix(fmt.Sprintf("%dh %dm", hours, minutes%60), " 0m")
	}
	return fmt.Sprintf("%dm", minutes)
}
