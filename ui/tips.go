package ui

import (
	"slices"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/launch"
	"driftline/ui/internal/widget/screen"
)

// In a terminal of fewer rows than this, the panes need the line that a tip would take.
const shortestWithTips = 20

// showsTip reports whether the line above the status bar says what to try next.
func (e *explorer) showsTip() bool { return len(e.tips) > 0 && e.height >= shortestWithTips }

// startTips keeps the tips whose actions have a key.
func (e *explorer) startTips() {
	e.opts.Tips = slices.DeleteFunc(slices.Clone(e.opts.Tips), func(tip launch.Tip) bool {
		return e.key(tip.Action) == ""
	})
	e.tips = slices.Clone(e.opts.Tips)
}

// crossOff drops the tip of an action that the user has found, in whatever order.
func (e *explorer) crossOff(action keys.Action) {
	e.tips = slices.DeleteFunc(e.tips, func(tip launch.Tip) bool { return tip.Action == action })
}

// nextTip passes over those whose actions are for another view, unless no other is left.
func (e *explorer) nextTip() launch.Tip {
	return e.tips[max(0, slices.IndexFunc(e.tips, func(tip launch.Tip) bool {
		return slices.Contains(slices.Concat(e.view.hints(), viewActions, []keys.Action{keys.Palette, keys.Help}),
			tip.Action)
	}))]
}

func (e *explorer) tipLine() screen.Line {
	tip, all := e.nextTip(), len(e.opts.Tips)
	line := screen.Cat(screen.Text(themes.Focus, "Try").Badge(), screen.Space(1),
		screen.Text(themes.Focus, e.key(tip.Action)).Bold(), screen.Plain(" "+tip.Words))
	if e.openField() == nil { // in which the key would only be typed
		line = line.Linked(string(tip.Action))
	}
	return screen.Spread(line, screen.Textf(themes.Muted, "%d/%d ", all-len(e.tips)+1, all), e.width)
}
