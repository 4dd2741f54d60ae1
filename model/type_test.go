package model

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTypesSpellAsTheyParse(t *testing.T) {
	for _, text := range []string{
		"int64", "!string", "string(50)", "string(5, 'char')", "decimal", "decimal(5)", "decimal(5, 0)",
		"decimal(3, -2)",
		"timestamp", "timestamp(0)", "timestamp('UTC', 6)", "interval('ms')", "!array<!int8>", "array(3)<int8>",
		"map<!string, float64>", "struct<a: int32, b c: !string>", "struct<>", "geospatial:geography;4326",
		"unknown('it''s')",
	} {
		if parsed, err := ParseType(text); err != nil || parsed.String() != text {
			t.Errorf("%s became %s, %v", text, parsed, err)
		}
	}
}

func TestParseTypeNamesTheFault(t *testing.T) {
	for text, want := range map[string]string{
		"strng":                        `did you mean "string"`,
		"int8(3)":                      "does not take 3",
		"array":                        "needs the types it holds",
		"array<int8":                   "not closed",
		"int8>":                        "text after the type",
		"timestamp('UTC":               "quote is not closed",
		strings.Repeat("array<", 1000): "nests deeper",
	} {
		if _, err := ParseType(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s: got %v, want %q", text, err, want)
		}
	}
}

func TestAnyFieldNameSurvivesStorage(t *testing.T) {
	names := rapid.StringOf(rapid.RuneFrom([]rune("a :,<>'()!\n表")))
	rapid.Check(t, func(t *rapid.T) {
		inner := Type{Kind: Unknown, Name: names.Draw(t, "native")}
		want := Type{
			Kind: Struct,
			Fields: Schema{
				{Name: names.Draw(t, "first"), Type: inner},
				{Name: names.Draw(t, "second"), Type: Type{Kind: Date}},
			},
		}
		text, _ := want.MarshalText()
		if got, err := ParseType(string(text)); err != nil || !got.Equal(want) {
			t.Fatalf("%s became %s, %v", text, got, err)
		}
	})
}

func FuzzParseType(f *testing.F) {
	f.Add("!map<string(3, 'char'), struct<'a:': timestamp('UTC', 6), b: array<decimal(5, 2)>>>")
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := ParseType(text)
		if err != nil {
			return
		}
		stored, _ := parsed.MarshalText()
		if again, err := ParseType(string(stored)); err != nil || !again.Equal(parsed) {
			t.Errorf("%q is stored as %q, which reads as %s, %v", text, stored, again, err)
		}
	})
}
