package ingest_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"

	"quern/frame"
	"quern/internal/ingest"
)

// sameTable holds one table as people save it, and the warnings that each way gives.
var sameTable = map[string]struct{ content, warnings string }{
	"clean":            {"city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\n", ""},
	"german":           {"city;day;amount\r\nKöln;25.03.2024;1.250,50\r\nOslo;01.04.2024;-39,90\r\n", ""},
	"french":           {"city\tday\tamount\rKöln\t25 mars 2024\t1\u202f250,5\rOslo\t1 avr. 2024\t−39,9", ""},
	"american":         {"city,day,amount\nKöln,3/25/2024,\"$1,250.50\"\nOslo,\"Apr 1st, 2024\",($39.90)\n", "UNIT_REMOVED@2"},
	"swiss":            {"city|day|amount\nKöln|2024/03/25|CHF 1'250.50\nOslo|2024年4月1日|39.90-\n", "UNIT_REMOVED@2"},
	"separator line":   {"\ufeffsep=^\ncity^day^amount\nKöln^2024-03-25^1.2505E+03\nOslo^2024-04-01^-３９．９\n\x1a", ""},
	"spaces":           {"city , day, amount,\n Ko\u0308ln\x00, \"2024-03-25\" , 1250.5,\n  \nOslo\u00a0,2024-04-01,-39.9,\n,,,\n", ""},
	"title":            {"Report,,\n,,\ncity,day,amount\nKöln,25/03/2024,1250.5\n,,\nOslo,01/04/2024,-39.9\n", "ROW_SKIPPED@1"},
	"title with comma": {"Report, final\ncity;day;amount\nKöln;2024-03-25;1250,5\nOslo;2024-04-01;-39,9\n", "ROW_SKIPPED@1"},
	"details": {"Exported,2024-05-01\nBy,Anna\n\ncity,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\n",
		"ROW_SKIPPED@1 ROW_SKIPPED@2"},
	"groups and units": {"Place,,Money\ncity,day,amount\n,,EUR\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\n",
		"ROW_SKIPPED@1 ROW_SKIPPED@3"},
	"footers": {"city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\nTotal,,1210.6\n\nFigures are provisional\n",
		"FOOTER_SKIPPED@4 FOOTER_SKIPPED@6"},
	"source":     {"city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\nSource: our shop\n", "FOOTER_SKIPPED@4"},
	"bare total": {"city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\n,,1210.6\n", "FOOTER_SKIPPED@4"},
	"summary": {"city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\nTotal (2 cities),,1210.6\nAverage,,605.3\n",
		"FOOTER_SKIPPED@4 FOOTER_SKIPPED@5"},
	"two exports": {"city,day,amount\nKöln,2024-03-25,1250.5\ncity,day,amount\nOslo,2024-04-01,-39.9\n", "HEADER_REPEATED@3"},
	"doubled CR":  {"city,day,amount\r\r\nKöln,2024-03-25,1250.5\r\r\nOslo,2024-04-01,-39.9\r\r\n", ""},
	"gzip":        {gzipped("city,day,amount\nKöln,2024-03-25,1250.5\nOslo,2024-04-01,-39.9\n"), ""},
}

func TestWaysOfSavingGiveTheSameTable(t *testing.T) {
	for name, c := range sameTable {
		t.Run(name, func(t *testing.T) {
			result := mustRead(t, "t.csv", c.content)
			assert.Equal(t, `city:text day:date amount:decimal [["Köln","2024-03-25",1250.5],["Oslo","2024-04-01",-39.9]]`, show(result.Tables[0]))
			assert.Equal(t, c.warnings, codes(result))
		})
	}
}

