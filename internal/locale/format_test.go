package locale

import (
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestD3Formats(t *testing.T) {
	for _, c := range [][3]string{
		{"0.1234", ".1%", "12.3%"}, {"1234.5", "$,.0f", "$1,235"}, {"-1234.5", "$,.2f", "-$1,234.50"}, {"-3.5", "($.2f", "($3.50)"},
		{"0.05", "+.0%", "+5%"}, {"-0.001", ".1f", "0.0"}, {"2.675", ".2f", "2.68"}, {"42e6", ".2s", "42M"}, {"1500", "~s", "1.5k"},
		{"999999", ".3s", "1.00M"}, {"0.00042", ".2s", "420µ"}, {"4223", ",.2r", "4,200"}, {"0.012345", ".2p", "1.2%"},
		{"12345", ".2e", "1.23e+4"}, {"0.00001234", ".2g", "0.000012"}, {"1234", ".2g", "1.2e+3"}, {"1.50", ".3~f", "1.5"},
		{"48879", "#x", "0xbeef"}, {"7", "03d", "007"}, {"42", ".^6", "..42.."}, {"1234.56", ",d", "1,235"}, {"1234.5", ",", "1,234.5"},
		{"9007199254740993", ",", "9,007,199,254,740,993"}, {"5", "€.2f", "€5.00"}, {"0", ".2s", "0.0"}, {"9.99", ".1", "1e+1"},
	} {
		spec, err := ParseFormat(c[1])
		require.NoError(t, err)
		value, _ := ParseNumber(c[0])
		assert.Equal(t, c[2], Locale{}.Number(value, spec), c)
	}
}

func TestRoundingAgreesWithStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Float64Range(1e-30, 1e30).Draw(t, "value")
		digits := rapid.IntRange(1, 12).Draw(t, "digits")
		if exact := strconv.FormatFloat(value, 'e', 200, 64); strings.HasPrefix(exact[digits+1:], "5"+strings.Repeat("0", 150)) {
			return // A tie: d3 rounds it up, strconv to even.
		}
		got, _ := roundTo(new(big.Rat).SetFloat64(value), digits)
		want, _ := ParseNumber(strconv.FormatFloat(value, 'e', digits-1, 64))
		require.Zero(t, got.Cmp(want), "%s and %s", got, want)
	})
}
