package main

import (
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"quern/frame"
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

// tableText lays out a table's first rows, with numbers aligned to the right.
func tableText(table *frame.Frame) string {
	rows := min(table.NumRows(), shownRows)
	lines := make([]string, rows+2)
	for index, column := range table.Columns() {
		cells := []string{shorten(column.Name), ""}
		for row := range rows {
			cells = append(cells, cellText(table, row, index))
		}
		widest := 0
		for _, cell := range cells {
			widest = max(widest, displayWidth(cell))
		}
		cells[1] = strings.Repeat("-", widest)
		for i, cell := range cells {
			if padding := strings.Repeat(" ", widest-displayWidth(cell)); column.Type.Numeric() {
				lines[i] += padding + cell + "  "
			} else {
				lines[i] += cell + padding + "  "
			}
		}
	}
	if rows < table.NumRows() {
		lines = append(lines, fmt.Sprintf("… the first %d of %d rows", rows, table.NumRows()))
	}
	if table.Truncated() {
		lines = append(lines, "The query had more rows than the limit allows.")
	}
	for i, line := range lines {
		lines[i] = strings.TrimRight(line, " ")
	}
	return strings.Join(lines, "\n")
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
	return shorten(text)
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
