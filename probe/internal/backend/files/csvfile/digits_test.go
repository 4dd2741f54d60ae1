package csvfile

import (
	"testing"

	"pgregory.net/rapid"
)

func TestTheQuickLooksAtNumbersAgreeWithReadingThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[0-9]{0,17}[-./:°]?[0-9]{0,17}[.x]?`).Draw(t, "text")
		cell := []byte(text + "1.234,567890123456")[:len(text)]
		if _, ok := smallInteger(cell); isSmallInteger(cell) && !ok {
			t.Fatal("it is no small integer")
		}
		whole, scale, isShort := shortFloatDigits(cell)
		if _, wantWhole, wantScale, ok := smallFloat(cell); isShort && (!ok || whole != wantWhole || scale != wantScale) {
			t.Fatalf("got %d and %d digits, want %d and %d (%t)", whole, scale, wantWhole, wantScale, ok)
		}
	})
}
