package textual

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// ReadHexBytes reads bytes as Postgres exports them, as in \x00ff.
func ReadHexBytes(text string) ([]byte, bool) {
	digits, hasPrefix := strings.CutPrefix(text, `\x`)
	if !hasPrefix {
		return nil, false
	}
	decoded, err := hex.DecodeString(digits)
	return decoded, err == nil
}

// ReadEscapedBytes reads bytes as DuckDB spells them, as in a\x00\xFF. It gives false
// for text that DuckDB would not have written, such as an escape for a letter.
func ReadEscapedBytes(text string) ([]byte, bool) {
	isPlain := func(b byte) bool { return b >= ' ' && b <= '~' && b != '\\' && b != '\'' && b != '"' }
	decoded := make([]byte, 0, len(text))
	for text != "" {
		if isPlain(text[0]) {
			decoded, text = append(decoded, text[0]), text[1:]
			continue
		}
		escape := text[:min(len(text), len(`\x00`))]
		one, ok := ReadHexBytes(escape)
		if !ok || len(one) != 1 || isPlain(one[0]) || strings.ContainsAny(escape, "abcdef") {
			return nil, false
		}
		decoded, text = append(decoded, one[0]), text[len(escape):]
	}
	return decoded, true
}

// CanonicalUUID spells a UUID in lower case with hyphens. It reads any case, in braces or not, with hyphens or none.
func CanonicalUUID(text string) (string, bool) {
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") {
		text = text[1 : len(text)-1]
	}
	if len(text) == 36 && text[8] == '-' && text[13] == '-' && text[18] == '-' && text[23] == '-' {
		text = strings.ReplaceAll(text, "-", "")
	}
	id, err := hex.DecodeString(text)
	if err != nil || len(id) != 16 {
		return "", false
	}
	return SpellUUID([16]byte(id)), true
}

// SpellUUID spells 128 bits as [CanonicalUUID] does.
func SpellUUID(id [16]byte) string {
	return fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}
