package ingest

import (
	"fmt"
	"regexp"

	"quern/frame"
	"quern/internal/ingest/literal"
)

const (
	maxDecimalDigits = 38
	maxFloatDigits   = 17
	// maxMoneyScale parts amounts, whose sums should be exact, from measurements.
	maxMoneyScale = 4
)

// column is one column of a table: first its values' profile, then how they will be read.
type column struct {
	frame.Column
	position int // in the sheet
	topic    topic
	profile  profile
	mark     int // indexes marks
	order    literal.Order
	scale    int
	rejected example // values that a chosen type cannot hold
	digits   []byte  // scratch
}

var dottedOrDashed = regexp.MustCompile(`^\d+[.-]`)

// decide sets the column's type, unless one was chosen, and warns of whatever was a guess.
func (c *column) decide(usual conventions, warn *warnings) {
	p := &c.profile
	if !usual.orderChosen && dottedOrDashed.MatchString(p.dateOrderMatters.text) {
		usual.order = int(literal.DayFirst) // those who write the month first use slashes
	}
	c.mark = better(usual.mark, p.numbers[0].reading, p.numbers[1].reading)
	c.order = literal.Order(better(usual.order, p.moments[0].reading, p.moments[1].reading))
	numbers := &p.numbers[c.mark]
	c.scale = max(0, min(numbers.scale, maxDecimalDigits-numbers.whole))
	if c.Type == "" {
		c.Type = c.inferType(usual, warn)
		if c.Type.Numeric() && c.mayHoldSerialDates() {
			warn.aboutColumn("SERIAL_DATES", c.Name, 0,
				"Column %q was read as numbers, but may hold a spreadsheet's dates. If so, set its type to date or timestamp.", c.Name)
		}
	}
	switch {
	case c.Type.Numeric():
		c.warnOfNumbers(usual, warn)
	case c.Type.Temporal():
		c.warnOfMoments(usual, warn)
	}
	if missing := p.missing; missing.count > 0 && c.Type != frame.Text {
		warn.aboutColumn("MISSING_VALUES", c.Name, missing.line,
			"Column %q: %s such as %q on line %d read as no value.", c.Name, cells(missing.count), missing.text, missing.line)
	}
}

// precision is the digits that a decimal column is stored with. With 18 or fewer, DuckDB's products overflow;
// with all 38, it rounds away the finer digits of any value that the column is combined with.
func (c *column) precision() int {
	return min(max(c.profile.numbers[c.mark].whole+c.scale, 24), maxDecimalDigits)
}

// better is the variant that fits more values, or the usual one.
func better(usual int, readings ...reading) int {
	if readings[1-usual].fit > readings[usual].fit {
		return 1 - usual
	}
	return usual
}

func (c *column) inferType(usual conventions, warn *warnings) frame.Type {
	p, code, label := &c.profile, c.codeIn(c.mark), c.labelIn(c.mark)
	switch numbers, moments := &p.numbers[c.mark], &p.moments[c.order]; {
	case p.nested > 0 && p.nested == p.values:
		return frame.JSONValue
	case code.count > 0:
		if numbers.scale > 0 && code.count*2 <= p.values {
			c.warnOfMisfit(code, warn)
		}
		return frame.Text
	case numbers.perfect() && label.count > 0:
		warn.aboutColumn("LABELS_KEPT", c.Name, label.line,
			"Column %q stays text, because %q on line %d looks like a label that a number would change. Set its type if it holds amounts.",
			c.Name, label.text, label.line)
		return frame.Text
	case numbers.perfect() && c.mark != usual.mark:
		odd := p.numbers[usual.mark].misfit
		warn.aboutColumn("MIXED_MARKS", c.Name, odd.line,
			"Column %q stays text, because %q on line %d is no number where the decimal mark is %q. Set its type if it holds amounts.",
			c.Name, odd.text, odd.line, string(marks[usual.mark]))
		return frame.Text
	case numbers.perfect():
		return c.inferNumberType(warn)
	case moments.perfect() && moments.zones > 0:
		return frame.TimestampTZ
	case moments.perfect() && moments.clocks > 0:
		return frame.Timestamp
	case moments.perfect():
		return frame.Date
	case p.truths.perfect():
		return frame.Boolean
	case p.clocks.perfect() && p.elapsed == 0:
		return frame.Time
	case p.lengths.perfect():
		return frame.Interval
	}
	if closest := p.closest(); closest.fit > 0 && closest.fit*2 >= p.values {
		c.warnOfMisfit(closest.misfit, warn)
	}
	return frame.Text
}

func (c *column) warnOfMisfit(misfit example, warn *warnings) {
	warn.aboutColumn("MIXED_TYPES", c.Name, misfit.line,
		"Column %q stays text, because %q on line %d is unlike most of its values. Mend that, or set the column's type.",
		c.Name, misfit.text, misfit.line)
}

