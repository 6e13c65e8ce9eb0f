package figure

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strings"
	"time"

	"quern/frame"
)

const maxCellRunes = 2000

type cell struct {
	frame       *frame.Frame
	row, column int
	about       frame.Column
}

// display writes a cell for reading. before is the text that leads up to it. A format that does not suit the cell's
// type is ignored, but a malformed one is an error whatever the cell holds.
func (c cell) display(format, before string) (string, error) {
	format = strings.Trim(format, `"'`)
	spec, malformed := parseSpecifier(format)
	timeFormat := timeDirective.MatchString(format)
	if malformed != nil && !timeFormat {
		return "", malformed
	}
	if c.frame.IsNull(c.row, c.column) {
		return "no value", nil
	}
	text := c.frame.Text(c.row, c.column)
	if moment, ok := c.frame.Time(c.row, c.column); ok && timeFormat {
		return formatTime(moment, format), nil
	} else if ok {
		return c.readableTime(moment), nil
	}
	asked := format != "" && !timeFormat
	value, isNumber := parseNumber(text)
	switch {
	case isNumber && asked:
		return spec.format(value), nil
	case isNumber && c.about.Type == frame.Float && strings.Contains(text, "e+"): // Its last digits would be made up.
		return specifier{kind: "e", precision: 2, trim: true}.format(value), nil
	case isNumber && c.about.Type.Numeric():
		return readableNumber(value, c.about.Name, before), nil
	case c.about.Type == frame.Interval:
		return readableInterval(text), nil
	}
	if short := fmt.Sprintf("%.*s", maxCellRunes, text); short != text {
		return short + "…", nil
	}
	return text, nil
}

var plainNumber = regexp.MustCompile(`^-?\d{1,400}(\.\d{1,400})?([eE][-+]?\d{1,3})?$`)

// parseNumber reads the digits that the table shows, so that 2.675 rounds as a reader expects and not as its double does.
func parseNumber(text string) (*big.Rat, bool) {
	if !plainNumber.MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

var (
	wordStart   = regexp.MustCompile(`([a-z])([A-Z])`)
	labelColumn = regexp.MustCompile(`(^|[_ ])(ids?|uuid|key|sku|zip|zipcode|postcode|code|phone|no|number|ref|isbn|ean|pid)(_\d+)?$|^id_`)
	yearColumn  = regexp.MustCompile(`year|(^|[_ ])(y|yr|fy|yyyy|extract|date_part|cohort|vintage|season|jahr|ano|año|annee|année)($|[_ \d])`)
	leadsToYear = regexp.MustCompile(`(?i)\b(in|since|during|until|year|fy)\s*$`)
)

func readableNumber(value *big.Rat, column, before string) string {
	signed, _ := value.Float64()
	spec := specifier{kind: "f", precision: 2, group: true, trim: true}
	switch size := math.Abs(signed); {
	case value.IsInt():
		column = strings.ToLower(wordStart.ReplaceAllString(column, "${1}_$2"))
		isYear := signed >= 1500 && signed <= 2200 && (yearColumn.MatchString(column) || leadsToYear.MatchString(before))
		spec.group = !isYear && !labelColumn.MatchString(column)
	case size < 1e-4:
		spec.kind = "e"
	case size < 1:
		spec.kind, spec.precision = "r", 4
	}
	// An uptime of 99.999 is not 100, nor a correlation of 0.99999 one. Nearer than a millionth is floating point's noise.
	for _, whole := range []float64{1, 100} {
		if gap := whole - math.Abs(signed); gap > whole/1e6 && gap <= whole*5e-5 {
			spec.kind, spec.precision = "r", 6
		}
	}
	return spec.format(value)
}

func (c cell) readableTime(moment time.Time) string {
	layout := time.DateTime
	switch hour, minute, second := moment.Clock(); {
	case hour+minute+second == 0:
		return moment.Format(time.DateOnly)
	case second == 0:
		layout = "2006-01-02 15:04"
	}
	if c.about.Type == frame.TimestampTZ {
		return moment.Format(layout) + " UTC"
	}
	return moment.Format(layout)
}

var (
	timeDirective = regexp.MustCompile(`%[-_0]?[A-Za-z]`)
	timeLayouts   = map[byte]string{
		'Y': "2006", 'y': "06", 'm': "01", 'b': "Jan", 'B': "January", 'd': "02", 'e': "2", 'j': "002",
		'a': "Mon", 'A': "Monday", 'H': "15", 'I': "03", 'M': "04", 'S': "05", 'p': "PM", 'Z': "-0700",
	}
)

// formatTime applies a d3-time-format.
func formatTime(moment time.Time, format string) string {
	return timeDirective.ReplaceAllStringFunc(format, func(directive string) string {
		letter := directive[len(directive)-1]
		_, week := moment.ISOWeek()
		text := directive
		if layout, ok := timeLayouts[letter]; ok {
			text = moment.Format(layout)
		} else if letter == 'q' {
			text = fmt.Sprint((int(moment.Month()) + 2) / 3)
		} else if letter == 'V' {
			text = fmt.Sprintf("%02d", week)
		}
		if directive[1] == '-' {
			return strings.TrimPrefix(text, "0")
		}
		return text
	})
}

var (
	isoInterval   = regexp.MustCompile(`^P(?:(-?\d+)Y)?(?:(-?\d+)M)?(?:(-?\d+)D)?(?:T(?:(-?\d+)H)?(?:(-?\d+)M)?(?:(-?[\d.]+)S)?)?$`)
	intervalUnits = []string{"year", "month", "day", "hour", "minute", "second"}
)

func readableInterval(text string) string {
	match := isoInterval.FindStringSubmatch(text)
	var parts []string
	for i := 1; i < len(match); i++ {
		if amount, ok := parseNumber(match[i]); ok {
			part := readableNumber(amount, "", "") + " " + intervalUnits[i-1]
			if match[i] != "1" {
				part += "s"
			}
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return text
	}
	return strings.Join(parts, " ")
}
