package ui

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/ui/internal/app"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/screen"
)

// revisable returns the selected comparison if its settings can be changed, and otherwise says why not.
func (p *rowsPage) revisable() *comparison {
	switch c := p.current; {
	case !p.e.writable():
	case c == nil:
		p.e.say("no comparison is selected")
	case c.onlyIn != "":
		p.e.say("only the " + string(c.onlyIn) + " has this table; " + p.e.key(keys.Ignore) + " leaves it out")
	case c.whole == nil && c.config() == nil:
		p.e.say("compare it first; " + p.e.key(keys.Recheck) + " does")
	default:
		return c
	}
	return nil
}

// revisableTable is revisable for what cannot be said of a whole migration.
func (p *rowsPage) revisableTable() *comparison {
	c := p.revisable()
	if c != nil && c.whole != nil {
		p.e.say("select one of its tables")
		return nil
	}
	return c
}

// ignoreColumn leaves out the selected column or, if none is, those that the user picks.
// Of a table that one side lacks, it leaves out the whole.
func (p *rowsPage) ignoreColumn() {
	if c := p.current; c != nil && c.onlyIn != "" {
		p.leaveOut(c)
		return
	}
	c := p.revisable()
	if c == nil {
		return
	}
	if column := p.selectedColumn().Name; column != "" && c.whole == nil && p.showsColumns() {
		p.kept = ""
		p.revise(c, app.Ignoring(column))
		return
	}
	choices := ignorable(c)
	p.e.pick(&picker{
		title: "Ignore", subject: "in " + c.label, choices: choices, many: true,
		picked: func(places []int) { p.revise(c, app.Ignoring(namesAt(choices, places)...)) },
	})
}

func (p *rowsPage) leaveOut(table *comparison) {
	if !p.e.writable() {
		return
	}
	revision, err := table.partOf.plan.LeavingOut(table.Path)
	if err != nil {
		p.e.say(err.Error())
		return
	}
	p.revise(p.topOf(table), revision)
}

// showsColumns reports whether the pane in focus has a column under its cursor.
func (p *rowsPage) showsColumns() bool {
	focused := p.e.focused()
	return p.result != nil && (focused == &p.bars || focused == &p.rows && hasBars(*p.result))
}

func namesAt(choices []choice, places []int) (names []string) {
	for _, at := range places {
		names = append(names, choices[at].name)
	}
	return names
}

// ignorable lists the columns of a comparison, or of all the tables of a migration, worst first.
func ignorable(c *comparison) (choices []choice) {
	tables := []*comparison{c}
	if c.whole != nil {
		tables = c.whole.tables
	}
	mismatches, onlyIn := map[string]int64{}, map[string]string{}
	for _, table := range tables {
		if s := table.Summary; s != nil {
			for _, column := range s.Columns {
				mismatches[column.Name] += column.Mismatches
			}
			for side, names := range map[string][]string{"source": s.SourceOnly, "target": s.TargetOnly} {
				for _, name := range names {
					onlyIn[name] = side + " only"
				}
			}
		}
	}
	for name := range onlyIn {
		mismatches[name] += 0
	}
	names := slices.Sorted(maps.Keys(mismatches))
	slices.SortStableFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(mismatches[b], mismatches[a]), cmp.Compare(onlyIn[b], onlyIn[a]))
	})
	for _, name := range names {
		note := onlyIn[name]
		if n := mismatches[name]; n > 0 {
			note = plain.Count(n, "mismatch")
		}
		choices = append(choices, choice{name: name, note: note})
	}
	return choices
}

// changeKey offers the columns that both sides have. Without a result, as after a bad key, it reads them first.
func (p *rowsPage) changeKey() {
	e, c := p.e, p.revisableTable()
	if c == nil {
		return
	}
	config := *c.config()
	if config.Accepted != nil {
		e.say("its baseline, " + config.Baseline + ", names rows by the present key; take them out of it first")
		return
	}
	if s := c.Summary; s != nil {
		var choices []choice
		for _, name := range s.Keys {
			choices = append(choices, choice{name: name, note: "in the key now"})
		}
		for _, column := range s.Columns {
			choices = append(choices, choice{name: column.Name, note: column.TargetType.String()})
		}
		p.pickKey(c, choices)
		return
	}
	e.await(e.ctx, "Key", "reading the columns", func(ctx context.Context) (func(), error) {
		source, sourceErr := e.opts.App.ReadSchema(ctx, config.Source)
		target, targetErr := e.opts.App.ReadSchema(ctx, config.Target)
		return func() { p.pickKey(c, sharedColumns(source, target, config.Rules)) }, cmp.Or(sourceErr, targetErr)
	})
}

func sharedColumns(source, target model.Schema, rules []compare.Rule) (choices []choice) {
	for _, column := range target {
		isNamesake := func(other model.Column) bool { return strings.EqualFold(other.Name, column.Name) }
		renames := func(rule compare.Rule) bool { return rule.RenameTo == column.Name }
		if slices.ContainsFunc(source, isNamesake) || slices.ContainsFunc(rules, renames) {
			choices = append(choices, choice{name: column.Name, note: column.Type.String()})
		}
	}
	return choices
}

var noKey = choice{name: "no key", note: "compare whole rows", alone: true}

func (p *rowsPage) pickKey(c *comparison, columns []choice) {
	choices := append(slices.Clip(columns), noKey)
	p.e.pick(&picker{title: "Key", subject: "of " + c.label, choices: choices, many: true, picked: func(places []int) {
		if choices[places[0]].alone {
			places = nil
		}
		p.kept = ""
		p.revise(c, app.Keying(namesAt(choices, places)...))
	}})
}

func (p *rowsPage) setFilter() {
	c := p.revisableTable()
	if c == nil {
		return
	}
	config := *c.config()
	source, target := config.Source.Where, config.Target.Where
	if m := c.partOf; m != nil {
		planned, _ := m.plan.Revised(m.revisions) // they have been tried
		source, target = planned.OwnFilters(c.Path)
	}
	ask := &prompt{title: "Where", subject: c.label, help: []screen.Line{
		screen.Muted("Only the rows for which this SQL is true are compared, as in: id < 1000 AND region = 'EU'"),
		screen.Muted("Start with source: or target: to filter one side. An empty line removes the filter."),
	}}
	shownSource, shownTarget := config.Source.Connection.Redact(source), config.Target.Connection.Redact(target)
	if source == target && shownSource == source && shownTarget == target {
		ask.text = source
	} else {
		ask.help = append(ask.help, nil, screen.Plain("source: "+shownSource), screen.Plain("target: "+shownTarget))
	}
	ask.answer = func(text string) error {
		revision, err := app.Filtering(config, text)
		switch {
		case text == source && text == target:
		case err != nil:
			return err
		default:
			p.revise(c, revision)
		}
		return nil
	}
	p.e.ask(ask)
}
