package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog"
	"driftline/model/compare"
)

// A CommandComparison is what a command line asked to compare, and no file holds.
type CommandComparison struct {
	Source, Target catalog.Locator
	// Of two single datasets, only the Config counts.
	Settings compare.Migration
}

// Draft spells the comparison file for path, with revisions.
func (c CommandComparison) Draft(path string, revisions ...Revision) (catalog.ComparisonDraft, error) {
	c.Settings.RequiredColumns = nil // they only caught slips in the command line
	Revise(&c.Settings, revisions)
	return catalog.DraftComparison(path, c.Source, c.Target, c.Settings)
}

// A Saving is a comparison with its revisions, and the file that is to hold it.
type Saving struct {
	Project catalog.Project
	Path    string
	// Command is nil if the comparison was read from that file.
	Command   *CommandComparison
	Revisions []Revision
}

// Edit returns what writes the file, and what the user should know of that.
func (s Saving) Edit() (_ catalog.Edit, notes []string, _ error) {
	if s.Command == nil {
		edit, err := s.Project.ReviseComparison(s.Path, func(m *compare.Migration) { Revise(m, s.Revisions) })
		return edit, s.notesOnVeridelta(), err
	}
	before, err := os.ReadFile(s.Path)
	if errors.Is(err, fs.ErrNotExist) {
		before, err = nil, nil
	}
	var draft catalog.ComparisonDraft
	if err == nil {
		draft, err = s.Command.Draft(s.Path, s.Revisions...)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot save the comparison as %s: %w", s.Path, err)
	}
	for _, variable := range draft.Variables {
		notes = append(notes, "The file holds no password. Before you run it, set "+variable+".")
	}
	return catalog.Edit{{Path: s.Path, Before: before, After: draft.Text}}, notes, nil
}

// notesOnVeridelta warns of a setting that only driftline reads, in a file that may be shared with that tool.
func (s Saving) notesOnVeridelta() []string {
	isOursAlone := func(r Revision) bool {
		return r.baseline != nil || r.filters != nil || r.key != nil && len(*r.key) == 0
	}
	if !strings.HasPrefix(strings.ToLower(filepath.Base(s.Path)), "veridelta") ||
		!slices.ContainsFunc(s.Revisions, isOursAlone) {
		return nil
	}
	return []string{"Only driftline reads baseline, where and any_keys. Veridelta refuses a file that has one of them."}
}

// AddToBaseline returns the edit that adds differences to the comparison's baseline, and the revision that has it
// go by that. name is that of its baseline so far, if it has one, and table is "" for a single pair.
func (s Saving) AddToBaseline(name, table string, more compare.Baseline) (catalog.Edit, Revision, error) {
	name = cmp.Or(name, s.freeBaselineName())
	edit, all, err := catalog.AddToBaseline(filepath.Join(filepath.Dir(s.Path), name), table, more)
	return edit, Accepting(name, all, len(more.Added)+len(more.Removed)+len(more.Changed)), err
}

// freeBaselineName never names a file that exists, since what that lists would be accepted unseen.
func (s Saving) freeBaselineName() string {
	stem := strings.TrimSuffix(s.Path, filepath.Ext(s.Path))
	path := stem + ".baseline.json"
	for n := 2; ; n++ {
		if _, err := os.Lstat(path); err != nil {
			return filepath.Base(path)
		}
		path = fmt.Sprintf("%s.baseline-%d.json", stem, n)
	}
}
