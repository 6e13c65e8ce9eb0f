package figure

import (
	"regexp"
	"strconv"
	"strings"

	"quern/internal/locale"
)

// notation is how numbers are typed in a locale: 9,551.5 in English and 9.551,5 in German.
type notation struct {
	numeral        *regexp.Regexp
	group, decimal string
}

var english = newNotation(",", ".")

func notationOf(l locale.Locale) notation {
	marks := l.Numbers()
	if marks.Group == english.group && marks.Decimal == english.decimal {
		return english
	}
	return newNotation(marks.Group, marks.Decimal)
}

func newNotation(group, decimal string) notation {
	separator := regexp.QuoteMeta(group)
	if strings.TrimSpace(group) == "" {
		separator = `\p{Zs}` // People type a plain space for a no-break one.
	}
	whole := `(?:\d{1,3}(?:` + separator + `\d{3})+\b|\d+)`
	numeral := regexp.MustCompile(whole + `(?:` + regexp.QuoteMeta(decimal) + `\d+)?(?:[eE][-+]?\d+)?`)
	return notation{numeral: numeral, group: group, decimal: decimal}
}

// plain rewrites a numeral with no separators and a decimal point.
func (n notation) plain(numeral string) string {
	digits := strings.ReplaceAll(strings.Join(strings.Fields(numeral), ""), n.group, "")
	return strings.Replace(digits, n.decimal, ".", 1)
}

func (n notation) parse(numeral string) float64 {
	value, _ := strconv.ParseFloat(n.plain(numeral), 64) // out of range is an infinity
	return value
}
