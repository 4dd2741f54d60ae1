package xorq

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"driftline/model"
)

const (
	soundExpr = `
definitions:
  nodes:
    "@databasetable_1": {op: DatabaseTable, table: orders, profile: p, namespace: {catalog: ~, database: ~}, schema_ref: s}
  schemas:
    s: {id: {op: DataType, type: Int64, nullable: false}, node_ref: {op: DataType, type: String, nullable: true}}
expression: {node_ref: "@databasetable_1"}
`
	soundProfiles = `p: {con_name: postgres, kwargs_tuple: {host: db, password: hunter2}}`
)

func archiveOf(expr, profiles string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for _, name := range append([]string{"demo.whl"}, requiredMembers...) {
		member, _ := w.Create("abc/" + name)
		_, _ = member.Write([]byte(map[string]string{exprFile: expr, profilesFile: profiles}[name]))
	}
	_ = w.Close()
	return archive.Bytes()
}

func writeFiles(t *testing.T, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func openCatalog(t *testing.T, files map[string]string) *Catalog {
	c, err := Open(writeFiles(t, files))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestABadArchiveSpoilsOnlyItsEntry(t *testing.T) {
	sound := archiveOf(soundExpr, soundProfiles)
	flipped := bytes.Clone(sound)
	flipped[bytes.Index(flipped, []byte("abc/expr.yaml"))+40] ^= 0xff
	laughs := []string{"a0: &a0 [x, x, x, x, x, x, x, x, x, x]"}
	for i := range 12 {
		laughs = append(laughs, fmt.Sprintf("a%d: &a%d [%s]", i+1, i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10)))
	}
	edited := func(old, replacement string) []byte {
		return archiveOf(strings.Replace(soundExpr, old, replacement, 1), soundProfiles)
	}
	for name, bad := range map[string]struct {
		archive []byte
		cause   string
	}{
		"empty":           {nil, "BadZipFile: File is not a zip file"},
		"truncated":       {sound[:len(sound)/2], "BadZipFile"},
		"flipped bit":     {flipped, "expr.yaml is damaged"},
		"no wheel":        {bytes.ReplaceAll(sound, []byte(".whl"), []byte(".txt")), "lacks a wheel"},
		"oversized":       {archiveOf(strings.Repeat(" ", 17<<20), ""), "limit of 16 MiB"},
		"deep nesting":    {archiveOf("a: "+strings.Repeat("[", 5000)+strings.Repeat("]", 5000), ""), "more than 2000 deep"},
		"alias bomb":      {archiveOf(strings.Join(laughs, "\n"), ""), "aliases"},
		"alias cycle":     {archiveOf("a: &a [*a]", ""), "cycle"},
		"unknown type":    {edited("Int64", "Quaternion"), `column "id": its type "Quaternion"`},
		"dangling node":   {edited(`{node_ref: "@databasetable_1"}`, `{node_ref: "@gone"}`), `node_ref "@gone"`},
		"dangling schema": {edited("schema_ref: s", "schema_ref: gone"), `schema_ref "gone"`},
		"type holds itself": {edited("  schemas:\n    s: {", "  dtypes: {d: {type: Array, value_type: {dtype_ref: "+
			"d}}}\n  schemas:\n    s: {loop: {dtype_ref: d}, "), "holds itself"},
		"broken profiles": {archiveOf(soundExpr, "p: {password: hunter2"), "profiles.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			c := openCatalog(t, map[string]string{
				IndexFile: "entries: [bad, good]\naliases: []", "entries/bad.zip": string(bad.archive),
				"entries/good.zip": string(sound),
			})
			fault := c.Entry("bad").Fault
			if fault == nil || fault.Verdict != model.Unreadable || !strings.Contains(fault.Error(), bad.cause) ||
				strings.Contains(fault.Error(), "hunter2") {
				t.Errorf("fault is %v, want unreadable because of %q", fault, bad.cause)
			}
			if good := c.Entry("good"); good.Fault != nil ||
				good.Recordings[0].Schema.String() != "id !int64, node_ref string" {
				t.Errorf("the sound entry is %+v", good)
			}
		})
	}
}

func TestAnAliasThatLostItsLinkSaysSo(t *testing.T) {
	c := openCatalog(t, map[string]string{
		IndexFile:            "entries: [abc]\naliases: [orders]",
		"aliases/orders.zip": "../entries/abc.zip",
	})
	if fault := c.Entry("orders").Fault; fault == nil || !strings.Contains(fault.Message, "with its links") {
		t.Errorf("got %v", fault)
	}
}

