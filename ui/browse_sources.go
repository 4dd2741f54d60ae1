package ui

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"driftline/model"
	"driftline/model/redact"
	"driftline/ui/internal/app"
	"driftline/ui/internal/secrets"
	"driftline/ui/internal/widget/screen"
)

// An openSource is a database, a folder or a file that the browser lists. No connection to it is kept.
type openSource struct {
	// typed is the text that named it. In locator, each secret has given way to a reference.
	typed, locator string
	root           *node
	// listed is set once it has answered, and err if its last answer was none.
	listed bool
	err    error
	// keysErr says why only its primary keys are known.
	keysErr error

	since time.Time // zero unless it is being read
	stop  context.CancelFunc
}

var locatorExamples = []string{
	"postgres://app:PASSWORD@db/shop    mysql://app@db:3306/shop#orders",
	"shop.sqlite    exports/    'events/*.parquet'    s3://lake/events",
}

// askForSource asks what to open. It starts with the text of a source that would not open, to be corrected.
func (p *browsePage) askForSource() {
	if !p.e.online() {
		return
	}
	p.e.switchTo(p)
	question := &prompt{title: "Open", subject: "a database, a file or a folder", mask: secrets.MaskLocator}
	question.answer = func(text string) error {
		if text == "" {
			return errors.New("type or paste a URL or a path")
		}
		p.openLocator(asOnCommandLine(text))
		return nil
	}
	for _, example := range locatorExamples {
		question.help = append(question.help, screen.Muted(example))
	}
	question.help = append(question.help, nil,
		screen.Muted("A password is neither shown nor stored. It is hidden up to the / after the host."))
	if p.current != nil && p.current.source != nil && p.current.source.failedToOpen() {
		question.text = p.current.source.typed
	}
	p.e.ask(question)
}

// asOnCommandLine does to pasted text what a shell would have: it drops the quotes, and expands ~.
func asOnCommandLine(text string) string {
	if n := len(text); n > 2 && text[0] == text[n-1] && strings.ContainsAny(text[:1], `'"`) {
		text = text[1 : n-1]
	}
	if home, err := os.UserHomeDir(); err == nil && (text == "~" || strings.HasPrefix(text, "~/")) {
		return filepath.Join(home, text[1:])
	}
	return text
}

func (s *openSource) failedToOpen() bool { return s.err != nil && !s.listed }

// openLocator adds a source to the list, in place of any that would not open, and reads it.
func (p *browsePage) openLocator(typed string) {
	p.e.switchTo(p)
	p.open = slices.DeleteFunc(p.open, (*openSource).failedToOpen)
	var inUse []string
	for _, source := range p.open {
		inUse = append(inUse, source.locator)
	}
	for _, name := range p.loan.variables {
		inUse = append(inUse, "${"+name+"}")
	}
	p.variables.Keep(inUse...) // so that a mistyped password gives up its variable
	p.add(typed)
}

func (p *browsePage) add(typed string) {
	if name := secrets.FirstUnset(typed); name != "" {
		p.askForVariable(name, typed)
		return
	}
	locator := p.variables.Take(typed)
	at := slices.IndexFunc(p.open, func(source *openSource) bool { return source.locator == locator })
	if at < 0 {
		at = len(p.open)
		source := &openSource{typed: typed, locator: locator}
		source.root = &node{id: locator, name: redact.Locator(locator), source: source}
		p.open = append(p.open, source)
	}
	p.read(p.open[at])
	p.goTo(p.open[at].root)
}

func (p *browsePage) askForVariable(name, typed string) {
	p.e.ask(&prompt{
		title: name, subject: "for " + redact.Locator(typed), mask: secrets.Stars,
		help: []screen.Line{screen.Muted("This variable is not set. What you type here holds until you quit.")},
		answer: func(value string) error {
			p.variables.Set(name, value)
			p.add(typed)
			return nil
		},
	})
}

// read lists a source, and then reads its keys, which may take longer.
func (p *browsePage) read(source *openSource) {
	e, locator := p.e, source.locator
	source.cancel()
	ctx, stop := context.WithCancel(e.ctx)
	source.since, source.stop, source.err = e.clock.now(), stop, nil
	p.stale = true
	e.background(func() func() {
		listing, err := e.opts.App.Browse(ctx, locator)
		return func() {
			if ctx.Err() != nil {
				return
			}
			source.since, source.err, p.stale = time.Time{}, err, true
			if err == nil {
				p.show(source, listing)
				p.readKeys(ctx, source, listing)
			}
		}
	})
}

func (s *openSource) cancel() {
	if s.stop != nil {
		s.stop()
	}
	if !s.since.IsZero() {
		s.since, s.err = time.Time{}, errors.New("cancelled")
	}
}

func (p *browsePage) show(source *openSource, listing app.Listing) {
	isFirst := !source.listed
	source.listed = true
	tables := source.grow(listing)
	if len(p.marks) > 0 { // some of which may be on tables that have gone
		kept := map[string]int{}
		for _, n := range p.marked() {
			kept[n.table.Locator] = p.marks[n.table.Locator]
		}
		p.marks = kept
		p.marksChanged()
	}
	if !isFirst {
		return
	}
	if listing.Named >= 0 && p.current == source.root {
		p.goTo(tables[listing.Named])
	}
	if err := p.e.opts.App.Remember(p.e.ctx, source.locator, listing); err != nil {
		p.e.say("not kept among the recent sources: " + err.Error())
	}
}

// grow gives a source a row for each dataset, and returns those. Schemas get rows if there are several.
func (s *openSource) grow(listing app.Listing) (tables []*node) {
	root := s.root
	wasFolded := map[string]bool{}
	for _, child := range root.children {
		wasFolded[child.id] = child.folded
	}
	var schemas []*node
	for _, dataset := range listing.Datasets {
		if name := dataset.Schema(); len(schemas) == 0 || schemas[len(schemas)-1].name != name {
			id := root.id + "\x00schema " + name
			schemas = append(schemas, &node{
				id: id, name: name, depth: 1, source: s, folded: wasFolded[id], allTables: listing.AllTables(name),
			})
		}
		table := &node{
			id: root.id + "\x00" + dataset.Locator, name: dataset.Name, depth: 2, source: s,
			table: &browsedTable{Dataset: dataset},
		}
		last := schemas[len(schemas)-1]
		last.children, tables = append(last.children, table), append(tables, table)
	}
	root.name, root.children, root.allTables = listing.Name, schemas, listing.AllTables("")
	if len(schemas) == 1 {
		root.children = tables
		for _, table := range tables {
			table.depth = 1
		}
		if schemas[0].name != "" { // #* would take in other schemas, or put this one's name before each table's
			root.allTables = schemas[0].allTables
		}
	}
	return tables
}

func (p *browsePage) readKeys(ctx context.Context, source *openSource, listing app.Listing) {
	if !listing.IsDatabase() {
		return
	}
	e, tables := p.e, source.root.tables()
	e.background(func() func() {
		constraints, err := e.opts.App.ReadConstraints(ctx, listing)
		return func() {
			if ctx.Err() != nil {
				return
			}
			source.keysErr, p.stale = err, true
			for i, own := range constraints {
				tables[i].table.constraints = slices.DeleteFunc(own, func(c model.Constraint) bool {
					return c.Kind != model.UniqueKey && c.Kind != model.ForeignKey
				})
			}
		}
	})
}

func (p *browsePage) busy() bool {
	return slices.ContainsFunc(p.open, func(source *openSource) bool { return !source.since.IsZero() })
}

func (p *browsePage) cancel() {
	for _, source := range p.open {
		source.cancel()
	}
	p.stale = true
}
