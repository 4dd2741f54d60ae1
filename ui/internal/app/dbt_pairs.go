package app

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"driftline/model"
)

// pairs gives each model its settings, as a migration gives them to a table. It lacks those that a flag leaves out.
func (d DBTDiff) pairs(models []*dbtModel) (map[string]TablePair, error) {
	databases := Databases{source: map[string]model.Table{}, target: map[string]model.Table{}}
	byName := map[string]*dbtModel{}
	isWhole := true
	for _, m := range models {
		byName[m.name] = m
		databases.source[m.name], databases.target[m.name] = m.table(m.before), m.table(m.after)
		isWhole = isWhole && len(m.before.schema)+len(m.after.schema) > 0
	}
	migration := d.Migration
	if err := databases.ApplyFlags(&migration, d.Columns, d.Filters); err != nil {
		return nil, err
	}
	named, err := databases.pairNames(migration)
	if err != nil {
		return nil, err
	}
	included, err := selectTables(named, migration.Include)
	if err == nil && isWhole { // or else the column may be in a model that could not be read
		err = databases.checkColumnNames(migration, named)
	}
	if err != nil {
		return nil, err
	}
	pairs := map[string]TablePair{}
	for _, each := range named {
		m, isModel := byName[each.source]
		if !isModel || len(included) > 0 && !included[m.name] || databases.lacksOnlyColumns(migration, each) {
			continue
		}
		pair := databases.tablesOf(each).pair(m.name, migration, each.settings)
		pair.Config.Source.Connection = m.before.source.Connection
		pair.Config.Target.Connection = m.after.source.Connection
		if pair.Config.InferKeys {
			pair.Config.CandidateKeys = m.candidateKeys()
		}
		pair.Config.InferKeys = false
		pair.Err = cmp.Or(m.after.err, m.before.err, m.checkTwoTables())
		pairs[m.name] = pair
	}
	return pairs, nil
}

func (m *dbtModel) table(side dbtTable) model.Table {
	table := model.Table{Name: side.source.Table, Kind: model.BaseTable, Schema: side.schema}
	if keys := m.candidateKeys(); len(keys) > 0 {
		table.PrimaryKey = keys[0]
	}
	if side.err != nil {
		table.Fault = &model.Fault{Verdict: model.Unreachable, Message: side.err.Error()}
	}
	return table
}

// candidateKeys has those of either build whose columns both tables have, as this build's table spells them.
func (m *dbtModel) candidateKeys() (keys [][]string) {
	if m.before.node == nil || m.after.node == nil {
		return nil
	}
	for _, declared := range slices.Concat(m.after.node.CandidateKeys(), m.before.node.CandidateKeys()) {
		key := spelledAs(m.after.schema, declared)
		isKnown := slices.ContainsFunc(keys, func(other []string) bool { return slices.Equal(other, key) })
		if key != nil && spelledAs(m.before.schema, declared) != nil && !isKnown {
			keys = append(keys, key)
		}
	}
	return keys
}

// spelledAs finds names in any letter case, or gives nil unless the schema has them all.
func spelledAs(schema model.Schema, names []string) (spelled []string) {
	for _, name := range names {
		i := schema.Index(name)
		if i < 0 {
			i = slices.IndexFunc(schema, func(column model.Column) bool { return strings.EqualFold(column.Name, name) })
		}
		if i < 0 {
			return nil
		}
		spelled = append(spelled, schema[i].Name)
	}
	return spelled
}

// checkTwoTables refuses to compare a table with itself, which would always match.
func (m *dbtModel) checkTwoTables() error {
	before, after := m.before.source, m.after.source
	if len(after.Table) == 0 || !slices.Equal(fullName(before), fullName(after)) ||
		!isSamePlace(before.Connection, after.Connection) {
		return nil
	}
	return configErrorf("both builds name one table, which would always match; build with a target that has " +
		"its own schema, name the state's connection with --state-target, or leave a shared table out with --exclude")
}

func fullName(source model.Source) []string {
	database, schema, table := source.Table.Parts()
	if source.Connection.Engine != model.DuckDB {
		database = cmp.Or(database, source.Connection.Params["database"])
	}
	name := []string{strings.ToLower(database), schema, table}
	if engine := source.Connection.Engine; engine == model.DuckDB || engine == model.Databricks || engine == model.Trino {
		name = []string{name[0], strings.ToLower(schema), strings.ToLower(table)}
	}
	return name
}

// isSamePlace looks past who signs in, and the spellings of this machine.
func isSamePlace(a, b model.Connection) bool {
	place := func(c model.Connection) string {
		host := strings.ToLower(cmp.Or(c.Params["host"], c.Params["account"]))
		if host == "" || host == "localhost" || strings.HasPrefix(host, "/") || net.ParseIP(host).IsLoopback() {
			host = "localhost"
		}
		return host + " " + cmp.Or(c.Params["port"], usualPorts[c.Engine])
	}
	if a.Engine == model.DuckDB {
		return isSameFile(a.File(), b.File())
	}
	return a.Engine == b.Engine && place(a) == place(b)
}

var usualPorts = map[model.Engine]string{model.Postgres: "5432", model.Redshift: "5439", model.ClickHouse: "8123"}
