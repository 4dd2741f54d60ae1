// Package lake holds what Delta Lake and Iceberg tables have in common: a
// schema, and Parquet files of which some rows may be deleted.
package lake

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"driftline/model"
)

// Storage is how a table's own files are read. Paths are joined with "/".
type Storage interface {
	// List returns the names of the files in a folder that sort after a name. A missing folder has none.
	List(ctx context.Context, folder, after string) ([]string, error)
	// Read returns a whole file, unpacked if it is compressed.
	Read(ctx context.Context, path string) ([]byte, error)
	// ReadRange returns exactly length bytes of a file.
	ReadRange(ctx context.Context, path string, offset, length int64) ([]byte, error)
	// ParquetJSON gives some of a Parquet file's columns, or fields of them
	// such as "add.path", as batches of JSON objects, one to a row.
	ParquetJSON(ctx context.Context, path string, columns ...string) iter.Seq2[[]byte, error]
}

// A Snapshot is one state of a table.
type Snapshot struct {
	Fields []Field
	// Files is left empty when only the schema is wanted.
	Files []File
	// Equalities delete rows by their values.
	Equalities []EqualityDeletes
}

// EqualityDeletes are files of keys, all of the same columns. A key deletes the rows that have it in older data files.
type EqualityDeletes struct {
	// Keys has a column for each part of the key. Where that is in a struct, the struct has only that field.
	Keys []Field
	// Global keys apply in every partition, and others only in their own.
	Global bool
	Files  []File
}

// A Field is a column, or a part of one, and how to find it in a data file.
type Field struct {
	model.Column
	// Parts holds a struct's fields, a list's item, or a map's key and value.
	Parts []Field
	// ID finds the field in a file that has IDs. It is negative if only names count.
	ID int
	// StoredNames find it otherwise. A Delta partition column has none.
	StoredNames []string
	// HasDefault marks a field that older files lack, and that is not NULL in them.
	HasDefault bool
}

// A File is a data file, or one of keys to delete.
type File struct {
	Path string
	// Sequence and Partition say which [EqualityDeletes] apply.
	Sequence  int64
	Partition string
	// Constants holds as text, by column, the values that the file itself need not hold.
	Constants map[string]*string
	// Deleted streams the positions of the rows that no longer count. It may be nil.
	Deleted iter.Seq2[uint64, error]
}

// Schema lists fields as columns.
func Schema(fields []Field) model.Schema {
	schema := make(model.Schema, len(fields))
	for i, field := range fields {
		schema[i] = field.Column
	}
	return schema
}

// Nest gives a struct, list or map its parts. As in any file, these have no nullability.
func (f *Field) Nest(kind model.Kind, parts ...Field) {
	for i := range parts {
		parts[i].Type.NotNull, parts[i].Native = false, ""
	}
	f.Type, f.Parts, f.Native = (model.Type{Kind: kind}), parts, string(kind)
	switch kind {
	case model.Array:
		f.Type.Elem = &parts[0].Type
	case model.Map:
		f.Type.Key, f.Type.Elem = &parts[0].Type, &parts[1].Type
	default:
		f.Type.Fields = Schema(parts)
	}
}

// Timestamp is the type with this many digits of a second, in a zone unless that is empty.
func Timestamp(digits int, zone string) model.Type {
	return model.Type{Kind: model.Timestamp, Scale: digits, HasScale: true, Zone: zone}
}

// ScalarType looks a type's name up, reading decimals itself. One that is not there is unknown.
func ScalarType(name string, known map[string]model.Type) model.Type {
	t, ok := known[name]
	if ok {
		return t
	}
	t = model.Type{Kind: model.Decimal, HasScale: true}
	if _, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &t.Precision, &t.Scale); err == nil &&
		t.Precision > 0 {
		return t
	}
	return model.Type{Kind: model.Unknown, Name: name}
}

// Resolve gives the path of a file that a table names by a URI or below its own folder.
func Resolve(folder, name string) string {
	if local, ok := strings.CutPrefix(name, "file:"); ok {
		return "/" + strings.TrimLeft(local, "/")
	}
	if strings.HasPrefix(name, "/") || strings.Contains(name, "://") {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}
