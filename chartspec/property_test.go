package chartspec

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/frame"
)

// Text that must never reach a private objection says "secret".
var samples = map[string][]any{
	"region:text": {"secret north", "secret south", "secret east", "", nil}, "month:text": {"Jan", "Feb", "Mar"}, "paid:boolean": {true, false, nil},
	"kind:text": {"actual", "forecast"}, "item:text": {"Start", "Total", "(other)", "constructor", "b"}, "cohort:text": {"2024 Q1", "2024 Q2"},
	"day:date": {"2024-01-01", "2024-02-01", "2024-02-29", "infinity", nil}, "at:timestamptz": {newYear, newYear.Add(time.Millisecond), newYear.Add(time.Hour)},
	"year:integer": {2023, 2024, nil}, "id:integer": {1, 2, 3, 4, 1 << 60}, "tags:array": {"[]"}, "wait:interval": {"PT1S", "P1Y", nil},
	"units:integer": {0, 1, 2, 30, nil}, "gain:float": {-1.5, 1e-300, 0.3, 1e300, 7e9, "NaN"}, "price:decimal": {"9.99", "12", "0.5"},
	"low:float": {0, 1, nil}, "high:float": {12, 40, nil}, "target:integer": {10, 20}, "share:float": {0.1, 0.5, 1}, "secret:integer": {1, 2, 3},
}

func anyTable(t *rapid.T, mostRows int) *frame.Frame {
	header := rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(samples))), 1, 6).Draw(t, "columns")
	rows := make([]row, rapid.IntRange(1, mostRows).Draw(t, "rows"))
	for i := range rows {
		for _, column := range header {
			rows[i] = append(rows[i], rapid.SampledFrom(samples[column]).Draw(t, column))
		}
	}
	return table(t, strings.Join(header, ","), rows...)
}

func anyHint(t *rapid.T, f *frame.Frame) Hint {
	names := []string{"nope"}
	for _, c := range f.Columns() {
		if !strings.Contains(c.Name, "secret") {
			names = append(names, c.Name)
		}
	}
	sometimes := func(oneIn int, key string, values ...string) string {
		if rapid.IntRange(1, oneIn).Draw(t, "has "+key) != oneIn {
			return ""
		}
		return rapid.SampledFrom(values).Draw(t, key)
	}
	hint := Hint{
		Mark: rapid.SampledFrom(append(namesOf(catalog), "", "", "sankey")).Draw(t, "mark"),
		X:    sometimes(2, "x", names...), Y: sometimes(2, "y", append(names, strings.Join(names[1:], ", "))...), Color: sometimes(3, "color", names...),
		Stack: sometimes(4, "stack", "sum", "share", "up"), Fit: sometimes(5, "fit", names...), Target: sometimes(5, "target", names...),
		Y2: sometimes(5, "y2", names...), Facet: sometimes(5, "facet", names...), Sort: sometimes(5, "sort", "x", "-x", "y", "-y", "up"),
		Format: sometimes(3, "format", "€,.2f", ".0%", "$,.0f;£.1f", "~s", `"<9d`, `'>+#x`, "(.2e", "n", "%Y"),
	}
	hint.Low = sometimes(4, "low", names...)
	if hint.Low != "" {
		hint.High = rapid.SampledFrom(names).Draw(t, "high")
	}
	return hint
}

func TestAnyTableDrawsOrSaysWhyNot(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyTable(t, 8)
		hint, options := anyHint(t, f), Options{Locale: rapid.SampledFrom([]string{"", "de-DE", "hi-IN"}).Draw(t, "locale")}
		chart, err := BuildWith(f, hint, options)
		require.NoError(t, err)
		if chart.Spec == nil {
			require.NotEmpty(t, chart.Note)
			return
		}
		require.NotEmpty(t, renderWith(t, f, hint, options).Marks)
	})
}

// This one draws nothing, so it can afford every mark for each table.
func TestAMarkIsDrawnOrObjectedTo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := anyTable(t, 40)
		hint := anyHint(t, f)
		for _, m := range catalog {
			hint.Mark = m.name
			chart, err := Build(f, hint)
			require.NoError(t, err)
			require.NotContains(t, strings.ToLower(chart.PrivateObjection), "secret")
			require.True(t, strings.HasPrefix(chart.Objection, chart.PrivateObjection))
			if chart.Spec == nil {
				require.NotEmpty(t, chart.PrivateObjection)
				continue
			}
			editor := editorDataOf(t, chart)
			require.Equal(t, slices.Contains(editor.Drawable, m.name), editor.Mark == m.name, m.name)
			require.True(t, editor.Mark == m.name || chart.PrivateObjection != "", m.name)
			require.Subset(t, editor.Drawable, editor.Marks)
		}
	})
}
