package causes

import (
	"math/big"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/frame"
)

// anyScan has nulls, zeros and negative amounts, cells with one period only, and often one value that leaps.
func anyScan(t *rapid.T) scan {
	columns := []frame.Column{{Name: "a", Type: frame.Text}, {Name: "b", Type: frame.Integer}}
	names := []string{"numerator", "numerator_before", "denominator", "denominator_before"}
	for _, name := range names[:rapid.SampledFrom([]int{2, 4}).Draw(t, "parts")] {
		columns = append(columns, frame.Column{Name: name, Type: frame.Integer})
	}
	odd := rapid.SampledFrom([]any{nil, 0, -700, 1 << 60})
	leap := rapid.IntRange(0, 9).Draw(t, "leap")
	var rows [][]any
	for _, a := range []any{"x", "y", "", nil} {
		for b := range rapid.IntRange(0, 6).Draw(t, "values") {
			row := []any{a, b}
			for column := range columns[2:] {
				amount := rapid.IntRange(1000, 1020).Draw(t, "amount")
				if a == nil && column == 0 {
					amount *= leap
				}
				if row = append(row, amount); amount == 1013 {
					row[len(row)-1] = odd.Draw(t, "odd")
				}
			}
			rows = append(rows, row)
		}
	}
	table, err := frame.New(columns, rows)
	require.NoError(t, err)
	return scan{table, []string{"a", "b"}}
}

func TestTheEffectsAddUpExactlyWhateverTheCellsHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := &Explanation{}
		require.NoError(t, e.search(t.Context(), anyScan(t), time.Now()))
		e.settle()
		for view := range views {
			_, err := e.Table(view)
			require.NoError(t, err, view)
		}
		require.Nil(t, e.rest().segment)
		if e.whole.effect == nil {
			require.Equal(t, emptyPeriod, e.verdict)
			return
		}
		sum := new(big.Rat)
		for _, r := range e.rows {
			sum = plus(sum, r.effect)
			if e.isRatio {
				require.Zero(t, plus(r.mix, r.rate).Cmp(r.effect))
			}
		}
		require.Zero(t, sum.Cmp(minus(e.whole.after, e.whole.before)))
	})
}