func TestLayouts(t *testing.T) {
	for _, c := range []struct{ content, want, warnings string }{
		{"a,b\n", `a:text b:text []`, ""},
		{"1,2\n3,4\n", `column_1:integer column_2:integer [[1,2],[3,4]]`, "NO_HEADER@1"},
		{"Anna,30\nBo,41\n", `column_1:text column_2:integer [["Anna",30],["Bo",41]]`, "NO_HEADER@1"},
		{"land,2023,2024\nFR,5,6\n", `land:text 2023:integer 2024:integer [["FR",5,6]]`, "HEADER_GUESSED@1"},
		{"Report\nland,2023,2024\nFR,5,6\n", `land:text 2023:integer 2024:integer [["FR",5,6]]`, "HEADER_GUESSED@2 ROW_SKIPPED@1"},
		{"land,1,2,3\nFR,5,6,9\n", `land:text 1:integer 2:integer 3:integer [["FR",5,6,9]]`, "HEADER_GUESSED@1"},
		{",value\n0,5\n1,6\n", `column_1:integer value:integer [[0,5],[1,6]]`, ""},
		{"id,,\n1,Ann,5\n2,Bo,6\n", `id:integer column_2:text column_3:integer [[1,"Ann",5],[2,"Bo",6]]`, ""},
		{"Our staff,,\n1,Ann,5\n", `column_1:integer column_2:text column_3:integer [[1,"Ann",5]]`, "NO_HEADER@2 ROW_SKIPPED@1"},
		{"id,,,note\n1,2,3,x\n", `id:integer column_2:integer column_3:integer note:text [[1,2,3,"x"]]`, ""},
		{"a,b\n1,2\n1,2,3,4,5\n", `a:integer b:integer column_3:integer column_4:integer column_5:integer [[1,2,null,null,null],[1,2,3,4,5]]`, "LONG_ROW@3"},
		{"Staff,2024\na,b,c\nx,y,z\n", `a:text b:text c:text [["x","y","z"]]`, "ROW_SKIPPED@1"},
		{"film,n\nUp,1\nHer,2\nTotal Recall,9\n,5\n", `film:text n:integer [["Up",1],["Her",2],["Total Recall",9],[null,5]]`, ""},
		{"Sales, Q1\nMade today\n\nregion,units\nnorth,3\n", `region:text units:integer [["north",3]]`, "ROW_SKIPPED@1 ROW_SKIPPED@2"},
		{"Our staff\n\nname\nAnna\n", `name:text [["Anna"]]`, "ROW_SKIPPED@1"},
		{"name\n\nAnna\nBo\n", `name:text [["Anna"],["Bo"]]`, "HEADER_GUESSED@1"},
		{"name,age\nAnna,5\nCy,6\n\nBo Li,\n", `name:text age:integer [["Anna",5],["Cy",6],["Bo Li",null]]`, ""},
		{"name,age\nAnna,5\nFor internal use only\n", `name:text age:integer [["Anna",5]]`, "FOOTER_SKIPPED@3"},
		{"When,Values\nday,price\n2024-01-15,5\n", `day:date price:integer [["2024-01-15",5]]`, "ROW_SKIPPED@1"},
		{"weight,age\nkg,years\n70,5\n", `weight:integer age:integer [[70,5]]`, "ROW_SKIPPED@2"},
		{"name\nLee, Bo\nDoe, Jane\n", `name:text [["Lee, Bo"],["Doe, Jane"]]`, ""},
		{"# a, b\n# c\nx,y\n1,2\n", `x:integer y:integer [[1,2]]`, "ROW_SKIPPED@1 ROW_SKIPPED@2"},
		{"# of items,y\n1,2\n", `# of items:integer y:integer [[1,2]]`, ""},
		{"#,name\n1,x\n", `#:integer name:text [[1,"x"]]`, ""},
		{"a,A,a_2\n1,2,3\n", `a:integer A_3:integer a_2:integer [[1,2,3]]`, "COLUMN_RENAMED@0"},
		{"\"\t\n first \r name\t\",b\nx,y\n", `first name:text b:text [["x","y"]]`, ""},
		{strings.Repeat("x", 900) + "\n1\n", strings.Repeat("x", 120) + `:integer [[1]]`, "COLUMN_RENAMED@0"},
		{"Report\n\nunits\n1\n2\n", `units:integer [[1],[2]]`, "ROW_SKIPPED@1"},
		{"amount\n39,90\n1.250,5\n", `amount:decimal [[39.9],[1250.5]]`, ""},
		{"name\nAnna\nLee; Bo\nCy\n", `name:text [["Anna"],["Lee; Bo"],["Cy"]]`, ""},
		{"firm,sales\nShell,5\nBP,4\nTotal,7\n", `firm:text sales:integer [["Shell",5],["BP",4],["Total",7]]`, "TOTAL_KEPT@4"},
		{"name,age\nAnna,5\nBo Li,\n", `name:text age:integer [["Anna",5],["Bo Li",null]]`, ""},
		{"a,b\n\"x\ny\",1\nz\nw,2,3\n", `a:text b:integer column_3:integer [["x\ny",1,null],["z",null,null],["w",2,3]]`, "SHORT_ROW@4 LONG_ROW@5"},
		{"a,b\n\"open,1\nx,2\n\"y\",3\n", `a:text b:integer [["\"open",1],["x",2],["y",3]]`, "STRAY_QUOTE@2"},
		{"a,b\n5\" nail,\"say \\\"hi\\\"\"\n", `a:text b:text [["5\" nail","say \"hi\""]]`, ""},
		{"a,b\n=\"007\",\" x \"\n", `a:text b:text [["007"," x "]]`, ""},
		{"a\nKöln äöü äöü\nK\xf6ln\n", "a:text [[\"Köln äöü äöü\"],[\"K\ufffdln\"]]", "ENCODING_MIXED@3"},
	} {
		result := mustRead(t, "t.csv", c.content)
		assert.Equal(t, c.want, show(result.Tables[0]), c.content)
		assert.Equal(t, c.warnings, codes(result), c.content)
	}
}

