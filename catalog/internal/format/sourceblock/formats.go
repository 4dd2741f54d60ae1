package sourceblock

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"driftline/model"
)

// suffixOf returns a path's suffix in lower case, looking past that of a compressor.
func suffixOf(path string) string {
	name := strings.TrimRight(strings.ToLower(model.PublicPath(path)), `/\`)
	if suffix := filepath.Ext(name); slices.Contains([]string{
		".gz", ".gzip", ".zst", ".zstd", ".bz2", ".xz", ".lz4", ".zlib",
	}, suffix) {
		name = strings.TrimSuffix(name, suffix)
	}
	return filepath.Ext(name)
}

func formatBySuffix(suffix string) model.Format {
	switch suffix {
	case ".csv", ".tsv", ".tab":
		return model.FormatCSV
	case ".parquet", ".pq":
		return model.FormatParquet
	case ".json":
		return model.FormatJSON
	case ".ndjson", ".jsonl":
		return model.FormatNDJSON
	case ".arrow", ".ipc", ".feather":
		return model.FormatArrow
	case ".avro":
		return model.FormatAvro
	case ".xlsx", ".xlsm", ".xls":
		return model.FormatExcel
	}
	return ""
}

func engineBySuffix(path string) model.Engine {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".sqlite", ".sqlite3", ".db3":
		return model.SQLite
	case ".duckdb", ".ddb":
		return model.DuckDB
	}
	return ""
}

// engineOfFile says which database a local file is, by its first bytes or else its suffix.
func engineOfFile(path string) model.Engine {
	head := make([]byte, 16)
	// Reading a pipe would take its first bytes from the real reader.
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if file, err := os.Open(path); err == nil {
			_, _ = io.ReadFull(file, head) // a shorter file is no database
			file.Close()
		}
	}
	switch {
	case string(head) == "SQLite format 3\x00":
		return model.SQLite
	case string(head[8:12]) == "DUCK" && head[15] == 0:
		return model.DuckDB
	}
	return engineBySuffix(path)
}

// formatOf returns the format of a file, folder, glob or URL, and
// the suffix that decided it. Without a known suffix, it is CSV.
func formatOf(path string) (model.Format, string, error) {
	_, _, isURL := cutScheme(path)
	if format := lakeFormat(path); format != "" && !isURL {
		return format, "", nil
	}
	suffix := suffixOf(path)
	if format := formatBySuffix(suffix); format != "" {
		return format, suffix, nil
	}
	if isURL {
		return model.FormatCSV, "", nil
	}
	found := formatsUnder(path)
	formats := slices.Sorted(maps.Keys(found))
	switch len(formats) {
	case 0:
		return model.FormatCSV, "", nil
	case 1:
		return formats[0], found[formats[0]], nil
	}
	return "", "", fmt.Errorf("holds both %s and %s files", formats[0], formats[1])
}

func lakeFormat(folder string) model.Format {
	if info, err := os.Stat(filepath.Join(folder, "_delta_log")); err == nil && info.IsDir() {
		return model.FormatDelta
	}
	if found, _ := fs.Glob(os.DirFS(folder), "metadata/*.metadata.json"); len(found) > 0 {
		return model.FormatIceberg
	}
	return ""
}

var errSeenEnough = errors.New("seen enough files")

// formatsUnder maps the formats of the first files in a folder or glob to their suffixes.
func formatsUnder(path string) map[model.Format]string {
	const enough = 1000
	base, pattern := path, "**"
	if info, err := os.Stat(path); err != nil {
		base, pattern = doublestar.SplitPattern(filepath.ToSlash(path))
	} else if !info.IsDir() {
		return nil
	}
	found, seen := map[model.Format]string{}, 0
	// What cannot be listed is for the reader to report.
	_ = doublestar.GlobWalk(os.DirFS(base), pattern, func(name string, _ fs.DirEntry) error {
		isHidden := strings.Contains("/"+name, "/.") || strings.Contains("/"+name, "/_")
		if format := formatBySuffix(suffixOf(name)); format != "" && !isHidden {
			found[format] = suffixOf(name)
		}
		seen++
		if seen == enough {
			return errSeenEnough
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return found
}