func TestABrokenAliasSpoilsOnlyItself(t *testing.T) {
	c := openCatalog(t, map[string]string{
		IndexFile:            "entries: [000123]\naliases: [lost]",
		"entries/000123.zip": string(archiveOf(soundExpr, soundProfiles)),
	})
	if got := fmt.Sprint(c.Names()); got != "[000123 lost]" {
		t.Errorf("names are %s", got)
	}
	if c.Entry("lost").Fault == nil || c.Entry("000123").Fault != nil {
		t.Errorf("faults are %v and %v", c.Entry("lost").Fault, c.Entry("000123").Fault)
	}
}

func TestAPointerStoreIsReadInPlace(t *testing.T) {
	archive := archiveOf(soundExpr, soundProfiles)
	digest := fmt.Sprintf("%x", sha256.Sum256(archive))
	files := map[string]string{
		IndexFile: "entries: [abc]\naliases: []", storeFile: "type: directory\ndirectory: store\ncatalog_id: id",
		"entries/abc.pointer": fmt.Sprintf("xorq-pointer v1\nsha256 %s\nsize %d\n", digest, len(archive)),
	}
	stored := filepath.Join("store", "id", digest[:2], digest[2:4], digest+".zip")
	files[stored] = string(archive)
	c := openCatalog(t, files)
	if entry := c.Entry("abc"); len(entry.Recordings) != 1 {
		t.Errorf("entry is %+v", entry)
	}
	if _, err := os.Stat(filepath.Join(c.dir, "entries", "abc.zip")); err == nil {
		t.Error("the archive was copied into the catalog")
	}
	files[stored] = strings.Repeat("x", len(archive))
	if fault := openCatalog(t, files).Entry("abc").Fault; fault == nil || fault.Class != "ContentIntegrityError" {
		t.Errorf("other bytes give %v", fault)
	}
}

func TestAnUnsetVariableMakesItsSourceUnreachable(t *testing.T) {
	archive := archiveOf(soundExpr, `p: {con_name: postgres, kwargs_tuple: {password: "${DRIFTLINE_NEVER_SET}"}}`)
	entry, err := readArchive(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	if fault := entry.Recordings[0].Fault; fault.Verdict != model.Unreachable ||
		fault.Error() != "KeyError: 'DRIFTLINE_NEVER_SET'" {
		t.Errorf("fault is %+v", fault)
	}
}

// FuzzEntry holds that no content of an archive crashes the reader or leaves a source without a name.
func FuzzEntry(f *testing.F) {
	f.Add(soundExpr, soundProfiles)
	f.Add(`{definitions: {nodes: {"@r": {op: Read, method_name: read_csv, profile: p, schema_ref: s, read_kwargs: [[hash_path, a.csv], [sep, ";"], [header, 1]]},
  "@j": {op: JoinChain, first: {node_ref: "@r"}, rest: [{table: {op: SelfReference, args: [{node_ref: "@j"}]}}], values: {a: {op: Field, name: a, relation: {node_ref: "@r"}}}}},
  schemas: {s: {a: {type: Struct, fields: {b: {type: Map, key_type: {type: Decimal, precision: 3}, value_type: {type: Interval}}}}}}}, expression: {node_ref: "@j"}}`,
		`p: {con_name: sqlite, kwargs_tuple: [[database, "file:a"], [uri, true], [attached, [[b, c]]], [type_map, {x: int}]]}`)
	f.Fuzz(func(t *testing.T, expr, profiles string) {
		archive := archiveOf(expr, profiles)
		entry, _ := readArchive(bytes.NewReader(archive), int64(len(archive)))
		for _, recording := range entry.Recordings {
			if recording.Name == "" {
				t.Errorf("%+v has no name", recording)
			}
		}
	})
}

// FuzzArchive holds that damaged bytes give an error or the entry as it was, never another one.
func FuzzArchive(f *testing.F) {
	f.Add(archiveOf(soundExpr, soundProfiles))
	f.Fuzz(func(t *testing.T, archive []byte) {
		entry, err := readArchive(bytes.NewReader(archive), int64(len(archive)))
		if err == nil &&
			(len(entry.Recordings) != 1 || entry.Recordings[0].Schema.String() != "id !int64, node_ref string") {
			t.Errorf("damaged bytes read as %+v", entry)
		}
	})
}
