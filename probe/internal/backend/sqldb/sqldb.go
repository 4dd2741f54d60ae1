// Package sqldb holds what the drivers of SQL databases have in common.
package sqldb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"driftline/model"
	"driftline/probe/internal/driver"
	"driftline/probe/internal/driver/confine"
	"driftline/probe/internal/driver/guard"
)

// CalendarUnit is the unit of an interval that counts months, days and time apart.
const CalendarUnit = "calendar"

// ErrNotOneSelect refuses a query that could do more than read.
var ErrNotOneSelect = errors.New("a query must be one SELECT statement, because driftline only reads")

// InMemory reports whether a database path names no file, and so holds no tables.
func InMemory(path string) bool { return path == "" || path == ":memory:" }

type missingFileError string

func (e missingFileError) Error() string { return string(e) }
func (missingFileError) Unwrap() error   { return fs.ErrNotExist }

// FindFile returns the real, absolute path of a database file, which no engine
// can mistake for a URL and beside which its log is kept. Every driver of
// such files goes through it, so it is where confinement and the guard of outputs apply.
func FindFile(ctx context.Context, engine model.Engine, path string) (string, error) {
	if err := confine.Check(ctx, path); err != nil {
		return "", err
	}
	database := model.Connection{Engine: engine, Params: map[string]string{"database": path}}
	guard.Protect(ctx, model.Source{Connection: database})
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", missingFileError(fmt.Sprintf("%s database %s does not exist", engine, path))
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("%s database %s is not a file", engine, path)
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// MissingTable reports that a database answered and has no such table.
func MissingTable(source model.Source) error {
	return driver.Missing("table %s does not exist in %s", source.Table, source.Connection)
}

// AnswerOf answers a request with what the catalog says of its table.
func AnswerOf(table model.Table, err error) driver.Answer {
	if err != nil {
		return driver.Answer{Err: err}
	}
	return driver.Answer{Schema: table.Schema, PrimaryKey: table.PrimaryKey, Kind: table.Kind}
}

// SortTables puts tables in the order of their names' bytes, whatever the server's collation.
func SortTables(tables []model.Table) {
	slices.SortFunc(tables, func(a, b model.Table) int { return slices.Compare(a.Name, b.Name) })
}

// Quote spells a name, or a dotted path of names, as standard SQL does.
func Quote(segments ...string) string {
	quoted := make([]string, len(segments))
	for i, segment := range segments {
		quoted[i] = `"` + strings.ReplaceAll(segment, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

// FoldASCII lowers only A to Z, as SQLite and DuckDB do to match names.
func FoldASCII(name string) string {
	folded := []byte(name)
	for i, b := range folded {
		if 'A' <= b && b <= 'Z' {
			folded[i] += 'a' - 'A'
		}
	}
	return string(folded)
}

var typeSizes = regexp.MustCompile(`\(\s*([+-]?\d{1,9})\s*(?:,\s*([+-]?\d{1,9})\s*)?\)`)

// SplitType parts a type such as "TIMESTAMP(3) WITH TIME ZONE" into its words,
// in lower case and one space apart, and its sizes.
func SplitType(native string) (words string, sizes []int) {
	if match := typeSizes.FindStringSubmatch(native); match != nil {
		native = strings.Replace(native, match[0], " ", 1)
		for _, digits := range match[1:] {
			if size, err := strconv.Atoi(digits); err == nil {
				sizes = append(sizes, size)
			}
		}
	}
	return strings.ToLower(strings.Join(strings.Fields(native), " ")), sizes
}

// WithSizes gives t the length, precision or scale that followed its name, and
// reports whether a type of its kind has such sizes.
func WithSizes(t model.Type, sizes []int) (_ model.Type, ok bool) {
	switch {
	case len(sizes) == 0:
	case t.Kind == model.Decimal && sizes[0] > 0:
		t.Precision, t.Scale, t.HasScale = sizes[0], cmp.Or(sizes[1:]...), len(sizes) > 1
	case len(sizes) > 1:
		return t, false
	case (t.Kind == model.Time || t.Kind == model.Timestamp) && sizes[0] >= 0:
		t.Scale, t.HasScale = sizes[0], true
	case (t.Kind == model.String || t.Kind == model.Binary) && sizes[0] > 0:
		t.Length = sizes[0]
	default:
		return t, false
	}
	return t, true
}
