package locale

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Format is a d3 number format: [[fill]align][sign][symbol][0][width][,][.precision][~][type].
type Format struct {
	fill, align, sign, symbol, kind string
	width, precision                int // precision is -1 if absent
	group, trim                     bool
}

// Beyond d3, the symbol may be any currency sign.
var formatSyntax = regexp.MustCompile(`^(?:(.)?([<>=^]))?([-+( ])?(\p{Sc}|#)?(0)?(\d{1,2})?(,)?(?:\.(\d{1,2}))?(~)?([efgrs%pbodxXn])?$`)

// ParseFormat reads a format such as ,.0f or .1% or €,.2f.
func ParseFormat(format string) (Format, error) {
	m := formatSyntax.FindStringSubmatch(format)
	if m == nil {
		return Format{}, fmt.Errorf("%.20q is not a d3 number format such as ,.0f or .1%% or $,.2f", format)
	}
	f := Format{
		fill: cmp.Or(m[1], " "), align: cmp.Or(m[2], ">"), sign: m[3], symbol: m[4],
		group: m[7] != "", precision: -1, trim: m[9] != "", kind: m[10],
	}
	f.width, _ = strconv.Atoi(m[6])
	if m[8] != "" {
		f.precision, _ = strconv.Atoi(m[8])
	}
	if m[5] != "" {
		f.fill, f.align = "0", "="
	}
	if f.kind == "n" {
		f.group, f.kind = true, "g"
	}
	return f, nil
}

// Currency is the format's currency sign, if it has one.
func (f Format) Currency() string { return strings.TrimPrefix(f.symbol, "#") }

// Percent reports whether the format shows a fraction as a percentage.
func (f Format) Percent() bool { return f.kind == "%" || f.kind == "p" }

// Step is the least difference that the format shows, or zero if that depends on the number's size.
func (f Format) Step() float64 {
	switch {
	case f.kind == "d":
		return 1
	case f.kind == "f" && f.precision >= 0:
		return math.Pow10(-f.precision)
	case f.kind == "%" && f.precision >= 0:
		return math.Pow10(-f.precision - 2)
	}
	return 0
}

// Trimmed is the same format without zeros at the end of its decimals.
func (f Format) Trimmed() Format {
	f.trim = true
	return f
}

// D3 is the format as d3 itself takes it, with $ for any currency. It leaves out padding, and so every character
// that would need escaping in an expression.
func (f Format) D3() string {
	text := strings.TrimSpace(f.sign)
	if f.Currency() != "" {
		text += "$"
	}
	if f.group {
		text += ","
	}
	if f.precision >= 0 {
		text += "." + strconv.Itoa(f.precision)
	}
	if f.trim {
		text += "~"
	}
	return text + f.kind
}

// Number applies a format. It works on the exact value, so a long integer or decimal keeps every digit, and a half
// rounds away from zero.
func (l Locale) Number(value *big.Rat, f Format) string {
	numbers := l.Numbers()
	digits, unit := f.digits(new(big.Rat).Abs(value))
	if f.trim {
		digits = trimZeros(digits)
	}
	negative := value.Sign() < 0 && strings.Trim(digits, "0.") != ""
	prefix, suffix := numbers.Currency(f.Currency())
	if f.symbol == "#" {
		prefix = map[string]string{"b": "0b", "o": "0o", "x": "0x", "X": "0x"}[f.kind]
	}
	if f.Percent() {
		before, after := numbers.Percent()
		prefix, unit = prefix+before, after
	}
	switch {
	case negative && f.sign == "(":
		prefix, suffix = "("+prefix, suffix+")"
	case negative:
		prefix = "-" + prefix
	case f.sign == "+" || f.sign == " ":
		prefix = f.sign + prefix
	}
	return f.pad(prefix, numbers.punctuate(digits, f.group)+unit+suffix)
}

func (f Format) digits(size *big.Rat) (digits, suffix string) {
	precision := f.precision
	if precision < 0 {
		precision = 6
	}
	significant := max(precision, 1)
	switch f.kind {
	case "f":
		return size.FloatString(precision), ""
	case "%":
		return shift(size, 2).FloatString(precision), ""
	case "p":
		return rounded(shift(size, 2), significant), ""
	case "r":
		return rounded(size, significant), ""
	case "e":
		return exponential(size, precision+1)
	case "g":
		return general(size, significant)
	case "s":
		return siPrefixed(size, significant)
	case "d":
		return size.FloatString(0), ""
	case "":
		if f.precision < 0 && size.IsInt() {
			return size.FloatString(0), ""
		} else if f.precision < 0 {
			significant = 12
		}
		digits, suffix = general(size, significant)
		return trimZeros(digits), suffix
	}
	whole, _ := new(big.Int).SetString(size.FloatString(0), 10)
	return fmt.Sprintf("%"+f.kind, whole), ""
}

func (f Format) pad(prefix, body string) string {
	missing := max(0, f.width-utf8.RuneCountInString(prefix+body))
	switch f.align {
	case "<":
		return prefix + body + strings.Repeat(f.fill, missing)
	case "=":
		return prefix + strings.Repeat(f.fill, missing) + body
	case "^":
		return strings.Repeat(f.fill, missing/2) + prefix + body + strings.Repeat(f.fill, missing-missing/2)
	}
	return strings.Repeat(f.fill, missing) + prefix + body
}

// shift multiplies by a power of ten.
func shift(value *big.Rat, power int) *big.Rat {
	scale := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(power, -power))), nil))
	if power < 0 {
		return scale.Quo(value, scale)
	}
	return scale.Mul(value, scale)
}

// roundTo keeps so many significant digits, and gives the power of ten of the first.
func roundTo(size *big.Rat, significant int) (*big.Rat, int) {
	if size.Sign() == 0 {
		return size, 0
	}
	exponent := len(size.Num().String()) - len(size.Denom().String())
	if shift(size, -exponent).Cmp(big.NewRat(1, 1)) < 0 {
		exponent--
	}
	digits := shift(size, significant-1-exponent).FloatString(0)
	whole, _ := new(big.Rat).SetString(digits)
	return shift(whole, exponent+1-significant), exponent + len(digits) - significant
}

func rounded(size *big.Rat, significant int) string {
	value, exponent := roundTo(size, significant)
	return value.FloatString(max(0, significant-1-exponent))
}

func exponential(size *big.Rat, significant int) (digits, suffix string) {
	value, exponent := roundTo(size, significant)
	return shift(value, -exponent).FloatString(significant - 1), fmt.Sprintf("e%+d", exponent)
}

func general(size *big.Rat, significant int) (digits, suffix string) {
	if _, exponent := roundTo(size, significant); exponent < -6 || exponent >= significant {
		return exponential(size, significant)
	}
	return rounded(size, significant), ""
}

var siPrefixes = []string{"y", "z", "a", "f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P", "E", "Z", "Y"}

func siPrefixed(size *big.Rat, significant int) (digits, suffix string) {
	value, exponent := roundTo(size, significant)
	index := min(max(exponent+24, 0)/3, len(siPrefixes)-1)
	return rounded(shift(value, 24-3*index), significant), siPrefixes[index]
}

func trimZeros(digits string) string {
	if !strings.Contains(digits, ".") {
		return digits
	}
	return strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
}
