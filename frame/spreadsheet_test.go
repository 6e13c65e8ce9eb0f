package frame

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func TestCSVGuardsTextAndHeadersButNotNumbers(t *testing.T) {
	f, err := New([]Column{{"=a", Text}, {"n", Decimal}}, [][]any{
		{"=1+1", "-2.5"}, {"+1", "-10"}, {"-x", nil}, {"@SUM(1)", "0"}, {"\t1", nil}, {" =1", nil}, {"＝1", nil},
		{"a;=1", nil}, {`say "x", y`, nil}, {"", nil}, {nil, nil},
	})
	require.NoError(t, err)
	want := "'=a,n\n'=1+1,-2.5\n'+1,-10.0\n'-x,\n'@SUM(1),0.0\n\"'\t1\",\n\"' =1\",\n'＝1,\n\"a;=1\",\n\"say \"\"x\"\", y\",\n\"\",\n,\n"
	require.Equal(t, want, string(encode(t, f, CSV)))

	var raw bytes.Buffer
	require.NoError(t, f.Write(&raw, WriteOptions{Format: CSV, Raw: true}))
	require.Equal(t, strings.ReplaceAll(want, "'", ""), raw.String())
}

func TestXLSXCells(t *testing.T) {
	const number, text = excelize.CellTypeUnset, excelize.CellTypeInlineString
	cases := []struct {
		kind     Type
		value    any
		shown    string
		cellType excelize.CellType
	}{
		{Text, "=1+1", "=1+1", text},
		{Text, "007", "007", text},
		{Text, " <a>&\n_x0041_\x01 ", " <a>&\n_x0041_\uFFFD ", text},
		{Integer, 123456789012345, "123456789012345", number},
		{Integer, 1234567890123456, "1234567890123456", text},
		{Decimal, "-2.50", "-2.50", number},
		{Decimal, "0.66666666666666666667", "0.66666666666666666667", text},
		{Float, "NaN", "NaN", text},
		{Boolean, true, "TRUE", excelize.CellTypeBool},
		{Date, "2024-02-29", "2024-02-29", number},
		{Date, "1899-01-01", "1899-01-01", text},
		{Date, "infinity", "infinity", text},
		{TimestampTZ, "2024-10-27 02:30+02", "2024-10-27 00:30:00", number},
		{Time, "18:00", "18:00:00", number},
		{Integer, nil, "", number},
	}
	var columns []Column
	var row []any
	for _, c := range cases {
		columns, row = append(columns, Column{"=v", c.kind}), append(row, c.value)
	}
	f, err := New(columns, [][]any{row})
	require.NoError(t, err)
	book, err := excelize.OpenReader(bytes.NewReader(encode(t, f, XLSX)))
	require.NoError(t, err)
	for i, c := range cases {
		cell, _ := excelize.CoordinatesToCellName(i+1, 2)
		shown, _ := book.GetCellValue(sheetName, cell)
		cellType, _ := book.GetCellType(sheetName, cell)
		formula, _ := book.GetCellFormula(sheetName, cell)
		require.Equal(t, []any{c.shown, c.cellType, ""}, []any{shown, cellType, formula})
	}
}

func TestXLSXRefusesWhatExcelWouldCut(t *testing.T) {
	for reason, f := range map[string]*Frame{
		"1048576 rows":     column(t, Integer, make([]any, excelize.TotalRows)...),
		"32768 characters": column(t, Text, strings.Repeat("😀", 16384)),
	} {
		var out bytes.Buffer
		err := f.Write(&out, WriteOptions{Format: XLSX})
		require.ErrorIs(t, err, ErrTooLargeForExcel)
		require.ErrorContains(t, err, reason)
		require.Zero(t, out.Len())
	}
}
