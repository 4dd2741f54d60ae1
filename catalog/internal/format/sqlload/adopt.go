package sqlload

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"driftline/catalog/internal/syntax/tomldoc"
	"driftline/catalog/internal/wholefile"
	"driftline/model"
	"driftline/model/contract"
	"driftline/model/redact"
)

// An Edit is a file with a report's proposals applied, not yet written.
type Edit struct {
	// Report lacks the proposals that were applied and the findings that they settle.
	Report contract.Report
	file   *File
	doc    *tomldoc.Document
}

// changes are the three steps of an edit, in order.
type changes struct {
	retyped []tomldoc.Setting
	added   []tomldoc.Addition
	removed [][]string
}

// Adopt applies every proposal of a report on f that is not for a Python table.
func (f *File) Adopt(report contract.Report) (Edit, error) {
	report.Tables = slices.Clone(report.Tables)
	report.Problems = slices.Clone(report.Problems)
	var c changes
	for i := range report.Tables {
		table := &report.Tables[i]
		if table.Proposal == nil || table.Proposal.Paste != "" {
			continue
		}
		if c.add(f, *table) {
			table.Findings = slices.DeleteFunc(slices.Clone(table.Findings), func(f contract.Finding) bool {
				return f.Settled
			})
		} else {
			report.Problems = append(report.Problems, contract.Problem{
				Message: table.Proposal.Location + `: columns not written: a table entry needs a description and ` +
					`this table has none; add description = "..." there, then rerun contract generate --write`,
			})
		}
		table.Proposal = nil
	}
	doc, err := f.doc.Replace(c.retyped)
	if err == nil {
		doc, err = doc.Add(c.added)
	}
	if err == nil {
		doc, err = doc.Remove(c.removed)
	}
	if err == nil {
		_, err = projectOf(f.path, WorkingFolder, doc.Root)
	}
	if err != nil {
		return Edit{}, fmt.Errorf("contract generate --write left %s unchanged: the edited project would not parse: %w",
			f.path, err)
	}
	return Edit{report, f, doc}, nil
}

// add reports false for a table whose new entry would lack the description that it needs.
func (c *changes) add(f *File, table contract.Table) bool {
	entry := entryPath(table.Source, table.Key)
	columns := tomldoc.Addition{Table: append(slices.Clip(entry), "columns"), Beside: entry}
	if f.doc.Root.Get(entry...) == nil {
		columns.Beside = entry[:2]
		header := tomldoc.Addition{Table: entry, Beside: columns.Beside}
		isFiles := func(s *contract.Source) bool { return s.Name == table.Source && s.Kind == contract.FilesSource }
		if description := table.Proposal.Description; description != "" {
			header.Pairs = [][2]string{{"description", literal(description)}}
		} else if !slices.ContainsFunc(f.Project.Sources, isFiles) {
			return false
		}
		c.added = append(c.added, header)
	}
	pathOf := func(column string) []string { return append(slices.Clip(columns.Table), column) }
	for _, column := range table.Proposal.Columns {
		written := literal(column.PhysicalType)
		if column.DeclaredType == "" {
			columns.Pairs = append(columns.Pairs, [2]string{column.Column, written})
		} else {
			c.retyped = append(c.retyped, tomldoc.Setting{Path: pathOf(column.Column), Value: written})
		}
	}
	if len(columns.Pairs) > 0 {
		c.added = append(c.added, columns)
	}
	for _, column := range table.Proposal.Removed {
		c.removed = append(c.removed, pathOf(column))
	}
	return true
}

// Texts returns the file's path, and its content before and after.
func (e *Edit) Texts() (path string, before, after []byte) {
	return e.file.path, e.file.doc.Bytes(), e.doc.Bytes()
}

// Write replaces the file atomically, unless there is nothing to apply, and notes it in the report.
func (e *Edit) Write() error {
	if e.doc == e.file.doc {
		return nil
	}
	path := e.file.path
	now, err := os.ReadFile(path)
	if err != nil || !bytes.Equal(now, e.file.doc.Bytes()) {
		return fmt.Errorf("%s changed while contract generate ran; nothing was written, run it again", path)
	}
	if err := wholefile.Write(path, e.doc.Bytes()); err != nil {
		return fmt.Errorf("contract generate --write left %s unchanged: %w", path, err)
	}
	e.Report.Written = []string{path}
	return nil
}

// Diff spells the edit as a unified diff, with less context if more would show a secret.
func (e *Edit) Diff() string {
	before := string(e.file.doc.Bytes())
	name := strings.TrimPrefix(filepath.ToSlash(filepath.Clean(e.file.path)), "/")
	edits := udiff.Lines(before, string(e.doc.Bytes()))
	secrets := secretLines(e.doc.Root, strings.Split(string(e.doc.Bytes()), "\n"))
	for context := udiff.DefaultContextLines; ; context-- {
		diff, _ := udiff.ToUnified("a/"+name, "b/"+name, before, edits, context) // edits from Lines always apply
		if context == 0 || !slices.ContainsFunc(secrets, func(line string) bool {
			return strings.Contains(diff, line)
		}) {
			return diff
		}
	}
}

// secretLines finds the lines of a file that spell out a secret.
func secretLines(root *tomldoc.Node, lines []string) (secrets []string) {
	var visit func(*tomldoc.Node)
	visit = func(node *tomldoc.Node) {
		written := reference.ReplaceAllString(node.Text, "")
		if model.IsSecret(node.Key) && written != "" || len(redact.Secrets(written)) > 0 {
			secrets = append(secrets, lines[node.Line-1:min(len(lines), node.Line+strings.Count(node.Text, "\n"))]...)
		}
		for _, child := range node.Children() {
			visit(child)
		}
	}
	for _, connection := range root.Get("connections").Children() {
		visit(connection)
	}
	for _, source := range root.Get("sources").Children() {
		if key := source.Get("mask_key"); key != nil {
			visit(key)
		}
	}
	return secrets
}
