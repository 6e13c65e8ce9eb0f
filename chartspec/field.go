package chartspec

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/locale"
)

// role is what a column can do in a chart.
type role int

const (
	unusable   role = iota
	measure         // an amount
	instant         // a date, a timestamp, a time of day, or text such as 2024-01
	counter         // a whole number that counts time, such as a year or an hour
	sequence        // text whose order matters, such as month names or bins
	category        // any other text
	identifier      // a number or text that only names a row
)

// sampleRows bounds the rows that decide whether text has a pattern.
const sampleRows = 200

// field is a column as a chart sees it.
type field struct {
	table  *frame.Frame
	locale locale.Locale
	index  int
	frame.Column
	title string
	role  role

	unit            float64 // seconds in the unit that an interval is drawn in
	lowest, highest float64 // before that unit
	largest         float64 // absolute value, in that unit
	whole           bool
	supplied        bool           // made for the chart, and not a column of the table
	grain           grain          // of an instant
	format          *locale.Format // of a measure; nil for the default

	*coding
}

// coding numbers a column's values. It is filled on first use.
type coding struct {
	codes     []int32 // a number for each row's value, in order of first appearance
	firstRows []int   // by code
}

var (
	sequenceText = regexp.MustCompile(`(?i)^(` +
		`(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)([ '-]+\d+)?|` +
		`mon(day)?|tue(s|sday)?|wed(nesday)?|thu(rs|rsday)?|fri(day)?|sat(urday)?|sun(day)?|` +
		`(fy ?)?(19|20)\d\d([ -]?[qhw]\d\d?|[/–-](19|20)?\d\d)?|fy ?\d\d|([qhw]|week )\d\d?([ -]\d+)?|\d{4}-\d\d-\d\d/\d{4}-\d\d-\d\d|\d\d:\d\d)$`)
	identifierWords = []string{"id", "uuid", "key", "sku", "code", "zip", "zipcode", "postcode", "phone", "no", "rank", "rn"}
	// Before a unit of time these make an amount, as in orders_per_day.
	amountWords   = []string{"per", "last", "this", "next", "prev", "previous", "prior", "same", "over", "on", "to", "a", "count", "sum", "total", "avg"}
	yearWords     = []string{"year", "fy", "yyyy", "season", "cohort", "vintage", "jahr", "ano", "año", "anno", "annee", "année"}
	counterRanges = map[string][2]float64{
		"year": {1000, 2999}, "yr": {1000, 2999}, "y": {1900, 2100}, "quarter": {1, 4}, "qtr": {1, 4}, "month": {0, 120}, "week": {0, 530},
		"day": {0, 366}, "doy": {1, 366}, "dow": {0, 7}, "isodow": {1, 7}, "weekday": {0, 7}, "hour": {0, 24}, "minute": {0, 60},
	}
)

func (f *field) classify() {
	switch {
	case f.Type.Numeric() || f.Type == frame.Interval:
		f.classifyNumbers()
	case f.Type.Temporal() || f.Type == frame.Time || f.Type == frame.Text && f.sampleMatches(isoDateText):
		if f.findGrain() {
			f.role = instant
		} else {
			f.role = category
		}
	case f.Type == frame.Text && f.sampleMatches(sequenceText):
		f.role = sequence
	case f.Type == frame.Text && slices.Contains(identifierWords, f.lastWord()):
		f.role = identifier
	case f.Type == frame.Text || f.Type == frame.Boolean:
		f.role = category
	}
}

func (f *field) classifyNumbers() {
	low, high, whole := math.Inf(1), math.Inf(-1), f.Type != frame.Interval
	for row := range f.table.NumRows() {
		if x, ok := f.number(row); ok {
			low, high, whole = min(low, x), max(high, x), whole && x == math.Trunc(x)
		}
	}
	if low > high {
		return
	}
	f.lowest, f.highest, f.largest, f.whole = low, high, max(-low, high), whole
	switch {
	case whole && (f.countsTime(low, high) || f.holdsYears(low, high)):
		f.role = counter
	case whole && slices.Contains(identifierWords, f.lastWord()), f.isRank(), f.Type == frame.Integer && f.largest >= 1<<53:
		f.role = identifier
	default:
		f.role = measure
	}
	if f.Type == frame.Interval {
		f.chooseUnit()
	}
}

