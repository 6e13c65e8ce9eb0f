package ingest

import (
	"slices"
	"strconv"
	"strings"

	"quern/internal/ingest/grid"
	"quern/internal/ingest/literal"
)

// headRows is how many rows are searched for the header.
const headRows = 100

// look is what a cell seems to be at a glance.
type look uint8

const (
	blank look = iota // or a stand-in for a missing value
	label
	year
	number
	moment
	truth
)

func lookOf(cell grid.Cell) look {
	text := strings.TrimSpace(cell.Text)
	if text == "" || literal.IsMissing(text) {
		return blank
	}
	if n, err := strconv.Atoi(text); err == nil && n >= 1900 && n <= 2100 {
		return year
	}
	if _, ok := literal.ParseBool(text); ok {
		return truth
	}
	if _, ok := literal.ParseClock(text); ok {
		return moment
	}
	if _, hasSeconds, _ := literal.ParseDuration(text); hasSeconds {
		return moment
	}
	for variant := range 2 {
		if n, ok := literal.ParseNumber(text, marks[variant]); ok && !n.Infinite {
			return number
		}
		if _, ok := literal.ParseMoment(text, literal.Order(variant)); ok {
			return moment
		}
	}
	return label
}

// head is the first non-empty rows of a sheet.
type head struct {
	rows  []grid.Row
	looks [][]look
}

func newHead(rows []grid.Row) head {
	h := head{rows: rows, looks: make([][]look, len(rows))}
	for i, row := range rows {
		h.looks[i] = make([]look, len(row.Cells))
		for column, cell := range row.Cells {
			h.looks[i][column] = lookOf(cell)
		}
	}
	return h
}

// findHeader gives the index of the table's first row, and whether that row names the columns.
func (h head) findHeader() (index int, named bool) {
	index = h.firstWideRow()
	unlikely := !h.onlyLabels(index) && !h.standsOut(index)
	for later := index + 1; later < len(h.rows); later++ {
		if h.onlyLabels(later) && !h.isNotesRow(later) && h.couldPrecede(index, later) && (h.standsOut(later) || h.setApart(later) || unlikely && later == index+1) {
			index = later
			break
		}
	}
	index = h.lowestHeader(index)
	switch {
	case h.onlyLabels(index) || h.standsOut(index) && !h.followsSparseHeader(index) || h.countsUp(index):
		return index, true
	case h.followsSparseHeader(index):
		return index - 1, true
	default:
		return index, false
	}
}

// firstWideRow passes over titles and comments: rows that fill at most half of what the fullest row does.
func (h head) firstWideRow() int {
	fullest := 0
	for _, row := range h.rows {
		if !isComment(row) {
			fullest = max(fullest, filled(row))
		}
	}
	for i, row := range h.rows {
		count := filled(row)
		if !isComment(row) && (count*2 > fullest || count > 1 && h.spansMostRows(i)) {
			return i
		}
		// "# x,y" is the header if values come straight after it.
		if count == fullest && count > 1 && i+1 < len(h.rows) && !isComment(h.rows[i+1]) && !h.onlyLabels(i+1) && !h.standsOut(i+1) {
			return i
		}
	}
	return 0
}

// spansMostRows keeps one overlong row from making the header look like a title.
func (h head) spansMostRows(index int) bool {
	within := 0
	for _, row := range h.rows[index+1:] {
		if span(row) <= span(h.rows[index]) && filled(row) > 1 {
			within++
		}
	}
	return h.onlyLabels(index) && within*2 >= len(h.rows)-index-1
}

// couldPrecede reports whether the rows from first on could be notes above a header at index.
func (h head) couldPrecede(first, index int) bool {
	if h.setApart(index) && filled(h.rows[first]) <= filled(h.rows[index]) && !h.hasRowsOfItsOwn(first, index) {
		isTitle := index == first+1 && strings.Contains(firstText(h.rows[first]), " ") && !strings.Contains(firstText(h.rows[index]), " ")
		if h.standsOut(index) || isTitle && filled(h.rows[index]) == 1 {
			return true
		}
	}
	for _, row := range h.rows[first:index] {
		if filled(row) >= filled(h.rows[index]) && !strings.HasSuffix(firstText(row), ":") {
			return false
		}
	}
	// A header with its own rows of values under it is not a note.
	if index == first+1 || !h.onlyLabels(first) || !h.standsOut(first) || h.setApart(index) {
		return true
	}
	hasOwnValues := false
	for between := first + 1; between < index; between++ {
		hasOwnValues = hasOwnValues || h.hasValues(between)
	}
	isNarrower := index+1 < len(h.rows) && span(h.rows[first]) < span(h.rows[index+1])
	return (!hasOwnValues || isNarrower && h.namesTypedColumns(index)) && !h.resemblesValues(index)
}

