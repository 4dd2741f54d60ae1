package ui

import (
	"driftline/ui/internal/board"
	"driftline/ui/internal/keys"
)

// recheck checks the selection again, or everything, or what failed. Comparisons
// read whole datasets, so they run only from their own view.
func (e *explorer) recheck(action keys.Action) {
	switch {
	case !e.online():
	case action == keys.Recheck && e.view.recheck():
	case e.view == e.rows:
		e.rows.runWhere(func(c *comparison) bool { return action != keys.RecheckFailed || c.Error != nil })
	case action == keys.RecheckFailed:
		entries, files := e.board.Failed(), e.contracts.failed()
		if len(entries) > 0 {
			e.checkEntries(entries)
		} else if len(files) == 0 {
			e.say("nothing has failed")
		}
		e.contracts.check(files)
	default:
		e.sweep()
	}
}

func (e *explorer) cancelChecks() {
	if !e.busy() {
		e.say("nothing is running")
		return
	}
	e.search.beforeSweep = false
	e.board.Cancel()
	e.contracts.cancel()
	e.rows.cancel()
	e.browser.cancel()
	e.say("cancelled")
}

// sweep looks for the project's files again, and then checks them all.
func (e *explorer) sweep() {
	if e.opts.Discover == nil {
		e.checkAll()
		return
	}
	e.search.beforeSweep = true
	e.startSearch()
}

// checkAll checks every entry and contract.
func (e *explorer) checkAll() {
	e.checkEntries(nil)
	e.contracts.check(e.contracts.filesOfDBT(false))
}

// checkEntries checks some entries, or all if entries is nil, the selected one first.
func (e *explorer) checkEntries(entries []*board.Group) {
	if len(e.opts.Project.Catalogs)+len(e.opts.Project.DBT) == 0 {
		return
	}
	shown := e.entries
	if e.view == e.sources {
		shown = e.sources
	}
	if e.view == shown {
		shown.list.Pin()
	}
	check := e.board.Start(e.ctx, entries, shown.selectedEntry(), e.clock.now())
	e.workers.Go(check.Run)
	e.follow(check)
}

func (e *explorer) follow(check *board.Check) {
	e.background(func() func() {
		batch := check.Next()
		return func() {
			wasCancelled := !e.board.Busy()
			switch more := e.board.Apply(batch); {
			case more:
				e.follow(check)
			case !wasCancelled && !e.board.Busy():
				e.contracts.check(e.contracts.filesOfDBT(true))
			}
		}
	})
}

// sweeping reports whether entries or contracts are being checked.
func (e *explorer) sweeping() bool {
	return e.search.beforeSweep || e.board.Busy() || e.contracts.busy()
}

func (e *explorer) busy() bool { return e.sweeping() || e.rows.busy() || e.browser.busy() }

// online reports whether there is anything to probe, and says so if not.
func (e *explorer) online() bool {
	if e.opts.Saved != nil {
		e.say("this is a saved report, so nothing can be rechecked, opened or changed")
	}
	return e.opts.Saved == nil
}
