// Package figure fills an answer's placeholders from result cells, and finds the numbers that came from no cell.
package figure

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"quern/frame"
)

const maxAnswerBytes = 1 << 20

// Table is a step's result.
type Table struct {
	Step, StepID string
	Frame        *frame.Frame
	Shown        func() []string // the column names that an error may list
}

// Lookup finds a step's table. Its error is passed on.
type Lookup func(step string) (Table, error)

// Figure is a filled-in placeholder.
type Figure struct {
	Text, Step, StepID, Column string
	Row                        int
	Offset                     int // of Text in the answer, in code points
}

// Alias is a name for the column at index that says nothing about it. A placeholder may use it.
func Alias(index int) string { return "column_" + strconv.Itoa(index+1) }

// placeholder also matches {step.column}, as small models often drop a pair of braces.
var placeholder = regexp.MustCompile(`\{\{+([^{}]*)\}\}+|\{\s*([\pL_][\pL\d_]*\.[^{}\n]+)\}`)

// Fill replaces each {{step.column[row]|format}}. A currency or percent sign that is both typed and in the format
// shows once. Text from a cell is never read as a placeholder.
// An error quotes no cell and no row count.
func Fill(template string, lookup Lookup) (string, []Figure, error) {
	var answer strings.Builder
	var figures []Figure
	offset, done := 0, 0
	for _, match := range placeholder.FindAllStringSubmatchIndex(template, -1) {
		before, written := template[done:match[0]], template[match[0]:match[1]]
		figure, err := fillOne(strings.Trim(written, "{}"), before, lookup)
		if err != nil && !strings.HasPrefix(written, "{{") {
			continue // Braces in prose.
		} else if err != nil {
			return "", nil, fmt.Errorf("placeholder %.120s: %w", written, err)
		} else if err := closed(before + "{"); err != nil {
			return "", nil, err
		}
		before, done = strings.TrimSuffix(before, currencyOf(figure.Text)), match[1]
		if strings.HasSuffix(figure.Text, "%") && strings.HasPrefix(template[done:], "%") {
			done++
		}
		figure.Offset = offset + utf8.RuneCountInString(before)
		offset = figure.Offset + utf8.RuneCountInString(figure.Text)
		figures = append(figures, figure)
		answer.WriteString(before + figure.Text)
		if answer.Len() > maxAnswerBytes {
			return "", nil, errors.New("the filled-in answer is too long: leave long lists to the table")
		}
	}
	if err := closed(template[done:]); err != nil {
		return "", nil, err
	}
	return answer.String() + template[done:], figures, nil
}

var leadingCurrency = regexp.MustCompile(`^[-+(]?(\p{Sc})`)

func currencyOf(text string) string {
	if match := leadingCurrency.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func closed(text string) error {
	if at := strings.Index(text, "{{"); at >= 0 {
		return fmt.Errorf("the placeholder at %.40q does not end in }}", text[at:])
	}
	return nil
}

func fillOne(inside, before string, lookup Lookup) (Figure, error) {
	inside = strings.TrimSpace(inside)
	end := strings.IndexAny(inside+".", ".[|")
	table, err := lookup(strings.TrimSpace(inside[:end]))
	if err != nil {
		return Figure{}, err
	}
	for _, reading := range readings(inside[end:]) {
		if column := columnIndex(table.Frame, reading.column); column >= 0 {
			return table.figure(column, reading, before)
		}
	}
	names := table.Shown()
	shown := strings.Join(names[:min(len(names), 60)], ", ")
	return Figure{}, fmt.Errorf("%s has no such column; it has %s. A placeholder names one cell and cannot compute", table.Step, shown)
}

func (t Table) figure(column int, r reading, before string) (Figure, error) {
	row := r.row
	if row < 0 {
		row += t.Frame.NumRows()
	}
	if t.Frame.NumRows() == 0 {
		return Figure{}, fmt.Errorf("%s has no rows; mend the step, or say without a placeholder that nothing was found", t.Step)
	} else if row < 0 || row >= t.Frame.NumRows() {
		return Figure{}, fmt.Errorf("%s has no row %d; rows count from 0, and -1 is the last", t.Step, r.row)
	}
	about := t.Frame.Columns()[column]
	text, err := cell{t.Frame, row, column, about}.display(r.format, before)
	return Figure{Text: text, Step: t.Step, StepID: t.StepID, Column: about.Name, Row: row}, err
}

// reading is one way to split what follows the step's name. A column's name may itself hold dots, brackets and bars.
type reading struct {
	column, format string
	row            int
}

var (
	rowLast  = regexp.MustCompile(`(?s)^(.*?)\s*\[\s*(-?\d{1,9})\s*\]$`)
	rowFirst = regexp.MustCompile(`(?s)^\[\s*(-?\d{1,9})\s*\]\s*\.(.*)$`)
)

func readings(text string) []reading {
	var all []reading
	add := func(path, format string) {
		path, format = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(path), ".")), strings.TrimSpace(format)
		all = append(all, reading{column: path, format: format})
		if m := rowLast.FindStringSubmatch(path); m != nil {
			row, _ := strconv.Atoi(m[2])
			all = append(all, reading{m[1], format, row})
		} else if m := rowFirst.FindStringSubmatch(path); m != nil {
			row, _ := strconv.Atoi(m[1])
			all = append(all, reading{strings.TrimSpace(m[2]), format, row})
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
