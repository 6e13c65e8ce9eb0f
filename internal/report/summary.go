package report

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"
)

// summaryWidth is that of the sheet's one column, in characters.
const summaryWidth = 110

// The looks of a summary's lines.
var (
	titleFont   = excelize.Font{Size: 18, Bold: true}
	headingFont = excelize.Font{Size: 13, Bold: true}
	bodyFont    = excelize.Font{Size: 11}
	asideFont   = excelize.Font{Size: 10, Color: "635F57"}
	warningFont = excelize.Font{Size: 11, Color: "7D5200"}
	failureFont = excelize.Font{Size: 11, Color: "B02A1E"}
	linkFont    = excelize.Font{Size: 11, Color: "0F6B63", Underline: "single"}
)

// summary is a workbook's first sheet: a line of text in each row. It keeps the first error.
type summary struct {
	book *excelize.File
	row  int
	err  error
}

// writeSummary takes the names of each part's sheets.
func writeSummary(book *excelize.File, document Document, sheetNames [][]string) error {
	laidOut := layOut(document, screen)
	s := summary{book: book, err: errors.Join(
		book.SetColWidth(summarySheet, "A", "A", summaryWidth),
		book.SetSheetView(summarySheet, 0, &excelize.ViewOptions{ShowGridLines: new(false)}),
		book.SetDocProps(&excelize.DocProperties{Title: document.Title, Creator: "Quern"}),
	)}
	s.add(laidOut.Title, titleFont)
	s.add(laidOut.Description, bodyFont)
	s.add(dotted(laidOut.Made, laidOut.Filters), asideFont)
	for i, p := range slices.Concat(laidOut.Rows...) {
		s.row++
		s.addPanel(p)
		for j, name := range sheetNames[i] {
			s.addLink(name, document.Parts[i].Tables[j], document.Parts[i].Locale)
		}
		s.add(p.Stamp, asideFont)
	}
	return s.err
}

func (s *summary) addPanel(p panel) {
	s.add(p.Title, headingFont)
	s.add(dotted("", p.Filters), asideFont)
	if p.Error != "" {
		s.add("This part failed. "+p.Error, failureFont)
	}
	for _, it := range p.Items {
		s.add(proseText(it.Prose), bodyFont)
		s.add(tilesText(it.Tiles), bodyFont)
	}
	for _, warning := range p.Warnings {
		s.add("Warning: "+warning, warningFont)
	}
}

func (s *summary) addLink(sheet string, table Table, locale string) {
	rows := count(table.Rows.NumRows(), locale) + " rows"
	if table.Rows.NumRows() == 1 {
		rows = "1 row"
	}
	if table.Rows.Truncated() {
		rows += ", cut at the row limit"
	}
	s.add("Sheet “"+sheet+"” ("+rows+")", linkFont)
	s.err = errors.Join(s.err, s.book.SetCellHyperLink(summarySheet, s.cell(), "'"+sheet+"'!A1", "Location"))
}

func (s *summary) cell() string { return "A" + strconv.Itoa(s.row) }

// add writes a string cell, which no spreadsheet takes for a formula. Not all of them fit a row to its wrapped text.
func (s *summary) add(text string, font excelize.Font) {
	if text == "" || s.err != nil {
		return
	}
	s.row++
	wrapped := 0
	for line := range strings.SplitSeq(text, "\n") {
		wrapped += 1 + int(float64(utf8.RuneCountInString(line))*font.Size/(summaryWidth*bodyFont.Size))
	}
	font.Family = "Calibri"
	style, err := s.book.NewStyle(&excelize.Style{Font: &font, Alignment: &excelize.Alignment{WrapText: true, Vertical: "top"}})
	s.err = errors.Join(err,
		s.book.SetCellStr(summarySheet, s.cell(), text), s.book.SetCellStyle(summarySheet, s.cell(), s.cell(), style),
		s.book.SetRowHeight(summarySheet, s.row, min(float64(wrapped)*font.Size*1.35+3, excelize.MaxRowHeight)))
}
