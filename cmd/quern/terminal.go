package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"quern/frame"
	"quern/internal/domain"
)

const (
	shownRows      = 20
	shownCellRunes = 48
)

// show prints text that may come from data or a model, whose control characters could drive the terminal.
func show(w io.Writer, format string, args ...any) {
	_, _ = io.WriteString(w, strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return unicode.ReplacementChar
		}
		return r
	}, fmt.Sprintf(format, args...)))
}

func indent(text string) string {
	return "    " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n    ")
}

// tableText lays out a table's first rows.
func tableText(table *frame.Frame) string {
	excerpt := domain.Excerpt{Rows: make([][]string, min(table.NumRows(), shownRows)), RowCount: table.NumRows()}
	for index, column := range table.Columns() {
		excerpt.Columns, excerpt.Numeric = append(excerpt.Columns, column.Name), append(excerpt.Numeric, column.Type.Numeric())
		for row := range excerpt.Rows {
			excerpt.Rows[row] = append(excerpt.Rows[row], cellText(table, row, index))
		}
	}
	if table.Truncated() {
		return excerptText(excerpt) + "\nThe query had more rows than the limit allows."
	}
	return excerptText(excerpt)
}

func excerptText(excerpt domain.Excerpt) string {
	rows := append([][]string{excerpt.Columns}, excerpt.Rows...)
	var rule []string
	for _, widest := range columnWidths(rows) {
		rule = append(rule, strings.Repeat("-", widest))
	}
	lines := slices.Insert(aligned(rows, excerpt.Numeric), 1, strings.Join(rule, "  "))
	if len(excerpt.Rows) < excerpt.RowCount {
		lines = append(lines, fmt.Sprintf("… the first %d of %d rows", len(excerpt.Rows), excerpt.RowCount))
	}
	return strings.Join(lines, "\n")
}

// aligned pads rows of cells into columns, with numbers to the right.
func aligned(rows [][]string, numeric []bool) []string {
	widths, lines := columnWidths(rows), make([]string, len(rows))
	for i, row := range rows {
		for column, cell := range row {
			cell = shorten(cell)
			if padding := strings.Repeat(" ", widths[column]-displayWidth(cell)); numeric[column] {
				lines[i] += padding + cell + "  "
			} else {
				lines[i] += cell + padding + "  "
			}
		}
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], displayWidth(shorten(cell)))
		}
	}
	return widths
}

func cellText(table *frame.Frame, row, column int) string {
	if table.IsNull(row, column) {
		return "null"
	}
	text := table.Text(row, column)
	// A long fraction is rounded for reading; --json has every digit.
	if number, ok := table.Float(row, column); ok && len(text) > 12 && strings.Contains(text, ".") {
		if size := math.Abs(number); size < 1e5 {
			return strconv.FormatFloat(number, 'g', 7, 64)
		} else if size < 1e13 {
			return strconv.FormatFloat(number, 'f', 2, 64)
		}
	}
	return text
}

func shorten(text string) string {
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > shownCellRunes {
		runes = append(runes[:shownCellRunes-1], '…')
	}
	return string(runes)
}

func displayWidth(text string) (cells int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			cells += 2
		case !unicode.Is(unicode.Mn, r):
			cells++
		}
	}
	return cells
}
