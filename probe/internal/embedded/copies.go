package embedded

import "sync"

// A sharedCopy is locked while it is fetched.
type sharedCopy struct {
	sync.Mutex
	path string
}

// CopyOf returns the path of a file that never changes. Of all who ask under one key,
// only the first fetches it, to the scratch path that it is given. A failure is not kept.
func (e *Engine) CopyOf(key string, fetch func(scratch string) (path string, _ error)) (string, error) {
	stored, _ := e.copies.LoadOrStore(key, new(sharedCopy))
	shared := stored.(*sharedCopy)
	shared.Lock()
	defer shared.Unlock()
	if shared.path == "" {
		path, err := fetch(e.TempPath(""))
		if err != nil {
			return "", err
		}
		shared.path = path
	}
	return shared.path, nil
}
