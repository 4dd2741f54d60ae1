package dbtprofile

import (
	"cmp"
	"errors"
	"fmt"

	"driftline/catalog/internal/syntax/yaml11"
	"driftline/model/redact"
)

// settings is one mapping of a file. A value is rendered when it is asked for, so one that driftline has no use
// for cannot fail.
type settings struct {
	file   string
	values yaml11.Map
	*reading
}

// A reading is shared by a mapping and those inside it.
type reading struct {
	// hidden maps the value of each secret variable that was read to its reference.
	hidden map[string]string
	// err is the first fault.
	err error
}

func newSettings(file string, values yaml11.Map) *settings {
	return &settings{file, values, &reading{hidden: map[string]string{}}}
}

// text returns the first of these keys that has a value, or "".
func (s *settings) text(keys ...string) string {
	for _, key := range keys {
		value, _ := s.values.Get(key)
		if text := s.render(key, value); text != "" {
			return text
		}
	}
	return ""
}

// texts returns the items of the list under a key.
func (s *settings) texts(key string) (texts []string) {
	value, _ := s.values.Get(key)
	items, _ := value.Data.(yaml11.List)
	for _, item := range items {
		texts = append(texts, s.render(key, item))
	}
	return texts
}

// unless returns given, or if that is empty the value of key.
func (s *settings) unless(given, key string) (string, error) {
	if given != "" {
		return given, nil
	}
	s.err = nil
	text := s.text(key)
	return text, s.err
}

func (s *settings) render(key string, value yaml11.Value) string {
	switch data := value.Data.(type) {
	case nil:
		return ""
	case yaml11.List, yaml11.Map:
		s.fail(key, "is %s where text belongs", value.Kind())
		return ""
	case string:
		text, err := renderJinja(key, data, s.hidden)
		if errors.Is(err, errNotJinja) && (key == "password" || key == "pass") {
			return data
		}
		if err != nil {
			s.fail(key, "%v", err)
		}
		return text
	}
	return fmt.Sprint(value.Data)
}

// inside returns the settings of a mapping among the values of s.
func (s *settings) inside(value yaml11.Value) *settings {
	values, _ := value.Data.(yaml11.Map)
	return &settings{s.file, values, s.reading}
}

func (s *settings) fail(key, format string, args ...any) {
	place := s.file
	if value, ok := s.values.Get(key); ok {
		place = fmt.Sprintf("%s:%d", s.file, value.Line)
	}
	s.err = cmp.Or(s.err, fmt.Errorf("%s: %s %s", place, key, s.public(fmt.Sprintf(format, args...))))
}

func (s *settings) public(text string) string { return redact.Replace(text, s.hidden) }
