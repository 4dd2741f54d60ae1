package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"driftline/catalog"
	"driftline/model/report"
	"driftline/ui/internal/output/console"
)

const maxSavedReport = 512 << 20

// locate finds what a PATH argument holds: a saved report, or else a project.
func (f *checkFlags) locate(cmd *cobra.Command, path string) (catalog.Project, *report.Report, error) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || !strings.EqualFold(filepath.Ext(path), ".json") {
		project, err := catalog.Discover(path)
		return project, nil, err
	}
	if info.Size() > maxSavedReport {
		return catalog.Project{}, nil, fmt.Errorf("%s is larger than a report may be, %d MiB", path, maxSavedReport>>20)
	}
	data, err := os.ReadFile(path)
	if err == nil { // PowerShell's > writes UTF-16
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return catalog.Project{}, nil, err
	}
	saved, err := console.ParseCheck(data, info.ModTime())
	if err != nil {
		return catalog.Project{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	if cmd.Flags().Changed("fail-on") {
		saved.Policy.AllowAdded = f.options.Policy.AllowAdded
	}
	if cmd.Flags().Changed("allow-unchecked") {
		saved.Policy.AllowUnchecked = f.options.Policy.AllowUnchecked
	}
	return catalog.Project{Root: path}, &saved, nil
}
