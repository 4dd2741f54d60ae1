package catalog

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/catalog/internal/format/xorq"
	"driftline/catalog/internal/wholefile"
)

// An Edit changes some of a project's own files, all or none. Until [Project.Apply] it is only a value.
type Edit []Change

// A Change is one file's whole content, before and after. Nil stands for a file that does not exist.
type Change struct {
	Path          string
	Before, After []byte

	// madeFolder is the outermost folder that was made for the file, which goes again with it.
	madeFolder string
}

// IsEmpty reports whether e leaves every file as it is.
func (e Edit) IsEmpty() bool { return !slices.ContainsFunc(e, Change.alters) }

func (c Change) alters() bool {
	return (c.Before == nil) != (c.After == nil) || !bytes.Equal(c.Before, c.After)
}

// CheckOwn returns an error unless the file at path, which need not exist, is the project's to change:
// inside its folder once every link is followed, and no part of a xorq catalog.
func (p Project) CheckOwn(path string) error {
	file, inside, err := findInside(p.Root, path)
	if err != nil {
		return err
	}
	if slices.Contains(strings.Split(inside, string(filepath.Separator)), ".git") {
		return fmt.Errorf("%s belongs to git", path)
	}
	for dir := file; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if xorq.IsCatalog(dir) {
			return fmt.Errorf("%s is in the xorq catalog %s, which driftline only reads", path, dir)
		}
	}
	switch info, _ := os.Stat(file); {
	case info == nil: // a new file, or a fault that the write reports
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not an ordinary file", path)
	case info.Mode().Perm()&0o222 == 0:
		return fmt.Errorf("%s is marked read-only", path)
	}
	return nil
}

// findInside returns where a path leads, in full and from a project's folder. It is an error if that is outside.
func findInside(folder, path string) (file, inside string, _ error) {
	folder, folderErr := followLinks(folder)
	file, fileErr := followLinks(path)
	if err := errors.Join(folderErr, fileErr); err != nil {
		return "", "", err
	}
	inside, err := filepath.Rel(folder, file)
	if err != nil || !filepath.IsLocal(inside) {
		return "", "", fmt.Errorf("%s leads to %s, outside the project's folder %s", path, file, folder)
	}
	return file, inside, nil
}

// followLinks returns where a path leads, even if its last parts do not exist yet.
func followLinks(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return filepath.EvalSymlinks(path)
	}
	folder, err := followLinks(filepath.Dir(path))
	return filepath.Join(folder, filepath.Base(path)), err
}

// Apply makes an edit, and returns the edit that undoes it. Each file is replaced atomically. Nothing is
// written unless every file passes [Project.CheckOwn] and still holds what it held before.
func (p Project) Apply(edit Edit) (undo Edit, _ error) {
	edit = slices.DeleteFunc(slices.Clone(edit), func(c Change) bool { return !c.alters() })
	for _, change := range edit {
		if err := p.CheckOwn(change.Path); err != nil {
			return nil, err
		}
		if err := change.checkUnchanged(); err != nil {
			return nil, err
		}
	}
	for _, change := range edit {
		back, err := change.apply()
		if err != nil {
			for _, done := range undo {
				_, undoErr := done.apply()
				err = errors.Join(err, undoErr)
			}
			return nil, err
		}
		undo = slices.Insert(undo, 0, back)
	}
	return undo, nil
}

func (c Change) checkUnchanged() error {
	now, err := os.ReadFile(c.Path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && c.Before == nil:
		return nil
	case missing:
		return fmt.Errorf("%s was deleted meanwhile", c.Path)
	case err != nil:
		return err
	case c.Before == nil:
		return fmt.Errorf("%s was created meanwhile", c.Path)
	case !bytes.Equal(now, c.Before):
		return fmt.Errorf("%s was changed meanwhile", c.Path)
	}
	return nil
}

// apply returns the change that takes c back.
func (c Change) apply() (back Change, err error) {
	back = Change{Path: c.Path, Before: c.After, After: c.Before}
	if err := c.checkUnchanged(); err != nil { // again, since writing the files before it took a while
		return back, err
	}
	switch {
	case c.After == nil:
		err = os.Remove(c.Path)
		c.removeFolders()
	case c.Before == nil:
		for dir := filepath.Dir(c.Path); !exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			back.madeFolder = dir
		}
		if err = os.MkdirAll(filepath.Dir(c.Path), 0o777); err == nil {
			err = wholefile.Create(c.Path, c.After)
		}
		if err != nil {
			back.removeFolders()
		}
	default:
		err = wholefile.Write(c.Path, c.After)
	}
	if onDraft, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("%s: %w", c.Path, onDraft.Err)
	}
	return back, err
}

// removeFolders removes those that were made for the file, unless something else is in them by now.
func (c Change) removeFolders() {
	for dir := filepath.Dir(c.Path); c.madeFolder != ""; dir = filepath.Dir(dir) {
		if os.Remove(dir) != nil || dir == c.madeFolder {
			return
		}
	}
}
