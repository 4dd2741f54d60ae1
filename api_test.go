package main

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var updateAPI = flag.Bool("update-api", false, "add the new exported names to testdata/api.txt")

// TestExportedAPI holds the promise of each exported name outside internal/,
// and that it has a doc comment.
func TestExportedAPI(t *testing.T) {
	api := apiList{T: t}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "internal" || entry.Name() == "testdata":
			return fs.SkipDir
		case filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		api.pkg = filepath.ToSlash(filepath.Dir(path))
		if err == nil {
			api.addFile(file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(api.lines)

	const path = "testdata/api.txt"
	if *updateAPI {
		if err := os.WriteFile(path, []byte(strings.Join(api.lines, "")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	stored, _ := os.ReadFile(path)
	promised := slices.Collect(strings.Lines(string(stored)))
	for _, line := range promised {
		if !slices.Contains(api.lines, line) {
			t.Errorf("this was promised for good, and is gone or changed: %s", line)
		}
	}
	for _, line := range api.lines {
		if !slices.Contains(promised, line) {
			t.Errorf("to promise this for good, run go test . -run API -update-api: %s", line)
		}
	}
}

// An apiList has one line for each exported function, type, field and constant.
type apiList struct {
	*testing.T
	pkg   string
	lines []string
}

func (a *apiList) add(format string, args ...any) {
	a.lines = append(a.lines, a.pkg+": "+strings.TrimSpace(fmt.Sprintf(format, args...))+"\n")
}

func (a *apiList) needDoc(name *ast.Ident, comments ...*ast.CommentGroup) {
	if !slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return c != nil }) {
		a.Errorf("%s: %s has no doc comment", a.pkg, name)
	}
}

func (a *apiList) addFile(file *ast.File) {
	for _, declaration := range file.Decls {
		switch d := declaration.(type) {
		case *ast.FuncDecl:
			a.addFunc(d)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				switch s := spec.(type) {
				case *ast.TypeSpec:
					a.addType(s, d.Doc)
				case *ast.ValueSpec:
					a.addValues(s, d)
				}
			}
		}
	}
}

func (a *apiList) addFunc(d *ast.FuncDecl) {
	receiver := ""
	if d.Recv != nil {
		receiver = typeList(d.Recv)
	}
	if d.Name.IsExported() && (d.Recv == nil || ast.IsExported(strings.Trim(receiver, "(*)"))) {
		a.needDoc(d.Name, d.Doc)
		a.add("func %s%s%s", receiver, d.Name, signature(d.Type))
	}
}

func (a *apiList) addValues(s *ast.ValueSpec, group *ast.GenDecl) {
	for i, name := range s.Names {
		if !name.IsExported() {
			continue
		}
		a.needDoc(name, s.Doc, group.Doc)
		text := name.Name
		if s.Type != nil {
			text += " " + types.ExprString(s.Type)
		}
		if i < len(s.Values) {
			text += " = " + types.ExprString(s.Values[i])
		}
		a.add("%s %s", group.Tok, text)
	}
}

func (a *apiList) addType(s *ast.TypeSpec, doc *ast.CommentGroup) {
	if !s.Name.IsExported() {
		return
	}
	a.needDoc(s.Name, s.Doc, doc)
	switch t := s.Type.(type) {
	case *ast.StructType:
		a.add("type %s struct", s.Name)
		for _, field := range t.Fields.List {
			a.addField(s.Name, field)
		}
	case *ast.InterfaceType:
		a.add("type %s interface", s.Name)
		for _, method := range t.Methods.List {
			a.addField(s.Name, method)
		}
	default:
		a.add("type %s %s", s.Name, spellType(t))
	}
}

func (a *apiList) addField(owner *ast.Ident, field *ast.Field) {
	tag := ""
	if field.Tag != nil {
		tag = field.Tag.Value
	}
	if len(field.Names) == 0 {
		a.add("type %s embeds %s %s", owner, spellType(field.Type), tag)
	}
	for _, name := range field.Names {
		if name.IsExported() {
			a.add("type %s has %s %s %s", owner, name, spellType(field.Type), tag)
		}
	}
}

func spellType(t ast.Expr) string {
	if function, ok := t.(*ast.FuncType); ok {
		return "func" + signature(function)
	}
	return types.ExprString(t)
}

func signature(function *ast.FuncType) string {
	text := typeList(function.Params)
	if function.TypeParams != nil {
		text = "[" + strings.Trim(typeList(function.TypeParams), "()") + "]" + text
	}
	if function.Results != nil {
		text += " " + typeList(function.Results)
	}
	return text
}

// typeList leaves out the names of parameters, on which no caller depends.
func typeList(fields *ast.FieldList) string {
	var list []string
	for _, field := range fields.List {
		list = append(list, slices.Repeat([]string{spellType(field.Type)}, max(len(field.Names), 1))...)
	}
	return "(" + strings.Join(list, ", ") + ")"
}
