// Package literal reads single values as people type them: numbers, dates, times and truth values.
package literal

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Mark is the character between a number's whole part and its fraction.
type Mark byte

// The two decimal marks.
const (
	Point Mark = '.'
	Comma Mark = ','
)

// Number is an exact decimal value: Whole.Fraction × 10^Exponent.
type Number struct {
	Negative        bool
	Infinite        bool
	Whole, Fraction string
	Exponent        int
	// Unit is the currency, unit or percent sign that stood beside the digits.
	Unit string
	// Code says that the spelling carries meaning which a number would lose, as in 12E3 or +4930123456.
	Code bool
	// Plus says that a plus sign was written, and BareMark that a point ends the digits, as in "2810.".
	Plus, BareMark bool
	// Groups counts the thousands separators.
	Groups int
}

// ParseNumber reads text with the given decimal mark. A percentage becomes a fraction, as in a spreadsheet.
func ParseNumber(text string, mark Mark) (Number, bool) {
	var n Number
	if text == "" || len(text) > 400 {
		return n, false
	}
	if rest, ok := n.readDigits(text, mark); ok && rest == "" {
		return n, true
	}
	return parseDecorated(text, mark)
}

// parseDecorated reads a number with signs, brackets or a unit around its digits.
func parseDecorated(text string, mark Mark) (Number, bool) {
	var n Number
	if !isASCII(text) {
		text = typography.Replace(width.Narrow.String(text))
	}
	start := strings.IndexFunc(text, func(r rune) bool { return r >= '0' && r <= '9' })
	if start < 0 {
		return parseInfinity(text)
	}
	if start > 0 && text[start-1] == byte(mark) {
		start--
	}
	after, ok := n.readDigits(text[start:], mark)
	if !ok || !n.readDecoration(text[:start], after) {
		return Number{}, false
	}
	return n, true
}

var typography = strings.NewReplacer("−", "-", "–", "-", "\u00a0", " ", "\u202f", " ", "\u2009", " ", "’", "'")

func parseInfinity(text string) (Number, bool) {
	word := strings.TrimLeft(text, "+-")
	infinite := strings.EqualFold(word, "inf") || strings.EqualFold(word, "infinity") || word == "∞"
	return Number{Infinite: true, Negative: text[0] == '-'}, infinite && len(text)-len(word) <= 1
}

// readDigits reads the unsigned number that text starts with, and returns what follows it.
func (n *Number) readDigits(text string, mark Mark) (rest string, ok bool) {
	n.Whole, rest = leadingDigits(text)
	rest = n.readGroups(rest, mark)
	if len(rest) > 1 && rest[0] == byte(mark) && isDigit(rest[1]) {
		n.Fraction, rest = leadingDigits(rest[1:])
	} else if mark == Point && n.Whole != "" && strings.HasPrefix(rest, ".") {
		n.BareMark, rest = true, rest[1:]
	}
	if n.Whole == "" && n.Fraction == "" {
		return text, false
	}
	return n.readExponent(rest), true
}

// readGroups joins thousands groups to the whole part. It knows the Indian 12,34,567 too.
func (n *Number) readGroups(text string, mark Mark) (rest string) {
	if len(text) < 4 || n.Whole == "" || len(n.Whole) > 3 || n.Whole[0] == '0' {
		return text
	}
	separator := text[0]
	if separator == byte(mark) || strings.IndexByte(".,' ", separator) < 0 {
		return text
	}
	whole, rest, last, indian := n.Whole, text, "", separator == ',' && len(n.Whole) < 3
	for len(rest) > 1 && rest[0] == separator && isDigit(rest[1]) {
		last, rest = leadingDigits(rest[1:])
		if len(last) != 3 && (len(last) != 2 || !indian) {
			return text
		}
		indian = indian && len(last) == 2
		whole += last
	}
	if len(last) != 3 {
		return text
	}
	n.Whole, n.Groups = whole, strings.Count(text[:len(text)-len(rest)], text[:1])
	return rest
}

func (n *Number) readExponent(text string) (rest string) {
	if len(text) < 2 || text[0]|0x20 != 'e' {
		return text
	}
	signed := text[1] == '+' || text[1] == '-'
	digitsAt := 1
	if signed {
		digitsAt++
	}
	digits, rest := leadingDigits(text[digitsAt:])
	if digits == "" || len(digits) > 3 {
		return text
	}
	n.Exponent, _ = strconv.Atoi(text[1 : digitsAt+len(digits)])
	n.Code = n.Code || !signed && n.Fraction == "" && !n.BareMark
	return rest
}

