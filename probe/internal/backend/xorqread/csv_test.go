package xorqread

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"driftline/model"
)

func TestCSVInfersAsPandasDoes(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"integers", "a,b,c\n+1, 7,007\n-2,8 ,\"9\"\n", "a int64, b int64, c int64"},
		{"a gap makes a float", "a,b\n1,1\n,NA\n", "a float64, b float64"},
		{"unsigned", "a,b,c,d\n18446744073709551615,18446744073709551615,18446744073709551615,18446744073709551616\n" +
			"1,,-1,1\n", "a uint64, b string, c string, d string"},
		{"floats", "a,b,c,d\n.5,5.,1e3,-Infinity\n", "a float64, b float64, c float64, d float64"},
		{"not floats", "a,b,c,d\n1e400,0x1,1_000,2024-01-02\n", "a string, b string, c string, d string"},
		{"booleans", "a,b\ntRue, true\n,false\n", "a boolean, b string"},
		{"no values", "a,b\n,null\n", "a float64, b float64"},
		{"no rows", "a,b\n", "a null, b null"},
		{"names", "\ufeffa,a,,a.1,a\r\n \r\n1,2,3,4,5\r", "a int64, a.2 int64, Unnamed: 2 int64, a.1 int64, a.3 int64"},
		{"a long first row is indexed", "a\nx,1\ny,2\n", "a int64"},
		{"stray quotes", "a,b\n5\"3,\"1\"2\n", "a string, b int64"},
		{"only the sample counts", "a\n" + strings.Repeat("1\n", sampleRows) + "x,\"\n", "a int64"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, err := CSV(strings.NewReader(c.text), nil, nil)
			if err != nil || got.String() != c.want {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		})
	}
}

func TestCSVNamesTheCauseOfAFailure(t *testing.T) {
	for text, want := range map[string]string{
		"\n\n":                "empty",
		"a\n1\n2,3\n":         "line 3 has 2 fields",
		"a\n\"x\ny\"\n\"open": "opens on line 4",
		"a\ncaf\xe9\n":        "line 2 is not UTF-8",
	} {
		if _, err := CSV(strings.NewReader(text), nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestCSVHonoursRecordedOptions(t *testing.T) {
	options := map[string]any{"sep": ";", "quotechar": "'", "skiprows": int64(2), "header": false, "names": []any{"id"}}
	got, err := CSV(strings.NewReader("title\n\n1;'a;b'\n"), options, nil)
	if want := "id int64, 1 string"; err != nil || got.String() != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestCSVKeepsADeclaredTypeWhileValuesFit(t *testing.T) {
	for _, c := range []struct{ declared, fits, breaks, becomes string }{
		{"int8", "-128", "128", "int64"},
		{"uint16", "+7", "-7", "int64"},
		{"!int32", "1", "NA", "float64"},
		{"float32", "1", "x", "string"},
		{"decimal(4, 2)", "-012.500", "1.234", "float64"},
		{"date", "2024-02-29", "2023-02-29", "string"},
		{"timestamp('UTC', 6)", "2024-01-02T03:04:05.5Z", "soon", "string"},
		{"boolean", "1", "2", "int64"},
	} {
		declared, err := model.ParseType(c.declared)
		if err != nil {
			t.Fatal(err)
		}
		for cell, want := range map[string]string{c.fits: c.declared, c.breaks: c.becomes} {
			got, err := CSV(strings.NewReader("a\n"+cell+"\n"), nil, model.Schema{{Name: "a", Type: declared}})
			if err != nil || got.String() != "a "+want {
				t.Errorf("%s as %s: got %s, %v; want %s", cell, c.declared, got, err, want)
			}
		}
	}
}

func TestCSVAgreesWithXorqOnRandomFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	values := []string{
		"1", "-1", "+0", " 7", "7 ", "007", "1.5", ".5", "5.", ".", "1e3", "1e", "1E-2 ", "1e400", "inf", "+Infinity",
		" inf", "nan", "NAN", "NA", " NA",
		"", " ", `""`, `"3"`, `"a,b"`, `"1"2`, `x"y`, "true", "FALSE", "tRuE", "x", "0x1", "1_0", "2024-01-02", "None",
		"-",
		"9223372036854775807", "9223372036854775808", "-9223372036854775809", "18446744073709551616",
	}
	dir := t.TempDir()
	var paths []string
	for i := range 1500 {
		var lines []string
		for line := range 1 + random.IntN(4) {
			cells := make([]string, 2+random.IntN(12)/11-random.IntN(12)/11)
			for i := range cells {
				cells[i] = pick(values...)
				if line == 0 {
					cells[i] = pick("a", "a", "a.1", "", "Unnamed: 1", `"b c"`)
				}
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		paths = append(paths, filepath.Join(dir, strconv.Itoa(i)+".csv"))
		if err := os.WriteFile(paths[i], []byte(strings.Join(lines, pick("\n", "\r\n", "\n\n"))+pick("", "\n")),
			0o600); err != nil {
			t.Fatal(err)
		}
	}
	for i, want := range inferredByXorq(t, "infer_csv_schema_pandas", paths) {
		text, _ := os.ReadFile(paths[i])
		if got := spelled(CSV(bytes.NewReader(text), nil, nil)); got != want {
			t.Errorf("%q: got %s, xorq has %s", text, got, want)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add("a,a,\n1,\"x\"\"\",\r\n")
	f.Fuzz(func(t *testing.T, text string) {
		schema, _ := CSV(strings.NewReader(text), nil, nil)
		if !schema.WithDistinctNames().Equal(schema) {
			t.Errorf("names repeat in %s", schema)
		}
	})
}

func spelled(schema model.Schema, err error) string {
	if err != nil {
		return "error"
	}
	return schema.String()
}

// inferredByXorq calls one of the real xorq's inference functions on each path.
func inferredByXorq(t *testing.T, function string, paths []string) []string {
	const script = `
import json, sys
from xorq.common.utils import defer_utils
def spelled(path):
    try:
        return ", ".join(f"{n} {t}" for n, t in getattr(defer_utils, sys.argv[1])(path).items())
    except Exception:
        return "error"
print(json.dumps([spelled(path) for path in sys.argv[2:]]))`
	python := filepath.Join(filepath.Dir(requiredVariable(t, "DRIFTLINE_TEST_XORQ")), "python")
	out, err := exec.CommandContext(t.Context(), python, append([]string{"-c", script, function}, paths...)...).Output()
	var schemas []string
	if err == nil {
		err = json.Unmarshal(out, &schemas)
	}
	if err != nil || len(schemas) != len(paths) {
		t.Fatalf("xorq gave %d schemas for %d files: %v", len(schemas), len(paths), err)
	}
	return schemas
}

func requiredVariable(t *testing.T, name string) string {
	value := os.Getenv(name)
	if value == "" && os.Getenv("CI") != "" {
		t.Fatal(name + " must be set in CI")
	} else if value == "" {
		t.Skip(name + " is not set")
	}
	return value
}
