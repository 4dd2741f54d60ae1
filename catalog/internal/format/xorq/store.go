package xorq

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"

	"driftline/catalog/internal/syntax/yamltree"
)

const storeFile = "content_store.yaml"

var pointerText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^xorq-pointer v1\s+sha256 ([0-9a-f]{64})\s+size (\d+)\s*$`)
})

// archivePath finds an entry's bytes without fetching or copying them. With an
// error, the path is where they were expected.
func (c *Catalog) archivePath(hash string) (string, error) {
	path := filepath.Join(c.dir, "entries", hash+".zip")
	if filepath.Base(hash) != hash {
		return path, fmt.Errorf("%s lists %q, which is no entry's name", IndexFile, hash)
	}
	_, absent := os.Stat(path)
	if absent == nil {
		return path, nil
	}
	if _, err := os.Readlink(path); err == nil {
		return path, defect("FileNotFoundError",
			"%s is a link to content that is not here; fetch it with `git annex get`", path)
	}
	pointer := filepath.Join(c.dir, "entries", hash+".pointer")
	if _, err := os.Stat(pointer); err != nil {
		return path, absent
	}
	stored, err := c.followPointer(pointer)
	if err != nil {
		return pointer, err
	}
	return stored, nil
}

// followPointer looks in a directory store, then in xorq's cache of downloads.
func (c *Catalog) followPointer(pointer string) (string, error) {
	text, err := yamltree.ReadFile(pointer)
	if err != nil {
		return "", fmt.Errorf("%s: %w", pointer, err)
	}
	fields := pointerText().FindStringSubmatch(string(text))
	if fields == nil {
		return "", fmt.Errorf("%s is not a version 1 pointer with a sha256 and a size", pointer)
	}
	digest, size := fields[1], fields[2]
	store, err := yamltree.Load(filepath.Join(c.dir, storeFile))
	if err != nil {
		return "", fmt.Errorf("%s: %w", storeFile, err)
	}

	key := filepath.Join(store.Get("catalog_id").Text(), digest[:2], digest[2:4], digest+".zip")
	var places []string
	missing := defect("FileNotFoundError", "the entry is in a content store of type %q and not in the local cache; "+
		"fetch it once with xorq", store.Get("type").Text())
	if store.Get("type").Text() == "directory" {
		root := store.Get("directory").Text()
		if !filepath.IsAbs(root) {
			// Not Join: ".." must leave the real folder, even if c.dir is a link.
			root = c.dir + string(filepath.Separator) + root
		}
		places = append(places, root+string(filepath.Separator)+key)
		missing = defect("FileNotFoundError", "the content store has no %s", filepath.Clean(places[0]))
	}
	if home, err := os.UserHomeDir(); err == nil {
		places = append(places, filepath.Join(home, ".cache", "xorq", "content", key))
	}
	for _, path := range places {
		if info, err := os.Stat(path); err == nil {
			if strconv.FormatInt(info.Size(), 10) != size {
				return "", defect("ContentIntegrityError",
					"%s has %d bytes, and its pointer says %s", path, info.Size(), size)
			}
			return path, verifyDigest(path, digest)
		}
	}
	return "", missing
}

func verifyDigest(path, want string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	digest := sha256.New()
	if _, err := io.Copy(digest, file); err != nil {
		return err
	}
	if hex.EncodeToString(digest.Sum(nil)) != want {
		return defect("ContentIntegrityError", "%s does not have the sha256 that its pointer names", path)
	}
	return nil
}
