package compare

// A Migration is the comparison of every table of two databases.
type Migration struct {
	// Config is what every table starts from. Its two sources name no table, and its
	// PrimaryKeys serve the tables that declare none.
	Config
	// SourceSchema and TargetSchema narrow a side to one schema, if they are set.
	SourceSchema, TargetSchema string
	// Include and Exclude choose tables by globs: see [Select]. With no Include, all are taken.
	Include, Exclude []string
	// Views also compares the views that both sides have, as Strict does.
	Views bool
	// Tables has what is particular to some tables.
	Tables []TableSettings
	// AcceptedByTable is [Config.Accepted] for the tables that have a baseline, by their names in reports.
	AcceptedByTable map[string]Baseline
}

// TableSettings are one table's exceptions to the settings of a [Migration].
type TableSettings struct {
	// Name is the source's name for the table, and Target the target's, if that is another.
	Name, Target string
	PrimaryKeys  []string
	// NoKey compares whole rows, even if a key is declared.
	NoKey bool
	// SourceWhere and TargetWhere apply together with the filters of the migration's sources.
	SourceWhere, TargetWhere string
	// OnlyColumns adds to those of the migration.
	OnlyColumns []string
	// Threshold replaces the migration's, unless it is nil.
	Threshold *float64
	// Rules go before the migration's.
	Rules []Rule
}
