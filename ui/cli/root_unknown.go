package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"driftline/model/redact"
)

// bareWord matches what is more likely meant as a command than as a path or a source.
var bareWord = regexp.MustCompile(`^[A-Za-z][\w-]*$`)

// unknownCommand is the error for a first argument that is a word, and no path. It is nil for any other.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || !bareWord.MatchString(args[0]) {
		return nil
	}
	if _, err := os.Lstat(args[0]); err == nil {
		return nil
	}
	return fmt.Errorf("unknown command %q, and no file or folder has that name; %s", args[0], adviceOn(root, args[0]))
}

// adviceOn says what to try in place of a command that parent lacks.
func adviceOn(parent *cobra.Command, name string) string {
	if near := parent.SuggestionsFor(name); len(near) > 0 {
		return "did you mean " + strings.Join(near, " or ") + "?"
	}
	return "`" + parent.CommandPath() + " --help` lists the commands"
}

// refuseUnknownHelpTopics is needed because the root takes a path, so cobra finds it for any word.
func refuseUnknownHelpTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		parent, rest, _ := root.Find(args)
		if len(rest) == 0 || !parent.HasSubCommands() {
			return nil
		}
		return fmt.Errorf("unknown command %q; %s", redact.Locator(rest[0]), adviceOn(parent, rest[0]))
	}
}

func pathOrMistypedCommand(cmd *cobra.Command, args []string) error {
	err := unknownCommand(cmd, args)
	switch {
	case err != nil && len(args) == 1 && len(cmd.SuggestionsFor(args[0])) == 0:
		return failWith(1, err) // it may be a folder that is missing, which is 1 under check too
	case err == nil && len(args) > 1:
		return fmt.Errorf("%q is not a command, and the explorer opens one path", redact.Locator(args[0]))
	}
	return err
}

// blameUnknownCommand keeps the flags of a mistyped command from being called the mistake.
func blameUnknownCommand(cmd *cobra.Command, flagErr error) error {
	if err := unknownCommand(cmd, cmd.Flags().Args()); err != nil && !cmd.HasParent() {
		return err
	}
	return flagErr
}
