package locale

import (
	"math"
	"math/big"
	"regexp"
	"strings"
	"unicode"

	"github.com/bep/golocales"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// Numbers is how a locale punctuates a number. Its spaces are no-break ones.
type Numbers struct {
	Decimal, Group string
	// Grouping is the sizes of the groups from the right; the last repeats. It is 3, 3 in most places and 3, 2 in India.
	Grouping [2]int

	currency, percent placement
}

// placement is where a sign stands, and what parts it from the digits.
type placement struct {
	before bool
	gap    string
}

// Numbers gives the locale's marks.
func (l Locale) Numbers() Numbers { return l.conventions().numbers }

// Currency gives what stands before and after an amount in the currency with that sign: "" and " €" in German.
func (n Numbers) Currency(sign string) (prefix, suffix string) { return n.currency.around(sign) }

// Percent gives what stands before and after a percentage.
func (n Numbers) Percent() (prefix, suffix string) { return n.percent.around("%") }

func (p placement) around(sign string) (prefix, suffix string) {
	switch {
	case sign == "":
		return "", ""
	case p.before:
		return sign + p.gap, ""
	default:
		return "", p.gap + sign
	}
}

// learnNumbers reads the conventions off samples. The libraries keep their tables to themselves and format only
// doubles, which would lose the last digits of a long decimal.
func learnNumbers(tag language.Tag, data golocales.Translator) Numbers {
	isMark := func(r rune) bool { return !unicode.IsDigit(r) }
	marks := strings.FieldsFunc(data.FormatNumber(1234567.5, 1), unicode.IsDigit)
	numbers := Numbers{
		Decimal: marks[len(marks)-1], Grouping: [2]int{3, 3},
		currency: placementIn(data.FormatCurrency(1, 0, "EUR")), percent: placementIn(data.FormatPercent(1, 0)),
	}
	if len(marks) > 1 {
		numbers.Group = marks[0]
	}
	// Only x/text knows the sizes of groups.
	if groups := strings.FieldsFunc(message.NewPrinter(tag).Sprint(1234567890), isMark); len(groups) > 2 {
		numbers.Grouping = [2]int{len([]rune(groups[len(groups)-1])), len([]rune(groups[len(groups)-2]))}
	}
	return numbers
}

func placementIn(sample string) placement {
	before, _, _ := strings.Cut(sample, "1")
	p := placement{before: strings.ContainsFunc(before, unicode.IsGraphic)}
	if strings.ContainsFunc(sample, unicode.IsSpace) {
		p.gap = "\u00a0"
	}
	return p
}

// punctuate turns unsigned digits such as 1234.5 into the locale's.
func (n Numbers) punctuate(digits string, grouped bool) string {
	whole, fraction, hasFraction := strings.Cut(digits, ".")
	for at := len(whole) - n.Grouping[0]; grouped && at > 0; at -= n.Grouping[1] {
		whole = whole[:at] + n.Group + whole[at:]
	}
	if hasFraction {
		return whole + n.Decimal + fraction
	}
	return whole
}

var plainNumber = regexp.MustCompile(`^-?\d{1,400}(\.\d{1,400})?([eE][-+]?\d{1,3})?$`)

// ParseNumber reads the digits that a table shows, so that 2.675 rounds as a reader expects and not as its double does.
func ParseNumber(text string) (*big.Rat, bool) {
	if !plainNumber.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// Readable writes a number for which no format was asked: grouped, with up to two decimals, or four significant
// digits below one.
func (l Locale) Readable(value *big.Rat) string {
	signed, _ := value.Float64()
	size := math.Abs(signed)
	format := Format{kind: "f", precision: 2, group: true, trim: true}
	switch {
	case value.IsInt():
	case size < 1e-4:
		format.kind = "e"
	case size < 1:
		format.kind, format.precision = "r", 4
	}
	// An uptime of 99.999 is not 100, nor a correlation of 0.99999 one. Nearer than a millionth is floating point's noise.
	for _, whole := range []float64{1, 100} {
		if gap := whole - size; gap > whole/1e6 && gap <= whole*5e-5 {
			format.kind, format.precision = "r", 6
		}
	}
	return l.Number(value, format)
}
