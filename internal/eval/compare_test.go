package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/frame"
)

type rows = [][]any

// tableOf takes each column's type from the first row.
func tableOf(t require.TestingT, data rows) *frame.Frame {
	columns := make([]frame.Column, len(data[0]))
	for i, value := range data[0] {
		types := map[string]frame.Type{"int": frame.Integer, "float64": frame.Float, "string": frame.Text}
		columns[i] = frame.Column{Name: fmt.Sprint("c", i), Type: types[fmt.Sprintf("%T", value)]}
	}
	table, err := frame.New(columns, data)
	require.NoError(t, err)
	return table
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		name      string
		gold, got rows
		ranks     []int
		question  Question
		want      bool
	}{
		{name: "other order, further column", gold: rows{{"a", 1}, {"b", 2}}, got: rows{{2.0, "x", "b"}, {1.0, "y", "a"}}, want: true},
		{name: "order counts", gold: rows{{"a"}, {"b"}}, got: rows{{"b"}, {"a"}}, question: Question{Ordered: true}},
		{name: "repeated rows", gold: rows{{"a"}, {"a"}}, got: rows{{"a"}}, want: true},
		{name: "repeated in the gold's columns only", gold: rows{{"a"}, {"a"}}, got: rows{{1, "a"}, {2, "a"}}, want: true},
		{name: "tied rows", gold: rows{{"a"}, {"b"}, {"c"}}, ranks: []int{0, 1, 1}, got: rows{{"a"}, {"c"}, {"b"}}, question: Question{Ordered: true}, want: true},
		{name: "out of its tie", gold: rows{{"a"}, {"b"}, {"c"}}, ranks: []int{0, 1, 1}, got: rows{{"b"}, {"a"}, {"c"}}, question: Question{Ordered: true}},
		{name: "a further row", gold: rows{{"a"}}, got: rows{{"a"}, {"b"}}},
		{name: "a missing column", gold: rows{{1, 1}}, got: rows{{1}}},
		{name: "values paired wrongly", gold: rows{{"a", 1}, {"b", 2}}, got: rows{{"a", 2}, {"b", 1}}},
		{name: "the second candidate column fits", gold: rows{{1, "a"}, {2, "b"}}, got: rows{{2, 1, "a"}, {1, 2, "b"}}, want: true},
		{name: "null is not zero", gold: rows{{1}, {nil}}, got: rows{{1}, {0}}},
		{name: "text is not a number", gold: rows{{1}}, got: rows{{"1"}}},
		{name: "rounding noise", gold: rows{{0.3, "a"}, {0.3, "b"}}, got: rows{{0.3000001, "a"}, {0.3, "b"}}, want: true},
		{name: "rounded", gold: rows{{0.3333}}, got: rows{{0.33}}},
		{name: "rounded within tolerance", gold: rows{{0.3333}}, got: rows{{0.33}}, question: Question{Tolerance: 0.01}, want: true},
		{name: "a count off by one", gold: rows{{1_000_000}}, got: rows{{1_000_001}}},
	} {
		require.Equal(t, c.want, c.question.comparison().matches(gold{tableOf(t, c.gold), c.ranks}, tableOf(t, c.got)), c.name)
	}
}

func TestMatchesDespiteShufflingButNotAfterAChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.IntRange(1, 4).Draw(t, "width")
		want := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 2).AsAny(), width, width), 1, 8).Draw(t, "gold")
		order := rapid.Permutation([]int{0, 1, 2, 3}[:width]).Draw(t, "columns")
		var got rows
		for _, row := range rapid.Permutation(want).Draw(t, "rows") {
			var shuffled []any
			for _, column := range order {
				shuffled = append(shuffled, row[column])
			}
			got = append(got, shuffled)
		}
		compare := Question{}.comparison()
		require.True(t, compare.matches(gold{table: tableOf(t, want)}, tableOf(t, got)))
		got[0][0] = 9
		require.False(t, compare.matches(gold{table: tableOf(t, want)}, tableOf(t, got)))
	})
}

func TestExpectedValuesAreNotFoundAmongRawRows(t *testing.T) {
	var raw rows
	for i := range 100 {
		raw = append(raw, []any{i})
	}
	compare := Question{Tolerance: 0.01}.comparison()
	require.False(t, compare.contains([]*frame.Frame{tableOf(t, raw)}, []any{42.0}))
	summary := []*frame.Frame{tableOf(t, rows{{"median", 42.1}})}
	require.True(t, compare.contains(summary, []any{42.0, "median"}))
	require.False(t, compare.contains(summary, []any{42.0, 7.0}))
}

func TestStatistics(t *testing.T) {
	require.Equal(t, "49% to 94%", tally{questions: 10, correct: 8}.interval())
	require.InDelta(t, 22.0/1024, signTest(9, 1), 1e-12)
	require.InDelta(t, 1, signTest(0, 0), 0)
}
