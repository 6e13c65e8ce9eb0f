package ingest

import (
	"quern/internal/ingest/literal"
)

// conventions are how one table writes its numbers and dates.
type conventions struct {
	mark, order             int
	markChosen, orderChosen bool
}

// weight is how surely a column's values show the decimal mark.
type weight int

const (
	none   weight = iota // labels, lists such as 1,3, and values that read under both marks
	likely               // 7.5, which could be a section
	sure                 // 1.250,50 or -0.25
)

// markShown tells which decimal mark alone reads the column, and how much that says of the table.
func (c *column) markShown() (mark int, _ weight) {
	numbers := &c.profile.numbers
	if numbers[comma].perfect() {
		mark = comma
	}
	switch s := &numbers[mark].spelling; {
	case !numbers[mark].perfect() || numbers[1-mark].perfect() || c.Type != "" && !c.Type.Numeric():
		return mark, none
	case c.codeIn(mark).count > 0 || c.labelIn(mark).count > 0 || c.topic.identifies() && !s.quantity:
		return mark, none
	case s.fractions > 0 && (s.unlikePair || s.quantity || c.topic == amounts):
		return mark, sure
	case mark == comma && (s.listsChoices() || c.topic == choices), s.fractions == 0 && s.respelled.count == 0 && s.zeroed.count > 0:
		return mark, none
	default:
		return mark, likely
	}
}

// evidence counts the columns that can be read in one way only.
type evidence struct {
	marks  [2][sure + 1]int
	orders [2]int
}

func evidenceOf(columns []*column) (e evidence) {
	for _, column := range columns {
		mark, weight := column.markShown()
		e.marks[mark][weight]++
		for order, p := range column.profile.moments {
			if p.perfect() && !column.profile.moments[1-order].perfect() {
				e.orders[order]++
			}
		}
	}
	return e
}

func (e evidence) shows(mark int) bool { return e.marks[mark][sure]+e.marks[mark][likely] > 0 }

// mark is the table's one decimal mark: that of its surest columns, and otherwise the one that goes with its separator.
func (e evidence) mark(separator byte) int {
	usual := point
	if separator == ';' {
		usual = comma
	}
	other := 1 - usual
	switch ours, theirs := e.marks[usual], e.marks[other]; {
	case theirs[sure] > ours[sure], theirs[sure] == ours[sure] && e.shows(other) && !e.shows(usual):
		return other
	default:
		return usual
	}
}

// conventionsOf takes the analyst's word, else that of the columns that can be read in one way only, else the separator's.
func conventionsOf(e evidence, separator byte, correction Correction) (c conventions) {
	c.mark, c.markChosen = decimalMarks[correction.DecimalMark]
	if !c.markChosen {
		c.mark = e.mark(separator)
	}
	c.order, c.orderChosen = dateOrders[correction.DateOrder]
	dayFirst, monthFirst := e.orders[literal.DayFirst], e.orders[literal.MonthFirst]
	if !c.orderChosen && (monthFirst > dayFirst || monthFirst == dayFirst && c.mark == point && separator != ';') {
		c.order = int(literal.MonthFirst)
	}
	return c
}
