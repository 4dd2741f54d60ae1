package compare

// An Execution says how a comparison would be carried out.
type Execution struct {
	Plan Plan `json:"-"`
	// Place completes the sentence "It would run", and Reason says why.
	Place  string `json:"place"`
	Reason string `json:"reason"`
	// Statements are in the order in which they would run.
	Statements []Statement `json:"statements"`
}

// A Statement is one query of a comparison.
type Statement struct {
	Purpose string `json:"purpose"`
	SQL     string `json:"sql"`
}

// Progress says how far a comparison has come.
type Progress struct {
	// Stage is what it is doing, in words for people, such as "reading".
	Stage string
	// SourceRows and TargetRows count the rows read so far.
	SourceRows, TargetRows int64
}
