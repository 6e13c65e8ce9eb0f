package figure

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/frame"
)

// author writes a random template about a column of numbers and nulls, and works out in Go what it must give.
type author struct {
	*rapid.T
	cells []*int
}

func (a author) side() (text string, value *int) {
	switch n := rapid.IntRange(-2, 2).Draw(a.T, "number"); rapid.IntRange(0, 3).Draw(a.T, "side") {
	case 0:
		return fmt.Sprint(n), &n
	case 1:
		return "len t", new(len(a.cells))
	case 2:
		return "null", nil
	}
	row := rapid.IntRange(0, len(a.cells)-1).Draw(a.T, "row")
	return fmt.Sprintf("t.n[%d]", row), a.cells[row]
}

func (a author) comparison() (text string, holds bool) {
	leftText, left := a.side()
	rightText, right := a.side()
	verdicts := map[string]bool{"==": left == right, "!=": left != right}
	if left != nil && right != nil {
		l, r := *left, *right
		verdicts = map[string]bool{"==": l == r, "!=": l != r, "<": l < r, "<=": l <= r, ">": l > r, ">=": l >= r}
	}
	operator := rapid.SampledFrom([]string{"==", "!=", "<", "<=", ">", ">="}).Draw(a.T, "operator")
	return leftText + " " + operator + " " + rightText, verdicts[operator]
}

func (a author) condition() (text string, holds bool) {
	text, group := a.comparison()
	for _, joiner := range rapid.SliceOfN(rapid.SampledFrom([]string{"and", "or"}), 0, 3).Draw(a.T, "joiners") {
		nextText, next := a.comparison()
		text += " " + joiner + " " + nextText
		if joiner == "or" {
			holds, group = holds || group, next
		} else {
			group = group && next
		}
	}
	return text, holds || group
}

func (a author) template(depth int) (source, want string) {
	word := rapid.StringMatching(`[a-zé ]{1,4}`).Draw(a.T, "word")
	if depth == 0 {
		return word, word
	}
	var text strings.Builder
	taken := false
	for _, keyword := range []string{"if", "else if", "else"}[:rapid.IntRange(1, 3).Draw(a.T, "branches")] {
		condition, holds := "", true
		if keyword != "else" {
			condition, holds = a.condition()
		}
		inner, filled := a.template(rapid.IntRange(0, depth-1).Draw(a.T, "depth"))
		fmt.Fprintf(&text, "{{%s %s}}%s", keyword, condition, inner)
		if holds && !taken {
			want, taken = filled, true
		}
	}
	return word + text.String() + "{{end}}", word + want
}

func TestTheFirstBranchThatHoldsIsTaken(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		a := author{r, rapid.SliceOfN(rapid.Ptr(rapid.IntRange(-2, 2), true), 1, 3).Draw(r, "cells")}
		rows := make([][]any, len(a.cells))
		for i, cell := range a.cells {
			if rows[i] = []any{nil}; cell != nil {
				rows[i][0] = *cell
			}
		}
		source, want := a.template(3)
		got, err := fill(source, tableOf(t, []frame.Column{{Name: "n", Type: frame.Integer}}, rows...))
		require.NoError(r, err, source)
		require.Equal(r, want, got.Text, source)
	})
}
