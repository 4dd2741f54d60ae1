package contract

import "driftline/model"

// A Project is what a sqlload.toml and its Python files declare.
type Project struct {
	Sources []*Source // sorted by name
	Targets map[string]*Target
	// Warnings name the keys that were ignored and look like typos.
	Warnings []Problem
}

// A Target is a warehouse, or a folder of files, into which tables load.
type Target struct {
	Warehouse  Warehouse
	Connection model.Connection
	Settings   Settings
	// Err says why the target cannot be opened, as when a variable is unset.
	Err error

	Schema string // of a warehouse

	// A files target has these. Root is as reports show it, and Path as it is opened.
	Root, Path     string
	Format         model.Format
	MaxFooterReads int
}

// The kinds of source that are not databases.
const (
	FilesSource  = "files"
	PythonSource = "python"
)

// A Source is a database, a folder of files or a Python module from which tables load.
type Source struct {
	Name, Kind string
	File       string // with Line, where it is declared
	Line       int
	Target     string // empty if the project does not say which
	Settings   Settings
	// Live has a database's connection, or a files source's folder and format.
	Live model.Source
	// Err says why the source cannot be listed, as when a variable is unset.
	Err error

	Schema       string // replaces the target's
	NameTemplate string // as in "{source}__{table}"
	// These are globs, over "schema.table" and over columns' names.
	Include, Exclude          []string
	SkipColumns, AllowColumns []string
	// PathColumns are those that a files source takes from its files' paths.
	PathColumns []string

	Entries map[string]Entry // by table key
	// Locate says where a table's columns are declared, or would be.
	Locate func(key string) string
}

// Settings are given by a target, a source or an entry. The last that sets one wins.
type Settings struct {
	Contract       string // "none" or "enforced"
	Naming, Compat string
	FolderTemplate string // on a files target
	Constants      []Declaration
}

// An Entry is what a project says of one table.
type Entry struct {
	File           string // with Line, where it is declared
	Line           int
	Name           string // replaces the source's NameTemplate
	HasSQL         bool
	Columns, Masks []Declaration
	Settings       Settings
	// Err says why the entry cannot be used, which keeps its table out of the report.
	Err error
}

// A Declaration gives a column a type, as it was written.
type Declaration struct {
	Column, Type string
	File         string
	Line         int
}
