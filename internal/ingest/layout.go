package ingest

import (
	"cmp"
	"errors"
	"slices"

	"quern/internal/ingest/grid"
)

// locateHeader finds the header and the first row of values, and warns of each row above them.
func (t *table) locateHeader() error {
	if t.inherited {
		if err := t.refitHeaderRow(); err != nil {
			return err
		}
	}
	if t.Keys != nil {
		for _, key := range t.Keys {
			t.header.Cells = append(t.header.Cells, grid.Cell{Text: key})
		}
		if t.correction.HeaderRow != nil && *t.correction.HeaderRow != 0 {
			return grid.Unreadable("JSON has keys and no header row")
		}
		return nil
	}
	index, named, err := t.chooseHeader()
	if err != nil {
		return err
	}
	t.first = index
	err = t.scan(0, index+1, func(i int, row grid.Row) error {
		if i < index {
			t.warnings.aboutLine("ROW_SKIPPED", row.Line, "Line %d (%.40q) is above the table and was left out.", row.Line, firstText(row))
		} else if named {
			t.header, t.named, t.first = sketch(row), span(row), index+1
		}
		return nil
	})
	if err != nil || !named {
		return err
	}
	return t.lookBelowHeader()
}

var errFound = errors.New("found")

func (t *table) chooseHeader() (index int, named bool, err error) {
	if chosen := t.correction.HeaderRow; chosen != nil && *chosen == 0 {
		return 0, false, nil
	} else if chosen != nil {
		err := t.scan(0, t.rows, func(i int, row grid.Row) error {
			if index = i; row.Line == *chosen {
				return errFound
			}
			return nil
		})
		if errors.Is(err, errFound) {
			return index, true, nil
		}
		return 0, false, cmp.Or(err, grid.Unreadable("line %d of table %s is empty, so it cannot be the header", *chosen, t.name))
	}
	rows, err := t.sketches(0, headRows)
	if err != nil {
		return 0, false, err
	}
	top := newHead(rows)
	index, named = top.findHeader()
	if line := rows[index].Line; !named {
		t.warnings.aboutLine("NO_HEADER", line,
			"Line %d looks like values, so the columns are named column_1 and so on. Set the header row if it holds their names.", line)
	} else if !top.onlyLabels(index) {
		t.warnings.aboutLine("HEADER_GUESSED", line,
			"Line %d was taken as the header, though it holds numbers or dates. Set the header row to 0 if it is a row of values.", line)
	} else if top.setApart(index+1) && top.onlyLabels(index+1) && !top.standsOut(index) {
		t.warnings.aboutLine("HEADER_GUESSED", line,
			"Line %d was taken as the header, though an empty line follows it. Set the header row if it is a title.", line)
	} else if top.namesTypedColumns(index+1) && !top.resemblesValues(index+1) {
		t.warnings.aboutLine("HEADER_GUESSED", line,
			"Line %d was taken as the header, though line %d could be too. Set the header row if that is wrong.", line, rows[index+1].Line)
	}
	return index, named, nil
}

// lookBelowHeader passes over rows of units and notes, and sees whether the rows start with names that the header lacks.
func (t *table) lookBelowHeader() error {
	const mostNotes = 3
	rows, err := t.sketches(t.first, t.first+headRows)
	if err != nil {
		return err
	}
	below := newHead(rows)
	for i := 0; i < mostNotes && !t.keepsAllRows() && below.isNotesRow(i); i++ {
		t.first++
		t.warnings.aboutLine("ROW_SKIPPED", rows[i].Line,
			"Line %d (%.40q) looks like units or notes and was left out.", rows[i].Line, firstText(rows[i]))
	}
	if t.Separator != 0 && below.lacksRowNames(t.header, t.Separator) {
		t.shift = 1
		t.warnings.aboutLine("ROW_NAMES", t.header.Line,
			"The rows have one cell more than the header, so their first was read as row_name. If the last name is missing instead, add it to the file.")
	}
	return nil
}

// profileColumns looks at every value, and ends the table before its totals and notes.
func (t *table) profileColumns() error {
	for position := range t.width {
		t.columns = append(t.columns, &column{position: position, profile: profile{thorough: len(t.correction.Types) > 0}})
	}
	tail, err := t.sketches(max(t.first, t.rows-tailRows), t.rows)
	if err != nil {
		return err
	}
	t.subtotals, err = t.findSubtotals()
	if err != nil {
		return err
	}
	tailStart, doubtful := t.rows-len(tail), t.rows
	if !t.keepsAllRows() && len(tail) > 1 {
		doubtful -= footerCandidates(tail[1:], max(t.named, filled(tail[0])))
	}
	return t.scan(t.first, t.rows, func(index int, row grid.Row) error {
		if index >= doubtful && index < t.end && t.isFooter(row, hasGap(tail[index-tailStart-1], row) && !isSpacedOut(tail[:doubtful-tailStart])) {
			t.end = index
		}
		switch {
		case index >= t.end:
			t.warnings.aboutLine("FOOTER_SKIPPED", row.Line,
				"Line %d (%.40q) looks like a total or a note and was left out.", row.Line, firstText(row))
		case t.subtotals[index]:
			t.warnings.aboutLine("SUBTOTAL_SKIPPED", row.Line,
				"Line %d (%.40q) is the sum of other rows and was left out, so that nothing counts twice.", row.Line, nameOfTotal(row))
		case t.repeatsHeader(row):
			t.warnings.aboutLine("HEADER_REPEATED", row.Line, "Line %d repeats the header and was left out.", row.Line)
		default:
			t.observe(index, row)
		}
		return nil
	})
}

// isSpacedOut reports whether most rows have an empty line above them, so that one more means nothing.
func isSpacedOut(rows []grid.Row) bool {
	gaps := 0
	for i := 1; i < len(rows); i++ {
		if hasGap(rows[i-1], rows[i]) {
			gaps++
		}
	}
	return gaps > 0 && gaps*2 >= len(rows)
}

func (t *table) observe(index int, row grid.Row) {
	t.observed++
	width := span(row)
	for position, cell := range row.Cells[:width] {
		t.columns[position].profile.observe(cell, row.Line)
	}
	if _, doubtful := t.subtotals[index]; doubtful || isTotalLabel(firstText(row)) && !t.keepsAllRows() {
		t.warnings.aboutLine("TOTAL_KEPT", row.Line,
			"Line %d (%.40q) was kept. If it is a total, sums over the table count its values twice.",
			row.Line, nameOfTotal(row))
	}
	if t.Separator == 0 || t.header.Line == 0 {
		return
	}
	if width > len(t.header.Cells)+t.shift {
		t.warnings.aboutLine("LONG_ROW", row.Line,
			"Line %d has %d cells and the header %d; the rest went into added columns. Look for a separator that lacks quotes.",
			row.Line, width, len(t.header.Cells))
	} else if len(row.Cells) < t.named {
		t.warnings.aboutLine("SHORT_ROW", row.Line,
			"Line %d has %s and the header %d; its last columns are empty.", row.Line, cells(len(row.Cells)), t.named)
	}
}

func nameOfTotal(row grid.Row) string { return cmp.Or(totalLabelOf(row), firstText(row)) }

// repeatsHeader knows the header of a second export that was pasted below the first.
func (t *table) repeatsHeader(row grid.Row) bool {
	return t.named > 1 && !t.keepsAllRows() && span(row) == t.named && slices.EqualFunc(row.Cells[:t.named], t.header.Cells[:t.named], sameText)
}