func (c *column) inferNumberType(warn *warnings) frame.Type {
	numbers := &c.profile.numbers[c.mark]
	odd := numbers.otherUnit
	if numbers.unit == "%" && odd.count == 0 {
		odd = numbers.bare
	}
	fitsDecimal := numbers.whole+numbers.scale <= maxDecimalDigits && !numbers.infinite
	switch {
	case odd.count > 0:
		warn.aboutColumn("MIXED_UNITS", c.Name, odd.line, "Column %q stays text, because it mixes units: %q on line %d and %q on line %d.",
			c.Name, numbers.withUnit.text, numbers.withUnit.line, odd.text, odd.line)
		return frame.Text
	case numbers.scale == 0 && !numbers.beyondInt && !numbers.infinite:
		return frame.Integer
	case numbers.scale > 0 && fitsDecimal && (numbers.scale <= maxMoneyScale || numbers.significant > maxFloatDigits):
		return frame.Decimal
	case numbers.significant <= maxFloatDigits && numbers.whole <= 308 && numbers.scale <= 324:
		return frame.Float
	default:
		return frame.Text // identifiers, or more digits than any type keeps
	}
}

func (c *column) warnOfNumbers(usual conventions, warn *warnings) {
	p := &c.profile
	numbers := &p.numbers[c.mark]
	if doubt := p.markMatters; doubt.count > 0 && p.numbers[0].fit == p.numbers[1].fit && !usual.markChosen {
		read, _ := literal.ParseNumber(doubt.text, marks[c.mark])
		other, _ := literal.ParseNumber(doubt.text, marks[1-c.mark])
		warn.aboutColumn("AMBIGUOUS_NUMBER", c.Name, doubt.line,
			"Column %q: %q on line %d was read as %s, but could be %s. Set the decimal mark if that is wrong.",
			c.Name, doubt.text, doubt.line, read.AppendPlain(nil), other.AppendPlain(nil))
	}
	if first := numbers.withUnit; first.count > 0 {
		read, _ := literal.ParseNumber(first.text, marks[c.mark])
		warn.aboutColumn("UNIT_REMOVED", c.Name, first.line, "Column %q is in %s: %q on line %d was read as %s.",
			c.Name, numbers.unit, first.text, first.line, read.AppendPlain(nil))
	}
}

// mayHoldSerialDates knows a spreadsheet's days by their range: a wide one under a name such as due or placed,
// and the years around ours under a name that says nothing.
func (c *column) mayHoldSerialDates() bool {
	const year1927, year1970, year2010, year2040, year2064 = 10000, 25569, 40179, 51136, 60000
	numbers := &c.profile.numbers[c.mark]
	switch {
	case numbers.unit != "" || numbers.least < year1927 || numbers.greatest > year2064:
		return false
	case c.topic == dates:
		return numbers.greatest > year1970
	default:
		return c.topic == unknownTopic && numbers.fit > 1 && numbers.least >= year2010 && numbers.greatest < year2040
	}
}

func (c *column) warnOfMoments(usual conventions, warn *warnings) {
	p := &c.profile
	moments := &p.moments[c.order]
	spell := func(text string, order literal.Order) string {
		read, _ := literal.ParseMoment(text, order)
		return read.Time.Format("2 January 2006")
	}
	if doubt := p.dateOrderMatters; doubt.count > 0 && p.moments[0].fit == p.moments[1].fit && !usual.orderChosen {
		warn.aboutColumn("AMBIGUOUS_DATE", c.Name, doubt.line,
			"Column %q: %q on line %d was read as %s, but could be %s. Set the date order if that is wrong.",
			c.Name, doubt.text, doubt.line, spell(doubt.text, c.order), spell(doubt.text, 1-c.order))
	}
	if short := moments.shortYears; short.count > 0 {
		warn.aboutColumn("SHORT_YEAR", c.Name, short.line, "Column %q has years of two digits: %q on line %d was read as %s.",
			c.Name, short.text, short.line, spell(short.text, c.order))
	}
	if moments.zones > 0 && moments.zones < moments.fit {
		warn.aboutColumn("MIXED_ZONES", c.Name, 0, "Column %q: %s with no time zone read as UTC.", c.Name, cells(moments.fit-moments.zones))
	}
	if fine := moments.subMicrosecond; fine.count > 0 {
		warn.aboutColumn("TIME_ROUNDED", c.Name, fine.line, "Column %q: times such as %q on line %d were cut to the microsecond.",
			c.Name, fine.text, fine.line)
	}
}

func cells(count int) string {
	if count == 1 {
		return "1 cell"
	}
	return fmt.Sprint(count, " cells")
}
