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
	"quern/internal/domain"
	"quern/internal/locale"
)

const maxAnswerBytes = 1 << 20

// Table is a step's result.
type Table struct {
	Step, StepID string
	Frame        *frame.Frame
	// If WithRow is set, Frame gives only the columns. The table has Rows rows, and WithRow lends a frame with one at a place.
	Rows    int
	WithRow func(row int, use func(f *frame.Frame, at int)) error
	Shown   func() []string            // the column names that an error may list
	Format  func(column string) string // for a placeholder that gives none; may be nil
}

// Lookup finds a step's table. Its error is passed on.
type Lookup func(step string) (Table, error)

// Alias is a name for the column at index that says nothing about it. A placeholder may use it.
func Alias(index int) string { return "column_" + strconv.Itoa(index+1) }

// placeholder also matches {step.column}, as small models often drop a pair of braces.
var placeholder = regexp.MustCompile(`\{\{+([^{}]*)\}\}+|\{\s*([\pL_][\pL\d_]*\.[^{}\n]+)\}`)

// Steps lists the names that a template's placeholders give for their tables.
func Steps(template string) (names []string) {
	for _, written := range placeholder.FindAllString(template, -1) {
		name, _ := splitStep(written)
		names = append(names, name)
	}
	return names
}

// splitStep cuts a placeholder after the name of its step.
func splitStep(written string) (step, rest string) {
	inside := strings.TrimSpace(strings.Trim(written, "{}"))
	end := strings.IndexAny(inside+".", ".[|")
	return strings.TrimSpace(inside[:end]), inside[end:]
}

// Fill replaces each {{step.column[row]|format}}. Text from a cell is never read as a placeholder.
// An error quotes no cell and no row count.
func Fill(template string, l locale.Locale, lookup Lookup) (string, []domain.Figure, error) {
	var answer strings.Builder
	var figures []domain.Figure
	offset, done := 0, 0
	for _, match := range placeholder.FindAllStringIndex(template, -1) {
		before, written := template[done:match[0]], template[match[0]:match[1]]
		figure, err := fillOne(written, before, l, lookup)
		if err != nil && !strings.HasPrefix(written, "{{") {
			continue // Braces in prose.
		}
		if err != nil {
			return "", nil, fmt.Errorf("placeholder %.120s: %w", written, err)
		}
		if err := closed(before + "{"); err != nil {
			return "", nil, err
		}
		before, after := withoutTypedSign(before, figure.Text, template[match[1]:])
		done = len(template) - len(after)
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

var (
	signOfFigure = regexp.MustCompile(`^[-+(]?([\p{Sc}%])|([\p{Sc}%])\)?$`)
	// A sign with a number after it belongs to that number.
	signAfter = regexp.MustCompile(`^\p{Zs}?([\p{Sc}%])(?:$|[^\d{])`)
)

// withoutTypedSign drops a currency or percent sign that was typed beside a figure which has it already. Locales put the
// sign on either side.
func withoutTypedSign(before, figure, after string) (string, string) {
	match := signOfFigure.FindStringSubmatch(figure)
	if match == nil {
		return before, after
	}
	sign := match[1] + match[2]
	if at := signAfter.FindStringSubmatchIndex(after); at != nil && after[at[2]:at[3]] == sign {
		after = after[at[3]:]
	}
	return strings.TrimSuffix(before, sign), after
}

func closed(text string) error {
	if at := strings.Index(text, "{{"); at >= 0 {
		return fmt.Errorf("the placeholder at %.40q does not end in }}", text[at:])
	}
	return nil
}

func fillOne(written, before string, l locale.Locale, lookup Lookup) (domain.Figure, error) {
	step, rest := splitStep(written)
	table, err := lookup(step)
	if err != nil {
		return domain.Figure{}, err
	}
	for _, reading := range readings(rest) {
		if column := columnIndex(table.Frame, reading.column); column >= 0 {
			return table.figure(column, reading, before, l)
		}
	}
	names := table.Shown()
	shown := strings.Join(names[:min(len(names), 60)], ", ")
	return domain.Figure{}, fmt.Errorf("%s has no such column; it has %s. A placeholder names one cell and cannot compute", table.Step, shown)
}

func (t Table) figure(column int, r reading, before string, l locale.Locale) (domain.Figure, error) {
	if t.WithRow == nil {
		t.Rows, t.WithRow = t.Frame.NumRows(), func(row int, use func(*frame.Frame, int)) error {
			use(t.Frame, row)
			return nil
		}
	}
	row := r.row
	if row < 0 {
		row += t.Rows
	}
	if t.Rows == 0 {
		return domain.Figure{}, fmt.Errorf("%s has no rows; mend the step, or say without a placeholder that nothing was found", t.Step)
	} else if row < 0 || row >= t.Rows {
		return domain.Figure{}, fmt.Errorf("%s has no row %d; rows count from 0, and -1 is the last", t.Step, r.row)
	}
	about := t.Frame.Columns()[column]
	if r.format == "" && t.Format != nil {
		r.format = t.Format(about.Name)
	}
	var text string
	var err error
	unread := t.WithRow(row, func(f *frame.Frame, at int) { text, err = cell{f, at, column, about, l}.display(r.format, before) })
	return domain.Figure{Text: text, Step: t.Step, StepID: t.StepID, Column: about.Name, Row: row}, cmp.Or(unread, err)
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
