package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"quern/frame"
	"quern/internal/ingest"
)

// workbookOf makes a workbook of sheets written as "name: a,b|1,2".
func workbookOf(t *testing.T, sheets ...string) string {
	t.Helper()
	book := excelize.NewFile()
	for _, sheet := range sheets {
		name, rows, _ := strings.Cut(sheet, ": ")
		_, err := book.NewSheet(name)
		require.NoError(t, err)
		for i, row := range strings.Split(rows, "|") {
			require.NoError(t, book.SetSheetRow(name, fmt.Sprint("A", i+1), new(strings.Split(row, ","))))
		}
	}
	content, err := book.WriteToBuffer()
	require.NoError(t, err)
	return content.String()
}

func replace(t *testing.T, earlier ingest.Result, content string) ingest.Result {
	t.Helper()
	result, _, err := read(t, "t", content, ingest.Options{Earlier: earlier.Tables, Corrections: earlier.Corrections, Inherited: true})
	require.NoError(t, err)
	return result
}

func TestSheetsKeepTheirTablesNames(t *testing.T) {
	const jan, feb, notes = "Jan: city,n|Ulm,1", "Feb: city,n|Kiel,2", "Notes: note|late"
	for name, c := range map[string]struct {
		before, after []string
		want          string
	}{
		"gains a sheet":        {[]string{jan}, []string{notes, jan}, "Notes=t_notes Jan=t"},
		"gains a like sheet":   {[]string{jan}, []string{feb, jan}, "Feb=t_feb Jan=t"},
		"loses a sheet":        {[]string{jan, notes}, []string{jan}, "Jan=t_jan"},
		"only sheet renamed":   {[]string{jan}, []string{feb}, "Feb=t"},
		"renamed, and another": {[]string{jan}, []string{notes, feb}, "Notes=t_notes Feb=t"},
		"another month":        {[]string{jan, notes}, []string{feb, notes}, "Feb=t_feb Notes=t_notes"},
		"one of two is left":   {[]string{jan, notes}, []string{feb}, "Feb=t"},
		"nothing alike":        {[]string{notes}, []string{jan, feb}, "Jan=t_jan Feb=t_feb"},
		"a name is taken":      {[]string{jan, notes}, []string{"Jan!: a|1", jan}, "Jan!=t_jan_2 Jan=t_jan"},
	} {
		for _, sheetsKnown := range []bool{true, false} {
			if !sheetsKnown && name == "a name is taken" {
				continue
			}
			earlier := mustRead(t, "t", workbookOf(t, c.before...))
			for i := range earlier.Tables {
				if !sheetsKnown {
					earlier.Tables[i].Sheet = ""
				}
			}
			var got []string
			for _, table := range replace(t, earlier, workbookOf(t, c.after...)).Tables {
				got = append(got, table.Sheet+"="+table.Name)
			}
			assert.Equal(t, c.want, strings.Join(got, " "), name, sheetsKnown)
		}
	}
}

func TestCorrectionsCarryOver(t *testing.T) {
	const dropped = "CORRECTION_DROPPED@0"
	asText := ingest.Correction{Types: map[string]frame.Type{"a": frame.Text}}
	for name, c := range map[string]struct {
		before        string
		correction    ingest.Correction
		after         string
		want, warning string
	}{
		"decimal mark":    {"a\n1.500\n", ingest.Correction{DecimalMark: ","}, "a\n8.500\n", `a:integer [[8500]]`, ""},
		"another mark":    {"a\n1.500\n", ingest.Correction{DecimalMark: ","}, "a\n812.5\n", `a:decimal [[812.5]]`, dropped},
		"date order":      {"a\n1/2/2024\n", ingest.Correction{DateOrder: "day_first"}, "a\n1/3/2024\n", `a:date [["2024-03-01"]]`, ""},
		"another order":   {"a\n1/2/2024\n", ingest.Correction{DateOrder: "day_first"}, "a\n3/25/2024\n", `a:date [["2024-03-25"]]`, dropped},
		"type":            {"a\n1\n", asText, "b,A\n1,2\n", `b:integer A:text [[1,"2"]]`, ""},
		"column gone":     {"a\n1\n", asText, "b\n2\n", `b:integer [[2]]`, dropped},
		"type misfits":    {"a\n1\n", ingest.Correction{Types: map[string]frame.Type{"a": frame.Date}}, "a\nsoon\n", `a:text [["soon"]]`, dropped},
		"header moved":    {"x,y\na,b\nc,d\n", ingest.Correction{HeaderRow: new(2)}, "a,b\ne,f\n", `a:text b:text [["e","f"]]`, ""},
		"header gone":     {"x,y\na,b\nc,d\n", ingest.Correction{HeaderRow: new(2)}, "e,f\n1,2\n", `e:integer f:integer [[1,2]]`, dropped},
		"encoding":        {"a\n\xe9\n", ingest.Correction{Encoding: "windows-1251"}, "a\n\xe4\xe0\n", `a:text [["да"]]`, ""},
		"now UTF-8":       {"a\n\xe9\n", ingest.Correction{Encoding: "windows-1251"}, "a\nда\n", `a:text [["да"]]`, dropped},
		"separator":       {"a b\n1 2\n", ingest.Correction{Separator: " "}, "a b\n3 4\n", `a:integer b:integer [[3,4]]`, ""},
		"other separator": {"a b\n1 2\n", ingest.Correction{Separator: " "}, "a,b\n3,4\n", `a:integer b:integer [[3,4]]`, dropped},
	} {
		t.Run(name, func(t *testing.T) {
			earlier, _, err := read(t, "t", c.before, corrected(c.correction))
			require.NoError(t, err)
			result := replace(t, earlier, c.after)
			assert.Equal(t, c.want, show(result.Tables[0]))
			assert.Equal(t, c.warning, codes(result))

			again, _, err := read(t, "t", c.after, ingest.Options{Earlier: result.Tables, Corrections: result.Corrections})
			require.NoError(t, err, "what is kept can be sent back")
			assert.Equal(t, result.Tables, again.Tables)
		})
	}
}

func TestCorrectionsOfATableThatIsGoneAreDropped(t *testing.T) {
	earlier, _, err := read(t, "t", workbookOf(t, "A: x|1", "B: y|2"), ingest.Options{Corrections: map[string]ingest.Correction{
		"t_a": {KeepAllRows: true}, "t_b": {KeepAllRows: true},
	}})
	require.NoError(t, err)
	result := replace(t, earlier, workbookOf(t, "A: x|1"))
	assert.Equal(t, "CORRECTION_DROPPED@0", codes(result))
	assert.Contains(t, result.Corrections, "t_a")
	assert.NotContains(t, result.Corrections, "t_b")
}

func TestATypeOfAColumnThatOnlyAnOlderReadingHadIsNotRefused(t *testing.T) {
	options := corrected(ingest.Correction{Types: map[string]frame.Type{"column_3": frame.Text, "b": frame.Float}})
	options.Earlier = []ingest.Table{{Name: "t", Columns: []frame.Column{{Name: "a"}, {Name: "b"}, {Name: "column_3"}}}}
	result, _, err := read(t, "t", "a,b\n1,5,6\n2,7,8\n", options)
	require.NoError(t, err)
	assert.Equal(t, `row_name:integer a:integer b:float [[1,5,6],[2,7,8]]`, show(result.Tables[0]))
	assert.Equal(t, "ROW_NAMES@1 CORRECTION_DROPPED@0", codes(result))
}
