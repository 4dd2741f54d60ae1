package catalog

import (
	"fmt"
	"os"
	"sync"
)

// dbtArtifacts keeps the files that were read, so that a recheck parses only what dbt has written since.
type dbtArtifacts struct{ byPath sync.Map }

type artifact struct {
	sync.Mutex
	stamp   string
	content any
}

func readArtifact[T any](kept *dbtArtifacts, path string, read func(string) (*T, error)) (*T, error) {
	info, err := os.Stat(path)
	if err != nil || kept == nil {
		return read(path)
	}
	found, _ := kept.byPath.LoadOrStore(path, &artifact{})
	a := found.(*artifact)
	a.Lock()
	defer a.Unlock()
	stamp := fmt.Sprint(info.Size(), info.ModTime())
	if content, ok := a.content.(*T); ok && a.stamp == stamp {
		return content, nil
	}
	content, err := read(path)
	if err == nil {
		a.stamp, a.content = stamp, content
	}
	return content, err
}
