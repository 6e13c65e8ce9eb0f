package ingest

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"quern/internal/ingest/grid"
)

const (
	// maxSubtotalFigures bounds the memory of the search. Beyond it, every row is kept.
	maxSubtotalFigures = 1 << 20
	// subtotalReach is how many inner subtotals an outer one may span.
	subtotalReach = 500
	// maxReportRows is the longest table that is searched for subtotals with no label, which takes a pass of its own.
	maxReportRows = 20_000
	// unlabelled stands for the label of a row that leaves its last key empty, such as "North,,30".
	unlabelled = "(blank)"
)

var totalWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq("total totals subtotal subtotals sum subsum overall all σ summe zwischensumme teilsumme gesamt " +
		"gesamtsumme ergebnis teilergebnis gesamtergebnis insgesamt zusammen somme totale subtotale totales totaal subtotaal " +
		"eindtotaal suma soma totalt summa delsumma yhteensä razem celkem összesen toplam итого итог всего σύνολο 소계 합계") {
		words[word] = true
	}
	return words
}()

// totalEndings are the words of languages that put no space before them.
var totalEndings = []string{"小計", "合計", "集計", "総計", "小计", "合计", "总计", "汇总"}

func isTotalWord(word string) bool {
	if word[0] <= unicode.MaxASCII && len(word) < 3 {
		return false // most are the letters of a code
	}
	if word[len(word)-1] > unicode.MaxASCII && slices.ContainsFunc(totalEndings, func(end string) bool { return strings.HasSuffix(word, end) }) {
		return true
	}
	return len(word) <= 16 && totalWords[strings.ToLower(word)]
}

func notLetter(r rune) bool {
	if r <= unicode.MaxASCII {
		return r|0x20 < 'a' || r|0x20 > 'z'
	}
	return !unicode.IsLetter(r)
}

// totalLabelOf gives the row's first short text that mentions a total, such as "North Total" or "Summe Nord".
func totalLabelOf(row grid.Row) string {
	for _, cell := range row.Cells[:min(len(row.Cells), 8)] {
		if len(cell.Text) < 2 || len(cell.Text) > 80 || cell.Kind != grid.Text {
			continue
		}
		for word := range strings.FieldsFuncSeq(cell.Text, notLetter) {
			if isTotalWord(word) {
				return cell.Text
			}
		}
	}
	return ""
}

// saysTotal tells "Subtotal" and "North Total" from "Total Recall" and "All Saints", which may be names.
func saysTotal(label string) bool {
	words := strings.FieldsFunc(strings.ToLower(label), notLetter)
	if len(words) == 0 {
		return false
	}
	last := words[len(words)-1]
	return isTotalWord(last) && last != "all" || words[0] == "subtotal" || len(words) > 2 && words[0] == "total" && words[1] == "for"
}

// suspect is a row that mentions a total, or lacks a key.
type suspect struct {
	index int
	label string
	sure  bool // whether the label is surely a total's, and no name
	// figures has the row's number in each column under each decimal mark, and NaN where it has none.
	figures []float64
	// above is the rows between this suspect and the one before it.
	above run
	// adds is the number of rows that it is the sum of, or 0.
	adds int
}

// run is the sums of some rows, laid out as a suspect's figures.
type run struct {
	rows int
	sums []float64
}

func (r *run) add(rows int, figures []float64) {
	r.rows += rows
	for i, figure := range figures {
		if !math.IsNaN(figure) {
			r.sums[i] += figure
		}
	}
}

// findSubtotals tells, of each row that is a total or may be one, whether to leave it out. A row is left out when
// it is a suspect and holds the sum of the rows above it, or of those below it.
func (t *table) findSubtotals() (map[int]bool, error) {
	if t.keepsAllRows() || t.lastTotal < t.first && t.rows > maxReportRows {
		return nil, nil
	}
	suspects, rest, err := t.gatherSuspects()
	if err != nil || len(suspects) == 0 {
		return nil, err
	}
	gaps := make([]run, 0, len(suspects)+1)
	for _, s := range suspects {
		gaps = append(gaps, s.above)
	}
	gaps = append(gaps, rest)
	matchSums(suspects, gaps)
	slices.Reverse(suspects)
	slices.Reverse(gaps)
	matchSums(suspects, gaps)
	return judgeSuspects(suspects), nil
}

