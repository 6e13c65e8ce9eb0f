package ingest_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"quern/internal/ingest"
)

func zipped(files map[string]string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range files {
		part, _ := writer.Create(name)
		_, _ = part.Write([]byte(content))
	}
	_ = writer.Close()
	return archive.String()
}

// rawWorkbook wraps XML that no library would write. Its styles are 1 date, 2 time, 3 zero-padded and 4 an amount.
func rawWorkbook(properties, sharedStrings, rows string) string {
	parts := workbookParts(properties, sharedStrings)
	parts["xl/s.xml"] = "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"
	return zipped(parts)
}

func workbookParts(properties, sharedStrings string) map[string]string {
	return map[string]string{
		"xl/workbook.xml": `<workbook><workbookPr ` + properties + `/><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/>` +
			`<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="t.xml"/></Relationships>`,
		"xl/styles.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/>` +
			`<numFmt numFmtId="165" formatCode="[Red]0.0 &quot;days&quot;"/></numFmts>` +
			`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/><xf numFmtId="165"/></cellXfs></styleSheet>`,
		"xl/t.xml": "<sst>" + sharedStrings + "</sst>",
	}
}

const headerA = `<row><c t="inlineStr"><is><t>a</t></is></c></row>`

func TestWorkbookCells(t *testing.T) {
	const shared = `<si><r><t>東</t></r><r><t>京_x000A_x</t></r><rPh><t>とうきょう</t></rPh></si>`
	for _, c := range []struct{ properties, cell, want, warnings string }{
		{"", `<c s="1"><v>45351</v></c>`, `a:date [["2024-02-29"]]`, ""},
		{`date1904="1"`, `<c s="1"><v>43889</v></c>`, `a:date [["2024-02-29"]]`, ""},
		{"", `<c s="1"><v>1</v></c>`, `a:date [["1900-01-01"]]`, ""},
		{"", `<c s="1"><v>45351.604166666664</v></c>`, `a:timestamp [["2024-02-29T14:30:00"]]`, ""},
		{"", `<c t="d"><v>2024-02-29T14:30:00</v></c>`, `a:timestamp [["2024-02-29T14:30:00"]]`, ""},
		{"", `<c s="2"><v>0.75</v></c>`, `a:time [["18:00:00"]]`, ""},
		{"", `<c s="3"><v>420</v></c>`, `a:text [["00420"]]`, ""},
		{"", `<c s="4"><v>1.2350000000000001</v></c>`, `a:decimal [[1.235]]`, ""},
		{"", `<c><v>9007199254740993</v></c>`, `a:integer [["9007199254740993"]]`, ""},
		{"", `<c><f>6*7</f><v>42</v></c>`, `a:integer [[42]]`, ""},
		{"", `<c t="str"><f>"x"</f><v>x</v></c>`, `a:text [["x"]]`, ""},
		{"", `<c><f>6*7</f></c>`, `a:text []`, "FORMULA_NOT_CALCULATED@2"},
		{"", `<c t="b"><v>1</v></c>`, `a:boolean [[true]]`, ""},
		{"", `<c t="s"><v>0</v></c>`, `a:text [["東京\nx"]]`, ""},
	} {
		result := mustRead(t, "t.xlsx", rawWorkbook(c.properties, shared, headerA+"<row>"+c.cell+"</row>"))
		assert.Equal(t, c.want, show(result.Tables[0]), c.cell)
		assert.Equal(t, c.warnings, codes(result), c.cell)
	}
}

func TestSharedStringsBeyondMemoryComeFromDisk(t *testing.T) {
	var shared strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&shared, "<si><t>%s</t></si><si><t>text %d</t></si>", strings.Repeat("x", 20_000), i)
	}
	content := rawWorkbook("", shared.String(), headerA+`<row><c t="s"><v>1</v></c></row><row><c t="s"><v>1999</v></c></row>`)
	assert.Equal(t, `a:text [["text 0"],["text 999"]]`, show(mustRead(t, "t.xlsx", content).Tables[0]))
}

func TestEachSheetIsATable(t *testing.T) {
	book := excelize.NewFile()
	for sheet, rows := range map[string][][]any{
		"Q1 Sales": {{"Sales"}, {}, {"city", "at", "units"}, {"Köln", time.Date(2024, 2, 29, 14, 30, 0, 0, time.UTC), 3}, {nil, nil, 4}},
		"Staff":    {{"name"}, {"Anna"}},
	} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		for i, row := range rows {
			require.NoError(t, book.SetSheetRow(sheet, fmt.Sprint("B", i+2), &row))
		}
	}
	require.NoError(t, book.MergeCell("Q1 Sales", "B5", "B6"))
	content, err := book.WriteToBuffer()
	require.NoError(t, err)

	result := mustRead(t, "Shop.xlsx", content.String())
	tables := map[string]string{}
	for _, table := range result.Tables {
		tables[table.Name] = fmt.Sprint(table.HeaderRow, " ", show(table))
	}
	assert.Equal(t, map[string]string{
		"shop_q1_sales": `4 city:text at:timestamp units:integer [["Köln","2024-02-29T14:30:00",3],[null,null,4]]`,
		"shop_staff":    `2 name:text [["Anna"]]`,
	}, tables)
	assert.Equal(t, "MERGED_CELLS@5 ROW_SKIPPED@2", codes(result))

	var locked bytes.Buffer
	require.NoError(t, book.Write(&locked, excelize.Options{Password: "secret"}))
	_, _, err = read(t, "t.xlsx", locked.String(), ingest.Options{})
	assert.ErrorContains(t, err, "password")
}

func TestOldWorkbook(t *testing.T) {
	result, dir, err := read(t, "old.xls", fixture(t, "orders.xls"), ingest.Options{})
	require.NoError(t, err)
	require.Len(t, result.Tables, 2)
	assert.Equal(t, `city:text day:date at:timestamp amount:decimal units:integer paid:boolean zip:text `+
		`[["Köln","2024-02-29","2024-02-29T14:30:00",1250.5,3,true,"00420"],["東京","1999-12-31","2000-01-01T00:00:01",-0.07,-40000,false,"12345"]]`,
		show(result.Tables[0]))
	notes := stored(t, dir, "old_notes")
	assert.Equal(t, strings.Repeat("ab", 3000)+strings.Repeat("語", 3000), notes.Text(0, 0), "a string that spans records")
	assert.Equal(t, "after", notes.Text(1, 0))
}

func TestOldWorkbookFormulas(t *testing.T) {
	result := mustRead(t, "t.xls", fixture(t, "formulas.xls"))
	assert.Equal(t, `number:decimal text:text truth:boolean error:text [[42.5,"abc",true,"#DIV/0!"]]`, show(result.Tables[0]))
}
