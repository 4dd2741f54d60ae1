package contract

import "fmt"

// A Warehouse is a kind of target. Its value is its name in messages.
type Warehouse string

// The warehouses.
const (
	DuckDB     Warehouse = "DuckDB"
	Postgres   Warehouse = "Postgres"
	ClickHouse Warehouse = "ClickHouse"
	Snowflake  Warehouse = "Snowflake"
	BigQuery   Warehouse = "BigQuery"
	Databricks Warehouse = "Databricks"
	Parquet    Warehouse = "Parquet files"
)

// A family is a portable type less its sizes. Its value is its canonical name.
type family string

const (
	boolean     family = "bool"
	smallint    family = "smallint"
	integer     family = "int"
	decimal     family = "decimal"
	float       family = "float"
	text        family = "text"
	varchar     family = "varchar"
	date        family = "date"
	clock       family = "time"
	uuid        family = "uuid"
	zonedStamp  family = "timestamp_tz"
	naiveStamp  family = "timestamp_ntz"
	document    family = "json"
	binary      family = "binary"
	array       family = "array" // only in the parser: an array keeps its element's family
	passthrough family = "native"
)

const maxDecimalDigits = 38

// A portable type is one of SQLLoad's. Equal types are ==.
type portable struct {
	family      family
	size, scale int // a decimal's digits, or a varchar's length
	native      string
	array       bool
}

func nativeType(name string) portable { return portable{family: passthrough, native: name} }

// decimalType reports false for sizes that not every warehouse can hold.
func decimalType(digits, scale int) (portable, bool) {
	return portable{family: decimal, size: digits, scale: scale},
		1 <= digits && digits <= maxDecimalDigits && 0 <= scale && scale <= digits
}

// arrayOf reports false for an element that not every warehouse can hold in an array.
func arrayOf(element portable) (portable, bool) {
	switch element.family {
	case varchar, clock, document, binary, passthrough:
		return element, false
	}
	nested := element.array
	element.array = true
	return element, !nested
}

func (t portable) element() portable {
	t.array = false
	return t
}

// String is the canonical spelling.
func (t portable) String() string {
	switch {
	case t.array:
		return "array(" + t.element().String() + ")"
	case t.family == decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.size, t.scale)
	case t.family == varchar:
		return fmt.Sprintf("varchar(%d)", t.size)
	case t.family == passthrough:
		return `native("` + t.native + `")`
	}
	return string(t.family)
}
