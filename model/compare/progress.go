package compare

// Progress says how far a comparison has come.
type Progress struct {
	// Stage is what it is doing: "reading", then "comparing".
	Stage string
	// SourceRows and TargetRows count the rows read so far.
	SourceRows, TargetRows int64
}
