// Package recent is the file that lists the sources which were last opened in the explorer.
package recent

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const (
	// File is the list's name in the state folder.
	File    = "recent.json"
	version = 1
	// most is how many sources are kept.
	most = 10
)

type document struct {
	Version int `json:"version"`
	// Sources are locators, the latest first. A path is absolute, and a secret is a ${NAME} reference.
	Sources []string `json:"sources"`
}

// Read returns the list at path, which need not exist.
func Read(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var d document
	err = json.Unmarshal(text, &d)
	switch {
	case d.Version > version:
		return nil, fmt.Errorf("a later driftline wrote version %d of %s", d.Version, path)
	case err != nil || d.Version != version:
		return nil, fmt.Errorf("the list is damaged; to start a new one, delete %s", path)
	}
	return d.Sources, nil
}

// With returns the text of a list in which locator comes first.
func With(sources []string, locator string) []byte {
	others := slices.DeleteFunc(slices.Clone(sources), func(other string) bool { return other == locator })
	sources = append([]string{locator}, others...)
	text, _ := json.MarshalIndent(document{version, sources[:min(len(sources), most)]}, "", "  ") // text always encodes
	return append(text, '\n')
}