func (f *field) countsTime(low, high float64) bool {
	parts := words(strings.ToLower(f.Name))
	if len(parts) == 0 || f.named(amountWords...) {
		return false
	}
	unit := f.lastWord()
	if len(parts) > 1 && slices.Contains([]string{"of", "num", "number", "no", "index"}, parts[1]) {
		unit = parts[0]
	} else if unit == "extract" || unit == "part" { // PostgreSQL's own names for EXTRACT and date_part
		return true
	}
	limits, ok := counterRanges[unit]
	return ok && limits[0] <= low && high <= limits[1]
}

// holdsYears judges by the values, as years go by many names. Under a name that says nothing, they must be close
// together and stand before the last column, where amounts go.
func (f *field) holdsYears(low, high float64) bool {
	switch {
	case low < 1500 || high > 2200 || f.named(amountWords...):
		return false
	case slices.Contains(yearWords, f.lastWord()):
		return true
	}
	isLast := f.index == len(f.table.Columns())-1
	return low >= 1900 && high <= 2100 && low < high && !isLast && !slices.Contains(identifierWords, f.lastWord()) &&
		high-low < 2*float64(f.distinct())
}

func (f *field) chooseUnit() {
	name := "seconds"
	for _, u := range []struct {
		name    string
		seconds float64
	}{{"minutes", 60}, {"hours", 3600}, {"days", 86400}} {
		if f.largest >= 3*u.seconds {
			name, f.unit = u.name, u.seconds
		}
	}
	f.title += " (" + name + ")"
	f.largest /= f.unit
}

func (f *field) lastWord() string {
	parts := words(f.Name)
	if len(parts) == 0 {
		return ""
	}
	return strings.ToLower(parts[len(parts)-1])
}

// named reports whether any word of the column's name is in the list.
func (f *field) named(list ...string) bool {
	return slices.ContainsFunc(words(f.Name), func(word string) bool { return slices.Contains(list, strings.ToLower(word)) })
}

func (f *field) sampleMatches(pattern *regexp.Regexp) bool {
	matched, rows := false, f.table.NumRows()
	for row := 0; row < rows; row += 1 + rows/sampleRows {
		if f.table.IsNull(row, f.index) {
			continue
		}
		if matched = pattern.MatchString(strings.TrimSpace(f.table.Text(row, f.index))); !matched {
			return false
		}
	}
	return matched
}

// hasNumbers reports whether the column can be drawn as an amount.
func (f *field) hasNumbers() bool {
	return f.role != unusable && (f.Type.Numeric() || f.Type == frame.Interval)
}

// continuous reports whether the column has positions on an axis, rather than only labels.
func (f *field) continuous() bool { return f.role == measure || f.role == instant || f.role == counter }

// number is zero and false for a cell that no scale can place.
func (f *field) number(row int) (float64, bool) {
	x, ok := f.table.Float(row, f.index)
	if f.Type == frame.Interval {
		x, ok = f.table.Seconds(row, f.index)
	}
	if !ok || math.IsNaN(x) || math.Abs(x) > 1e150 {
		return 0, false
	}
	return x / f.unit, true
}

// position is a continuous column's number, or its milliseconds since 1970.
func (f *field) position(row int) (float64, bool) {
	if f.role != instant {
		return f.number(row)
	}
	t, ok := f.time(row)
	return float64(wallClock(t).UnixMilli()), ok
}

// code tells rows' values apart by their exact text, so that long ids never merge. A nil field has one value.
func (f *field) code(row int) int32 {
	if f == nil {
		return 0
	}
	if f.codes == nil {
		f.distinct()
	}
	return f.codes[row]
}

func (f *field) distinct() int {
	if f == nil {
		return 1
	}
	if f.codes != nil {
		return len(f.firstRows)
	}
	f.codes = make([]int32, f.table.NumRows())
	known := map[string]int32{}
	for row := range f.codes {
		text := f.table.Text(row, f.index)
		if f.table.IsNull(row, f.index) {
			text = "\xff" // no cell has invalid UTF-8
		}
		code, seen := known[text]
		if !seen {
			code = int32(len(f.firstRows))
			known[text], f.firstRows = code, append(f.firstRows, row)
		}
		f.codes[row] = code
	}
	return len(f.firstRows)
}
