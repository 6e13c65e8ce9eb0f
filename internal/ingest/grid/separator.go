package grid

import (
	"bytes"
	"regexp"
)

// separators is in order of preference: a comma is the likeliest to be part of a value.
const separators = "\t;|,"

var numberWithComma = regexp.MustCompile(`^\W{0,4}(\d{1,3}([ .]\d{3})*|\d+)(,\d{3})*(,\d+|\.\d+)?\W{0,4}$`)

// guessSeparator picks the separator that gives the most rows the same number of cells, or 0 for a single column.
// encoding/csv has no such guess.
func guessSeparator(head []byte) (best byte) {
	bestScore := 0
	for _, separator := range []byte(separators) {
		if score := scoreSeparator(head, separator); score > bestScore {
			best, bestScore = separator, score
		}
	}
	if best == ',' && isOneColumn(head) {
		return 0
	}
	return best
}

func scoreSeparator(head []byte, separator byte) int {
	records := newRecordScanner(bytes.NewReader(head), separator, sniffBytes)
	rowsOfWidth := map[int]int{}
	var titles, split, unsplit, agreeing, strays int
	for split+unsplit < 500 && records.Scan() {
		switch width := len(records.fields); {
		case len(bytes.TrimSpace(records.content)) == 0 && width == 1:
		case width == 1 && split == 0:
			titles++
		case width == 1:
			unsplit++
		default:
			split++
			rowsOfWidth[width]++
			agreeing = max(agreeing, rowsOfWidth[width])
		}
		if records.strayQuote || records.hasBareQuote() {
			strays++
		}
	}
	// Under a one-cell first line, a separator that few lines have is part of the values.
	if split == 0 || titles > 0 && (split < 2 || unsplit > split+2) {
		return 0
	}
	return max(1, agreeing*4+(split-unsplit)*2-strays*5-min(titles, 1))
}

// hasBareQuote reports whether an unquoted field holds a quote, as it does when another separator's field is cut up.
func (s *recordScanner) hasBareQuote() bool {
	start := 0
	for _, f := range s.fields {
		if !f.quoted && bytes.IndexByte(s.content[start:f.end], '"') >= 0 {
			return true
		}
		start = f.end
	}
	return false
}

var oneWordLine = regexp.MustCompile(`^[\pL_]+\r?\n[^\r\n]`)

// isOneColumn knows a one-cell header over values such as 39,90 or "Lee, Bo", which nothing made the writer quote.
func isOneColumn(head []byte) bool {
	lines := bytes.FieldsFunc(head, func(r rune) bool { return r == '\r' || r == '\n' })
	if len(lines) < 2 || bytes.Contains(lines[0], []byte(",")) {
		return false
	}
	numbers, prose := true, oneWordLine.Match(head)
	for _, line := range lines[1:min(len(lines), 500)] {
		numbers = numbers && numberWithComma.Match(line)
		prose = prose && !commaNotBeforeWord.Match(line)
	}
	return numbers || prose
}

var commaNotBeforeWord = regexp.MustCompile(`,([^ ]|$| \PL)`)
