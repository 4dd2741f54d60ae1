package ui

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/themes"
	"driftline/ui/internal/keys"
	"driftline/ui/internal/widget/screen"
)

// looks are the theme in use, and what it depends on.
type looks struct {
	name, dir      string
	darkBackground bool
	painter        *screen.Painter
}

// loadSettings reads the user's keys and theme. A bad file is reported, and the defaults stand in.
func (e *explorer) loadSettings() {
	e.keys = keys.Default()
	e.looks = looks{name: cmp.Or(e.opts.Theme, os.Getenv("DRIFTLINE_THEME"), themes.Auto), darkBackground: true}
	var keysErr error
	if config, err := os.UserConfigDir(); err == nil {
		e.looks.dir = filepath.Join(config, "driftline", "themes")
		e.keys, keysErr = keys.Load(filepath.Join(config, "driftline", "keys.yaml"))
	}
	if err := errors.Join(keysErr, e.looks.apply()); err != nil {
		e.reportSettings(err)
	}
}

func (e *explorer) reportSettings(err error) {
	e.showProse("Settings",
		append(screen.Paragraphs(themes.Failed, err.Error()), nil, screen.Muted("The defaults are used instead."))...)
}

func (l *looks) apply() error {
	theme, err := themes.Load(l.name, l.dir, l.darkBackground)
	ascii := theme.ASCII || needsASCII()
	if noColor() {
		theme, _ = themes.Load(themes.Mono, "", l.darkBackground)
	}
	theme.ASCII = ascii
	l.painter = screen.NewPainter(theme)
	return err
}

func (e *explorer) nextTheme() {
	names := themes.Names(e.looks.dir)
	e.useTheme(names[(slices.Index(names, e.looks.name)+1)%len(names)])
}

func (e *explorer) useTheme(name string) {
	if noColor() {
		e.say("NO_COLOR is set, so themes have no effect")
		return
	}
	e.looks.name = name
	e.say("theme " + e.looks.name)
	if err := e.looks.apply(); err != nil {
		e.reportSettings(err)
	}
}

// needsASCII reports whether the user or the locale rules out Unicode borders.
func needsASCII() bool {
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf-8"))
	return os.Getenv("DRIFTLINE_ASCII") != "" || !strings.Contains(strings.ReplaceAll(locale, "-", ""), "utf8")
}
