package contract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"driftline/model"
)

// A plan is one table with everything that the project says of it.
type plan struct {
	sourceTable
	source   *Source
	target   *Target
	entry    Entry
	settings Settings

	places []place // where it may have loaded; once it is read, where it did
	live   Live

	declared []declared
	problems []Problem
}

// A place is one name under which a table may have loaded.
type place struct {
	resource string
	relation Relation
}

// An origin is the key that declares a column.
type origin int

const (
	fromColumns origin = iota
	fromMask
	fromConstants
)

type declared struct {
	Declaration
	portable portable
	origin   origin
}

func newPlan(source *Source, target *Target, table sourceTable) *plan {
	entry := source.Entries[table.key]
	p := &plan{
		sourceTable: table, source: source, target: target, entry: entry,
		settings: entry.Settings.over(source.Settings).over(target.Settings),
	}
	if entry.Err != nil {
		p.problems = []Problem{{Message: entry.Err.Error()}}
	}
	p.locate()
	if len(p.problems) == 0 {
		p.declare()
	}
	if len(p.problems) == 0 {
		p.checkAgainstSource()
	}
	return p
}

func (s Settings) over(base Settings) Settings {
	if s.Constants == nil {
		s.Constants = base.Constants
	}
	return Settings{
		cmp.Or(s.Contract, base.Contract), cmp.Or(s.Naming, base.Naming), cmp.Or(s.Compat, base.Compat),
		cmp.Or(s.FolderTemplate, base.FolderTemplate), s.Constants,
	}
}

func (p *plan) fill(template string) string {
	for _, field := range [][2]string{{"{source}", p.source.Name}, {"{schema}", p.schema}, {"{table}", p.name}} {
		template = strings.ReplaceAll(template, field[0], field[1])
	}
	return template
}

func (p *plan) locate() {
	names := []string{p.entry.Name}
	if p.entry.Name == "" || strings.Contains(p.entry.Name, "{") {
		template := "{source}__{table}"
		if p.source.Kind == FilesSource {
			template = "{source}"
		}
		names = p.settings.resourceNames(p.fill(cmp.Or(p.entry.Name, p.source.NameTemplate, template)))
	}
	w := p.target.Warehouse
	if w == Parquet {
		p.places = []place{p.folder(names[0])}
		return
	}
	schema := cmp.Or(p.source.Schema, p.target.Schema)
	for _, name := range names {
		table := model.TableName{w.catalogName(schema), w.catalogName(name)}
		p.places = append(p.places, place{name, Relation{Target: p.target, Name: schema + "." + name, Table: table}})
	}
}

func (p *plan) folder(resource string) place {
	template := cmp.Or(p.settings.FolderTemplate, "{source}/{table}/")
	segments := strings.FieldsFunc(p.fill(template), func(r rune) bool { return r == '/' })
	relation := Relation{Target: p.target}
	last := len(segments) - 1
	if strings.Contains(template, "{cursor") {
		segments, relation.Partition = segments[:last], segments[last]
	}
	relation.Folder = strings.Join(segments, "/")
	relation.Name = p.target.Connection.Redact(strings.Join(append([]string{strings.TrimRight(p.target.Root, "/")},
		segments...), "/") + "/")
	return place{resource, relation}
}

// declare reads the declared types. A mask wins over columns, and both over a constant.
func (p *plan) declare() {
	var all []declared
	for from, declarations := range [][]Declaration{
		fromColumns:   p.entry.Columns,
		fromMask:      p.entry.Masks,
		fromConstants: p.settings.Constants,
	} {
		for _, d := range declarations {
			all = append(all, declared{Declaration: d, origin: origin(from)})
		}
	}
	slices.SortStableFunc(all, func(a, b declared) int { return strings.Compare(a.Column, b.Column) })

	masked, typed := p.loadedNames(p.entry.Masks), p.loadedNames(p.entry.Columns)
	for _, d := range all {
		name := p.loadedName(d.Column)
		if d.origin == fromConstants && (masked[name] || typed[name]) {
			continue
		}
		var err error
		if d.portable, err = parseType(d.Type, p.target.Warehouse); err != nil {
			p.complain(d.Declaration, "column %s: %v", d.Column, err)
		} else if hidden := d.origin == fromColumns && masked[name]; !hidden && !p.settings.isOwn(d.Column) {
			p.declared = append(p.declared, d)
		}
	}
}

// loadedName is equal for two names of one column.
func (p *plan) loadedName(column string) string {
	if p.settings.keepsSourceNames() {
		return lowerASCII(column)
	}
	return snakeCase(column)
}

func (p *plan) loadedNames(declarations []Declaration) map[string]bool {
	names := make(map[string]bool, len(declarations))
	for _, d := range declarations {
		names[p.loadedName(d.Column)] = true
	}
	return names
}

// checkAgainstSource reports each declared column that the source does not have.
func (p *plan) checkAgainstSource() {
	if len(p.columns) == 0 || len(p.entry.Columns)+len(p.entry.Masks) == 0 {
		return
	}
	spell := snakeCase
	if p.settings.keepsSourceNames() {
		spell = func(name string) string { return name }
	}
	known := make(map[string]bool, len(p.columns))
	for _, column := range p.columns {
		known[spell(column)] = true
	}
	for _, constant := range p.settings.Constants {
		known[spell(constant.Column)] = true
	}
	check := func(key string, declarations []Declaration) {
		for _, d := range slices.SortedFunc(slices.Values(declarations), byColumn) {
			if !known[spell(d.Column)] {
				p.complain(d,
					`%s "%s" is not a column of the source table (names are case-sensitive); did you mean "%s"?`,
					key, d.Column, model.Nearest(d.Column, p.columns))
			}
		}
	}
	check("columns", p.entry.Columns)
	check("mask", p.entry.Masks)
}

func byColumn(a, b Declaration) int { return strings.Compare(a.Column, b.Column) }

func (p *plan) complain(d Declaration, format string, args ...any) {
	p.problems = append(p.problems, Problem{p.key + ": " + fmt.Sprintf(format, args...), d.File, d.Line})
}
