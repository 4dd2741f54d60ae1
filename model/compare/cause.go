package compare

// A Cause counts the mismatches of a column that went wrong in one way.
type Cause struct {
	Column string    `json:"column"`
	Kind   CauseKind `json:"kind"`
	Count  int64     `json:"count"`
	// Detail gives the measure, if the kind has one, as in "to 100 characters". It holds no row's value.
	Detail string `json:"detail,omitempty"`
}

// A CauseKind is a way in which a copy of a value goes wrong.
type CauseKind string

// The kinds of cause.
const (
	CauseTruncated        CauseKind = "truncated"
	CauseWrongEncoding    CauseKind = "wrong_encoding"
	CauseRounded          CauseKind = "rounded"
	CauseTimeOffset       CauseKind = "time_offset"
	CauseEmptyAgainstNull CauseKind = "empty_against_null"
	CauseLetterCase       CauseKind = "letter_case"
	CauseWhitespace       CauseKind = "whitespace"
	CauseUnicodeForm      CauseKind = "unicode_form"
	CauseFactor           CauseKind = "factor"
	CauseOffset           CauseKind = "offset"
)
