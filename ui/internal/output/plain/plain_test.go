package plain

import "testing"

func TestEscapedTextIsNoCommandOfACIRunner(t *testing.T) {
	for text, want := range map[string]string{
		"::error::x":             `\x3a:error::x`,
		"  ::notice file=a::x":   `  \x3a:notice file=a::x`,
		"::stop-commands:":       `\x3a:stop-commands:`,
		"a\n::error::x":          `a\n::error::x`,
		"\t::error::x":           `\t::error::x`,
		"a ##[error]x ###vso[a]": `a #\x23[error]x ##\x23vso[a]`,
		"::1":                    "::1",
		"::ffff:10.0.0.1":        "::ffff:10.0.0.1",
		"fee::text":              "fee::text",
	} {
		if got := Escape(text); got != want {
			t.Errorf("%q is shown as %s, want %s", text, got, want)
		}
	}
}
