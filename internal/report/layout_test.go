package report

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"quern/internal/domain"
)

func TestRowsAreFullAndKeepTheOrderOfTheirParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		on := rapid.SampledFrom([]medium{screen, paper, mailbox}).Draw(t, "medium")
		var parts []Part
		for i, width := range rapid.SliceOf(rapid.SampledFrom([]int{0, 4, 6, 8, 12})).Draw(t, "widths") {
			kind := rapid.SampledFrom([]string{domain.BlockText, domain.BlockChart}).Draw(t, "kind")
			parts = append(parts, Part{Title: strconv.Itoa(i), Width: width, Blocks: []domain.Block{{Kind: kind}}})
		}
		placed := 0
		for _, row := range on.pack(parts) {
			width := 0
			for _, part := range row {
				require.Equal(t, strconv.Itoa(placed), part.Title)
				require.True(t, part.Width >= on.narrowest || !needsRoom(part.Blocks[0]))
				placed, width = placed+1, width+part.Width
			}
			require.Equal(t, FullWidth, width)
		}
		require.Len(t, parts, placed)
	})
}

func TestAFilterStandsAtTheTopOnlyIfAllPartsAgree(t *testing.T) {
	year := Filter{"fiscal_year", "2025"}
	document := New("Regions", "",
		Part{Title: "North", Filters: []Filter{year, {"region", "north"}}}, Part{Title: "South", Filters: []Filter{{"region", "south"}, year}})
	text := document.Text()
	assert.Contains(t, text, " · Fiscal year: 2025\n\nNorth\n-----\nRegion: north\n\nSouth\n-----\nRegion: south\n")
	assert.Empty(t, New("Mixed", "", Part{Filters: []Filter{year}}, Part{Title: "All years"}).Filters)
}

func TestTimesAreInTheSourcesZoneAndLocale(t *testing.T) {
	at := time.Date(2025, 6, 30, 22, 30, 0, 0, time.UTC)
	document := New("Umsatz", "", Part{Error: "gone"}, Part{ComputedAt: at, Locale: "de-DE", TimeZone: "Europe/Berlin"})
	document.MadeAt = at.Add(time.Hour)
	laidOut := layOut(document, paper)
	assert.Equal(t, "01.07.2025, 01:30 CEST", laidOut.Made)
	assert.Equal(t, "Computed 01.07.2025, 00:30 CEST", laidOut.Rows[1][0].Stamp)
}

func TestATableSaysWhatItLeavesOut(t *testing.T) {
	excerpt := domain.Excerpt{
		Columns: []string{"a", "b", "c"}, Numeric: make([]bool, 3), RowCount: 12345,
		Rows: slices.Repeat([][]string{{strings.Repeat("w", 20), strings.Repeat("w", 20), "w"}}, 100),
	}
	table, note := list(excerpt, mailbox, 200, "de-DE")
	assert.Len(t, table.Rows, 15)
	assert.Equal(t, "The first 15 of 12.345 rows. Columns that do not fit: b, c.", note)
	_, note = list(domain.Excerpt{Columns: []string{"a"}, Numeric: []bool{true}}, paper, 700, "")
	assert.Equal(t, "No rows.", note)
}

func TestExcelTakesEverySheetsName(t *testing.T) {
	titles := rapid.OneOf(rapid.SampledFrom([]string{"", "summary", "History", "'"}), rapid.StringOf(rapid.SampledFrom([]rune("aA '[]:/\\?*\n🎉é"))))
	rapid.Check(t, func(t *rapid.T) {
		book := excelize.NewFile()
		require.NoError(t, book.SetSheetName("Sheet1", summarySheet))
		part := Part{Title: titles.Draw(t, "title"), Tables: make([]Table, rapid.IntRange(1, 2).Draw(t, "tables"))}
		for sheets := 2; sheets < 5; sheets++ {
			name := freeSheetName(book.GetSheetList(), part, Table{Step: "a_step_with_a_long_name"})
			_, err := book.NewSheet(name)
			require.NoError(t, err)
			require.Len(t, book.GetSheetList(), sheets)
			require.LessOrEqual(t, len(utf16.Encode([]rune(name))), 31)
		}
	})
}
