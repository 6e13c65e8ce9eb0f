package frame

import (
	"bytes"
	"strconv"
	"strings"
)

const (
	narrowDigits = 18 // fit an int64
	wideDigits   = 38 // fit a decimal128
	maxExponent  = 1000
)

var powersOfTen = func() (powers [narrowDigits + 1]int64) {
	powers[0] = 1
	for i := 1; i < len(powers); i++ {
		powers[i] = 10 * powers[i-1]
	}
	return powers
}()

// decimalShape is the least fixed-point type that holds a column's values.
// While that has at most narrowDigits the column keeps scaled integers, and from then on strings.
type decimalShape struct {
	whole, scale int  // digits before and after the point
	special      bool // has NaN or an infinity
}

func (s decimalShape) fits(digits int) bool { return !s.special && s.whole+s.scale <= digits }

// plainDecimal is a number without exponent or leading zeros.
type plainDecimal struct {
	negative        bool
	whole, fraction string
}

func splitDecimal(s string) (d plainDecimal, ok bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		d.negative, s = s[0] == '-', s[1:]
	}
	d.whole, s = leadingDigits(s)
	if s != "" && s[0] == '.' {
		d.fraction, s = leadingDigits(s[1:])
	}
	if d.whole == "" && d.fraction == "" {
		return d, false
	}
	if s != "" {
		exponent, err := strconv.Atoi(s[1:])
		if s[0] != 'e' && s[0] != 'E' || err != nil || exponent < -maxExponent || exponent > maxExponent {
			return d, false
		}
		d.shift(exponent)
	}
	for d.whole != "" && d.whole[0] == '0' {
		d.whole = d.whole[1:]
	}
	return d, true
}

func leadingDigits(s string) (digits, rest string) {
	i := 0
	for i < len(s) && s[i]-'0' <= 9 {
		i++
	}
	return s[:i], s[i:]
}

func (d *plainDecimal) shift(exponent int) {
	point := len(d.whole) + exponent
	digits := strings.Repeat("0", max(-point, 0)) + d.whole + d.fraction + strings.Repeat("0", max(exponent-len(d.fraction), 0))
	d.whole, d.fraction = digits[:max(point, 0)], digits[max(point, 0):]
}

func (d plainDecimal) scaled(scale int) int64 {
	var n int64
	for i := range len(d.whole) {
		n = 10*n + int64(d.whole[i]-'0')
	}
	for i := range len(d.fraction) {
		n = 10*n + int64(d.fraction[i]-'0')
	}
	if d.negative {
		n = -n
	}
	return n * powersOfTen[scale-len(d.fraction)]
}

func (d plainDecimal) appendTo(out []byte) []byte {
	if d.negative && (d.whole != "" || strings.Trim(d.fraction, "0") != "") {
		out = append(out, '-')
	}
	if d.whole == "" {
		out = append(out, '0')
	}
	out = append(out, d.whole...)
	if d.fraction != "" {
		out = append(append(out, '.'), d.fraction...)
	}
	return out
}

func (a *Appender) pushDecimal(s string) bool {
	d, ok := splitDecimal(s)
	if !ok {
		return a.pushSpecialDecimal(s)
	}
	shape := decimalShape{max(a.decimal.whole, len(d.whole)), max(a.decimal.scale, len(d.fraction)), a.decimal.special}
	if shape != a.decimal {
		a.reshape(shape)
	}
	if a.offsets == nil {
		a.pushInt(d.scaled(shape.scale))
		return true
	}
	var text [48]byte
	a.pushString(d.appendTo(text[:0]))
	return true
}

// pushScaled appends a number of at most narrowDigits that has the column's scale, to a column of scaled integers.
func (v *vector) pushScaled(n int64) {
	for shape := &v.decimal; shape.whole+shape.scale < narrowDigits && abs(n) >= powersOfTen[shape.whole+shape.scale]; {
		shape.whole++
	}
	v.pushInt(n)
}

func (a *Appender) pushSpecialDecimal(s string) bool {
	x, err := strconv.ParseFloat(s, 64)
	if err != nil || isFinite(x) {
		return false
	}
	a.reshape(decimalShape{a.decimal.whole, a.decimal.scale, true})
	a.pushString(appendFloat(nil, x))
	return true
}

// reshape converts the values so far. The scale only grows, so that happens at most narrowDigits+1 times.
func (v *vector) reshape(shape decimalShape) {
	switch {
	case v.offsets != nil:
	case !shape.fits(narrowDigits):
		v.offsets = make([]int32, 1, v.length+1)
		for row, n := range v.ints {
			if !v.isNull(row) {
				v.data = appendScaled(v.data, n, v.decimal.scale)
			}
			v.offsets = append(v.offsets, int32(len(v.data)))
		}
		v.ints = nil
	case shape.scale > v.decimal.scale:
		for row := range v.ints {
			v.ints[row] *= powersOfTen[shape.scale-v.decimal.scale]
		}
	}
	v.decimal = shape
}

// appendDecimal writes a cell with the column's scale, if the column has a fixed-point type.
func (v *vector) appendDecimal(out []byte, row int) []byte {
	if v.offsets == nil {
		return appendScaled(out, v.ints[row], v.decimal.scale)
	}
	text := v.bytesAt(row)
	out = append(out, text...)
	if !v.decimal.fits(wideDigits) || v.decimal.scale == 0 {
		return out
	}
	_, fraction, found := bytes.Cut(text, []byte("."))
	if !found {
		out = append(out, '.')
	}
	for range v.decimal.scale - len(fraction) {
		out = append(out, '0')
	}
	return out
}

func appendScaled(out []byte, n int64, scale int) []byte {
	if n < 0 {
		out, n = append(out, '-'), -n
	}
	out = strconv.AppendInt(out, n/powersOfTen[scale], 10)
	if scale == 0 {
		return out
	}
	return appendPadded(append(out, '.'), n%powersOfTen[scale], scale)
}

// trimZeros drops the zeros that end a number's fraction, and then a bare point.
func trimZeros(number []byte) []byte {
	if bytes.IndexByte(number, '.') < 0 {
		return number
	}
	return bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte("."))
}

// survivesDouble reports whether a reader that parses the plain number as a double prints the same digits again.
func survivesDouble(number []byte) bool {
	x, err := strconv.ParseFloat(viewString(number), 64)
	if err != nil || !isFinite(x) {
		return false
	}
	if len(number) <= 15 {
		return true
	}
	// A reader with big integers would compare 1e23 written out with a double that is not equal to it.
	var shortest [40]byte
	return max(x, -x) <= maxSafeInteger && bytes.Equal(strconv.AppendFloat(shortest[:0], x, 'f', -1, 64), number)
}
