package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/ingest/grid"
	"quern/internal/ingest/literal"
)

// This file tells apart the rows of words that may follow a row of names: the real names, notes and units, and values.

// lowestHeader passes over full rows of notes, or of groups' names, from index to the names below them.
func (h head) lowestHeader(index int) int {
	const reach = 10
	for lower, end := index+1, min(index+reach, len(h.rows)); lower < end && !h.hasValues(lower); lower++ {
		if h.outranks(lower, index) {
			index = lower
		}
	}
	return index
}

// outranks reports whether the row at lower is likelier the header than the one at upper.
func (h head) outranks(lower, upper int) bool {
	if !h.namesTypedColumns(lower) || filled(h.rows[lower]) < filled(h.rows[upper]) || h.resemblesValues(lower) {
		return false
	}
	if !h.namesEveryColumn(upper, span(h.rows[lower])) {
		return lower == upper+1
	}
	// In doubt the lower stays a row of values, which loses nothing.
	upperNames, lowerNames := knownNames(h.rows[upper]), knownNames(h.rows[lower])
	return lowerNames > upperNames || lowerNames == upperNames && (lowerNames == filled(h.rows[lower]) || h.departsFromTexts(lower))
}

// namesTypedColumns reports whether the row has different words on top of all of several typed columns.
func (h head) namesTypedColumns(index int) bool {
	if index >= len(h.rows) || !h.onlyLabels(index) || h.isNotesRow(index) {
		return false
	}
	names := map[string]bool{}
	for column, cell := range h.rows[index].Cells {
		if h.usualLook(index+1, column) > label {
			if h.looks[index][column] != label || names[cell.Text] || looksLikeUnit(cell.Text) && len(cell.Text) < 3 {
				return false
			}
			names[cell.Text] = true
		}
	}
	return len(names) > 1
}

// namesEveryColumn reports whether the row has width different words, as a row of groups' names does not.
func (h head) namesEveryColumn(index, width int) bool {
	names := map[string]bool{}
	for column := range width {
		names[cellAt(h.rows[index], column).Text] = true
	}
	return h.onlyLabels(index) && len(names) == width && !names[""]
}

func knownNames(row grid.Row) (count int) {
	for _, cell := range row.Cells {
		if topicOf(cell.Text) != unknownTopic {
			count++
		}
	}
	return count
}

// textShape is the rough form of a word: A1 and B27 have one, Kiel and Ulm another.
type textShape struct{ capital, lower, digit bool }

func shapeOf(text string) textShape {
	first, _ := utf8.DecodeRuneInString(text)
	return textShape{unicode.IsUpper(first), strings.ContainsFunc(text, unicode.IsLower), strings.ContainsFunc(text, unicode.IsDigit)}
}

