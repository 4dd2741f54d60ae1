package compare

// A RepairScript is the SQL that would make a target's rows equal its source's.
type RepairScript struct {
	SQL []byte
	// Statements counts its inserts, updates and deletes.
	Statements int
	// Unrepaired counts the rows that would still differ. It has a comment for each.
	Unrepaired int
}
