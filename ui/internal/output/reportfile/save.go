package reportfile

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"driftline/ui/internal/app"
)

// Save writes a report to path, atomically, unless the file there holds something else.
func Save(ctx context.Context, path string, report []byte) error {
	if !mayReplace(path, report) {
		return errors.New("it holds something other than an earlier report of this kind; " +
			"choose another name, or delete it")
	}
	return app.WriteOutput(ctx, path, report)
}

// mayReplace keeps a slip on the command line from destroying data: a file that
// holds anything must have a name that only documents have, or start as the report does.
func mayReplace(path string, report []byte) bool {
	info, err := os.Stat(path)
	isDocument := slices.Contains([]string{".html", ".htm", ".md", ".markdown", ".xml"},
		strings.ToLower(filepath.Ext(path)))
	if err != nil || info.Size() == 0 || !info.Mode().IsRegular() || isDocument ||
		path == os.Getenv("GITHUB_STEP_SUMMARY") {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 13))
	return bytes.HasPrefix(report, start)
}
