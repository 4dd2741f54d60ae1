package demo

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// writeXorqCatalog writes entries in xorq's format, since only those can be
// unchecked or bundled. The one with no expression is left damaged.
func writeXorqCatalog(dir, database string) error {
	aliases := []string{"revenue", "ledger", "regions", "feed"}
	var hashes []string
	errs := []error{
		os.MkdirAll(filepath.Join(dir, "entries"), 0o777), os.MkdirAll(filepath.Join(dir, "aliases"), 0o777),
	}
	for _, alias := range aliases {
		hash := fmt.Sprintf("%.6x", sha256.Sum256([]byte(alias)))
		archive := []byte("an upload that was cut short")
		if expression, err := content.ReadFile("xorq/" + alias + ".yaml"); err == nil {
			archive = xorqArchive(hash, expression, database)
		}
		hashes = append(hashes, hash)
		errs = append(errs,
			os.WriteFile(filepath.Join(dir, "entries", hash+".zip"), archive, 0o666),
			os.Symlink("../entries/"+hash+".zip", filepath.Join(dir, "aliases", alias+".zip")))
	}
	index := fmt.Sprintf("entries: [%s]\naliases: [%s]\n", strings.Join(hashes, ", "), strings.Join(aliases, ", "))
	return errors.Join(append(errs, os.WriteFile(filepath.Join(dir, "catalog.yaml"), []byte(index), 0o666))...)
}

func xorqArchive(hash string, expression []byte, database string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	add := func(name string, data []byte) { // writing to memory cannot fail
		member, _ := w.Create(hash + "/" + name)
		_, _ = member.Write(data)
	}
	add("expr.yaml", expression)
	add("profiles.yaml", fmt.Appendf(nil, "shop: {con_name: sqlite, kwargs_tuple: {database: %q}}\n", database))
	for _, required := range []string{"expr_metadata.json", "build_metadata.json", "requirements.txt", "demo.whl"} {
		add(required, nil)
	}
	_ = w.Close()
	return archive.Bytes()
}
