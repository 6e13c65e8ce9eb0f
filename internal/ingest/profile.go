package ingest

import (
	"strings"

	"quern/frame"
	"quern/internal/ingest/grid"
	"quern/internal/ingest/literal"
)

// point and comma index marks.
const point, comma = 0, 1

// A number or a date has two variants of reading, which these index.
var (
	marks        = [2]literal.Mark{literal.Point, literal.Comma}
	decimalMarks = map[string]int{".": point, ",": comma}
	dateOrders   = map[string]int{"day_first": int(literal.DayFirst), "month_first": int(literal.MonthFirst)}
)

// example counts cells of some sort and remembers the first.
type example struct {
	count int
	line  int
	text  string
}

func (e *example) note(line int, text string) {
	e.count++
	if e.count == 1 {
		e.line, e.text = line, shorten(text, 60)
	}
}

// reading counts the values that one way of reading a column fits, and those that it does not.
type reading struct {
	fit    int
	misfit example
}

func (r *reading) tally(fits bool, line int, text string) bool {
	if fits {
		r.fit++
	} else {
		r.misfit.note(line, text)
	}
	return fits
}

// hopeless says that so many values have failed that the rest need not be tried.
func (r *reading) hopeless() bool { return r.misfit.count > 100+r.fit }
func (r *reading) perfect() bool  { return r.fit > 0 && r.misfit.count == 0 }

type numberReading struct {
	reading
	whole, scale, significant int // the most digits seen
	beyondInt, infinite       bool
	sum                       float64
	least, greatest           float64
	bare                      example
	unit                      string
	withUnit, otherUnit       example
	spelling                  spelling
}

type momentReading struct {
	reading
	clocks, zones              int
	shortYears, subMicrosecond example
}

// profile is what a column's values have in common.
type profile struct {
	// thorough keeps trying readings that look hopeless, for a column whose type was chosen.
	thorough                bool
	values, nested          int
	missing                 example
	numbers                 [2]numberReading
	moments                 [2]momentReading
	truths, clocks, lengths reading
	elapsed                 int     // cells that a workbook marks as lengths of time
	markMatters             example // values that are different numbers under the two marks
	dateOrderMatters        example
}

func (p *profile) observe(cell grid.Cell, line int) {
	text := strings.TrimSpace(cell.Text)
	if text == "" {
		return
	}
	if literal.IsMissing(text) {
		p.missing.note(line, text)
		return
	}
	p.values++
	if cell.Kind == grid.JSON {
		p.nested++
	}
	if p.thorough || !p.numbers[0].hopeless() || !p.numbers[1].hopeless() {
		p.observeNumber(cell, line)
	}
	if p.thorough || !p.moments[0].hopeless() || !p.moments[1].hopeless() {
		p.observeMoment(text, line)
	}
	if !p.truths.hopeless() {
		_, ok := literal.ParseBool(text)
		p.truths.tally(ok, line, text)
	}
	if !p.clocks.hopeless() || !p.lengths.hopeless() {
		p.observeTime(cell.Kind, text, line)
	}
}

// observeTime tries the text as a time of day and as a length of time. 12:00:00 is both.
func (p *profile) observeTime(kind grid.Kind, text string, line int) {
	_, isClock := literal.ParseClock(text)
	isLength := isClock && !strings.ContainsAny(text, "mM")
	if !isClock {
		_, isLength, _ = literal.ParseDuration(text)
	}
	p.clocks.tally(isClock, line, text)
	p.lengths.tally(isLength, line, text)
	if kind == grid.Elapsed {
		p.elapsed++
	}
}

func parseNumber(cell grid.Cell, mark literal.Mark) (literal.Number, bool) {
	if cell.Kind != grid.Number {
		return literal.ParseNumber(strings.TrimSpace(cell.Text), mark)
	}
	return literal.ParseNumber(cell.Text, literal.Point)
}

func (p *profile) observeNumber(cell grid.Cell, line int) {
	var values [2]float64
	fits := 0
	for variant, mark := range marks {
		r := &p.numbers[variant]
		if r.hopeless() && !p.thorough {
			continue
		}
		if n, ok := parseNumber(cell, mark); r.tally(ok, line, cell.Text) {
			values[variant] = r.observe(n, line, cell.Text)
			r.spelling.observe(n, cell, line)
			fits++
		}
	}
	if fits == 2 && values[0] != values[1] {
		p.markMatters.note(line, cell.Text)
	}
}

func (r *numberReading) observe(n literal.Number, line int, text string) float64 {
	value := n.Float()
	whole, scale := n.Shape()
	r.whole, r.scale, r.infinite = max(r.whole, whole), max(r.scale, scale), r.infinite || n.Infinite
	if len(n.Whole)+len(n.Fraction) > r.significant {
		r.significant = max(r.significant, n.Significant())
	}
	if whole > 18 {
		_, fits := n.Int()
		r.beyondInt = r.beyondInt || !fits
	}
	if r.fit == 1 {
		r.least, r.greatest = value, value
	}
	r.sum, r.least, r.greatest = r.sum+value, min(r.least, value), max(r.greatest, value)
	switch {
	case n.Unit == "" && value != 0:
		r.bare.note(line, text)
	case n.Unit == "":
	case r.unit == "":
		r.unit = strings.Clone(n.Unit)
		r.withUnit.note(line, text)
	case n.Unit != r.unit:
		r.otherUnit.note(line, text)
	}
	return value
}

func (p *profile) observeMoment(text string, line int) {
	first, fitsFirst := literal.ParseMoment(text, literal.DayFirst)
	second, fitsSecond := first, fitsFirst
	if first.Ordered || !fitsFirst {
		second, fitsSecond = literal.ParseMoment(text, literal.MonthFirst)
	}
	if r := &p.moments[literal.DayFirst]; r.tally(fitsFirst, line, text) {
		r.observe(first, line, text)
	}
	if r := &p.moments[literal.MonthFirst]; r.tally(fitsSecond, line, text) {
		r.observe(second, line, text)
	}
	if fitsFirst && fitsSecond && !first.Time.Equal(second.Time) {
		p.dateOrderMatters.note(line, text)
	}
}

func (r *momentReading) observe(m literal.Moment, line int, text string) {
	if m.HasClock {
		r.clocks++
	}
	if m.HasZone {
		r.zones++
	}
	if m.ShortYear {
		r.shortYears.note(line, text)
	}
	if m.Time.Nanosecond()%1000 != 0 {
		r.subMicrosecond.note(line, text)
	}
}

func (p *profile) readings() []*reading {
	return []*reading{
		&p.numbers[0].reading, &p.numbers[1].reading, &p.moments[0].reading, &p.moments[1].reading, &p.truths, &p.clocks, &p.lengths,
	}
}

// closest is the reading that fits the most values.
func (p *profile) closest() (best *reading) {
	for _, r := range p.readings() {
		if best == nil || r.fit > best.fit {
			best = r
		}
	}
	return best
}

// couldHold is false if the column has values, and surely none that fits the type.
func (p *profile) couldHold(chosen frame.Type) bool {
	numbers, moments := p.numbers[point].fit+p.numbers[comma].fit, p.moments[0].fit+p.moments[1].fit
	switch {
	case chosen.Numeric():
		return p.values == 0 || numbers > 0
	case chosen.Temporal():
		return p.values == 0 || numbers+moments > 0
	default:
		return true
	}
}

func (p *profile) isTyped() bool { return p.closest().perfect() }