func TestColumnTypes(t *testing.T) {
	for _, c := range []struct{ values, want, warnings string }{
		{"00420|12345", `text [["00420"],["12345"]]`, ""},
		{"12E3|45E1", `text [["12E3"],["45E1"]]`, ""},
		{"NA|FR", `text [["NA"],["FR"]]`, ""},
		{"+4930123456|+33123456789", `text [["+4930123456"],["+33123456789"]]`, ""},
		{"1.2.10|1.3.11", `text [["1.2.10"],["1.3.11"]]`, ""},
		{"123456789012345678901|1", `text [["123456789012345678901"],["1"]]`, ""},
		{"2.5|0.5|1e5", `text [["2.5"],["0.5"],["1e5"]]`, "MIXED_TYPES@4"},
		{"0|1", `integer [[0],[1]]`, ""},
		{"12.0|-9223372036854775808", `integer [[12],["-9223372036854775808"]]`, ""},
		{"12,34,567|1,000", `integer [[1234567],[1000]]`, ""},
		{"5|NA|#DIV/0!", `integer [[5],[null],[null]]`, "MISSING_VALUES@3"},
		{"5|6|about 7", `text [["5"],["6"],["about 7"]]`, "MIXED_TYPES@4"},
		{"1,250|3", `integer [[1250],[3]]`, "AMBIGUOUS_NUMBER@2"},
		{"1,250|0,5", `decimal [[1.25],[0.5]]`, ""},
		{"12.5%|100 %|0", `decimal [[0.125],[1],[0]]`, "UNIT_REMOVED@2"},
		{"$5|€5", `text [["$5"],["€5"]]`, "MIXED_UNITS@3"},
		{"5%|5", `text [["5%"],["5"]]`, "MIXED_UNITS@3"},
		{"0.1234567890123456789|.5", `decimal [["0.1234567890123456789"],[0.5]]`, ""},
		{"1.5e-7|-inf|1e+300", `float [[1.5e-7],["-Infinity"],[1e+300]]`, ""},
		{"TRUE|false", `boolean [[true],[false]]`, ""},
		{"01/02/2024|03/04/2024", `date [["2024-01-02"],["2024-03-04"]]`, "AMBIGUOUS_DATE@2"},
		{"01.02.2024", `date [["2024-02-01"]]`, "AMBIGUOUS_DATE@2"},
		{"25/03/2024|03/25/2024", `text [["25/03/2024"],["03/25/2024"]]`, "MIXED_TYPES@3"},
		{"2024-02-29|2023-02-29", `text [["2024-02-29"],["2023-02-29"]]`, "MIXED_TYPES@3"},
		{"25-Mar-24|31/12/99", `date [["2024-03-25"],["1999-12-31"]]`, "SHORT_YEAR@2"},
		{"2024-03-25|3/25/2024 12:05 AM", `timestamp [["2024-03-25T00:00:00"],["2024-03-25T00:05:00"]]`, ""},
		{"2024-03-25T01:00:00.5+05:30|2024-03-25 01:00", `timestamptz [["2024-03-24T19:30:00.5Z"],["2024-03-25T01:00:00Z"]]`, "MIXED_ZONES@0"},
		{"9:05|2:30:10 pm", `time [["09:05:00"],["14:30:10"]]`, ""},
	} {
		result := mustRead(t, "t.csv", "a\n\""+strings.ReplaceAll(c.values, "|", "\"\n\"")+"\"\n")
		assert.Equal(t, "a:"+c.want, show(result.Tables[0]), c.values)
		assert.Equal(t, c.warnings, codes(result), c.values)
	}
}

