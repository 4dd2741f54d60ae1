package cli

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"driftline/catalog"
	"driftline/ui/internal/app"
	"driftline/ui/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var flags exploreFlags
	var dir string
	cmd := &cobra.Command{
		Use:     "demo",
		Short:   "Try driftline on a small project that has drifted",
		GroupID: groupProject,
		Long: `Build a few databases and files, record them, change them, and open the
explorer on the result. Change them further and press r to check again; ` + demo.Guide + `
in the folder has things to try. With --json or no terminal, this is check.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.demo(cmd, dir) },
	}
	cmd.Flags().StringVar(&dir, "dir", "", "build it in `DIR` and keep it (default: a temporary folder)")
	_ = cmd.MarkFlagDirname("dir")
	flags.addTo(cmd)
	return cmd
}

// demo builds the demo in dir, or with "" in a temporary folder, and opens it.
func (f *exploreFlags) demo(cmd *cobra.Command, dir string) error {
	f.firstEntry, f.tips = demo.FirstEntry, demo.Tips
	if dir == "" {
		var err error
		if dir, err = os.MkdirTemp("", "driftline-demo-"); err != nil {
			return failWith(1, err)
		}
		defer os.RemoveAll(dir)
		defer fmt.Fprintln(cmd.ErrOrStderr(), "The demo's files are gone again. To keep them: "+
			"driftline demo --dir DIR")
		f.sweep.history = catalog.History(filepath.Join(dir, "history.sqlite"))
		dir = filepath.Join(dir, "shop")
	}
	return f.sweep.run(func(cmd *cobra.Command, a *app.App, _ []string) error {
		if err := demo.Build(cmd.Context(), a, dir); err != nil {
			return failWith(1, err)
		}
		return f.explore(cmd, a, dir)
	})(cmd, nil)
}
