package app

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"driftline/model/compare"
	"driftline/probe"
	"driftline/ui/internal/output/plain"
)

// A Revision is one change to the settings of a comparison, made while looking at its result.
type Revision struct {
	// Table is the table of a migration that it is for. It is empty for a single pair, and for every table.
	Table string
	// Words say what was done, as in "ignored note".
	Words string

	// listedAs is the table's name in the settings, which may be in another letter case.
	listedAs string
	// ignored are the columns that rule leaves out.
	ignored []string
	// Exactly one of these is set.
	rule     func(rules []compare.Rule) []compare.Rule
	key      *[]string
	filters  map[compare.Side]string
	baseline *namedBaseline
	leftOut  *string
}

type namedBaseline struct {
	name     string
	accepted compare.Baseline
}

// Ignoring leaves columns out.
func Ignoring(columns ...string) Revision {
	r := Revision{Words: "ignored " + names(columns), ignored: columns}
	r.rule = func(rules []compare.Rule) []compare.Rule {
		for _, column := range slices.Backward(columns) {
			rules = withRule(rules, column, ignore)
		}
		return rules
	}
	return r
}

func ignore(rule *compare.Rule) { rule.Ignore = true }

// ignoredInTables leaves columns out of each table that has its own rule for one, since that beats the migration's.
func ignoredInTables(tables []compare.TableSettings, columns []string) []compare.TableSettings {
	tables = slices.Clone(tables)
	for i, table := range tables {
		for _, column := range columns {
			if ruleOf(table.Rules, column) >= 0 {
				tables[i].Rules = withRule(tables[i].Rules, column, ignore)
			}
		}
	}
	return tables
}

// Applying has a suggested rule govern its column.
func Applying(s compare.Suggestion) Revision {
	words := "applied a rule to " + plain.Name(s.Column)
	return Revision{Words: words, rule: func(rules []compare.Rule) []compare.Rule {
		return withRule(rules, s.Column, func(rule *compare.Rule) {
			suggested := s.Rule
			suggested.ColumnNames, suggested.RenameTo = rule.ColumnNames, rule.RenameTo
			*rule = suggested
		})
	}}
}

// ruleOf finds the rule that names a column, or gives -1.
func ruleOf(rules []compare.Rule, column string) int {
	at := slices.IndexFunc(rules, func(rule compare.Rule) bool {
		return rule.RenameTo == "" && slices.Contains(rule.ColumnNames, column)
	})
	if at < 0 {
		at = slices.IndexFunc(rules, func(rule compare.Rule) bool { return rule.RenameTo == column })
	}
	return at
}

// withRule changes the rule that governs a column, if that governs no other. Otherwise a new one goes first.
func withRule(rules []compare.Rule, column string, change func(*compare.Rule)) []compare.Rule {
	at := ruleOf(rules, column)
	rules = slices.Clone(rules)
	if at < 0 || len(rules[at].ColumnNames) != 1 || rules[at].Pattern != "" {
		at, rules = 0, slices.Insert(rules, 0, compare.Rule{ColumnNames: []string{column}})
	}
	change(&rules[at])
	return rules
}

// Keying pairs rows by these columns. With none, rows are compared whole.
func Keying(key ...string) Revision {
	if len(key) == 0 {
		return Revision{Words: "compared whole rows", key: new([]string)}
	}
	return Revision{Words: "changed the key to " + names(key), key: &key}
}

// Filtering replaces the filter of both sides, or of one if the text starts with "source:" or "target:".
func Filtering(config compare.Config, text string) (Revision, error) {
	sides, of := []compare.Side{compare.Source, compare.Target}, "the filter"
	for _, side := range sides {
		if rest, ok := strings.CutPrefix(text, string(side)+":"); ok && !strings.HasPrefix(rest, ":") {
			text, sides, of = strings.TrimSpace(rest), []compare.Side{side}, "the "+string(side)+"'s filter"
			break
		}
	}
	r := Revision{Words: "set " + of + " to " + text, filters: map[compare.Side]string{}}
	if text == "" {
		r.Words = "removed " + of
	}
	for _, side := range sides {
		r.filters[side] = text
	}
	tried := compare.Migration{Config: compare.Config{Source: config.Source, Target: config.Target}}
	r.applyToAll(&tried)
	if faults, _ := probe.CheckSettings(tried.Config); len(faults) > 0 {
		return r, errors.New("A filter " + faults[0].Message)
	}
	return r, nil
}

// Accepting has a comparison go by the baseline of this name, which accepts these differences of it.
func Accepting(name string, accepted compare.Baseline, rows int) Revision {
	words := "added " + plain.Count(rows, "row") + " to the baseline"
	return Revision{Words: words, baseline: &namedBaseline{name, accepted}}
}

func names(columns []string) string {
	spelled := make([]string, len(columns))
	for i, column := range columns {
		spelled[i] = plain.Name(column)
	}
	return strings.Join(spelled, ", ")
}

// Revise applies revisions in order. It shares nothing that it changes with the settings as they were.
func Revise(settings *compare.Migration, revisions []Revision) {
	for _, r := range revisions {
		if r.Table == "" {
			r.applyToAll(settings)
		} else {
			r.applyToTable(settings)
		}
	}
}

// Revised is [Revise] for a single pair.
func Revised(config compare.Config, revisions []Revision) compare.Config {
	settings := compare.Migration{Config: config}
	for _, r := range revisions {
		r.applyToAll(&settings)
	}
	return settings.Config
}

func (r Revision) applyToAll(m *compare.Migration) {
	switch {
	case r.rule != nil:
		m.Rules = r.rule(m.Rules)
		m.Tables = ignoredInTables(m.Tables, r.ignored)
	case r.key != nil && len(*r.key) > 0:
		m.PrimaryKeys = *r.key
	case r.key != nil:
		m.PrimaryKeys, m.CandidateKeys = nil, nil
		m.AnyKeys, m.InferKeys = true, false
	case r.baseline != nil:
		m.Baseline, m.Accepted = r.baseline.name, &r.baseline.accepted
	case r.leftOut != nil:
		m.Exclude = append(slices.Clip(m.Exclude), *r.leftOut)
	default:
		r.setFilters(&m.Source.Where, &m.Target.Where)
	}
}

func (r Revision) applyToTable(m *compare.Migration) {
	if r.baseline != nil {
		byTable := map[string]compare.Baseline{}
		maps.Copy(byTable, m.AcceptedByTable)
		byTable[r.Table] = r.baseline.accepted
		m.Baseline, m.AcceptedByTable = r.baseline.name, byTable
		return
	}
	name := cmp.Or(r.listedAs, r.Table)
	m.Tables = slices.Clone(m.Tables)
	at := slices.IndexFunc(m.Tables, func(table compare.TableSettings) bool { return table.Name == name })
	if at < 0 {
		at, m.Tables = len(m.Tables), append(m.Tables, compare.TableSettings{Name: name})
	}
	switch table := &m.Tables[at]; {
	case r.rule != nil:
		table.Rules = r.rule(table.Rules)
	case r.key != nil:
		table.PrimaryKeys, table.NoKey = *r.key, len(*r.key) == 0
	default:
		r.setFilters(&table.SourceWhere, &table.TargetWhere)
	}
}

func (r Revision) setFilters(source, target *string) {
	for side, where := range map[compare.Side]*string{compare.Source: source, compare.Target: target} {
		if text, ok := r.filters[side]; ok {
			*where = text
		}
	}
}