// hasValues reports whether the row has a number, a date or a truth value.
func (h head) hasValues(index int) bool {
	return slices.ContainsFunc(h.looks[index], func(l look) bool { return l > label })
}

// hasRowsOfItsOwn reports whether a row of names has a row as full as itself below it, before end.
func (h head) hasRowsOfItsOwn(index, end int) bool {
	return h.onlyLabels(index) && slices.ContainsFunc(h.rows[index+1:end], func(row grid.Row) bool {
		return filled(row) >= filled(h.rows[index])
	})
}

func (h head) onlyLabels(index int) bool {
	labels := 0
	for _, look := range h.looks[index] {
		if look > label {
			return false
		} else if look == label {
			labels++
		}
	}
	return labels > 0
}

// standsOut reports whether the row has a name, a year or a date on top of a column of something else.
func (h head) standsOut(index int) bool {
	for column, top := range h.looks[index] {
		below := h.usualLook(index+1, column)
		if below > label && below != top && (top == label || top == moment || top == year) {
			return true
		}
	}
	return false
}

// countsUp knows headers such as "region, 1, 2, 3" and the "0, 1, 2" of an unnamed pandas frame.
func (h head) countsUp(index int) bool {
	run, previous := 0, 0
	for column, cell := range h.rows[index].Cells {
		n, err := strconv.Atoi(cell.Text)
		switch {
		case err == nil && (run == 0 && (n == 0 || n == 1 && column > 0) || run > 0 && n == previous+1):
			run, previous = run+1, n
		case h.looks[index][column] > label:
			return false
		}
	}
	return run >= 3 && index+1 < len(h.rows)
}

// followsSparseHeader knows a header with empty names, such as the ",value" over a pandas series, or "id,," over values.
func (h head) followsSparseHeader(index int) bool {
	if index == 0 || h.gapAbove(index) || !h.onlyLabels(index-1) || isComment(h.rows[index-1]) {
		return false
	}
	above := h.rows[index-1]
	isLoneName := len(above.Cells) >= span(h.rows[index]) && !strings.Contains(firstText(above), " ")
	return (filled(above) > 1 || isLoneName) && !h.standsOut(index) || filled(h.rows[index]) == 2 && span(above) == span(h.rows[index])
}

// usualLook is the look of most values in the column's next rows, or blank if no look has a majority.
func (h head) usualLook(from, column int) look {
	var counts [truth + 1]int
	values := 0
	for _, looks := range h.looks[from:min(from+20, len(h.looks))] {
		if column < len(looks) && looks[column] != blank {
			counts[looks[column]]++
			values++
		}
	}
	if counts[number] > 0 {
		counts[number], counts[year] = counts[number]+counts[year], 0
	}
	for candidate, count := range counts {
		if count*2 > values {
			return look(candidate)
		}
	}
	return blank
}

func (h head) gapAbove(index int) bool { return index > 0 && hasGap(h.rows[index-1], h.rows[index]) }

// setApart reports whether an empty line comes above the row, and a row directly below it.
func (h head) setApart(index int) bool {
	return index+1 < len(h.rows) && h.gapAbove(index) && !h.gapAbove(index+1)
}

// hasGap reports whether empty lines lie between two rows. A line break in a cell is not one.
func hasGap(above, below grid.Row) bool {
	lines := 1
	for _, cell := range above.Cells {
		lines += max(strings.Count(cell.Text, "\n"), strings.Count(cell.Text, "\r"))
	}
	return below.Line > above.Line+lines
}

func isComment(row grid.Row) bool {
	text := firstText(row)
	return strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "```") || strings.HasPrefix(text, "// ")
}

func filled(row grid.Row) (count int) {
	for _, cell := range row.Cells {
		if cell.Text != "" {
			count++
		}
	}
	return count
}

func firstText(row grid.Row) string {
	for _, cell := range row.Cells {
		if cell.Text != "" {
			return cell.Text
		}
	}
	return ""
}
