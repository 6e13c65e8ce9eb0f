package figure

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/locale"
)

func tableOf(t testing.TB, columns []frame.Column, rows ...[]any) *frame.Frame {
	f, err := frame.New(columns, rows)
	require.NoError(t, err)
	return f
}

func only(f *frame.Frame) Lookup {
	return func(step string) (Table, error) {
		if step != "t" {
			return Table{}, errors.New("no such step")
		}
		withRow := func(row int, use func(*frame.Frame, int)) error {
			use(f, row)
			return nil
		}
		return Table{Step: step, Frame: f, Rows: f.NumRows(), WithRow: withRow, Shown: func() []string { return nil }, Format: func(string) string { return "" }}, nil
	}
}

func fill(template string, f *frame.Frame) (Filled, error) {
	parsed, err := Parse(template)
	if err != nil {
		return Filled{}, err
	}
	return parsed.Fill(locale.Locale{}, only(f))
}

func TestCellsReadWell(t *testing.T) {
	for _, c := range []struct {
		column string
		kind   frame.Type
		value  any
		format string
		want   string
	}{
		{"n", frame.Integer, 9310, "", "9,310"}, {"n", frame.Integer, 2024, "", "2,024"}, {"order_year", frame.Decimal, "2024", "", "2024"},
		{"year_total", frame.Integer, 52000, "", "52,000"}, {"customerId", frame.Integer, 43210, "", "43210"}, {"paid", frame.Integer, 43210, "", "43,210"},
		{"x", frame.Float, 1204.5, "", "1,204.5"}, {"x", frame.Float, 36.99999999, "", "37"}, {"p", frame.Float, 0.031249, "", "0.03125"},
		{"p", frame.Float, 3.2e-12, "", "3.2e-12"}, {"x", frame.Float, 1e300, "", "1e+300"}, {"x", frame.Float, math.Inf(1), ".1f", "Infinity"},
		{"x", frame.Decimal, "12345678901234567890123.45", "", "12,345,678,901,234,567,890,123.45"},
		{"x", frame.Float, 99.999, "", "99.999"}, {"r", frame.Float, -0.99997, "", "-0.99997"}, {"r", frame.Float, 0.9999999999, "", "1"},
		{"x", frame.Float, nil, ".1%", "no value"}, {"zip", frame.Text, "00420", "", "00420"}, {"s", frame.Text, "north", ",.0f", "north"},
		{"d", frame.Date, "2024-02-29", "", "2024-02-29"}, {"d", frame.Date, "2024-02-09", "Q%q: %-d %B %Y", "Q1: 9 February 2024"},
		{"d", frame.Timestamp, "2024-03-01T00:00:00", "", "2024-03-01"}, {"d", frame.TimestampTZ, "2024-03-01T10:30:00Z", "", "2024-03-01 10:30 UTC"},
		{"i", frame.Interval, "P1DT6H30M", "", "1 day 6 hours 30 minutes"},
	} {
		f := tableOf(t, []frame.Column{{Name: c.column, Type: c.kind}}, []any{c.value})
		got, err := fill("{{t."+c.column+"|"+c.format+"}}", f)
		require.NoError(t, err)
		assert.Equal(t, c.want, got.Text, c)
	}
}

func TestASignShowsOnce(t *testing.T) {
	f := tableOf(t, []frame.Column{{Name: "n", Type: frame.Float}}, []any{-0.5})
	got, err := fill("${{t.n|$.2f}}, {{t.n|.0%}}%, €{{t.n}}%", f)
	require.NoError(t, err)
	assert.Equal(t, "-$0.50, -50%, €-0.5%", got.Text)
	assert.Equal(t, []int{0, 8, 15}, []int{got.Figures[0].Offset, got.Figures[1].Offset, got.Figures[2].Offset})
}

func sample(t testing.TB) *frame.Frame {
	return tableOf(t, []frame.Column{{Name: "n", Type: frame.Float}, {Name: "P>|t|", Type: frame.Float}, {Name: "a.b[0]", Type: frame.Text}},
		[]any{2024.0, 0.1234, "{{t.n}}"}, []any{1204567.0, 0.5, "2019-06 lot 88"})
}

var filled = map[string]string{
	"{{ t.n [ 1 ] | ,.0f }}":        "1,204,567",
	"{{t.N[-1]:.2s}} {{t[1].n}}":    "1.2M 1,204,567",
	"é {{t.P>|t|}} {{t.P>|t||.0%}}": "é 0.1234 12%",
	"{{t.a.b[0]}} {{t.a.b[0][1]}}":  "{{t.n}} 2019-06 lot 88",
	"in {t.n}, {a.b} {x}":           "in 2024, {a.b} {x}",
	"{{{t.column_2}}} {{t['n']}}":   "0.1234 2,024",
}

func TestPlaceholders(t *testing.T) {
	for template, want := range filled {
		got, err := fill(template, sample(t))
		require.NoError(t, err)
		assert.Equal(t, want, got.Text)
	}
	for _, template := range []string{"{{}}", "{{t}}", "{{u.n}}", "{{t.n[2]}}", "{{t.n * 2}}", "{{t.n|round(2)}}", "{{t.n", "{{t.n}", "{{ {{t.n}}"} {
		_, err := fill(template, sample(t))
		assert.Error(t, err, template)
	}
}

func TestUngrounded(t *testing.T) {
	evidence := func() Evidence {
		return Evidence{
			Texts: []string{"The top five over $1.5k?"}, Frames: []*frame.Frame{sample(t)},
			Code: []string{"SELECT 4711 FROM t WHERE year = 2021 AND d > now() - INTERVAL '30 days' LIMIT 17"},
		}
	}
	for _, quiet := range []string{
		"1,204,567, or 1.2 million, or 1.2M", "12.3% or 12% or 0.12", "lot 88 in June 2019", "The top 5 over 1,500",
		"In 2021, the last 30 days, the top 17", "95% confidence interval, p < 0.05, at the 5% level", "Q3, H7 and the 90th percentile",
		"7. First\n8) Second", "2 rows",
	} {
		assert.Empty(t, Ungrounded(quiet, locale.Locale{}, evidence), quiet)
	}
	const prose = "From €48,213 to 1.3 million (α = 0.05): 95% of it, 12.4% up, 4711 in 1999, 48,213."
	var texts []string
	for _, span := range Ungrounded(prose, locale.Locale{}, evidence) {
		texts = append(texts, span.Text)
		assert.True(t, strings.HasPrefix(string([]rune(prose)[span.Offset:]), span.Text), span)
	}
	assert.Equal(t, []string{"48,213", "1.3 million", "95%", "12.4%", "4711", "1999", "48,213"}, texts)
}
