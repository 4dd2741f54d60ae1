package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const sharedRowFlags = "baseline github-annotations help html html-max-rows json junit key markdown " +
	"markdown-max-rows memory-limit no-digest otel otel-send quiet save-baseline verbose"

// firstFlags lists a command's flags as it was first released, if it has gained any since.
// Scripts may hold their prefixes, so no later flag takes one away.
var firstFlags = map[string]string{
	"diff":    sharedRowFlags + " pushdown text",
	"run":     sharedRowFlags + " config explain",
	"suggest": "config help json max-share memory-limit quiet verbose",
}

// ownFlags are those of the first flags that yield to Veridelta's, so that a prefix which is unique there stays so.
var ownFlags = []string{
	"explain", "github-annotations", "jobs", "junit", "memory-limit", "no-digest", "pushdown", "text",
}

// withFlagPrefixes lets a unique prefix stand for a long flag. Call it once all flags are defined.
func withFlagPrefixes(cmd *cobra.Command) *cobra.Command {
	all := []string{"help"}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { all = append(all, flag.Name) })
	first := all
	if listed, hasGained := firstFlags[cmd.Name()]; hasGained {
		first = filtered(all, func(name string) bool { return slices.Contains(strings.Fields(listed), name) })
	}
	veridelta := filtered(first, func(name string) bool { return !slices.Contains(ownFlags, name) })
	meanings := func(prefix string) (found []string) {
		if slices.Contains(all, prefix) {
			return []string{prefix}
		}
		for _, names := range [][]string{veridelta, first, all} {
			found = filtered(names, func(name string) bool { return strings.HasPrefix(name, prefix) })
			if len(found) == 1 {
				break
			}
		}
		return found
	}
	cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		if found := meanings(name); len(found) == 1 {
			name = found[0]
		}
		return pflag.NormalizedName(name)
	})
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
			if found := meanings(unknown.GetSpecifiedName()); len(found) > 1 {
				return fmt.Errorf("--%s could be --%s", unknown.GetSpecifiedName(), strings.Join(found, " or --"))
			}
		}
		return err
	})
	return cmd
}

func filtered(names []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !keep(name) })
}
