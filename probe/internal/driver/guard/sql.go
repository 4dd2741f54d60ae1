package guard

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
)

// mayNameFile matches each way in which DuckDB's SQL can spell a file's name. It also matches
// comments, so that an apostrophe in one does not start a text.
var mayNameFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)--[^\n]*|/\*.*?\*/` +
		`|'((?:[^']|'')*)'|"((?:[^"]|"")*)"|\$\w*\$(.*?)\$\w*\$` +
		`|([\pL\w.]+\.(?:csv|tsv|parquet|json|jsonl|ndjson|gz|zst))\b`)
})

// pathsIn lists the files and globs that DuckDB may read for some SQL: the texts and names that find a file.
func pathsIn(sql string) (paths []string) {
	for _, match := range mayNameFile().FindAllStringSubmatch(sql, -1) {
		text := strings.ReplaceAll(match[1], "''", "'") + strings.ReplaceAll(match[2], `""`, `"`) + match[3] + match[4]
		// Ordinary text such as '*', '.' or '/' would name every file.
		if !strings.ContainsAny(text, "./") || strings.Trim(text, "./*?") == "" {
			continue
		}
		path := strings.TrimPrefix(text, "file://")
		if strings.HasPrefix(path, "~/") {
			home, _ := os.UserHomeDir() // without one, DuckDB finds no such file either
			path = home + path[1:]
		}
		if found, _ := doublestar.FilepathGlob(path, doublestar.WithFilesOnly()); len(found) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}