func TestOtherColumnsSettleADoubtButItIsStillTold(t *testing.T) {
	result := mustRead(t, "t.tsv", "a\tb\tc\td\n1,250\t0,5\t01/02/2024\t25/02/2024\n")
	assert.Equal(t, `a:decimal b:decimal c:date d:date [[1.25,0.5,"2024-02-01","2024-02-25"]]`, show(result.Tables[0]))
	require.Len(t, result.Warnings, 2)
	assert.Contains(t, result.Warnings[0].Message, `Column "a": "1,250" on line 2 was read as 1.25, but could be 1250`)
	assert.Equal(t, "c", result.Warnings[1].Column)
}

func TestWarningsAboutManyLinesAreCounted(t *testing.T) {
	result := mustRead(t, "t.csv", "a,b,c\n"+strings.Repeat("1,2,3\n1,2\n", 1000))
	require.Len(t, result.Warnings, 5)
	assert.Contains(t, result.Warnings[4].Message, "995 more")
}

func TestEncodings(t *testing.T) {
	for _, c := range []struct {
		encoding encoding.Encoding
		text     string
	}{
		{charmap.Windows1252, "Stühle"}, {charmap.Windows1252, "São João’s café à 5 €"}, {charmap.Windows1252, "Ærø Straße"},
		{charmap.Windows1252, "Hélène à Besançon"}, {charmap.Windows1252, "Peña de Málaga"}, {charmap.Macintosh, "Müller Köln café"},
		{charmap.Windows1251, "Иван Петров"}, {charmap.KOI8R, "Иван Петров"}, {charmap.Windows1253, "Αθήνα και Πάτρα"},
		{japanese.ShiftJIS, "東京都 大阪府 名古屋 山田太郎 北海道 株式会社 佐藤花子"}, {korean.EUCKR, "서울 매출 부산 인천광역시"},
		{simplifiedchinese.GBK, "北京销售额 上海有限公司"}, {traditionalchinese.Big5, "台北市銷售 高雄有限公司"},
		{unicode.UTF8, "Stühle"}, {unicode.UTF8, "5 € each"}, {unicode.UTF8, "👩"}, {unicode.UTF8, "a ~{ b"}, {unicode.UTF8BOM, "Köln"},
		{unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "東京 👩"}, {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "Köln"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "Köln"}, {utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "Köln"},
	} {
		content, err := c.encoding.NewEncoder().String("name,n\n" + c.text + ",1\nand a second row,2\n")
		require.NoError(t, err)
		assert.Equal(t, c.text, mustRead(t, "t.csv", content).Tables[0].Preview[0][0], c.encoding)
	}
}

func TestAnEncodingShowsLateInTheFile(t *testing.T) {
	const rows = 300_000
	result, dir, err := read(t, "t.csv", "name\n"+strings.Repeat("Oslo\n", rows)+"K\xf6ln\n", ingest.Options{})
	require.NoError(t, err)
	assert.Equal(t, "ENCODING_GUESSED@0", codes(result))
	assert.Equal(t, "Köln", stored(t, dir, "t").Text(rows, 0))
}

func TestWhatACSVWriterWroteIsReadBack(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		cell := rapid.StringMatching(`x[a-c0-9é語,;|\t\n"\\ ]{0,12}y`)
		width := rapid.IntRange(2, 5).Draw(r, "width")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, width, width), 1, 8).Draw(r, "rows")
		var content bytes.Buffer
		writer := csv.NewWriter(&content)
		writer.Comma = rapid.SampledFrom([]rune(",;\t|")).Draw(r, "separator")
		require.NoError(r, writer.WriteAll(append([][]string{strings.Split("abcde"[:width], "")}, rows...)))

		result := mustRead(t, "t.csv", content.String())
		require.Equal(r, fmt.Sprint(rows), fmt.Sprint(result.Tables[0].Preview))
		require.Empty(r, result.Warnings)
	})
}

func TestAmountsKeepEveryDigitInAnyLocale(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		whole := rapid.StringMatching(`-?[1-9][0-9]{0,2}(G[0-9]{3}){0,7}`).Draw(r, "whole")
		fraction := rapid.StringMatching(`[0-9]?[1-9]`).Draw(r, "fraction")
		marks := rapid.SampledFrom([][2]string{{"", "."}, {",", "."}, {"'", "."}, {"", ","}, {".", ","}, {"\u00a0", ","}}).Draw(r, "marks")

		_, dir, err := read(t, "t.csv", "a\tb\n"+strings.ReplaceAll(whole, "G", marks[0])+marks[1]+fraction+"\tx\n", ingest.Options{})
		require.NoError(r, err)
		f := stored(t, dir, "t")
		require.Equal(r, frame.Decimal, f.Columns()[0].Type)
		require.Equal(r, strings.ReplaceAll(whole, "G", "")+"."+fraction, f.Text(0, 0))
	})
}