// readDecoration accepts at most one sign (which may be a pair of brackets) and one unit.
func (n *Number) readDecoration(before, after string) bool {
	if before == "+" && after == "" && n.Fraction == "" && len(n.Whole) >= 8 {
		n.Code = true // a telephone number
	}
	spaced := strings.HasPrefix(after, " ")
	unitBefore, signBefore := cutSigns(before)
	unitAfter, signAfter := cutSigns(after)
	switch signBefore + "|" + signAfter {
	case "|":
	case "+|":
		n.Plus = true
	case "-|", "|-", "(|)":
		n.Negative = true
	default:
		return false
	}
	n.Unit = unitBefore + unitAfter
	switch {
	case n.Unit == "":
		return true
	case unitBefore != "" && unitAfter != "":
		return false
	case n.Unit == "%":
		n.Exponent -= 2
		return true
	case unitBefore != "" && isASCII(unitBefore) && unitBefore[len(unitBefore)-1] != '$':
		return currencies[unitBefore] && strings.Contains(before, " ") // EUR100 is likelier a code
	default:
		return isCurrency(n.Unit) || measures[unitAfter] && (spaced || len(unitAfter) > 1)
	}
}

// cutSigns parts a unit from the signs and brackets at its ends.
func cutSigns(text string) (unit, signs string) {
	unit = strings.Trim(text, "+-() ")
	if unit != "" {
		text = strings.Replace(text, unit, "", 1)
	}
	return unit, strings.ReplaceAll(text, " ", "")
}

func isCurrency(unit string) bool {
	symbol, size := utf8.DecodeRuneInString(unit)
	return size == len(unit) && unicode.Is(unicode.Sc, symbol) || currencies[unit]
}

// Padded reports whether zeros come before the digits, as in the postcode 00420 and the longitude -089.15.
func (n Number) Padded() bool { return len(n.Whole) > 1 && n.Whole[0] == '0' }

// Shape gives the digits that the value needs before and after the decimal mark.
func (n Number) Shape() (whole, scale int) {
	leading, length := 0, len(n.Whole)+len(n.Fraction)
	for leading < length && n.digit(leading) == 0 {
		leading++
	}
	if leading == length {
		return 0, 0
	}
	for n.digit(length-1) == 0 {
		length--
	}
	point := len(n.Whole) + n.Exponent
	return max(point-leading, 0), max(length-point, 0)
}

// Significant counts the digits from the first that is not zero to the last.
func (n Number) Significant() int { return len(strings.Trim(n.Whole+n.Fraction, "0")) }

func (n Number) digit(i int) byte {
	switch {
	case i < 0:
		return 0
	case i < len(n.Whole):
		return n.Whole[i] - '0'
	case i < len(n.Whole)+len(n.Fraction):
		return n.Fraction[i-len(n.Whole)] - '0'
	default:
		return 0
	}
}

// AppendPlain appends a finite value with a point, and with no exponent or needless zero.
func (n Number) AppendPlain(text []byte) []byte {
	whole, scale := n.Shape()
	if n.Negative && whole+scale > 0 {
		text = append(text, '-')
	}
	if whole == 0 {
		text = append(text, '0')
	}
	point := len(n.Whole) + n.Exponent
	for i := point - whole; i < point+scale; i++ {
		if i == point {
			text = append(text, '.')
		}
		text = append(text, '0'+n.digit(i))
	}
	return text
}

// Int gives the value if it is whole and fits 64 bits.
func (n Number) Int() (int64, bool) {
	if whole, scale := n.Shape(); n.Infinite || scale > 0 || whole > 19 {
		return 0, false
	}
	var buffer [20]byte
	value, err := strconv.ParseInt(string(n.AppendPlain(buffer[:0])), 10, 64)
	return value, err == nil
}

// Float gives the nearest double.
func (n Number) Float() float64 {
	var value float64
	switch scale := len(n.Fraction) - n.Exponent; {
	case n.Infinite:
		value = math.Inf(1)
	case len(n.Whole)+len(n.Fraction) <= 15 && scale >= 0 && scale <= 22:
		// The digits and the power of ten are both exact doubles, so their quotient is the nearest.
		for i := range len(n.Whole) + len(n.Fraction) {
			value = value*10 + float64(n.digit(i))
		}
		value /= math.Pow10(scale)
	default:
		value, _ = strconv.ParseFloat(n.Whole+"."+n.Fraction+"e"+strconv.Itoa(n.Exponent), 64)
	}
	if n.Negative {
		return -value
	}
	return value
}

func leadingDigits(text string) (digits, rest string) {
	i := 0
	for i < len(text) && isDigit(text[i]) {
		i++
	}
	return text[:i], text[i:]
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
