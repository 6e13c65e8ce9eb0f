package figure

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/locale"
)

const maxCellRunes = 2000

type cell struct {
	frame       *frame.Frame
	row, column int
	about       frame.Column
	locale      locale.Locale
	unsigned    bool
}

func (c cell) text() string {
	text := c.frame.Text(c.row, c.column)
	switch {
	case c.unsigned && c.about.Type == frame.Interval && !hasPositivePart.MatchString(text):
		return strings.ReplaceAll(text, "-", "")
	case c.unsigned && (c.about.Type.Numeric() || numberValue(text).kind == number):
		return strings.TrimPrefix(text, "-")
	}
	return text
}

var threeDigits, _ = locale.ParseFormat(".2~e")

// display writes a cell for reading. before is the text that leads up to it. A format that does not suit the cell's
// type is ignored, but a malformed one is an error whatever the cell holds.
func (c cell) display(format, before string) (string, error) {
	format = strings.Trim(format, `"'`)
	if c.unsigned {
		format = strings.TrimPrefix(format, "+")
	}
	forTime := locale.IsTimeFormat(format)
	numberFormat, malformed := locale.ParseFormat(format)
	if malformed != nil && !forTime {
		return "", malformed
	}
	text := c.text()
	moment, isTime := c.frame.Time(c.row, c.column)
	value, isNumber := locale.ParseNumber(text)
	switch isNull := c.frame.IsNull(c.row, c.column); {
	case isNull && c.locale.English():
		return "no value", nil
	case isNull:
		return "–", nil
	case isTime && forTime:
		return c.locale.Time(moment, format), nil
	case isTime:
		return c.readableTime(moment), nil
	case isNumber && format != "" && !forTime:
		return c.locale.Number(value, numberFormat), nil
	case isNumber && c.about.Type == frame.Float && strings.Contains(text, "e+"): // Its last digits would be made up.
		return c.locale.Number(value, threeDigits), nil
	case isNumber && c.about.Type.Numeric() && isLabel(value, c.about.Name, before):
		return value.FloatString(0), nil
	case isNumber && c.about.Type.Numeric():
		return c.locale.Readable(value), nil
	case c.about.Type == frame.Interval:
		return c.readableInterval(text), nil
	}
	return shortened(text, maxCellRunes), nil
}

// shortened gives a copy, so that a figure does not keep its frame in memory.
func shortened(text string, runes int) string {
	short := fmt.Sprintf("%.*s", runes, text)
	if short != text {
		short += "…"
	}
	return short
}

var (
	wordStart   = regexp.MustCompile(`([a-z])([A-Z])`)
	labelColumn = regexp.MustCompile(`(^|[_ ])(ids?|uuid|key|sku|zip|zipcode|postcode|code|phone|no|number|ref|isbn|ean|pid)(_\d+)?$|^id_`)
	yearColumn  = regexp.MustCompile(`year|jahr|(^|[_ ])(y|yr|fy|yyyy|extract|date_part|cohort|vintage|season|ano|año|anno|annee|année|jaar)($|[_ \d])`)
	leadsToYear = regexp.MustCompile(`(?i)\b(in|since|during|until|year|fy|jahr|seit)\s*$`)
)

// isLabel reports whether a number is a year or an id, which takes no separator.
func isLabel(value *big.Rat, column, before string) bool {
	column = strings.ToLower(wordStart.ReplaceAllString(column, "${1}_$2"))
	size, _ := value.Float64()
	isYear := size >= 1500 && size <= 2200 && (yearColumn.MatchString(column) || leadsToYear.MatchString(before))
	return value.IsInt() && (isYear || labelColumn.MatchString(column))
}

// readableTime names an instant's zone, which also tells apart the two hours that read alike when clocks go back.
func (c cell) readableTime(moment time.Time) string {
	layout := time.DateTime
	switch hour, minute, second := moment.Clock(); {
	case hour+minute+second == 0:
		return moment.Format(time.DateOnly)
	case second == 0:
		layout = "2006-01-02 15:04"
	}
	if c.about.Type == frame.TimestampTZ {
		layout += " MST"
	}
	return moment.Format(layout)
}

var (
	isoInterval     = regexp.MustCompile(`^P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?$`)
	hasPositivePart = regexp.MustCompile(`[A-Z]\d`)
	intervalUnits   = []struct{ english, symbol string }{
		{"year", "a"}, {"month", "mo"}, {"day", "d"}, {"hour", "h"}, {"minute", "min"}, {"second", "s"},
	}
)

func (c cell) readableInterval(text string) string {
	match := isoInterval.FindStringSubmatch(text)
	var parts []string
	for i := 1; i < len(match); i++ {
		amount, present := locale.ParseNumber(match[i])
		if !present {
			continue
		}
		unit := intervalUnits[i-1].english
		if !c.locale.English() {
			unit = intervalUnits[i-1].symbol
		} else if match[i] != "1" {
			unit += "s"
		}
		parts = append(parts, c.locale.Readable(amount)+" "+unit)
	}
	if len(parts) == 0 {
		return text
	}
	return strings.Join(parts, " ")
}
