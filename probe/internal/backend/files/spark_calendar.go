package files

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"driftline/model"
	"driftline/model/redact"
	"driftline/probe/internal/embedded"
)

// A sparkCalendar says which of a Parquet file's values Spark wrote in Java's old calendar, as it did before version 3
// and still does on request. That is Julian before October 1582, and gives each zone today's offset before 1900.
// Read as it is, 0001-01-01 would be 0000-12-30.
type sparkCalendar struct {
	dates bool // and the instants that are not INT96
	int96 bool
	zone  string // the writer's, which is recorded since Spark 3.2
}

func calendarOf(marks metadata.KeyValueMetadata) (c sparkCalendar) {
	mark := func(name string) *string { return marks.FindValue("org.apache.spark." + name) }
	version := mark("version")
	if version == nil {
		return c
	}
	c.dates = *version < "3.0.0" || mark("legacyDateTime") != nil // Spark too compares versions as text
	c.int96 = *version < "3.1.0" || mark("legacyINT96") != nil
	if zone := mark("timeZone"); zone != nil && (c.dates || c.int96) {
		c.zone = *zone
	}
	return c
}

// inOurCalendar gives a file's stored columns as Spark reads them.
func (f footer) inOurCalendar(columns []embedded.Column) ([]embedded.Column, error) {
	if !f.calendar.dates && !f.calendar.int96 {
		return columns, nil
	}
	zone, err := javaZone(f.calendar.zone)
	if err != nil {
		return nil, err
	}
	columns = slices.Clone(columns)
	for i := range columns {
		columns[i].SQL = f.rebase(columns[i].SQL, f.schema[i].Type, f.fields[i], zone, 0)
	}
	return columns, nil
}

func javaZone(name string) (*time.Location, error) {
	if fixed, err := time.Parse("Z07:00", strings.TrimLeft(name, "GMTUC")); err == nil {
		_, offset := fixed.Zone()
		return time.FixedZone(name, offset), nil
	}
	zone, err := time.LoadLocation(name) // UTC if it is empty
	if err != nil {
		return nil, redact.Errorf("it is in Spark's old calendar, for the zone %q, which is unknown here", name)
	}
	return zone, nil
}

// rebase returns value itself if it holds nothing to move.
func (f footer) rebase(value string, t model.Type, field pqarrow.SchemaField, zone *time.Location, depth int) string {
	item := fmt.Sprint("old", depth)
	inEach := func(rebased string) string {
		if rebased == item {
			return value
		}
		return fmt.Sprintf("list_transform(%s, lambda %s: %s)", value, item, rebased)
	}
	inFields := func(whole string) string {
		var fields []string
		for i, part := range partsOf(&t) {
			fields = append(fields, f.rebase(fieldSQL(whole, i), *part, childrenOf(t, field)[i], zone, depth+1))
		}
		return projectedStruct(whole, fields, len(fields))
	}
	switch isInt96 := f.int96[field.ColIndex] != nil; {
	case t.Kind == model.Array:
		return inEach(f.rebase(item, *t.Elem, field.Children[0], zone, depth+1))
	case t.Kind == model.Map:
		return inEach(inFields(item))
	case t.Kind == model.Struct:
		return inFields(value)
	case t.Kind == model.Date && f.calendar.dates:
		return fmt.Sprintf("CASE WHEN %[1]s < DATE '1582-10-15' THEN %[1]s + %[2]s ELSE %[1]s END",
			value, julianShift(value))
	case t.Kind == model.Timestamp && (isInt96 && f.calendar.int96 || !isInt96 && t.Zone != "" && f.calendar.dates):
		return fmt.Sprintf("CASE WHEN %[1]s < TIMESTAMP '1900-01-01' THEN CAST(%[2]s AS %[3]s) ELSE %[1]s END",
			value, rebaseInstant("CAST("+value+" AS TIMESTAMP)", zone), embedded.StorageType(t))
	}
	return value
}

// julianShift is the number of days from a date to the one that has its Julian name: two, less the leap days dropped.
func julianShift(date string) string {
	// Years start in March here, so that a leap day is the last of its year.
	year := fmt.Sprintf("floor((4.0::DOUBLE * (%s - DATE '1970-01-01' + 719470) + 3) / 1461)", date)
	return fmt.Sprintf("CAST(2 - floor(%[1]s / 100) + floor(%[1]s / 400) AS INTEGER)", year)
}

// rebaseInstant keeps the clock that the writer saw, and gives it the offset that its zone really had.
func rebaseInstant(instant string, zone *time.Location) string {
	offsetAt := func(year int, month time.Month) int {
		_, offset := time.Date(year, month, 1, 0, 0, 0, 0, zone).Zone()
		return offset
	}
	const thisYear = 2025 // any since the zone last moved would do
	standard := min(offsetAt(thisYear, time.January), offsetAt(thisYear, time.July))
	clock := fmt.Sprintf("(%s + to_seconds(%d))", instant, standard)

	offsets := "CASE WHEN false THEN 0"
	era := time.Date(1, time.January, 2, 0, 0, 0, 0, zone)
	for {
		_, offset := era.Zone()
		_, end := era.ZoneBounds()
		if end.IsZero() || end.UTC().Year() >= 1900 {
			offsets += fmt.Sprintf(" ELSE %d END", offset)
			break
		}
		lastClock := end.UTC().Add(time.Duration(offset) * time.Second)
		offsets += fmt.Sprintf(" WHEN %s < TIMESTAMP '%s' THEN %d", clock, lastClock.Format(time.DateTime), offset)
		era = end
	}
	day := "CAST(" + clock + " AS DATE)"
	return fmt.Sprintf("%s + to_days(CASE WHEN %s < DATE '1582-10-15' THEN %s ELSE 0 END) - to_seconds(%s)",
		clock, day, julianShift(day), offsets)
}
