package catalog

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"driftline/catalog/internal/format/sourceblock"
	"driftline/catalog/internal/format/veridelta"
	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
	"driftline/model/compare"
)

// ParseSide is [ParseLocator] for one side of a comparison. A query, unless it is empty, takes the
// place of a database's #table. Each option is KEY=VALUE, as in "separator=;".
func ParseSide(locator, query string, options []string) (Locator, error) {
	parsed, err := sourceblock.ParseSide(locator, query, options, sourceblock.Env{})
	return Locator{parsed}, err
}

// A ComparisonDraft is driftline's own comparison file, before it is written.
type ComparisonDraft struct {
	Text []byte
	// Variables are to be set to the passwords that the locators spelled out, and Text does not.
	Variables []string
}

// DraftComparison spells the comparison file for path. The locators give the two sides, and settings all
// else, their filters and pushdown included. It is an error if something other than such a file is at path.
func DraftComparison(path string, source, target Locator, settings compare.Migration) (ComparisonDraft, error) {
	var draft ComparisonDraft
	if err := checkReplaceable(path); err != nil {
		return draft, err
	}
	sourceBlock, err := draft.block(path, source, settings.Source, "DRIFTLINE_SOURCE_PASSWORD")
	if err != nil {
		return draft, err
	}
	targetBlock, err := draft.block(path, target, settings.Target, "DRIFTLINE_TARGET_PASSWORD")
	if err != nil {
		return draft, err
	}
	if settings.OutputPath != "" {
		settings.OutputPath = fromFolderOf(path, settings.OutputPath)
	}
	draft.Text, err = veridelta.Format(path, sourceBlock, targetBlock, settings)
	return draft, err
}

func checkReplaceable(path string) error {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return nil //nolint:nilerr // writing reports what is in the way
	}
	old, _ := yamltree.Load(path)
	if old.Get("version") == nil || old.Get("source") == nil || old.Get("target") == nil {
		return errors.New("it holds something other than an earlier comparison of this kind; " +
			"choose another name, or delete it")
	}
	return nil
}

func (d *ComparisonDraft) block(
	path string, locator Locator, side model.Source, variable string,
) (sourceblock.Block, error) {
	for _, read := range side.Paths {
		if strings.HasPrefix(read, "/dev/fd/") || strings.HasPrefix(read, "/proc/self/fd/") {
			return sourceblock.Block{}, fmt.Errorf("%s is a pipe that ends with this command; name a file, or -", read)
		}
	}
	block, moved := locator.parsed.Block.WithPasswordIn(variable)
	if moved {
		d.Variables = append(d.Variables, variable)
	}
	if block.HasLiteralSecret() {
		return block, fmt.Errorf("%s spells out a secret, which is never stored; put it in a variable, "+
			"and write ${NAME} in its place, in single quotes so that the shell leaves it alone", side)
	}
	if locator.AllTables() {
		block = block.WithAllTables(locator.Schema())
	}
	if side.Pushdown || side.NoPushdown {
		block = block.WithPushdown(side.Pushdown)
	}
	block = block.MapPath(func(read string) string { return fromFolderOf(path, read) })
	return block.WithFilter(side.Where), nil
}

// fromFolderOf respells a path from the working folder, so that it starts from the folder of a file.
func fromFolderOf(file, path string) string {
	folder, folderErr := filepath.Abs(filepath.Dir(file))
	absolute, pathErr := filepath.Abs(path)
	relative, err := filepath.Rel(folder, absolute)
	if errors.Join(folderErr, pathErr, err) != nil || filepath.IsAbs(path) || path == "-" ||
		strings.HasPrefix(file, "/dev/") {
		return path
	}
	return filepath.ToSlash(relative)
}

// MergeRules returns the text of a configuration with suggestions among its rules. It keeps the comments.
// path is where the text belongs.
func MergeRules(path string, text []byte, suggestions []compare.Suggestion) ([]byte, error) {
	return veridelta.MergeRules(path, text, suggestions)
}
