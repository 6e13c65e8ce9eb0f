package chartspec

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	rankWords = []string{"rank", "rn", "ranking", "position", "pos", "place"}
	digitRuns = regexp.MustCompile(`\d+`)
	nameRings = [][]string{
		{"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"},
		{"mon", "tue", "wed", "thu", "fri", "sat", "sun"},
	}
)

// isRank holds for a column such as position that counts the rows from one.
func (f *field) isRank() bool {
	first, _ := f.number(0)
	return slices.Contains(rankWords, f.lastWord()) && f.whole && first == 1 && f.highest <= float64(f.table.NumRows()) && f.inOrder()
}

// inOrder reports whether the rows never change direction in this column.
func (f *field) inOrder() bool {
	rises, falls, before := false, false, -1
	for row := 0; row < f.table.NumRows() && (!rises || !falls); row++ {
		if f.table.IsNull(row, f.index) {
			continue
		}
		if before >= 0 {
			step := f.step(before, row)
			rises, falls = rises || step > 0, falls || step < 0
		}
		before = row
	}
	return !rises || !falls
}

// step is positive if the later row's value comes after the earlier row's.
func (f *field) step(earlier, later int) float64 {
	if f.role != sequence {
		a, _ := f.position(earlier)
		b, _ := f.position(later)
		return b - a
	}
	a, b := strings.ToLower(f.table.Text(earlier, f.index)), strings.ToLower(f.table.Text(later, f.index))
	for _, ring := range nameRings {
		from, to := slices.Index(ring, a[:min(len(a), 3)]), slices.Index(ring, b[:min(len(b), 3)])
		if from >= 0 && to >= 0 { // the shorter way round, as January follows December
			return math.Remainder(float64(to-from), float64(len(ring)))
		}
	}
	return float64(slices.Compare(numbersIn(b), numbersIn(a)))
}

// numbersIn puts a year first, so that Q4 2023 comes before Q1 2024.
func numbersIn(text string) (numbers []int) {
	for _, digits := range digitRuns.FindAllString(text, -1) {
		n, _ := strconv.Atoi(digits)
		if len(digits) == 4 {
			numbers = slices.Insert(numbers, 0, n)
		} else {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// evenlySpaced holds for amounts that are steps, such as 1 to 5 stars or 0, 10, 20 per cent off. A few may be absent.
func (f *field) evenlySpaced() bool {
	if f.role != measure || f.distinct() > maxPoints {
		return false
	}
	var steps []float64
	for _, row := range f.firstRows {
		if x, ok := f.number(row); ok {
			steps = append(steps, x)
		}
	}
	slices.Sort(steps)
	gap := math.Inf(1)
	for i := 1; i < len(steps); i++ {
		gap = min(gap, steps[i]-steps[i-1])
	}
	if len(steps) < 3 || gap == 0 {
		return gap == 1
	}
	offGrid := func(x float64) bool { return math.Abs(math.Remainder((x-steps[0])/gap, 1)) > 1e-6 }
	return (f.highest-f.lowest)/f.unit/gap < 1.5*float64(len(steps)) && !slices.ContainsFunc(steps, offGrid)
}

// isScale holds for a few steps, which are labels rather than positions.
func (f *field) isScale() bool {
	// The first rows rule out most amounts, without coding a long column.
	seen := map[float64]bool{}
	for row := range min(f.table.NumRows(), sampleRows) {
		x, _ := f.number(row)
		seen[x] = true
	}
	return f.role == measure && len(seen) <= maxCategories && f.distinct() <= maxCategories && f.evenlySpaced()
}
