package figure

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/locale"
)

// Table is a step's result.
type Table struct {
	Step, StepID string
	Frame        *frame.Frame // gives the columns, and may lack the rows
	Rows         int
	// WithRow lends use a frame that has the row at a place.
	WithRow func(row int, use func(f *frame.Frame, at int)) error
	Shown   func() []string            // the column names that an error may list
	Format  func(column string) string // for a placeholder that gives none
}

// Lookup finds a step's table. Its error is passed on.
type Lookup func(step string) (Table, error)

// Alias is a name for the column at index that says nothing about it. A placeholder may use it.
func Alias(index int) string { return "column_" + strconv.Itoa(index+1) }

// reference names cells of a table, or its number of rows. Only the table's columns can tell how rest splits.
type reference struct {
	step, rest      string
	count, unsigned bool
}

func parseReference(text string) reference {
	word, rest := splitKeyword(text)
	if word == "len" || word == "abs" {
		text = rest
	}
	end := strings.IndexAny(text+".", ".[|")
	return reference{step: strings.TrimSpace(text[:end]), rest: text[end:], count: word == "len", unsigned: word == "abs"}
}

// target is what a reference means in its table.
type target struct {
	Table
	reference
	reading
	index int // of the column
}

func (r reference) resolve(lookup Lookup) (target, error) {
	table, err := lookup(r.step)
	switch {
	case err != nil && r.rest == "" && (r.step == "else" || r.step == "end"):
		return target{}, errors.New("no {{if}} comes before it")
	case err != nil:
		return target{}, err
	case r.count:
		path, format, _ := strings.Cut(r.rest, "|")
		if strings.TrimSpace(path) != "" {
			return target{}, errors.New("len takes only the name of a step")
		}
		return target{Table: table, reference: r, reading: reading{format: strings.TrimSpace(format)}}, nil
	}
	for _, reading := range readings(r.rest) {
		if index := columnIndex(table.Frame, reading.column); index >= 0 {
			reading.column = table.Frame.Columns()[index].Name
			reading.format = cmp.Or(reading.format, table.Format(reading.column))
			return target{table, r, reading, index}, nil
		}
	}
	names := table.Shown()
	shown := strings.Join(names[:min(len(names), 60)], ", ")
	return target{}, fmt.Errorf("%s has no such column; it has %s. A placeholder names one cell and cannot compute", table.Step, shown)
}

// check passes over a table with no rows and no columns, which is how code often gives an empty result.
func (r reference) check(lookup Lookup) error {
	if table, err := lookup(r.step); err == nil && len(table.Frame.Columns()) == 0 {
		return nil
	}
	t, err := r.resolve(lookup)
	if err != nil {
		return err
	}
	return checkFormat(t.format)
}

func checkFormat(format string) error {
	format = strings.Trim(format, `"'`)
	if locale.IsTimeFormat(format) {
		return nil
	}
	_, err := locale.ParseFormat(format)
	return err
}

// one reads the single value that the target names. before is the text that leads up to it.
func (t target) one(before string, l locale.Locale) (domain.Figure, value, error) {
	if t.count {
		return t.rowCount(l)
	}
	row := t.row
	if row < 0 {
		row += t.Rows
	}
	switch {
	case t.list != nil:
		return domain.Figure{}, value{}, errors.New("one cell must stand here, not a list")
	case t.Rows == 0:
		return domain.Figure{}, value{}, fmt.Errorf("%s has no rows; mend the step, or say under {{if len %[1]s == 0}} that nothing was found", t.Step)
	case row < 0 || row >= t.Rows:
		return domain.Figure{}, value{}, fmt.Errorf("%s has no row %d; rows count from 0, and -1 is the last", t.Step, t.row)
	}
	return t.at(row, before, l)
}

func (t target) at(row int, before string, l locale.Locale) (figure domain.Figure, held value, err error) {
	figure = domain.Figure{Step: t.Step, StepID: t.StepID, Column: t.column, Row: row}
	unread := t.WithRow(row, func(f *frame.Frame, at int) {
		c := cell{frame: f, row: at, column: t.index, about: t.Frame.Columns()[t.index], locale: l, unsigned: t.unsigned}
		figure.Text, err = c.display(t.format, before)
		held = c.value()
	})
	return figure, held, cmp.Or(unread, err)
}

func (t target) rowCount(l locale.Locale) (domain.Figure, value, error) {
	count := numberValue(strconv.Itoa(t.Rows))
	format, err := locale.ParseFormat(cmp.Or(t.format, ",d"))
	if err != nil {
		return domain.Figure{}, value{}, err
	}
	return domain.Figure{Text: l.Number(count.number, format), Step: t.Step, StepID: t.StepID, Count: true}, count, nil
}

// reading is one way to split what follows the step's name. A column's name may itself hold dots, brackets and bars.
type reading struct {
	column, format string
	row            int
	list           *slice
}

// slice is the rows from:until, each end as it was written. As in Python, an end may be absent or count from the last row.
type slice struct{ from, until string }

func (s slice) within(rows int) (from, until int) {
	place := func(end string, absent int) int {
		row, err := strconv.Atoi(end)
		if err != nil {
			return absent
		}
		if row < 0 {
			row += rows
		}
		return min(max(row, 0), rows)
	}
	from = place(s.from, 0)
	return from, max(from, place(s.until, rows))
}

var (
	rowLast  = regexp.MustCompile(`(?s)^(.*?)\s*\[\s*(-?\d{1,9})\s*\]$`)
	rowFirst = regexp.MustCompile(`(?s)^\[\s*(-?\d{1,9})\s*\]\s*\.(.*)$`)
	rowsLast = regexp.MustCompile(`(?s)^(.*?)\s*\[\s*(-?\d{1,9})?\s*:\s*(-?\d{1,9})?\s*\]$`)
)

func readings(text string) []reading {
	var all []reading
	add := func(path, format string) {
		path, format = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(path), ".")), strings.TrimSpace(format)
		all = append(all, reading{column: path, format: format})
		if m := rowLast.FindStringSubmatch(path); m != nil {
			row, _ := strconv.Atoi(m[2])
			all = append(all, reading{column: m[1], format: format, row: row})
		} else if m := rowFirst.FindStringSubmatch(path); m != nil {
			row, _ := strconv.Atoi(m[1])
			all = append(all, reading{column: strings.TrimSpace(m[2]), format: format, row: row})
		} else if m := rowsLast.FindStringSubmatch(path); m != nil {
			all = append(all, reading{column: m[1], format: format, list: &slice{m[2], m[3]}})
		}
	}
	add(text, "")
	for _, bar := range []string{"|", ":"} { // Python's colon too.
		if at := strings.LastIndex(text, bar); at >= 0 {
			add(text[:at], text[at+1:])
		}
	}
	return all
}

// columnIndex takes the exact name first, then one that differs in case or quotes, then an Alias.
func columnIndex(f *frame.Frame, name string) int {
	if index := f.Index(name); index >= 0 {
		return index
	}
	columns := f.Columns()
	if name == "" && len(columns) == 1 {
		return 0
	}
	bare, aliased := cmp.Or(strings.Trim(name, "[]\"'`"), name), -1
	for index, column := range columns {
		if strings.EqualFold(column.Name, bare) {
			return index
		} else if name == Alias(index) {
			aliased = index
		}
	}
	return aliased
}
