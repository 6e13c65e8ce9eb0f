package chartspec

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/frame"
)

// The schema accepts every chart that these tests guard against.

func TestAwkwardNamesAndValuesDraw(t *testing.T) {
	for _, name := range []string{"a.b", "x[0]", `it's "q"`, `back\`, `\"+alert(1)+"`, "line\nbreak\u2028", "constructor", "__proto__", "image"} {
		f := table(t, name+":text,"+name+":text,"+name+":integer",
			row{name, "toString", 1}, row{name, name, 2}, row{"b", "toString", 3}, row{"b", name, 4})
		for mark, kind := range map[string]string{"bar": "rect", "line": "line"} {
			shapes := render(t, f, Hint{Mark: mark, Title: name}).shapes(kind)
			require.Len(t, shapes, 4, name)
			require.Len(t, shapes[0].Tooltip, 3, name)
			require.NotContains(t, shapes[0].Tooltip, "image", "the tooltip library would load it as a picture")
		}
	}
}

func TestTimesReadTheSameEverywhere(t *testing.T) {
	for _, c := range []struct {
		kind          frame.Type
		first, second string
		axis, tooltip string
	}{
		{frame.Date, "2024-01-01", "2024-01-02", "1 Jan 2024", "1 Jan 2024"},
		{frame.Date, "2024-01-01", "2024-04-01", "Q1 2024", "Q1 2024"},
		{frame.Date, "2024-01-01", "2025-01-01", "2024", "2024"},
		{frame.Timestamp, "2024-03-10 02:30", "2024-03-10 03:30", "10 Mar 02:30", "10 Mar 2024 02:30"},
		{frame.TimestampTZ, "2024-01-01 01:00+01", "2024-01-01 06:00Z", "1 Jan 00:00", "1 Jan 2024 00:00 UTC"},
		{frame.Time, "09:00", "18:00", "09:00", "09:00:00"},
	} {
		p := render(t, table(t, "at:"+string(c.kind)+",n:float", row{c.first, 1}, row{c.second, 2}), Hint{})
		require.Equal(t, c.axis, p.Text["x-label"][0])
		require.Equal(t, c.tooltip, p.shapes("symbol")[0].Tooltip["At"])
		require.Equal(t, p.Text["x-label"], slices.Compact(slices.Clone(p.Text["x-label"])), "a label repeats")
	}
}

func TestIntegerYearsStayYears(t *testing.T) {
	f := table(t, "order_year:integer,orders_per_day:integer", row{2024, 3}, row{2022, 1}, row{2023, 2})
	for _, mark := range []string{"", "bar"} {
		require.Equal(t, []string{"2022", "2023", "2024"}, render(t, f, Hint{Mark: mark}).Text["x-label"])
	}
}

func TestMonthNamesKeepTheQuerysOrder(t *testing.T) {
	f := table(t, "shop:text,month:text,n:integer", row{"a", "Jan", 1}, row{"a", "Mar", 1}, row{"b", "Jan", 2}, row{"b", "Feb", 3}, row{"b", "Mar", 4})
	p := render(t, f, Hint{})
	require.Equal(t, []string{"Jan", "Feb", "Mar"}, p.Text["x-label"])
	require.True(t, slices.IsSortedFunc(p.shapes("line")[2:], func(a, b shape) int { return int(a.X - b.X) }), "the line doubles back")
}

func TestRepeatedKeysNeverStack(t *testing.T) {
	f := table(t, "name:text,price:float", row{"Ann", 5}, row{"Bo", 3}, row{"Ann", 5})
	require.Len(t, render(t, f, Hint{}).shapes("symbol"), 3)
	p := render(t, f, Hint{Mark: "bar"})
	require.Equal(t, []string{"Ann", "Bo", "Ann (2)"}, p.Text["x-label"])
	require.Contains(t, p.Note, "not added up")

	p = render(t, table(t, "day:date,price:float", row{"2024-01-02", 1}, row{"2024-01-02", 2}, row{"2024-01-03", 3}), Hint{Mark: "line"})
	require.Equal(t, "point", p.Mark)
	require.Contains(t, p.Note, "same day")
}

func TestMissingValuesStayVisible(t *testing.T) {
	p := render(t, table(t, "k:text,n:float", row{"a", nil}, row{nil, 2}, row{"", 1}, row{"d", "Infinity"}), Hint{})
	require.Equal(t, []string{"a", "(missing)", "(blank)", "d"}, p.Text["x-label"])
	require.Contains(t, p.Note, "2 of 4 rows")

	p = render(t, table(t, "d:date,n:float", row{"2024-01-02", 1}, row{"2024-01-03", nil}, row{"2024-01-04", 1}, row{"infinity", 1}, row{"9999-12-31", 1}), Hint{})
	require.True(t, p.shapes("line")[1].Gap)
	require.Contains(t, p.Note, "2 of 5 rows")
}

func TestLongIdsStayApart(t *testing.T) {
	p := render(t, table(t, "account:integer,n:integer", row{1 << 53, 1}, row{1<<53 + 1, 2}), Hint{})
	require.Equal(t, []string{"9007199254740992", "9007199254740993"}, p.Text["x-label"])

	prefix := strings.Repeat("x", 200)
	bars := render(t, table(t, "k:text,n:integer", row{prefix + "a", 1}, row{prefix + "b", 2}), Hint{}).shapes("rect")
	require.NotEqual(t, bars[0].Y, bars[1].Y)
}
