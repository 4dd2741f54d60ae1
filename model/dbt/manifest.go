// Package dbt holds what dbt wrote about a project, and selects from it as dbt does.
package dbt

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// A Kind is one of dbt's resource types.
type Kind string

// The kinds that mean something to driftline. A manifest has others too, such as "metric".
const (
	Source   Kind = "source"
	Seed     Kind = "seed"
	Snapshot Kind = "snapshot"
	Model    Kind = "model"
	Test     Kind = "test"
	Exposure Kind = "exposure"
)

// A Manifest is a project's graph, as manifest.json has it. Once read, it is safe for concurrent use.
type Manifest struct {
	Path        string
	Project     string
	Adapter     string // such as "postgres"
	GeneratedAt time.Time
	// Notes say what is odd about the file, such as a version newer than any known.
	Notes []string

	// Nodes has every resource, each after those that it depends on.
	Nodes  []*Node
	Macros map[string]Macro

	byID map[string]*Node
}

// A Macro is as much of a macro as shows whether it changed.
type Macro struct {
	Checksum [32]byte
	Calls    []string
	// ListsColumns is whether it asks the warehouse for a table's columns.
	ListsColumns bool
}

// A Node is a source, model, test, exposure or other resource.
type Node struct {
	ID      string // dbt's unique_id
	Kind    Kind
	Name    string
	Version string // of a versioned model
	Package string
	FQN     []string
	Tags    []string
	// File defines the node, and YAMLFile describes it. Each starts at its package's folder.
	File, YAMLFile string

	// These name the table in the target that wrote the manifest. RelationName has them as dbt's SQL does, quotes and all.
	Database, Schema, Identifier string
	RelationName                 string
	Materialized                 string
	// Deferred is set if the table is that of another build, as --defer left it before dbt 1.8.
	Deferred bool
	// CustomDatabase and CustomSchema are the settings from which dbt made those names.
	CustomDatabase, CustomSchema string

	// Columns has those that the YAML lists, which need not be all, unless ContractEnforced.
	Columns          []Column
	ContractEnforced bool
	// FailsOnSchemaChange is whether an incremental model refuses a query with other columns than its table.
	FailsOnSchemaChange bool
	// Constraints has the model's, and those of its columns.
	Constraints []Constraint
	// UniqueKey is the setting of an incremental model or a snapshot. An item may be an expression.
	UniqueKey []string

	// SQL is the compiled query. It is empty after a bare `dbt parse`, and for a Python model.
	SQL string
	// Template is the code as it was written, with its Jinja.
	Template string
	// Settings has the text of hooks and other settings that may name a column.
	Settings string

	Parents, Children []*Node
	// DependsOn has the IDs of the parents, even those that the manifest lacks.
	DependsOn  []string
	Definition Definition

	// A source has these.
	SourceName       string
	ExternalLocation string // the file that dbt-duckdb reads in place of a table
	Freshness        Freshness

	// A generic test has this.
	Test *GenericTest

	// An exposure has these. Type is such as "dashboard".
	Type, Owner, URL string

	// Fault says which of the node's fields could not be read.
	Fault string
}

// A Column is one that a node's YAML lists.
type Column struct {
	Name     string
	DataType string // empty if it is only documented
	Quoted   bool
}

// A Constraint has a Type such as "primary_key", "unique" or "not_null".
type Constraint struct {
	Type    string
	Columns []string
}

// A GenericTest is a test such as unique or not_null.
type GenericTest struct {
	Name string
	// Attached is the ID of the node that is tested.
	Attached string
	// Columns has the column_name, or the list of a test of several columns. An item may be an expression.
	Columns []string
	// Where is set if only some rows are tested.
	Where string
}

// A Definition is what state:modified compares.
type Definition struct {
	Body, Config, Relation, Contract string
	Macros                           []string
}

// Label is the name that a person knows n by, such as "orders", "orders.v2" or, for a source, "shop.orders".
func (n *Node) Label() string {
	switch {
	case n.Kind == Source:
		return n.SourceName + "." + n.Name
	case n.Version != "":
		return n.Name + ".v" + n.Version
	}
	return n.Name
}

// HasTable reports whether n is a table or a view in the warehouse.
func (n *Node) HasTable() bool {
	return n.Kind == Source || n.Kind == Seed || n.Kind == Snapshot || n.Kind == Model && n.Materialized != "ephemeral"
}

// Node returns the node with this unique_id, or nil.
func (m *Manifest) Node(id string) *Node { return m.byID[id] }

// Link sets the nodes' Parents and Children from their DependsOn, and orders them. Call it once, after filling Nodes.
func (m *Manifest) Link() {
	rank := func(n *Node) int { return -slices.Index([]Kind{Model, Snapshot, Seed, Source}, n.Kind) }
	slices.SortFunc(m.Nodes, func(a, b *Node) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.ID, b.ID)) })
	m.byID = make(map[string]*Node, len(m.Nodes))
	for _, n := range m.Nodes {
		m.byID[n.ID] = n
	}
	ordered := make([]*Node, 0, len(m.Nodes))
	visited := make(map[*Node]bool, len(m.Nodes))
	var visit func(*Node)
	visit = func(n *Node) {
		if visited[n] {
			return
		}
		visited[n] = true
		for _, id := range n.DependsOn {
			if parent := m.byID[id]; parent != nil && !slices.Contains(n.Parents, parent) {
				visit(parent)
				n.Parents = append(n.Parents, parent)
				parent.Children = append(parent.Children, n)
			}
		}
		ordered = append(ordered, n)
	}
	for _, n := range m.Nodes {
		visit(n)
	}
	m.Nodes = ordered
}
