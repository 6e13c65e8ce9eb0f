package figure

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/locale"
)

func towns(t testing.TB) *frame.Frame {
	columns := []frame.Column{{Name: "town", Type: frame.Text}, {Name: "n", Type: frame.Integer}, {Name: "delta", Type: frame.Float}}
	return tableOf(t, columns, []any{"Graz", 9, -0.125}, []any{"Linz", 9, nil}, []any{"{{if 1 > 0}}x{{end}}", 4, 2.0})
}

var worded = map[string]string{
	"It {{if t.delta > 0}}rose{{else if t.delta < 0}}fell{{else}}held{{end}} by {{abs t.delta|+.1%}}.": "It fell by 12.5%.",
	"{{if t.n == t.n[1]}}{{t.town[:2]}} tie{{else}}{{t.town[9]}} wins{{end}} of {{len t}}":             "Graz and Linz tie of 3",
	"{{if len t > 5 and t.n[5] > 0}}a{{elif t.n = 9 or t.n[7] > 0}}b{{endif}}":                         "b",
	"{{if 1 > 0 or 1 > 2 and 1 > 2}}and binds tighter{{end}}":                                          "and binds tighter",
	"{{if t.n > 0}}é{{if t.n > 99}}b{{else}}c{{end}}{{end}}{{if t.n < 0}}d{{end}}":                     "éc",
	`{{if t.town[2] == "{{if 1 > 0}}x{{end}}"}}{{t.town[2]}}{{end}}`:                                   "{{if 1 > 0}}x{{end}}",
	`{{if t.town != 'a and b' and t.town != "c \" or > d"}}yes{{end}}`:                                 "yes",
	"{{t.n[:]}}; {{t.n[-2:]|$.1f}}; {{t.town[1:2]}}; {{t.town[5:]}}":                                   "9, 9 and 4; $9.0 and $4.0; Linz; none",
}

func TestTemplates(t *testing.T) {
	for template, want := range worded {
		got, err := fill(template, towns(t))
		require.NoError(t, err, template)
		assert.Equal(t, want, got.Text)
	}
}

func TestClaimsHoldTheirConditionAndCells(t *testing.T) {
	got, err := fill("É {{if t.n[2] > 5}}big 7{{else if len t == 0}}none{{else}}at {{t.n}}{{if t.delta < 0}}!{{end}}{{end}}", towns(t))
	require.NoError(t, err)
	assert.Equal(t, []domain.Claim{
		{Text: "at 9!", Offset: 2, Condition: "not (t.n[2] > 5) and not (len t == 0)", Cells: []domain.Figure{
			{Text: "4", Step: "t", Column: "n", Row: 2, Offset: 2}, {Text: "3", Step: "t", Count: true, Offset: 2},
		}},
		{Text: "!", Offset: 6, Condition: "t.delta < 0", Cells: []domain.Figure{{Text: "-0.125", Step: "t", Column: "delta", Offset: 6}}},
	}, got.Claims)
	assert.Equal(t, "É at \f!", got.Prose)
	assert.Equal(t, "big 7 none ", got.Untaken)
}

func TestComparisons(t *testing.T) {
	tokyo, err := time.LoadLocation("Asia/Tokyo")
	require.NoError(t, err)
	for _, c := range []struct {
		kind        frame.Type
		value       any
		holds, fail string
	}{
		{frame.Decimal, "12345678901234567890.01", "> 12345678901234567890,== 12345678901234567890.010", "== 12345678901234567890.02"},
		{frame.Integer, int64(1<<53 + 1), "> 9007199254740992", "<= 9007199254740992"},
		{frame.Float, 0.05, "== .05,<= 5e-2,>= 0.05,<> 1", "< 0.05,> 0.05,!= 0.05,== null"},
		{frame.Float, nil, "== null,!= 0", "< 1,>= 1,<= null,== 0,!= null"},
		{frame.Float, math.NaN(), "== null", "< 0.05,>= 0.05"},
		{frame.Float, math.Inf(-1), "< -1e300", ">= 0"},
		{frame.Date, "2024-03-01", `== "2024-03-01",== "2024-03",< "2024-03-01 00:01"`, `< "2024-02-29"`},
		{frame.TimestampTZ, "2024-02-29T15:00:00Z", `== "2024-03-01",== "2024-02-29T15:00:00Z"`, `< "2024-03-01"`},
		{frame.Text, "apple", `== "apple",< "Banana"`, `== "Apple",== ""`},
		{frame.Text, "10", `> 9,< "9"`, "== 9"},
		{frame.Boolean, true, ",== true,== 1", "== false"},
		{frame.Interval, "PT-2M", "< 0,== -120", "> 0"},
	} {
		f := tableOf(t, []frame.Column{{Name: "v", Type: c.kind}}, []any{c.value}).In(tokyo)
		for want, tests := range map[string]string{"yes": c.holds, "no": c.fail} {
			for test := range strings.SplitSeq(tests, ",") {
				got, err := fill("{{if t.v "+test+"}}yes{{else}}no{{end}}", f)
				require.NoError(t, err, c.value, test)
				assert.Equal(t, want, got.Text, "%v %s", c.value, test)
			}
		}
	}
}

