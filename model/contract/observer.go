package contract

import "driftline/model"

// An Observer reads what is there now. Each method answers in the order asked.
type Observer interface {
	List(sources []*Source) []Listing
	Read(relations []Relation) []Live
}

// A Listing is what a source holds.
type Listing struct {
	// Tables has a database's relations, or a files source's one table.
	// Its columns are unknown where a table has none.
	Tables []model.Table
	// NoDriver is set if the source cannot be asked at all.
	NoDriver bool
	Err      error
}

// A Relation is where a table loads.
type Relation struct {
	Target *Target
	Name   string          // as reports show it
	Table  model.TableName // in a warehouse, spelled as its catalog does
	// On a files target, Folder is below the root. Partition, unless it is empty,
	// names the folders in it, as in "dt={cursor:date}".
	Folder, Partition string
}

// Live is what a relation holds.
type Live struct {
	Missing     bool
	Unavailable []string     // why it cannot be read
	Schema      model.Schema // in a warehouse

	// On a files target, Newest is the newest load in file order. All is every
	// file, oldest partition first, if [Options.AllFiles] is set.
	Newest, All []File
}

// A File is the footer of one Parquet file.
type File struct {
	Key    string // its path below the table's folder
	Schema model.Schema
}
