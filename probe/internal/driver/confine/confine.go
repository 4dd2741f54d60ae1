// Package confine carries, in a context, the folders outside which no local data may be read.
package confine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type foldersKey struct{}

// To returns a context in which only what is in folders may be read.
func To(ctx context.Context, folders ...string) context.Context {
	resolved := make([]string, len(folders))
	for i, folder := range folders {
		resolved[i], _ = Resolve(folder) // "" holds nothing
	}
	return context.WithValue(ctx, foldersKey{},
		slices.DeleteFunc(resolved, func(folder string) bool { return folder == "" }))
}

// Folders returns the absolute folders of ctx, and whether it is confined at all.
func Folders(ctx context.Context) (folders []string, confined bool) {
	folders, confined = ctx.Value(foldersKey{}).([]string)
	return slices.Clone(folders), confined
}

// Widen adds one of the program's own temporary folders to a confined context.
func Widen(ctx context.Context, folder string) context.Context {
	if folders, confined := Folders(ctx); confined {
		return To(ctx, append(folders, folder)...)
	}
	return ctx
}

// Check returns an error if path, which need not exist, leads outside the folders of ctx.
func Check(ctx context.Context, path string) error {
	folders, confined := Folders(ctx)
	if !confined {
		return nil
	}
	inside := func(path string) bool {
		resolved, err := Resolve(path)
		return err == nil && slices.ContainsFunc(folders, func(folder string) bool {
			below, err := filepath.Rel(folder, resolved)
			return err == nil && filepath.IsLocal(below)
		})
	}
	if inside(path) && inside(filepath.Clean(path)) { // a reader may open either
		return nil
	}
	return fmt.Errorf("%s is outside the folders that may be read (%s)", path, strings.Join(folders, ", "))
}

// Resolve follows every link in path, as far as it exists. It never cleans the
// path first, because link/.. is not the folder that holds the link.
func Resolve(path string) (string, error) { return resolve(path, 0) }

func resolve(path string, links int) (string, error) {
	const mostLinks = 40
	if !filepath.IsAbs(path) {
		working, err := os.Getwd()
		if err != nil {
			return "", err
		}
		path = working + string(filepath.Separator) + path
	}
	resolved, err := filepath.EvalSymlinks(path)
	if !errors.Is(err, fs.ErrNotExist) || links > mostLinks {
		return resolved, err
	}
	parent, name := filepath.Split(strings.TrimRight(path, string(filepath.Separator)))
	if parent, err = resolve(parent, links); err != nil {
		return "", err
	}
	resolved = filepath.Join(parent, name)
	if target, err := os.Readlink(resolved); err == nil { // a link to what is yet to be made
		if !filepath.IsAbs(target) {
			target = parent + string(filepath.Separator) + target
		}
		return resolve(target, links+1)
	}
	return resolved, nil
}
