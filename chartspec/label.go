package chartspec

import (
	"math"
	"strconv"
	"strings"

	"quern/frame"
	"quern/internal/locale"
)

// label is a cell as a reader should see it.
func (f *field) label(row int) string {
	if f.table.IsNull(row, f.index) {
		return missingLabel
	}
	text := f.table.Text(row, f.index)
	x, isNumber := f.number(row)
	switch {
	case f.role == instant:
		if t, ok := f.time(row); ok {
			return f.timeLabel(t)
		}
	case f.role == measure && isNumber && f.Type == frame.Interval:
		return f.amountLabel(x)
	case f.role == measure && isNumber:
		return f.digitsLabel(text)
	case f.role == counter && isNumber:
		return plainNumber(x)
	}
	return readableLabel(text)
}

// digitsLabel rounds a cell's own digits, as an answer does, and not the double nearest to them.
func (f *field) digitsLabel(digits string) string {
	value, ok := locale.ParseNumber(digits)
	switch {
	case !ok:
		return readableLabel(digits)
	case f.format != nil:
		return f.locale.Number(value, *f.format)
	case strings.Contains(digits, "e+"): // written out, its last digits would be made up
		return f.locale.Number(value, mustFormat(".2~e"))
	default:
		return f.locale.Readable(value)
	}
}

// amountLabel writes a number that was computed from the column, such as a sum or a median.
func (f *field) amountLabel(x float64) string {
	return f.digitsLabel(strconv.FormatFloat(x, 'g', 15, 64))
}

// formatted applies one of this package's own formats.
func (s *source) formatted(x float64, format string) string {
	value, _ := locale.ParseNumber(strconv.FormatFloat(x, 'g', 15, 64))
	return s.locale.Number(value, mustFormat(format))
}

// shortNumber has three digits, as in 21.5k.
func (s *source) shortNumber(x float64) string {
	if math.Abs(x) < 1 {
		return s.formatted(x, ".2~g")
	}
	short := s.formatted(x, ".3~s")
	if s.locale.English() {
		return strings.Replace(short, "G", "B", 1)
	}
	return short
}

func mustFormat(text string) locale.Format {
	format, err := locale.ParseFormat(text)
	if err != nil {
		panic(err)
	}
	return format
}
