package sourceblock

import (
	"strings"
	"testing"
)

// expandByHand follows the grammar one character at a time.
func expandByHand(text string, variables map[string]string) (string, bool) {
	var out strings.Builder
	for text != "" {
		switch {
		case strings.HasPrefix(text, "$${"):
			out.WriteString("${")
			text = text[3:]
		case strings.HasPrefix(text, "${"):
			inside, rest, closed := strings.Cut(text[2:], "}")
			name, fallback, hasFallback := strings.Cut(inside, ":-")
			const letters, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_", "0123456789"
			isName := name != "" && strings.Trim(name, letters+digits) == "" && !strings.Contains(digits, name[:1])
			value, isSet := variables[name]
			if !closed || !isName || strings.Contains(fallback, "${") || !isSet && !hasFallback {
				return "", false
			}
			if value == "" {
				value = fallback
			}
			out.WriteString(value)
			text = rest
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String(), true
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{
		"a${A}b", "$${A}$$${A}", "${E:-x$}", "${U:-}", "${U}", "${1}", "${A", "${A-x}", "${U:-${A}}", "${A:-a\nb}\xff",
	} {
		f.Add(seed)
	}
	variables := map[string]string{"A": "s3cr${E}t$1", "E": ""}
	env := Env{Lookup: func(name string) (string, bool) { value, ok := variables[name]; return value, ok }}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := env.expand(text)
		if want, ok := expandByHand(text, variables); ok != (err == nil) || ok && got != want {
			t.Errorf("%q gives %q, %v; want %q, %v", text, got, err, want, ok)
		}
		if err != nil && strings.Contains(err.Error(), variables["A"]) {
			t.Errorf("%q: the error shows a value: %v", text, err)
		}
		if back, err := env.expand(literal(text)); err != nil || back != text {
			t.Errorf("%q, escaped, comes back as %q, %v", text, back, err)
		}
	})
}
