// Package sqlload reads a SQLLoad project, sqlload.toml and the tables of its
// Python files, and writes declared columns back into the TOML.
package sqlload

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"

	"driftline/catalog/internal/hidden"
	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/catalog/internal/wholefile"
	"driftline/model"
	"driftline/model/contract"
)

const (
	maxFileSize        = 16 << 20
	defaultFooterReads = 100
)

// A File is a sqlload.toml as it was read.
type File struct {
	Project *contract.Project
	path    string
	doc     *tomldoc.Document
}

// A Start says where a relative path in a project is looked for first.
type Start bool

// The places.
const (
	WorkingFolder Start = false
	OwnFolder     Start = true
)

// Load reads the project at path. An error lists every fault with its line, and shows no secret.
func Load(path string, start Start) (*File, error) {
	data, err := wholefile.Read(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s does not exist; run this in the project's folder, "+
			"or name its sqlload.toml with --config", path)
	} else if err != nil {
		return nil, err
	}
	doc, err := tomldoc.Parse(data)
	if syntax, ok := errors.AsType[*tomldoc.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: not valid TOML: %s", path, syntax.Line, syntax.Message)
	}
	project, err := projectOf(path, start, doc.Root)
	if err != nil {
		return nil, err
	}
	return &File{project, path, doc}, nil
}

// A loader holds what the parts of a project refer to.
type loader struct {
	root        *tomldoc.Node
	connections map[string]connection
	project     *contract.Project
}

func projectOf(path string, start Start, root *tomldoc.Node) (*contract.Project, error) {
	r := &reader{file: path, start: start, faults: new([]error)}
	l := loader{root, map[string]connection{}, &contract.Project{Targets: map[string]*contract.Target{}}}
	each := func(key string, read func(*reader, *tomldoc.Node)) {
		for _, node := range r.table(root.Get(key)).Children() {
			if r.table(node) != nil {
				read(r.fresh(), node)
			}
		}
	}
	each("connections", func(r *reader, node *tomldoc.Node) { l.connections[node.Key] = r.connection(node) })
	each("targets", func(r *reader, node *tomldoc.Node) { l.project.Targets[node.Key] = l.target(r, node) })
	r.fresh().word(root.Get("default_target"), root.Get("targets").Keys()...)
	each("sources", func(r *reader, node *tomldoc.Node) {
		l.project.Sources = append(l.project.Sources, l.source(r, node))
	})
	l.addPython(r)
	l.project.Warnings = typos(path, root)

	if len(*r.faults) > 0 {
		return nil, errors.Join(*r.faults...)
	}
	if len(l.project.Sources) == 0 {
		if typo := model.Near("sources", root.Keys()); typo != "" && typo != "sources" {
			return nil, fmt.Errorf(`%s:%d: %s is not a known key; did you mean "sources"?`,
				path, root.Get(typo).Line, tomldoc.Key(typo))
		}
		return nil, fmt.Errorf("%s has no [sources.NAME] and no Python table, so there is nothing to compare", path)
	}
	slices.SortStableFunc(l.project.Sources, func(a, b *contract.Source) int { return strings.Compare(a.Name, b.Name) })
	return l.project, nil
}

func (l loader) connectionOf(r *reader, node *tomldoc.Node) connection {
	c := l.connections[r.word(r.require(node, "connection"), l.root.Get("connections").Keys()...)]
	r.lack(c.unmet)
	r.uses = append(r.uses, c.uses...)
	return c
}

func (l loader) target(r *reader, node *tomldoc.Node) *contract.Target {
	c := l.connectionOf(r, node)
	target := &contract.Target{Warehouse: warehouses[c.kind], Connection: c.Connection, Settings: r.naming(node)}
	switch {
	case c.kind == "":
	case target.Warehouse == "":
		r.fail(node.Get("connection"), "is of kind %s, into which nothing loads", c.kind)
	case target.Warehouse == contract.Parquet:
		target.Root, target.Path = c.root, c.path
		target.Settings.FolderTemplate = r.folderTemplate(node.Get("path"))
		target.Format = model.Format(cmp.Or(r.word(node.Get("format"), "parquet", "csv"), "parquet"))
		target.MaxFooterReads = r.number(node.Get("max_footer_reads"), defaultFooterReads, math.MaxInt32)
	default:
		target.Schema = r.text(r.require(node, "loader_schema"))
		if database := node.Get("database"); database != nil {
			param := "database"
			if c.kind == "bigquery" {
				param = "project"
			}
			target.Connection.Params = maps.Clone(c.Params)
			target.Connection.Params[param] = r.databaseOf(c.kind, database)
		}
	}
	target.Err = r.unmet
	target.Connection.Hidden = hidden.In(model.Source{Connection: target.Connection}, r.uses)
	return target
}

// targetOf names a source's own target, or none if the project does not say.
func (l loader) targetOf(r *reader, source *tomldoc.Node) string {
	targets := l.root.Get("targets").Keys()
	if destination := source.Get("destination"); destination != nil {
		return r.word(destination, targets...)
	}
	if fallback := l.root.Get("default_target"); fallback != nil {
		quiet := &reader{faults: new([]error)} // a fault in it is reported once
		name := quiet.word(fallback, targets...)
		r.lack(quiet.unmet)
		return name
	}
	if len(targets) == 1 {
		return targets[0]
	}
	return ""
}
