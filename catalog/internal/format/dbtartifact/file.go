// Package dbtartifact reads dbt's manifest.json and catalog.json. It refuses no
// version: it skips keys that it does not know, and a value of an unexpected type spoils only its node.
package dbtartifact

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var lenient = json.JoinOptions(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))

// readFile calls read for each top-level key of a file, which may be gzipped. writer is the command that makes it.
func readFile(path, writer string, read func(key string, in *jsontext.Decoder) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	text, err := textOf(file)
	if err == nil {
		in := jsontext.NewDecoder(text, lenient)
		err = eachMember(in, func(key string) error { return read(key, in) })
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return fmt.Errorf("%s is cut short, as when dbt is still writing it; `%s` writes it again", path, writer)
	case isSyntax:
		return fmt.Errorf("%s is not JSON from byte %d on; `%s` writes it again", path, syntax.ByteOffset, writer)
	case err != nil:
		return fmt.Errorf("%s cannot be read: %w; `%s` writes it again", path, err, writer)
	}
	return nil
}

func textOf(file io.Reader) (io.Reader, error) {
	buffered := bufio.NewReaderSize(file, 1<<18)
	switch start, _ := buffered.Peek(3); string(start) {
	case "\x1f\x8b\x08":
		return gzip.NewReader(buffered)
	case "\ufeff":
		_, err := buffered.Discard(len(start))
		return buffered, err
	}
	return buffered, nil
}

// eachMember calls read, which must consume one value, for each key of an object. Null is an empty object.
func eachMember(in *jsontext.Decoder, read func(key string) error) error {
	start, err := in.ReadToken()
	switch {
	case err != nil, start.Kind() == 'n':
		return err
	case start.Kind() != '{':
		return fmt.Errorf("an object was expected at %q", "/"+strings.TrimPrefix(string(in.StackPointer()), "/"))
	}
	for {
		key, err := in.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		if err := read(key.String()); err != nil {
			return err
		}
	}
}

// decode reads the next value into what it can of out, and names the first field that did not fit.
func decode(in *jsontext.Decoder, out any) (fault string, err error) {
	value, err := in.ReadValue()
	if err != nil {
		return "", err
	}
	misfit, ok := errors.AsType[*json.SemanticError](json.Unmarshal(value, out, lenient))
	if !ok {
		return "", nil
	}
	_ = json.Unmarshal(value, out, lenient, jsonv1.ReportErrorsWithLegacySemantics(true)) // goes on past a misfit
	field := strings.ReplaceAll(strings.TrimPrefix(string(misfit.JSONPointer), "/"), "/", ".")
	if field == "" {
		return "it is not an object", nil
	}
	return fmt.Sprintf("its field %s has a form that driftline does not know", field), nil
}

type metadata struct {
	SchemaURL   string `json:"dbt_schema_version"`
	DBTVersion  string `json:"dbt_version"`
	GeneratedAt string `json:"generated_at"`
	Project     string `json:"project_name"`
	Adapter     string `json:"adapter_type"`
}

var schemaURL = regexp.MustCompile(`/([\w-]+)/v(\d+)\.json$`)

// check refuses another kind of artifact, and returns a note if the version is after the newest that is known.
func (m metadata) check(path, kind string, newest int) (notes []string, err error) {
	parts := schemaURL.FindStringSubmatch(m.SchemaURL)
	switch {
	case parts == nil:
		return nil, fmt.Errorf("%s is not dbt's %s.json: it has no metadata.dbt_schema_version", path, kind)
	case parts[1] != kind:
		return nil, fmt.Errorf("%s is dbt's %s, not its %s.json", path, parts[1], kind)
	}
	if version, _ := strconv.Atoi(parts[2]); version > newest {
		notes = append(notes, fmt.Sprintf("%s has version %d, from dbt %s. The newest that driftline knows is %d, "+
			"so it reads only the fields of that one", path, version, m.DBTVersion, newest))
	}
	return notes, nil
}

func (m metadata) time() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, m.GeneratedAt) // the zero time stands for an unknown one
	return at
}
