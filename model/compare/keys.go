package compare

// A KeyChoice says how a key was chosen, in the order in which they are tried.
type KeyChoice string

// The ways of choosing a key.
const (
	DeclaredPrimaryKey KeyChoice = "primary_key"
	DeclaredUniqueKey  KeyChoice = "unique_key"
	UniqueColumn       KeyChoice = "unique_column" // no value of it repeats, on either side
	NoKey              KeyChoice = "none"
)

// RepeatedKeys counts the keys that more than one row has, on each side.
type RepeatedKeys struct {
	Source int64 `json:"source"`
	Target int64 `json:"target"`
}

// A RejectedKey is one of [Settings.CandidateKeys] that could not pair the rows.
type RejectedKey struct {
	Columns  []string     `json:"columns"`
	Repeated RepeatedKeys `json:"repeated,omitzero"`
	// Refusal says why it could not be tried, if it could not.
	Refusal string `json:"refusal,omitempty"`
}
