package textual

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// CanonicalJSON gives equal documents one text: keys sorted, no spaces, and strings and
// numbers in one spelling. It gives false for text that is not one document, or that repeats a key.
func CanonicalJSON(text string) (string, bool) {
	decoder := jsontext.NewDecoder(strings.NewReader(text))
	canonical, err := readJSONValue(decoder)
	if err != nil {
		return "", false
	}
	_, err = decoder.ReadToken()
	return canonical, errors.Is(err, io.EOF)
}

func readJSONValue(decoder *jsontext.Decoder) (string, error) {
	token, err := decoder.ReadToken()
	if err != nil {
		return "", err
	}
	switch token.Kind() {
	case '"':
		return QuoteJSON(token.String()), nil
	case '0':
		if number, ok := CanonicalNumber(token.String()); ok {
			return number, nil
		}
	case '[':
		items, err := readJSONParts(decoder, ']')
		return "[" + strings.Join(items, ",") + "]", err
	case '{':
		parts, err := readJSONParts(decoder, '}')
		var members []string
		for member := range slices.Chunk(parts, 2) {
			members = append(members, strings.Join(member, ":"))
		}
		slices.Sort(members)
		return "{" + strings.Join(members, ",") + "}", err
	}
	return token.String(), nil
}

// readJSONParts reads an array's items, or an object's names and values in turn.
func readJSONParts(decoder *jsontext.Decoder, end jsontext.Kind) (parts []string, err error) {
	for decoder.PeekKind() != end {
		part, err := readJSONValue(decoder)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	_, err = decoder.ReadToken()
	return parts, err
}

// QuoteJSON spells text as a JSON string.
func QuoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // fails only for invalid UTF-8, which no engine's text holds
	return string(quoted)
}
