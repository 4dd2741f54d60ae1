package canon

import (
	"encoding/hex"
	"math/big"
	"strings"

	"driftline/model"
	"driftline/model/compare"
	"driftline/probe/internal/rows/textual"
)

// byMeaning converts two scalars by what they mean. It gives false for types that have only one spelling.
func (c *compiler) byMeaning(source, target model.Type) (s, t Converter, ok bool) {
	either := func(kind model.Kind) bool { return source.Kind == kind || target.Kind == kind }
	switch {
	case isText(source) && isText(target):
		s = c.texts(source, target)
		t = s
	case isText(source):
		s, t = c.textAndTyped(compare.Source, source, target)
	case isText(target):
		t, s = c.textAndTyped(compare.Target, target, source)
	case either(model.Time) && either(model.Interval):
		s, t = storedLength(source), storedLength(target)
	case source.Name == compare.HoldsBits && target.Kind == model.Binary:
		s, t = digits, bitsOfBytes
	case source.Kind == model.Binary && target.Name == compare.HoldsBits:
		s, t = bitsOfBytes, digits
	case source.Kind == target.Kind || !source.Kind.IsNumeric() || !target.Kind.IsNumeric():
	case source.Kind == model.Float32:
		s, t = c.number(compare.Source, source, true), c.widerThanFloat32(compare.Target, target)
	case target.Kind == model.Float32:
		s, t = c.widerThanFloat32(compare.Source, source), c.number(compare.Target, target, true)
	}
	return s, t, s != nil
}

// texts converts both sides as what either is declared to hold.
func (c *compiler) texts(source, target model.Type) Converter {
	either := func(kind model.Kind) bool { return source.Kind == kind || target.Kind == kind }
	holds := func(name string) bool { return source.Name == name || target.Name == name }
	switch {
	case either(model.JSON), either(model.JSONB):
		return func(text string) (string, Outcome) { return exactIf(textual.CanonicalJSON(text)) }
	case either(model.UUID):
		return uuid
	case either(model.Interval), holds(compare.HoldsSpans):
		return writtenLength(model.Type{})
	case holds(compare.HoldsInstants):
		return instants(location(c.meaning.Zone), c.meaning.Notation, false)
	case holds(compare.HoldsPadding):
		return unpad
	}
	return keep
}

func uuid(text string) (string, Outcome) { return exactIf(textual.CanonicalUUID(text)) }

func unpad(text string) (string, Outcome) { return strings.TrimRight(text, " "), Exact }

// textAndTyped converts text, which is on the given side, as a spelling of the other side's type.
func (c *compiler) textAndTyped(side compare.Side, text, typed model.Type) (forText, forTyped Converter) {
	switch kind := typed.Kind; {
	case kind.IsNumeric():
		forText, forTyped = c.textAndNumber(side, text, typed)
	case kind == model.Boolean:
		forText, forTyped = writtenBoolean, keep
	case kind == model.Binary && text.Kind == model.UUID:
		forText, forTyped = uuid, uuidBytes
	case kind == model.Binary:
		forText, forTyped = writtenBytes(c.meaning.Notation), storedBytes
	case isInstant(typed):
		forText = instants(zoneFor(c.meaning, typed), c.meaning.Notation, typed.Zone != "")
		forTyped = instants(nil, "", typed.Zone != "")
	default:
		forText, forTyped = writtenLength(typed), storedLength(typed)
	}
	if text.Name == compare.HoldsPadding {
		forText = Converter(unpad).then(forText)
	}
	return forText, forTyped
}

func writtenBoolean(text string) (string, Outcome) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "1":
		return "true", Exact
	case "false", "f", "no", "n", "0":
		return "false", Exact
	}
	return "", Failed
}

// uuidBytes converts the 16 bytes of a UUID, or the bytes of its text.
func uuidBytes(text string) (string, Outcome) {
	decoded, _ := textual.ReadEscapedBytes(text)
	if len(decoded) == 16 {
		return textual.SpellUUID([16]byte(decoded)), Exact
	}
	return uuid(string(decoded))
}

// writtenBytes reads an engine's spelling of bytes. Any other text stands for its UTF-8.
func writtenBytes(notation compare.Notation) Converter {
	return func(text string) (string, Outcome) {
		decoded, ok := textual.ReadHexBytes(text)
		if !ok || notation == compare.ByteEscapes {
			decoded, ok = textual.ReadEscapedBytes(text)
		}
		if !ok {
			return textBytes(text)
		}
		return hex.EncodeToString(decoded), Exact
	}
}

// bitsOfBytes gives the number of which bytes are the bits, highest first.
func bitsOfBytes(text string) (string, Outcome) {
	decoded, ok := textual.ReadEscapedBytes(text)
	return exactIf(new(big.Int).SetBytes(decoded).String(), ok && len(decoded) > 0)
}
