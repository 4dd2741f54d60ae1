package cli

import "github.com/spf13/cobra"

func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newCheckCommand(),
		newRecordCommand(),
		newCheckSourcesCommand(),
		newCatalogCommand(),
		newHistoryCommand(),
		newContractCommand(),
		newMCPCommand(),
		newRunCommand(),
		newDiffCommand(),
		newValidateCommand(),
		newSuggestCommand(),
		newCrosswalkCommand(),
		newSchemaCommand(),
		newManCommand(),
	}
}
