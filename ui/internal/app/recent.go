package app

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"driftline/ui/internal/recent"
	"driftline/ui/internal/secrets"
)

func (a *App) recentFile() string { return filepath.Join(filepath.Dir(string(a.history)), recent.File) }

// RecentSources lists the locators that were last opened, the latest first. Without a history there are none.
// A path inside the working folder starts from there.
func (a *App) RecentSources() ([]string, error) {
	if a.history == "" {
		return nil, nil
	}
	locators, err := recent.Read(a.recentFile())
	here, _ := os.Getwd()
	for i, locator := range locators {
		if inside, err := filepath.Rel(here, locator); err == nil && filepath.IsLocal(inside) {
			locators[i] = inside
		}
	}
	return locators, err
}

// Remember puts a locator first among the recent sources, unless it may hold a secret.
// A list that cannot be read is left as it is.
func (a *App) Remember(ctx context.Context, locator string, l Listing) error {
	isURL := strings.Contains(locator, "://")
	mayBeSigned := isURL && !l.IsDatabase() && strings.Contains(locator, "?")
	if a.history == "" || mayBeSigned || secrets.MayHold(locator) {
		return nil
	}
	if path, isFile := strings.CutPrefix(locator, "sqlite://"); isFile && !strings.Contains(path, "%") {
		locator, isURL = path, false
	}
	if !isURL && !strings.HasPrefix(locator, "${") && !filepath.IsAbs(locator) {
		here, _ := os.Getwd()
		locator = filepath.Join(here, locator)
	}
	locators, err := recent.Read(a.recentFile())
	if err == nil {
		err = os.MkdirAll(filepath.Dir(a.recentFile()), 0o700)
	}
	if err != nil {
		return err
	}
	return WriteOutput(ctx, a.recentFile(), recent.With(locators, locator))
}