// textsBelow gives the next values of a column of text, and nothing for a typed column.
func (h head) textsBelow(index, column int) (texts []string) {
	if h.usualLook(index+1, column) > label {
		return nil
	}
	for _, row := range h.rows[index+1:] {
		if text := cellAt(row, column).Text; text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// resemblesValues reports whether a cell of the row comes again in its column, or is a code like those below it.
func (h head) resemblesValues(index int) bool {
	for column, cell := range h.rows[index].Cells {
		shape := shapeOf(cell.Text)
		isAlike := func(text string) bool { return text == cell.Text || shape.digit && shapeOf(text) == shape }
		if slices.ContainsFunc(h.textsBelow(index, column), isAlike) && !h.isRepeated(index) {
			return true
		}
	}
	return false
}

// isRepeated reports whether the whole row comes again, as the head of a second export does.
func (h head) isRepeated(index int) bool {
	return slices.ContainsFunc(h.rows[index+1:], func(row grid.Row) bool { return slices.EqualFunc(row.Cells, h.rows[index].Cells, sameText) })
}

// departsFromTexts reports whether a cell of the row has a shape that no text below it has.
func (h head) departsFromTexts(index int) bool {
	for column, cell := range h.rows[index].Cells {
		below := h.textsBelow(index, column)
		if len(below) > 1 && !slices.ContainsFunc(below, func(text string) bool { return shapeOf(text) == shapeOf(cell.Text) }) {
			return true
		}
	}
	return false
}

var (
	bracketed = regexp.MustCompile(`^(\(.{1,80}\)|\[.{1,80}\]|<.{1,80}>)$`)
	unit      = regexp.MustCompile(`^(in .{1,12}|\PN{1,2}[23²³]?|\PN{1,5}/\PN{1,5}[23²³]?|[A-Z]{3})$`)
	// formatNote describes how a column is filled in.
	formatNote = regexp.MustCompile(`(?i)^(units?|einheit|unité|text|string|int|integer|float|decimal|number|numeric|bool|boolean|date|` +
		`datetime|[ymdtj]{2,4}([-./][ymdtj]{2,4}){1,2}( hh:mm(:ss)?)?|hh:mm(:ss)?):?$`)
)

func isSurelyNote(text string) bool { return literal.IsUnit(text) || formatNote.MatchString(text) }

func looksLikeUnit(text string) bool {
	return bracketed.MatchString(text) || unit.MatchString(text) || isSurelyNote(text)
}

// isNotesRow knows a row such as ",kg,$" or "(as typed),(in grams)" between the header and the values.
func (h head) isNotesRow(index int) bool {
	if index+1 >= len(h.rows) || span(h.rows[index+1]) < 2 {
		return false
	}
	row := h.rows[index]
	return numbersItsColumns(row) || isRule(row) || h.describesColumns(index) || h.givesUnits(index)
}

// isRule knows a row of dashes.
func isRule(row grid.Row) bool {
	return !slices.ContainsFunc(row.Cells, func(cell grid.Cell) bool { return strings.Trim(cell.Text, "-=") != "" })
}

func isSentence(text string) bool { return len(strings.Fields(text)) > 2 }

// describesColumns knows a sentence in every cell, such as a survey's questions, over values that are none.
func (h head) describesColumns(index int) bool {
	for column, cell := range h.rows[index].Cells {
		if !isSentence(cell.Text) || slices.ContainsFunc(h.textsBelow(index, column), isSentence) {
			return false
		}
	}
	return len(h.rows[index].Cells) > 1 && h.onlyLabels(index) && h.standsOut(index)
}

// givesUnits knows units and bracketed notes. Other words count only beside them.
func (h head) givesUnits(index int) bool {
	var overTyped, sureOverTyped, odd, overText, unexplained int
	for column, cell := range h.rows[index].Cells {
		switch typed := h.usualLook(index+1, column) > label; {
		case cell.Text == "" || cell.Text == "-":
		case h.looks[index][column] != label:
			return false
		case typed && !looksLikeUnit(cell.Text):
			odd++
		case typed:
			overTyped++
			if isSurelyNote(cell.Text) {
				sureOverTyped++
			}
		case bracketed.MatchString(cell.Text) && !slices.ContainsFunc(h.textsBelow(index+1, column), bracketed.MatchString),
			formatNote.MatchString(cell.Text):
			overText++
		default:
			unexplained++
		}
	}
	if odd > 0 {
		return h.looks[index][0] == blank && unexplained == 0 && overTyped >= odd && knownNames(h.rows[index]) <= 1
	}
	if unexplained > 0 {
		return sureOverTyped > 1 && sureOverTyped == overTyped && knownNames(h.rows[index]) < filled(h.rows[index])-1 && !h.resemblesValues(index)
	}
	return overTyped > 0 || overText > 1 && !h.resemblesValues(index)
}

// numbersItsColumns knows the "(1),(2),(3)" of printed tables, which would read as negative numbers.
func numbersItsColumns(row grid.Row) bool {
	count := 0
	for _, cell := range row.Cells {
		if cell.Text == "" {
			continue
		}
		count++
		if cell.Text != fmt.Sprintf("(%d)", count) {
			return false
		}
	}
	return count > 1
}

// lacksRowNames knows R's tables, where each row starts with a name of its own and the header has no cell for it.
// A header that lacks its last name has the same width, so the first column must look the part.
func (h head) lacksRowNames(header grid.Row, separator byte) bool {
	seen := map[string]bool{}
	quoted, counts, numeric, reachesEnd := true, true, true, false
	for i, row := range h.rows {
		name := row.Cells[0]
		if len(row.Cells) != len(header.Cells)+1 || name.Text == "" || seen[name.Text] {
			return false
		}
		seen[name.Text], reachesEnd = true, reachesEnd || span(row) == len(row.Cells)
		quoted = quoted && name.Quoted
		counts = counts && name.Text == strconv.Itoa(i+1)
		numeric = numeric && h.looks[i][0] == label && !slices.Contains(h.looks[i][1:], label)
	}
	if !reachesEnd || filled(header) < len(header.Cells) {
		return false
	}
	switch first := topicOf(header.Cells[0].Text); {
	case counts:
		return quoted || !first.identifies() && first != contacts
	case first == amounts:
		return h.usualLook(0, 0) == label || quoted
	case first != unknownTopic:
		return quoted && (h.usualLook(0, 1) == label) == (first == things) && h.usualLook(0, 0) != h.usualLook(0, 1)
	default:
		return quoted && header.Cells[0].Quoted || numeric && separator != ','
	}
}

func sameText(a, b grid.Cell) bool { return a.Text == b.Text }
