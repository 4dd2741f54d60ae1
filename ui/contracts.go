package ui

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"driftline/model/contract"
	"driftline/model/report"
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/output/console"
	"driftline/ui/internal/output/plain"
	"driftline/ui/internal/widget/pane"
	"driftline/ui/internal/widget/screen"
)

// A contractFile is one sqlload.toml, dbt project or data contract, and its last result.
type contractFile struct {
	report.Contracts
	checked time.Time          // zero until there is a result
	asked   time.Time          // when the running check began
	cancel  context.CancelFunc // of the running check, or nil
	// readsRows is set once the user has asked for the rules of a data contract.
	readsRows bool
	isNew     bool // found since the explorer opened, and not asked about yet
}

// A contractItem is a row of the list: a table, or a problem that belongs to none.
type contractItem struct {
	file    *contractFile
	id      string
	table   contract.Table
	problem string
	state   report.State
}

// The contractsPage shows declared columns beside live ones.
type contractsPage struct {
	pageState
	e     *explorer
	files []*contractFile
	items []contractItem
	order board.Order
	// allFiles inspects every file of a files target, as --all-files does.
	allFiles bool
	// flagged holds the items whose state changed after they were last visited.
	flagged map[string]bool

	list, columns, findings, rules pane.Pane
	listWidth                      int
	stale                          bool
	item                           contractItem
	otherFindings                  []contract.Finding
}

func newContractsPage(e *explorer) *contractsPage {
	p := &contractsPage{e: e, flagged: map[string]bool{}}
	p.list.Title, p.columns.Title, p.findings.Title = "Contracts", "Columns", "Findings"
	p.rules.Title = "Rules"
	p.list.Leads = true
	p.chain, p.sources = []*pane.Pane{&p.list, &p.columns}, &p.list
	if saved := e.opts.Saved; saved != nil {
		for _, result := range saved.Contracts {
			p.files = append(p.files, &contractFile{Contracts: result, checked: saved.At})
		}
	} else {
		for _, path := range e.opts.Project.Contracts {
			p.files = append(p.files, &contractFile{Contracts: report.Contracts{Path: path}})
		}
		for _, path := range e.opts.Project.ODCS {
			p.files = append(p.files, &contractFile{Contracts: report.Contracts{Path: path, ODCS: true}})
		}
		for _, path := range e.opts.Project.DBT {
			p.files = append(p.files, &contractFile{Contracts: report.Contracts{Path: path, DBT: true}})
		}
	}
	p.relist()
	return p
}

// check rereads files and inspects their tables. A file is checked whole, since one catalog query serves all
// its tables.
func (p *contractsPage) check(files []*contractFile) {
	for _, file := range files {
		file.stop()
		ctx, cancel := context.WithCancel(p.e.ctx)
		file.asked, file.cancel, p.stale = p.e.clock.now(), cancel, true
		file.isNew = false
		inspect := p.inspection(file)
		p.e.background(func() func() {
			inspected, err := inspect(ctx)
			return func() {
				if ctx.Err() != nil {
					return // cancelled or superseded
				}
				file.stop()
				file.Report, file.Error, file.checked = inspected, "", p.e.clock.now()
				if err != nil {
					file.Error = plain.Message(err)
				}
				p.relist()
			}
		})
	}
}

// inspection returns the work of checking a file. A dbt project's tables are entries too, and are not probed twice.
func (p *contractsPage) inspection(file *contractFile) func(context.Context) (contract.Report, error) {
	launched, path := p.e.opts, file.Path
	if file.ODCS {
		return p.odcsInspection(file)
	}
	if file.DBT {
		judged := p.e.board.Judged(path)
		return func(ctx context.Context) (contract.Report, error) {
			return launched.App.InspectDBT(ctx, launched.Project, path, judged, launched.Rows)
		}
	}
	opts := contract.Options{AllFiles: p.allFiles}
	return func(ctx context.Context) (contract.Report, error) {
		return launched.App.InspectContracts(ctx, launched.Project, path, opts)
	}
}

// filesOfDBT returns the dbt projects, or else all the other files.
func (p *contractsPage) filesOfDBT(isDBT bool) []*contractFile {
	return slices.DeleteFunc(slices.Clone(p.files), func(file *contractFile) bool { return file.DBT != isDBT })
}

func (f *contractFile) stop() {
	if f.cancel != nil {
		f.cancel()
	}
	f.cancel, f.asked = nil, time.Time{}
}

func (p *contractsPage) cancel() {
	for _, file := range p.files {
		file.stop()
	}
	p.stale = true
}

func (p *contractsPage) busy() bool {
	return slices.ContainsFunc(p.files, func(f *contractFile) bool { return f.cancel != nil })
}

func (p *contractsPage) incomplete() bool {
	return p.e.opts.Saved == nil &&
		slices.ContainsFunc(p.files, func(f *contractFile) bool { return f.checked.IsZero() })
}

func (p *contractsPage) results() (results []report.Contracts) {
	for _, file := range p.files {
		if !file.checked.IsZero() {
			results = append(results, file.Contracts)
		}
	}
	return results
}

func (p *contractsPage) exitCode() int {
	return report.Report{Contracts: p.results(), Policy: p.e.opts.Policy}.ExitCode()
}

