package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport lists, for each top-level package, the others that it may use.
var mayImport = map[string][]string{
	"main.go": {"ui"},
	"ui":      {"catalog", "probe", "model", "themes"},
	"catalog": {"model"},
	"probe":   {"model"},
	"themes":  {},
	"model":   {},
}

func TestImportsRunOneWay(t *testing.T) {
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		top, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		if mayImport[top] == nil {
			t.Errorf("%s is outside the top-level packages", path)
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); !allowedImport(top, imported) {
				t.Errorf("%s must not import %s", path, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func allowedImport(top, imported string) bool {
	if own, ok := strings.CutPrefix(imported, "driftline/"); ok {
		other, _, _ := strings.Cut(own, "/")
		return other == top || slices.Contains(mayImport[top], other)
	}
	if strings.HasPrefix(imported, "charm.land/") || strings.HasPrefix(imported, "github.com/charmbracelet/") {
		return top == "ui" || top == "themes"
	}
	doesIO := slices.Contains([]string{"os", "os/exec", "net/http", "database/sql", "syscall"}, imported)
	return top != "model" || !doesIO
}