func TestBrokenTemplatesNameTheCause(t *testing.T) {
	for template, want := range map[string]string{
		"{{if t.n >}}x{{end}}":                            "each side",
		"{{if (t.n > 1)}}x{{end}}":                        "no brackets",
		"{{if 1 < t.n < 3}}x{{end}}":                      "two sides",
		"{{if t.n > 1}}x":                                 "has no {{end}}",
		"x{{end}}":                                        "no {{if}}",
		"{{if t.n > 1}}{{else}}{{else}}{{end}}":           "only {{end}}",
		"{{if t.town > 1}}x{{end}}":                       "compares text with a number",
		"{{if t.n[:2] > 1}}x{{end}}":                      "not a list",
		"{{if t.n[7] > 1}}x{{end}}":                       "no row 7",
		"{{range t}}x{{end}}":                             "no such step",
		strings.Repeat("{{if 1 > 0}}", 9):                 "nested 8 deep",
		strings.Repeat("x", maxTemplateBytes+1):           "the most is",
		strings.Repeat("{{t.town[:]}}", 15_000):           "too long",
		"{{if " + strings.Repeat("1>0 or ", 40) + "1>0}}": "32 comparisons",
	} {
		_, err := fill(template, towns(t))
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "Graz")
	}
}

func TestAStepMayHaveAKeywordForItsName(t *testing.T) {
	one := only(tableOf(t, []frame.Column{{Name: "n", Type: frame.Integer}}, []any{-7}))
	parsed, err := Parse("{{end}} {{else}} {{len}} {{if.n}} {{abs .n}} {{len |.1f}}")
	require.NoError(t, err)
	got, err := parsed.Fill(locale.Locale{}, func(string) (Table, error) { return one("t") })
	require.NoError(t, err)
	assert.Equal(t, "-7 -7 -7 -7 -7 -7.0", got.Text)
}

func TestALongListCountsTheRest(t *testing.T) {
	var rows [][]any
	for n := range 1500 {
		rows = append(rows, []any{fmt.Sprint("r", n)})
	}
	got, err := fill("{{t.name[:]}}", tableOf(t, []frame.Column{{Name: "name", Type: frame.Text}}, rows...))
	require.NoError(t, err)
	assert.True(t, strings.HasSuffix(got.Text, "r18, r19 and 1,480 more"), got.Text)
	assert.Len(t, got.Figures, 20)
}

func TestATilesChange(t *testing.T) {
	for _, c := range []struct {
		before, after any
		format        string
		want          *domain.Change
	}{
		{1000, 1200, "$,.0f", &domain.Change{Text: "+20.0%", Direction: "up"}},
		{0.25, 0.2, ".1%", &domain.Change{Text: "-5.0 pp", Direction: "down"}},
		{-100, 1500, "$,.0f", &domain.Change{Text: "+$1,600", Direction: "up"}},
		{0, 0, "", &domain.Change{Text: "0", Direction: "flat"}},
		{nil, 3, "", nil},
	} {
		table, _ := only(tableOf(t, []frame.Column{{Name: "v", Type: frame.Float}}, []any{c.before}, []any{c.after}))("t")
		tile, err := Tile(domain.PlanTile{Value: "v[-1]", Before: "{{t.v}}", Format: c.format}, table, locale.Locale{})
		require.NoError(t, err)
		assert.Equal(t, c.want, tile.Change)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seeds := range []map[string]string{filled, worded} {
		for template := range seeds {
			f.Add(template)
		}
	}
	tables := []*frame.Frame{sample(f), towns(f)}
	f.Fuzz(func(t *testing.T, template string) {
		parsed, err := Parse(template)
		if err != nil {
			return
		}
		for _, table := range tables {
			_ = parsed.Check(only(table))
			got, err := parsed.Fill(locale.Locale{}, only(table))
			if err != nil {
				continue
			}
			text := []rune(got.Text)
			require.Len(t, []rune(got.Prose), len(text))
			spans := Ungrounded(got.Prose, locale.Locale{}, func() Evidence { return Evidence{Texts: []string{parsed.Thresholds()}} })
			for _, figure := range got.Figures {
				spans = append(spans, domain.Span{Text: figure.Text, Offset: figure.Offset})
			}
			for _, claim := range got.Claims {
				spans = append(spans, domain.Span{Text: claim.Text, Offset: claim.Offset})
			}
			for _, span := range spans {
				require.True(t, strings.HasPrefix(string(text[span.Offset:]), span.Text), span)
			}
		}
	})
}