func (p *contractsPage) relist() {
	before := make(map[string]report.State, len(p.items))
	for _, item := range p.items {
		before[item.id] = item.state
	}
	p.items, p.stale = nil, true
	for _, file := range p.files {
		for _, table := range file.Report.Tables {
			id := file.Path + "\x00" + table.Resource + "\x00" + table.Relation
			p.items = append(p.items, contractItem{
				file:  file,
				id:    id,
				table: table,
				state: p.e.opts.Policy.TableState(table),
			})
		}
		if !file.checked.IsZero() && file.ComparedNothing() {
			p.items = append(p.items, contractItem{
				file:    file,
				id:      file.Path,
				problem: "it selects no table; see each source's include",
				state:   report.Unchecked,
			})
		}
		for _, found := range append([]contract.Problem{{Message: file.Error}}, file.Report.Problems...) {
			if problem := found.Message; problem != "" {
				if file.ODCS {
					problem = console.WarningWords(found)
				}
				p.items = append(p.items, contractItem{
					file:    file,
					id:      file.Path + "\x00" + problem,
					problem: problem,
					state:   report.Failed,
				})
			}
		}
	}
	p.listWarnings()
	flagged := map[string]bool{}
	for _, item := range p.items {
		if was, known := before[item.id]; known && was != item.state || p.flagged[item.id] {
			flagged[item.id] = true
		}
	}
	p.flagged = flagged
	sortList(p.items, p.order)
}

// listWarnings adds those of data contracts, and those of dbt projects under the names of their tables.
func (p *contractsPage) listWarnings() {
	for _, file := range p.files {
		for _, warning := range file.Report.Warnings {
			if !file.DBT && !file.ODCS {
				break
			}
			item := contractItem{file: file, problem: console.WarningWords(warning), state: report.Skipped}
			item.id = file.Path + "\x00" + item.problem
			if warning.File != "" && file.DBT {
				item.table.Resource, _, _ = strings.Cut(warning.Message, ": ")
			}
			p.items = append(p.items, item)
		}
	}
}

func (i contractItem) isWarning() bool { return i.state == report.Skipped }

func (i contractItem) standing() board.Standing { return standingOfState(i.state) }
func (i contractItem) name() string             { return cmp.Or(i.table.Resource, i.file.Path) }

func (p *contractsPage) layout(area screen.Rect) []placed {
	if len(p.items) == 0 {
		return []placed{{&p.list, area}}
	}
	list, rest := splitList(area, len(p.items), p.listWidth)
	if n := len(p.item.table.Rules) + len(p.item.table.Unproved); n > 0 {
		const heading = 1
		columns, rules := rest.CutTop(max(rest.Height-n-heading-borders, rest.Height*2/5))
		return []placed{{&p.list, list}, {&p.columns, columns}, {&p.rules, rules}}
	}
	if len(p.otherFindings) == 0 {
		return []placed{{&p.list, list}, {&p.columns, rest}}
	}
	columns, findings := rest.CutTop(rest.Height - min(len(p.otherFindings)+borders, rest.Height/2))
	return []placed{{&p.list, list}, {&p.columns, columns}, {&p.findings, findings}}
}

func (p *contractsPage) sync() {
	stale := p.stale
	p.stale = false
	if stale {
		p.list.Set(p.listContent())
		if !p.list.Touched() {
			p.list.Pin()
		}
	}
	if item := pane.Pick(&p.list, p.items); stale || item.id != p.item.id {
		p.showItem(item)
	}
	p.chain = []*pane.Pane{&p.list, p.paneOfDifferences()}
}

func (p *contractsPage) visit() { delete(p.flagged, p.item.id) }

func (p *contractsPage) hints() []keys.Action {
	if len(p.items) == 0 {
		return nil
	}
	hints := []keys.Action{
		keys.NextDifference, keys.OnlyDifferences, keys.Recheck, keys.Adopt, keys.Filter, keys.Edit, keys.Open,
		keys.AllFiles, keys.Copy,
	}
	switch {
	case p.focus == &p.rules:
		hints = slices.Insert(hints, 0, keys.Open, keys.History)
	case len(p.item.table.Rules) > 0:
		hints = append(hints, keys.History)
	}
	return slices.DeleteFunc(hints, func(action keys.Action) bool {
		return action == keys.AllFiles && p.item.file != nil && (p.item.file.DBT || p.item.file.ODCS)
	})
}

func (p *contractsPage) act(action keys.Action) bool {
	switch action {
	case keys.AllFiles:
		if p.e.online() {
			p.allFiles = !p.allFiles
			p.check(p.filesOfDBT(false))
		}
	case keys.Adopt:
		p.showAdoption()
	case keys.Edit:
		p.edit()
	case keys.History:
		rule, ok := p.selectedRule()
		if ok {
			p.showRule(rule)
		}
		return ok
	case keys.Open:
		p.open()
	default:
		return false
	}
	return true
}

func (p *contractsPage) nextOrder() board.Order {
	p.order = otherOrder(p.order)
	p.relist()
	return p.order
}

func (p *contractsPage) recheck() bool {
	switch file := p.item.file; {
	case file == nil:
		return false
	case file.DBT:
		p.e.checkEntries(nil)
	default:
		p.check([]*contractFile{file})
	}
	return true
}

// failed lists the files of which some part could not be checked.
func (p *contractsPage) failed() []*contractFile {
	return slices.DeleteFunc(slices.Clone(p.files), func(file *contractFile) bool {
		return !slices.ContainsFunc(p.items, func(i contractItem) bool {
			return i.file == file && i.state == report.Failed
		})
	})
}
