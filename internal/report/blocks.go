package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"quern/internal/domain"
)

type tile struct {
	Label  string `json:"label"`
	Text   string `json:"text"`
	Change string `json:"change"`
	Before string `json:"before"`
	// Tone is "good" or "bad" if the plan says which way is better.
	Tone string `json:"tone"`
}

const leastTilePixels = 140

var arrows = map[string]string{"up": "▲ ", "down": "▼ "}

// tileRows uses as few rows as fit, and fills them evenly.
func tileRows(tiles []domain.Tile, pixels int) [][]tile {
	if len(tiles) == 0 {
		return nil
	}
	shown := make([]tile, len(tiles))
	for i, t := range tiles {
		shown[i] = tile{Label: t.Label, Text: t.Text}
		if t.Before != nil {
			shown[i].Before = "from " + t.Before.Text
		}
		if t.Change == nil {
			continue
		}
		shown[i].Change = arrows[t.Change.Direction] + t.Change.Text
		if t.Better != "" && t.Change.Direction != "flat" {
			shown[i].Tone = "bad"
			if (t.Change.Direction == "up") == (t.Better == "higher") {
				shown[i].Tone = "good"
			}
		}
	}
	rows := ceilDiv(len(tiles), max(1, pixels/leastTilePixels))
	return slices.Collect(slices.Chunk(shown, ceilDiv(len(tiles), rows)))
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// listing is the part of a table that fits.
type listing struct {
	Columns []column   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

type column struct {
	Title   string `json:"title"`
	Numeric bool   `json:"numeric"`
}

// list cuts a table to its medium, and gives a note that says what is left out.
func list(excerpt domain.Excerpt, on medium, pixels int, locale string) (*listing, string) {
	rows := excerpt.Rows[:min(len(excerpt.Rows), on.rows)]
	columns := min(len(excerpt.Columns), on.columns)
	if on != screen { // There a wide table scrolls.
		columns = min(columns, columnsWithin(excerpt.Columns, rows, pixels))
	}
	table := &listing{Columns: []column{}, Rows: [][]string{}}
	for i, name := range excerpt.Columns[:columns] {
		table.Columns = append(table.Columns, column{Title: label(name), Numeric: excerpt.Numeric[i]})
	}
	for _, row := range rows {
		table.Rows = append(table.Rows, row[:columns])
	}
	var notes []string
	if excerpt.RowCount == 0 {
		notes = append(notes, "No rows.")
	} else if len(rows) < excerpt.RowCount {
		notes = append(notes, fmt.Sprintf("The first %d of %s rows.", len(rows), count(excerpt.RowCount, locale)))
	}
	if columns < len(excerpt.Columns) {
		notes = append(notes, "Columns that do not fit: "+clip(strings.Join(excerpt.Columns[columns:], ", "), 300)+".")
	}
	return table, strings.Join(notes, " ")
}

// columnsWithin counts the leading columns that fit a width if each is as narrow as its longest word.
func columnsWithin(names []string, rows [][]string, pixels int) int {
	const characterPixels, gapPixels, longestUnbroken = 6, 12, 24
	for i, name := range names {
		longest := longestWord(label(name))
		for _, row := range rows {
			longest = max(longest, longestWord(row[i]))
		}
		if pixels -= min(longest, longestUnbroken)*characterPixels + gapPixels; pixels < 0 {
			return max(i, 1)
		}
	}
	return len(names)
}

func longestWord(text string) (length int) {
	for word := range strings.SplitSeq(text, " ") {
		length = max(length, utf8.RuneCountInString(word))
	}
	return length
}
