package catalog

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"driftline/catalog/internal/format/veridelta"
	"driftline/catalog/internal/wholefile"
)

// A file that was named outright is ours if it has one of our names, or else if its content says so.
// Both err towards ours, so that a broken file of ours is reported with its line.

func isComparisonFile(path string) bool {
	name := filepath.Base(path)
	return isYAML(name) && (hasVerideltaName(name) || veridelta.HasOwnName(name) || isPipe(path) ||
		!veridelta.IsForeign(path))
}

func hasVerideltaName(name string) bool {
	return strings.HasPrefix(strings.ToLower(name), "veridelta") && isYAML(name)
}

var contractsKey = regexp.MustCompile(`(?m)^[\x{FEFF}\s\["']*(sources|connections|targets|python_paths)\b`)

func isContractsFile(path string) bool {
	const largest = 16 << 20
	name := strings.ToLower(filepath.Base(path))
	if filepath.Ext(name) != ".toml" {
		return false
	}
	if strings.Contains(name, "sqlload") || isPipe(path) {
		return true
	}
	text, err := wholefile.Read(path, largest)
	return err != nil || contractsKey.Match(text)
}

// isPipe reports whether looking into path would use it up.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}
