package ingest

import (
	"regexp"
	"slices"
	"strings"

	"quern/internal/ingest/grid"
)

// tailRows is how many rows are searched for totals and footnotes.
const tailRows = 30

var (
	totalLabel = regexp.MustCompile(`(?i)^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|somme|suma|gesamt|gesamtsumme|` +
		`gesamtergebnis|insgesamt|total général|итого|всего|合計|合计|总计|総計|합계)( ?:)?$`)
	summaryLabel = regexp.MustCompile(`(?i)^((grand )?totals?|sum|summe|average|avg|mean|median|count|overall|durchschnitt)\b`)
	noteStart    = regexp.MustCompile(`(?i)^((sources?|notes?|quelle|hinweis|stand|generated|exported|printed|created|updated|` +
		`last updated|rows|records)( on| at| by)? ?:|(generated|exported|printed|downloaded) (on|at|by|from) |end of |` +
		`page \d+|\(?\d+ (rows?|records?)\b|\*+ ?\pL|# |©|` + "```)")
)

func isTotalLabel(text string) bool {
	return len(text) >= 3 && len(text) <= 20 && text[0] > '9' && totalLabel.MatchString(text)
}

// footerCandidates counts the last rows that may be totals or notes. The columns' values then decide.
func footerCandidates(tail []grid.Row, width int) (count int) {
	for _, row := range slices.Backward(tail) {
		text := firstText(row)
		labelled := isTotalLabel(text) || summaryLabel.MatchString(text) || noteStart.MatchString(text)
		if !labelled && !isBareNumbers(row) && (filled(row) > 1 || width == 1) {
			break
		}
		count++
	}
	return count
}

// isBareNumbers knows a row that may be a total with no label: numbers, after an empty first cell.
func isBareNumbers(row grid.Row) bool {
	return row.Cells[0].Text == "" && !slices.ContainsFunc(row.Cells, func(cell grid.Cell) bool {
		return cell.Text != "" && lookOf(cell) != number && lookOf(cell) != year
	})
}

// isFooter reports whether a row after the last row of values is a total or a note.
// apart says that an empty line comes before it.
func (t *table) isFooter(row grid.Row, apart bool) bool {
	first := slices.IndexFunc(row.Cells, func(cell grid.Cell) bool { return cell.Text != "" })
	text, misplaced := row.Cells[first].Text, t.columns[first].profile.isTyped() && lookOf(row.Cells[first]) == label
	switch {
	case isTotalLabel(text):
		return misplaced || apart || t.addsUp(row)
	case summaryLabel.MatchString(text) && filled(row) > 1:
		return misplaced || t.addsUp(row)
	case isBareNumbers(row):
		return t.lacksAKey(row) && t.addsUp(row)
	case noteStart.MatchString(text):
		return misplaced || apart || filled(row) < t.named && !t.hasValuesOfTypedColumns(row) || strings.HasPrefix(text, "```")
	default:
		words, bare := len(strings.Fields(text)), t.Separator != 0 && len(row.Cells) == 1 // a row of values has its separators
		isNote := misplaced && (apart || words > 1) || apart && (bare || words > 2) || bare && words > 2
		return isNote && lookOf(row.Cells[first]) == label
	}
}

// addsUp reports whether a number in the row is the sum of its column, give or take rounding.
func (t *table) addsUp(row grid.Row) bool {
	for i, column := range t.columns {
		for variant, mark := range marks {
			n, ok := parseNumber(cellAt(row, i), mark)
			above := &column.profile.numbers[variant]
			if ok && above.fit > 0 && isSum(n.Float(), above.sum) {
				return true
			}
		}
	}
	return false
}

// lacksAKey reports whether the row leaves empty the first column, which at least two rows above all fill.
func (t *table) lacksAKey(row grid.Row) bool {
	for i, column := range t.columns {
		if values := column.profile.values; values > 0 {
			return values > 1 && values == t.observed && cellAt(row, i).Text == ""
		}
	}
	return false
}

func (t *table) hasValuesOfTypedColumns(row grid.Row) bool {
	for i, column := range t.columns {
		if column.profile.isTyped() && lookOf(cellAt(row, i)) > label && filled(row) > 2 {
			return true
		}
	}
	return false
}
