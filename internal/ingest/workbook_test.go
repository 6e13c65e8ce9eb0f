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
	"golang.org/x/text/encoding/unicode"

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

// rawWorkbook wraps XML that no library would write. Its styles are 1 date, 2 time, 3 zero-padded, 4 an amount and 5 [h]:mm:ss.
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
			`<cellXfs><xf/><xf numFmtId="14"/><xf numFmtId="21"/><xf numFmtId="164"/><xf numFmtId="165"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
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
		{"", `<c s="5"><v>0.75</v></c>`, `a:interval [["PT18H"]]`, ""},
		{"", `<c s="5"><v>-1.5</v></c>`, `a:interval [["PT-36H"]]`, ""},
		{"", `<c s="2"><v>1.25</v></c>`, `a:interval [["PT30H"]]`, ""},
		{"", `<c t="inlineStr"><v>Ulm</v><is><r><t>U</t></r><r><t>lm</t></r></is></c>`, `a:text [["Ulm"]]`, ""},
		{"", `<c t="inlineStr"><is><t>Ulm</t></is><v>0</v></c>`, `a:text [["Ulm"]]`, ""},
		{"", `<c t="inlineStr"><v>Ulm</v></c>`, `a:text [["Ulm"]]`, ""},
		{"", `<c t="inlineStr"><is><t>1.250,50</t></is></c>`, `a:decimal [[1250.5]]`, ""},
		{"", `<c><v>7.1</v></c></row><row><c t="str"><v>7.10</v></c>`, `a:text [["7.1"],["7.10"]]`, "LABELS_KEPT@3"},
		{"", `<c t="str"><v>9.5</v></c></row><row><c t="str"><v>9.50</v></c>`, `a:decimal [[9.5],[9.5]]`, ""},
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

func TestWorkbooksOfOtherWriters(t *testing.T) {
	const (
		list  = `<x:workbook><x:sheets><x:sheet name="S" sheetId="1" r:id="a"/></x:sheets></x:workbook>`
		sheet = `<x:worksheet><x:row><x:c t="s"><x:v>0</x:v></x:c></x:row><x:row><x:c><x:v> 4 </x:v></x:c></x:row></x:worksheet>`
		texts = `<sst><si><t>Größe</t></si></sst>`
	)
	link := func(kind, target string) string {
		return `<Relationship Id="a" Type="x/` + kind + `" Target="` + target + `"/>`
	}
	usual := func(sharedStrings string) map[string]string {
		return map[string]string{
			"xl/workbook.xml": list, "xl/_rels/workbook.xml.rels": link("worksheet", "s.xml"), "xl/s.xml": sheet, "xl/sharedStrings.xml": sharedStrings,
		}
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(`<?xml version="1.0" encoding="UTF-16"?>` + texts)
	require.NoError(t, err)
	for name, parts := range map[string]map[string]string{
		"unlisted strings": usual(texts),
		"UTF-16":           usual(wide),
		"Latin-1":          usual("<?xml version='1.0' encoding='ISO-8859-1'?><sst><si><t>Gr\xf6\xdfe</t></si></sst>"),
		"other folders": {
			"_rels/.rels": link("officeDocument", "/Book/main.xml"), `Book\main.xml`: list, "data/my sheet.xml": sheet, "t.xml": texts,
			"Book/_rels/main.xml.rels": link("worksheet", "../data/my%20sheet.xml") + link("sharedStrings", "/t.xml"),
		},
	} {
		assert.Equal(t, `Größe:integer [[4]]`, show(mustRead(t, "t.xlsx", zipped(parts)).Tables[0]), name)
	}
	letter := zipped(map[string]string{"_rels/.rels": link("officeDocument", "word/document.xml"), "word/document.xml": "<document/>"})
	_, _, err = read(t, "t.docx", letter, ingest.Options{})
	assert.ErrorContains(t, err, "an Office document and not a workbook")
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
	for _, warning := range result.Warnings {
		assert.Equal(t, "Q1 Sales", warning.Sheet)
		assert.Contains(t, warning.Message, `Sheet "Q1 Sales": `)
	}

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
