package web_test

import (
	"bytes"
	"encoding/base64"
	"html"
	"image/png"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

// textOfPDF needs poppler's pdftotext.
func textOfPDF(t *testing.T, content []byte) string {
	read := exec.CommandContext(t.Context(), "pdftotext", "-layout", "-", "-")
	read.Stdin = bytes.NewReader(content)
	text, err := read.Output()
	require.NoError(t, err)
	return string(text)
}

func TestExports(t *testing.T) {
	s := newServer(t)
	const title = `=1+1 <i>#strong[x]</i>`
	cells := []string{`<script>x()</script>`, `=HYPERLINK("a","b")`, "two\nlines", `#panic("x") $y$ **z**`, "東京 Linz"}
	database(t, s.Client, `CREATE TABLE towns AS SELECT * FROM unnest(ARRAY['`+strings.Join(cells, "','")+`']) WITH ORDINALITY t (town, n)`)
	s.Do(put, "/v1/sources/db/knowledge", object{"time_zone": "Europe/Berlin", "locale": "de-DE"}).OK()
	s.Do(put, "/v1/analyses/towns", object{"title": cells[1], "plan": object{
		"steps":  []object{sql("df", "SELECT town, 1000 * n AS n, timestamptz '2025-06-30 22:30Z' AS at, n / 3.0 / 1.0000 AS third FROM towns ORDER BY n")},
		"answer": "{{df.town[1]}} and {{df.town[3]}} have {{df.n[3]}}.",
		"show":   []object{{"kind": "table", "step": "df"}, {"kind": "chart", "step": "df", "mark": "bar", "x": "town", "y": "n"}},
	}}).OK()
	saveQuery(s.Client, "broken", "SELECT 1 / 0 AS n", "{{df.n}}")
	s.Do(put, "/v1/reports/r", object{"title": title, "items": reportOf("towns", "broken")["items"]}).OK()
	viewer := s.Key(object{"role": "viewer", "scope": "saved"})
	answer := cells[1] + " and " + cells[3] + " have 4.000."

	t.Run("a page is one file in which users' text stays text", func(t *testing.T) {
		reply := viewer.Get("/v1/reports/r/result").OK()
		assert.Equal(t, "attachment; filename=r.html", reply.Header.Get("Content-Disposition"))
		page := string(reply.Body)
		assert.NotRegexp(t, `<script|<i>|<link|href=|url\(`, page)
		shown := html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(strings.ReplaceAll(page, "<br>", "\n"), ""))
		for _, text := range append(cells, title, answer, "2025-07-01 00:30 CEST", "division by zero") {
			assert.Contains(t, shown, text)
		}
		sources := regexp.MustCompile(`src="([^"]*)"`).FindAllStringSubmatch(page, -1)
		require.Len(t, sources, 1)
		chart, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(html.UnescapeString(sources[0][1]), "data:image/svg+xml;base64,"))
		require.NoError(t, err)
		assert.Contains(t, string(chart), ">&lt;script&gt;x()&lt;/script&gt;<")
		assert.Contains(t, string(chart), ">4.000<", "the axis is in the source's locale")
	})

	t.Run("so it does in a PDF", func(t *testing.T) {
		text := textOfPDF(t, viewer.Get("/v1/reports/r/result?format=pdf").OK().Body)
		for _, want := range []string{title, answer, cells[0], cells[4], "division by zero"} {
			assert.Contains(t, text, want)
		}
		assert.Regexp(t, `1 ?/ ?1\s*$`, text)
		assert.Regexp(t, `(?m)^ *two +3\.000 .*\n *lines$`, text)
	})

	t.Run("and in a workbook, whose numbers are numbers", func(t *testing.T) {
		book, err := excelize.OpenReader(bytes.NewReader(viewer.Get("/v1/reports/r/result?format=xlsx").OK().Body))
		require.NoError(t, err)
		sheets := book.GetSheetList()
		require.Equal(t, []string{"Summary", cells[1]}, sheets)
		summary, err := book.GetCols(sheets[0])
		require.NoError(t, err)
		assert.Subset(t, summary[0], []string{title, cells[1], answer, "This part failed. SQL_ERROR: division by zero"})
		columns, err := book.GetCols(sheets[1])
		require.NoError(t, err)
		assert.Equal(t, append([]string{"town"}, cells...), columns[0])
		assert.Equal(t, "2025-07-01 00:30:00", columns[2][1])
		kind, err := book.GetCellType(sheets[1], "D2")
		require.NoError(t, err)
		assert.Equal(t, excelize.CellTypeUnset, kind, "a cell with no type is a number, though this one had twenty digits")
		for _, sheet := range sheets {
			for _, cell := range []string{"A1", "A3", "A4", "A5"} {
				formula, err := book.GetCellFormula(sheet, cell)
				require.NoError(t, err)
				assert.Empty(t, formula)
			}
		}
	})

	t.Run("an analysis and a run give their charts as images", func(t *testing.T) {
		picture, err := png.DecodeConfig(bytes.NewReader(viewer.Get("/v1/analyses/towns/result?format=png").OK().Body))
		require.NoError(t, err)
		assert.Equal(t, 1600, picture.Width)
		export := "/v1/runs/" + rerun(viewer, "towns", nil).Run().ID + "/export"
		assert.Contains(t, string(viewer.Get(export+"?format=svg&block=1").OK().Body), "東京 Linz")
		viewer.Get(export+"?format=svg&block=0").Refused(422, "not a chart")
		assert.Equal(t, "attachment; filename=hyperlink-a-b.xlsx", viewer.Get(export+"?format=xlsx").OK().Header.Get("Content-Disposition"))
		assert.Equal(t, "ready", viewer.Get("/v1/renderer").Text("state"))
	})

	t.Run("a failed answer is no document", func(*testing.T) {
		viewer.Get("/v1/analyses/broken/result?format=pdf").Refused(422, "division by zero")
		viewer.Get("/v1/runs/"+rerun(viewer, "broken", nil).Run().ID+"/export").Refused(409, "failed")
		saveQuery(s.Client, "words", "SELECT 'a' AS word", "{{df.word}}")
		viewer.Get("/v1/analyses/words/result?format=png").Refused(422, "no chart")
	})
}
