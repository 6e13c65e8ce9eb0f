package report

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"quern/frame"
	"quern/internal/memory"
)

const (
	summarySheet = "Summary"
	// sheetNameUnits is Excel's limit, in UTF-16 units.
	sheetNameUnits = 31
	// sheetMemory is the most that excelize keeps of a finished sheet; a cell takes about cellMemory there.
	sheetMemory, cellMemory = 32 << 20, 200
)

// WriteWorkbook writes a sheet with the document's words, then each table whole and typed on a sheet of its own.
// It gives w nothing unless every table fits; if one does not, the error is frame.ErrTooLargeForExcel.
func WriteWorkbook(ctx context.Context, w io.Writer, document Document, tempDir string) (err error) {
	release, err := memory.TakePaced(ctx, workbookMemory(document))
	defer release()
	if err != nil {
		return err
	}
	book := excelize.NewFile(excelize.Options{TmpDir: tempDir})
	defer func() { err = errors.Join(err, book.Close()) }()
	if err := book.SetSheetName(book.GetSheetName(0), summarySheet); err != nil {
		return err
	}
	sheetNames := make([][]string, len(document.Parts))
	for i, part := range document.Parts {
		for _, table := range part.Tables {
			name := freeSheetName(book.GetSheetList(), part, table)
			if _, err := book.NewSheet(name); err != nil {
				return fmt.Errorf("add the sheet %q: %w", name, err)
			}
			if err := table.Rows.FillSheet(book, name); err != nil {
				return fmt.Errorf("step %s of %q: %w", table.Step, part.Title, err)
			}
			sheetNames[i] = append(sheetNames[i], name)
		}
	}
	if err := writeSummary(book, document, sheetNames); err != nil {
		return fmt.Errorf("write a workbook's summary: %w", err)
	}
	// Left to itself, the library would build the whole archive in memory first.
	return book.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(w) }).Write(io.Discard)
}

func workbookMemory(document Document) int64 {
	var largest, kept int64
	for _, part := range document.Parts {
		for _, table := range part.Tables {
			cells := int64(table.Rows.NumRows()) * int64(len(table.Rows.Columns()))
			largest = max(largest, table.Rows.WriteMemory(frame.Selection{}, frame.XLSX))
			kept += min(sheetMemory, cells*cellMemory+2*table.Rows.Bytes())
		}
	}
	return largest + kept
}

// freeSheetName keeps to Excel's rules for names, and adds the step's if a part has several tables.
func freeSheetName(taken []string, part Part, table Table) string {
	words := strings.FieldsFunc(part.Title, func(r rune) bool {
		return !unicode.IsGraphic(r) || unicode.IsSpace(r) || strings.ContainsRune(`:\/?*[]'`, r)
	})
	title, step := cmp.Or(strings.Join(words, " "), "Table"), ""
	if len(part.Tables) > 1 {
		step = " - " + withinUnits(table.Step, 12)
	}
	for number := 1; ; number++ {
		ending := step
		if number > 1 {
			ending += fmt.Sprintf(" (%d)", number)
		}
		name := withinUnits(title, sheetNameUnits-len(ending)) + ending
		isSame := func(other string) bool { return strings.EqualFold(other, name) }
		if !slices.ContainsFunc(taken, isSame) && !isSame("History") { // Excel keeps that one for itself.
			return name
		}
	}
}

func withinUnits(text string, units int) string {
	for at, r := range text {
		if units -= utf16.RuneLen(r); units < 0 {
			return strings.TrimSpace(text[:at])
		}
	}
	return text
}