func (t *table) gatherSuspects() (suspects []*suspect, rest run, err error) {
	figures, room := make([]float64, t.width*len(marks)), maxSubtotalFigures
	rest.sums = make([]float64, len(figures))
	key := -1
	err = t.scan(t.first, t.rows, func(index int, row grid.Row) error {
		if room < 0 || t.repeatsHeader(row) || !readFigures(row, figures) {
			return nil
		}
		if index == t.first {
			key = lastKey(row)
		}
		label := totalLabelOf(row)
		if label == "" && key >= 0 && cellAt(row, key).Text == "" && t.rows <= maxReportRows {
			label = unlabelled
		}
		if label == "" {
			rest.add(1, figures)
			return nil
		}
		suspects = append(suspects, &suspect{
			index: index, label: strings.Clone(label), sure: saysTotal(label), figures: slices.Clone(figures), above: rest,
		})
		rest, room = run{sums: make([]float64, len(figures))}, room-len(figures)-16
		return nil
	})
	if room < 0 {
		return nil, rest, err
	}
	return suspects, rest, err
}

// lastKey is the column of the last text before the row's first number, or -1.
func lastKey(row grid.Row) int {
	key := -1
	for column, cell := range row.Cells {
		if look := lookOf(cell); look == label {
			key = column
		} else if look == number && key >= 0 {
			break
		}
	}
	return key
}

// readFigures fills figures from the row, and reports whether it has any.
func readFigures(row grid.Row, figures []float64) (found bool) {
	for i := range figures {
		figures[i] = math.NaN()
		if n, ok := parseNumber(cellAt(row, i/len(marks)), marks[i%len(marks)]); ok && !n.Infinite {
			figures[i], found = n.Float(), true
		}
	}
	return found
}

// matchSums tries each suspect against ever longer runs that end at it: back to the suspect before, to the one
// before that, and to the table's edge. gaps[i] lies before suspects[i]. A suspect that sums nothing is a row like any other.
func matchSums(suspects []*suspect, gaps []run) {
	width := len(gaps[0].sums)
	all := run{sums: make([]float64, width)}
	for i, s := range suspects {
		all.add(gaps[i].rows, gaps[i].sums)
		recent := run{sums: make([]float64, width)}
		for j, plain := i, 0; j >= max(0, i-subtotalReach) && s.adds == 0; j-- {
			if j < i && suspects[j].adds == 0 {
				recent.add(1, suspects[j].figures)
			}
			recent.add(gaps[j].rows, gaps[j].sums)
			plain += gaps[j].rows
			if plain > 0 { // names that start alike follow one another in a sorted list
				s.try(recent)
			}
		}
		if i > subtotalReach {
			s.try(all)
		}
		if s.adds == 0 {
			all.add(1, s.figures)
		}
	}
}

// try notes the run if the suspect is its sum. Some columns may differ, as they hold averages; but a single row must
// agree in all, or any row would be the total of another from the same year.
func (s *suspect) try(r run) {
	if s.adds > 0 || r.rows == 0 {
		return
	}
	var agrees, differs int
	for at := 0; at < len(s.figures); at += len(marks) {
		figures, sums := s.figures[at:at+len(marks)], r.sums[at:at+len(marks)]
		switch {
		case math.IsNaN(figures[point]) && math.IsNaN(figures[comma]):
		case isSum(figures[point], sums[point]), isSum(figures[comma], sums[comma]):
			agrees++
		case figures[point] != 0 && figures[comma] != 0 || math.Abs(sums[point])+math.Abs(sums[comma]) > 1e-9:
			differs++
		}
	}
	if differs == 0 || r.rows > 1 && (agrees >= differs || agrees > 0 && s.sure) {
		s.adds = r.rows
	}
}

// isSum allows for figures that were rounded after they were added.
func isSum(figure, sum float64) bool { return sum != 0 && math.Abs(figure-sum) <= math.Abs(sum)/1000 }

// judgeSuspects guards against chance. Rows of one label go or stay together, so that a category or a firm called
// "Total" is never half there. And a label that may be a name counts only where most such rows add up.
func judgeSuspects(suspects []*suspect) map[int]bool {
	failing := map[string]bool{}
	for _, s := range suspects {
		if s.adds == 0 {
			failing[s.label] = true
		}
	}
	var adding, longest int
	for _, s := range suspects {
		if !failing[s.label] {
			adding, longest = adding+1, max(longest, s.adds)
		}
	}
	doubts := len(failing)
	if failing[unlabelled] {
		doubts-- // keys may simply be missing
	}
	isReport := adding > 1 && adding >= doubts
	leaveOut := map[int]bool{}
	for _, s := range suspects {
		switch {
		case !failing[s.label] && longest > 1 && (isReport || s.sure):
			leaveOut[s.index] = true
		case s.sure, isReport && longest > 1 && s.label != unlabelled, s.adds > 1 && !failing[s.label]:
			leaveOut[s.index] = false
		}
	}
	return leaveOut
}
