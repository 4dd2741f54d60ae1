package cli

import (
	"github.com/spf13/cobra"

	"driftline/ui/internal/app"
)

// exploreFlags are those of the commands that open the explorer.
type exploreFlags struct {
	checkFlags
}

// explore opens the explorer on what is at path, or checks it if no person is there.
func (f *exploreFlags) explore(cmd *cobra.Command, a *app.App, path string) error {
	return f.check(cmd, a, path)
}
