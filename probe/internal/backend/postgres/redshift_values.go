package postgres

import (
	sqldriver "database/sql/driver"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
)

// redshiftColumns asks for dates and times as text. AWS's own clients take them in
// binary only under a version of the protocol that Postgres's clients do not speak.
func (s *session) redshiftColumns(result relation, types typeSet) []*column {
	columns := s.columnsOf(result, types)
	for _, column := range columns {
		switch own, _ := column.final(); {
		case column.depth > 0:
		case own.Kind == model.Date:
			column.format, column.decodeOne = pgtype.TextFormatCode, decodeDateText
		case own.Kind == model.Time:
			column.format, column.decodeOne = pgtype.TextFormatCode, decodeTimeText
		}
	}
	return columns
}

// scanText gives an error that does not quote the value.
func scanText(into interface{ Scan(any) error }, text sqldriver.Value) error {
	if into.Scan(text) != nil {
		return errors.New("the server sent a malformed date or time")
	}
	return nil
}

func decodeDateText(text []byte) (any, error) {
	var date pgtype.Date
	err := scanText(&date, string(text))
	switch date.InfinityModifier {
	case pgtype.Infinity:
		return int32(1<<31 - 1), err
	case pgtype.NegativeInfinity:
		return int32(-1 << 31), err
	}
	return int32(date.Time.Unix()/86400 - epochDays), err
}

func decodeTimeText(text []byte) (any, error) {
	var clock pgtype.Time
	err := scanText(&clock, string(text))
	return clock.Microseconds * int64(time.Microsecond), err
}
