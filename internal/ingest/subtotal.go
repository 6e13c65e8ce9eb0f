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
	if word[0] > unicode.MaxASCII && slices.ContainsFunc(totalEndings, func(end string) bool { return strings.HasSuffix(word, end) }) {
		return true
	}
	return len(word) <= 16 && totalWords[strings.ToLower(word)]
}

func notLetter(r rune) bool { return !unicode.IsLetter(r) }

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

// suspect is a row that mentions a total.
type suspect struct {
	index int
	label string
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
// it mentions a total and holds the sum of the rows above it, or of those below it.
func (t *table) findSubtotals() (map[int]bool, error) {
	if t.keepsAllRows() || t.lastTotal < t.first {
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
	err = t.scan(t.first, t.rows, func(index int, row grid.Row) error {
		if room < 0 || t.repeatsHeader(row) || !readFigures(row, figures) {
			return nil
		}
		label := totalLabelOf(row)
		if label == "" {
			rest.add(1, figures)
			return nil
		}
		suspects = append(suspects, &suspect{index: index, label: strings.Clone(label), figures: slices.Clone(figures), above: rest})
		rest, room = run{sums: make([]float64, len(figures))}, room-len(figures)-16
		return nil
	})
	if room < 0 {
		return nil, rest, err
	}
	return suspects, rest, err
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
		for j := i; j >= max(0, i-subtotalReach) && s.adds == 0; j-- {
			if j < i && suspects[j].adds == 0 {
				recent.add(1, suspects[j].figures)
			}
			recent.add(gaps[j].rows, gaps[j].sums)
			s.try(recent)
		}
		s.try(all)
		if s.adds == 0 {
			all.add(1, s.figures)
		}
	}
}

// try notes the run if the suspect is its sum. One column will do, as others may hold averages; but a single row must
// agree in all, or any row would be the total of another from the same year.
func (s *suspect) try(r run) {
	if s.adds > 0 || r.rows == 0 {
		return
	}
	var agrees, differs bool
	for at := 0; at < len(s.figures); at += len(marks) {
		figures, sums := s.figures[at:at+len(marks)], r.sums[at:at+len(marks)]
		switch {
		case math.IsNaN(figures[point]) && math.IsNaN(figures[comma]):
		case isSum(figures[point], sums[point]), isSum(figures[comma], sums[comma]):
			agrees = true
		case figures[point] != 0 && figures[comma] != 0 || math.Abs(sums[point])+math.Abs(sums[comma]) > 1e-9:
			differs = true
		}
	}
	if !differs || agrees && r.rows > 1 {
		s.adds = r.rows
	}
}

// isSum allows for figures that were rounded after they were added.
func isSum(figure, sum float64) bool { return sum != 0 && math.Abs(figure-sum) <= math.Abs(sum)/1000 }

// judgeSuspects guards against chance. Rows of one label go or stay together, so that a category or a firm called
// "Total" is never half there. And a label that may be a name counts only where most such rows add up.
func judgeSuspects(suspects []*suspect) map[int]bool {
	failing := map[string]bool{}
	var adding, longest int
	for _, s := range suspects {
		if s.adds == 0 {
			failing[s.label] = true
		} else {
			adding, longest = adding+1, max(longest, s.adds)
		}
	}
	isReport := adding > 1 && adding*2 >= len(suspects)
	leaveOut := map[int]bool{}
	for _, s := range suspects {
		switch sure := saysTotal(s.label); {
		case !failing[s.label] && longest > 1 && (isReport || sure && s.adds > 1):
			leaveOut[s.index] = true
		case sure || isReport || s.adds > 1:
			leaveOut[s.index] = false
		}
	}
	return leaveOut
}
