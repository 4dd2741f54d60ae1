// Package yamldoc is the one place where YAML text is parsed: a single document,
// within limits, with errors that give the line and quote nothing. Packages
// yaml11 and yamltree are two views of the result.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An Error is a fault in the YAML itself. It quotes nothing from the document,
// where any word may be a password.
type Error struct {
	Line, Column int
	Problem      string
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.Problem
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Problem)
}

// ErrorAt returns an [*Error] at a node.
func ErrorAt(node *yaml.Node, format string, args ...any) error {
	return &Error{node.Line, node.Column, fmt.Sprintf(format, args...)}
}

// Parse returns the one document in data, which has no content if data is empty. An error is an [*Error].
func Parse(data []byte, limits Limits) (*yaml.Node, error) {
	node, err := document(data)
	if _, located := errors.AsType[*Error](err); located {
		return nil, err
	}
	if err != nil {
		return nil, locate(data, err)
	}
	m := meter{Limits: limits}
	for _, root := range node.Content {
		if err := m.measure(root, false); err != nil {
			return nil, err
		}
	}
	return node, nil
}

func document(data []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var first, second yaml.Node
	for _, node := range []*yaml.Node{&first, &second} {
		if err := decoder.Decode(node); errors.Is(err, io.EOF) {
			return &first, nil
		} else if err != nil {
			return nil, err
		}
	}
	return nil, &Error{second.Line, second.Column, "a second document starts here, and the file must hold one"}
}

// largestSearched bounds the documents that locate parses again and again.
const largestSearched = 1 << 20

// locate finds the line of a syntax error. The parser gives only a line at or
// before it, so this looks for the shortest run of lines that fails in the same way.
func locate(data []byte, err error) *Error {
	from, problem := splitError(err)
	if len(data) > largestSearched {
		return &Error{from, 1, withAdvice(problem)}
	}
	lines := bytes.SplitAfter(bytes.TrimRight(data, "\r\n"), []byte("\n"))
	from = min(max(from, 1), len(lines))
	line := from + sort.Search(len(lines)-from, func(i int) bool {
		_, err := document(bytes.Join(lines[:from+i], nil))
		if err == nil {
			return false
		}
		_, again := splitError(err)
		return withAdvice(again) == withAdvice(problem)
	})
	indent := len(lines[line-1]) - len(bytes.TrimLeft(lines[line-1], " "))
	return &Error{line, indent + 1, withAdvice(problem)}
}

func splitError(err error) (line int, problem string) {
	m := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(m[1])
	return line, m[2]
}

// withAdvice adds what to try to a message of the YAML library, and drops what it may quote of a secret.
func withAdvice(problem string) string {
	switch {
	case strings.Contains(problem, "unknown anchor"): // its name may be a password that starts with *
		return "an alias names no anchor; quote text that starts with *"
	case strings.Contains(problem, "UTF-8"), strings.Contains(problem, "Unicode character"):
		return "the text is not UTF-8; save the file as UTF-8"
	case strings.Contains(problem, "cannot start any token"):
		return problem + "; indent with spaces, not tabs, and quote text that starts with @, % or `"
	case strings.Contains(problem, "unknown escape"):
		return problem + "; put text that holds a backslash in single quotes"
	case strings.Contains(problem, "expected ',' or"):
		return problem + "; close the bracket, and inside brackets quote text that holds ${NAME}"
	}
	return problem
}
