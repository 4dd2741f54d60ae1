package xorq

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"driftline/catalog/internal/syntax/yamltree"
	"driftline/model"
)

const (
	exprFile     = "expr.yaml"
	profilesFile = "profiles.yaml"

	// maxArchiveRead bounds what is read of one archive: its directory and two
	// members. Bundled data is never read, so it may have any size.
	maxArchiveRead = 48 << 20
	// An archive up to this size is read in one system call.
	smallArchive = 64 << 10
)

var (
	requiredMembers = []string{exprFile, profilesFile, "expr_metadata.json", "build_metadata.json", "requirements.txt"}
	errArchiveLimit = fmt.Errorf("the archive's directory and YAML take more than the limit of %d MiB",
		maxArchiveRead>>20)
)

func readEntry(path string) (model.Entry, error) {
	info, err := os.Stat(path)
	if err != nil {
		return model.Entry{}, err
	}
	if !info.Mode().IsRegular() {
		return model.Entry{}, fmt.Errorf("%s is not a regular file", path)
	}
	if info.Size() <= smallArchive {
		data, err := os.ReadFile(path)
		if err != nil {
			return model.Entry{}, err
		}
		return readArchive(bytes.NewReader(data), int64(len(data)))
	}
	file, err := os.Open(path)
	if err != nil {
		return model.Entry{}, err
	}
	defer file.Close()
	return readArchive(&meteredReader{file, maxArchiveRead}, info.Size())
}

func readArchive(r io.ReaderAt, size int64) (model.Entry, error) {
	archive, err := zip.NewReader(r, size)
	switch {
	case errors.Is(err, errArchiveLimit):
		return model.Entry{}, err
	case archive == nil:
		return model.Entry{}, defect("BadZipFile", "File is not a zip file")
	}
	if err := checkMembers(archive.File); err != nil {
		return model.Entry{}, err
	}
	expr, err := parseMember(archive.File, exprFile)
	if err != nil {
		return model.Entry{}, err
	}
	profiles, err := parseMember(archive.File, profilesFile)
	if err != nil {
		return model.Entry{}, err
	}
	return entryOf(expr, profiles)
}

func checkMembers(members []*zip.File) error {
	missing, wheels := slices.Clone(requiredMembers), 0
	for _, member := range members {
		base := path.Base(member.Name)
		missing = slices.DeleteFunc(missing, func(name string) bool { return name == base })
		if strings.HasSuffix(base, ".whl") {
			wheels++
		}
	}
	if wheels == 0 {
		missing = append(missing, "a wheel (*.whl)")
	}
	if len(missing) > 0 {
		return fmt.Errorf("the archive lacks %s; build and add the entry again", strings.Join(missing, ", "))
	}
	return nil
}

// parseMember parses a file of the archive's one top folder, which the first member names.
func parseMember(members []*zip.File, name string) (*node, error) {
	folder, _, _ := strings.Cut(members[0].Name, "/")
	wanted := folder + "/" + name
	at := slices.IndexFunc(members, func(member *zip.File) bool { return member.Name == wanted })
	if at < 0 {
		return nil, fmt.Errorf("the archive has no %s in its top folder", name)
	}
	if members[at].UncompressedSize64 > yamltree.MaxBytes {
		return nil, fmt.Errorf("%s: %w", name, yamltree.ErrTooLarge)
	}
	data, err := unpack(members[at])
	if err != nil {
		return nil, defect("BadZipFile", "%s is damaged: %v", name, err)
	}
	document, err := yamltree.Parse(data)
	if err == nil {
		err = document.RefuseRepeatedKeys()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if !document.IsMap() && !document.IsNull() {
		return nil, fmt.Errorf("%s does not hold a mapping", name)
	}
	return document, nil
}

// unpack relies on package zip to fail once a member outgrows its stated size.
func unpack(member *zip.File) ([]byte, error) {
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	data := bytes.NewBuffer(make([]byte, 0, member.UncompressedSize64+bytes.MinRead))
	_, err = data.ReadFrom(r)
	return data.Bytes(), err
}

type meteredReader struct {
	file io.ReaderAt
	left int
}

func (m *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	m.left -= len(p)
	if m.left < 0 {
		return 0, errArchiveLimit
	}
	return m.file.ReadAt(p, offset)
}
