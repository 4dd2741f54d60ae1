package postgres

import (
	"bytes"
	"math/big"

	"github.com/jackc/pgx/v5/pgtype"

	"driftline/model"
	"driftline/probe/internal/embedded"
)

// A numeric that declares no size is Veridelta's decimal(38, 10) where that loses nothing.
const usualPrecision, usualScale = 38, 10

// A decimalRange is the room that a column's values have needed so far.
type decimalRange struct {
	whole, fraction int  // digits
	special         bool // NaN or an infinity, which only text can hold
}

// decimalScalar stages plain digits, because the values decide whether a number can hold them.
func decimalScalar(declared model.Type, isMoney bool, moneyScale int) scalar {
	var seen decimalRange
	s := scalar{
		format:    pgtype.TextFormatCode,
		decodeOne: func(b []byte) (any, error) { return seen.add(b), nil },
		stage:     model.Type{Kind: model.String},
		final: func() (model.Type, string) {
			t := seen.settle(declared)
			if !embedded.FitsDecimal(t) {
				return t, ""
			}
			return t, "CAST(%[1]s AS " + embedded.StorageType(t) + ")"
		},
	}
	if isMoney { // whose text follows the server's locale
		unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(moneyScale)), nil)
		declared = model.Type{Kind: model.Decimal, Precision: 19, Scale: moneyScale, HasScale: true}
		money := fixed(s.stage, 8, func(b []byte) any {
			return new(big.Rat).SetFrac(big.NewInt(int64(wire.Uint64(b))), unit).FloatString(moneyScale)
		})
		s.format, s.decodeOne = money.format, money.decodeOne
	}
	return s
}

// add returns a number's text without the zeros that end its fraction.
func (r *decimalRange) add(number []byte) []byte {
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(number, []byte("-")), []byte("."))
	if len(whole) == 0 || whole[0] > '9' {
		r.special = true
		return number
	}
	kept := len(bytes.TrimRight(fraction, "0"))
	r.whole = max(r.whole, len(bytes.TrimLeft(whole, "0")))
	r.fraction = max(r.fraction, kept)
	return bytes.TrimSuffix(number[:len(number)-len(fraction)+kept], []byte("."))
}

func (r *decimalRange) settle(declared model.Type) model.Type {
	switch {
	case declared.Precision > 0 && !r.special:
		return declared
	case r.special || r.whole+r.fraction > usualPrecision:
		return model.Type{Kind: model.Decimal}
	}
	scale := min(max(r.fraction, usualScale), usualPrecision-r.whole)
	return model.Type{Kind: model.Decimal, Precision: usualPrecision, Scale: scale, HasScale: true}
}
