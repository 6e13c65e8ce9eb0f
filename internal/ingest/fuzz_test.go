package ingest_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/ingest"
)

// readsOrRefuses holds for any bytes: they give tables that match their description, or an error with a cause.
func readsOrRefuses(t *testing.T, content string, checkTables bool) {
	result, dir, err := read(t, "t", content, ingest.Options{MaxUnpackedBytes: 4 << 20, MaxColumns: 64})
	if err != nil {
		require.ErrorAs(t, err, new(*ingest.Error))
		return
	}
	require.NotEmpty(t, result.Tables)
	_, err = json.Marshal(result)
	require.NoError(t, err)
	for _, table := range result.Tables {
		// A frame does not read Parquet's own interval type.
		if checkTables && !slices.ContainsFunc(table.Columns, func(c frame.Column) bool { return c.Type == frame.Interval }) {
			f := stored(t, dir, table.Name)
			require.Equal(t, table.Columns, f.Columns())
			require.EqualValues(t, table.RowCount, f.NumRows())
		}
	}
}

func FuzzText(f *testing.F) {
	for _, c := range sameTable {
		f.Add(c.content)
	}
	f.Add("a,b\n\"x\\\"\",1e-400\n\xff\"\n9999-12-31 23:59-15:00,1e+38")
	f.Add(`[{"a":[1,{"b":NaN}],"":1e999},{"A":"\ud800","a":-0.0}]`)
	f.Add("\xff\xfea\x00,\x00\n\x001")
	f.Fuzz(func(t *testing.T, content string) {
		readsOrRefuses(t, content, len(content) < 4 || content[:4] != "PAR1")
	})
}

// FuzzWorkbookXML mutates the XML, as mutating the archive would only break its checksums.
func FuzzWorkbookXML(f *testing.F) {
	f.Add(`date1904="1"`, `<si><r><t>a_x0041_</t></r><rPh><t>b</t></rPh></si>`, headerA+
		`<row r="3"><c r="A3" s="1"><v>45351.5</v></c><c t="s"><v>0</v></c><c s="3"><f>1</f><v>7</v></c><c t="b"><v>1</v></c></row>`+
		`<mergeCell ref="A1:B2"/>`)
	f.Fuzz(func(t *testing.T, properties, shared, rows string) {
		readsOrRefuses(t, rawWorkbook(properties, shared, rows), true)
	})
}

// FuzzBinary overwrites some bytes of a valid file, which reaches further than mutating all of it.
func FuzzBinary(f *testing.F) {
	files := map[bool]string{true: fixture(f, "orders.xls"), false: fixture(f, "typed.parquet")}
	f.Add(true, uint16(600), "\xff")
	f.Add(false, uint16(1500), "\xff\xff\xff\x7f")
	f.Fuzz(func(t *testing.T, workbook bool, offset uint16, patch string) {
		content := []byte(files[workbook])
		copy(content[int(offset)%len(content):], patch)
		readsOrRefuses(t, string(content), workbook)
	})
}
