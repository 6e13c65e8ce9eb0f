package ingest_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/ingest"
)

// The properties are tried on the same inputs in every run, unless -rapid.seed says otherwise.
func init() { _ = flag.Set("rapid.seed", "1") }

// read ingests content, and checks that the folder then holds the tables and nothing else.
func read(t testing.TB, filename, content string, options ingest.Options) (result ingest.Result, dir string, err error) {
	t.Helper()
	path, dir := filepath.Join(t.TempDir(), "upload"), t.TempDir()
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	result, err = ingest.Read(context.Background(), path, filename, dir, options)
	left, _ := os.ReadDir(dir)
	require.Len(t, left, len(result.Tables))
	return result, dir, err
}

func mustRead(t testing.TB, filename, content string) ingest.Result {
	t.Helper()
	result, _, err := read(t, filename, content, ingest.Options{})
	require.NoError(t, err)
	return result
}

func corrected(correction ingest.Correction) ingest.Options {
	return ingest.Options{Corrections: map[string]ingest.Correction{"t": correction}}
}

func stored(t testing.TB, dir, table string) *frame.Frame {
	t.Helper()
	data, err := os.ReadFile(ingest.TablePath(dir, table))
	require.NoError(t, err)
	f, err := frame.ReadParquet(data)
	require.NoError(t, err)
	return f
}

// show spells a table as "name:type … [[rows]]".
func show(table ingest.Table) string {
	var text strings.Builder
	for _, column := range table.Columns {
		fmt.Fprintf(&text, "%s:%s ", column.Name, column.Type)
	}
	rows, _ := json.Marshal(table.Preview)
	return text.String() + string(rows)
}

// codes spells warnings as "CODE@line …".
func codes(result ingest.Result) string {
	var list []string
	for _, warning := range result.Warnings {
		list = append(list, fmt.Sprintf("%s@%d", warning.Code, warning.Line))
	}
	return strings.Join(list, " ")
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(data)
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func TestTablesAreNamedAfterTheirFile(t *testing.T) {
	for filename, want := range map[string]string{
		"orders.csv": "orders", "Sales 2024 (final).CSV": "sales_2024_final", `C:\exports\売上.tsv`: "売上",
		"../../x'; y.csv": "x_y", ".csv": "data", "log.csv.gz": "log", strings.Repeat("é", 300) + ".csv": strings.Repeat("é", 50),
	} {
		assert.Equal(t, want, mustRead(t, filename, "a\n1\n").Tables[0].Name)
	}
}

func TestTypesAreDecidedOnTheWholeFile(t *testing.T) {
	const rows = 400_000 // several row groups
	content := "code,amount,day\n" + strings.Repeat("12345,1,01/02/2024\n", rows) + "00420,2.5,25/12/2024\n"
	result, dir, err := read(t, "t.csv", content, ingest.Options{})
	require.NoError(t, err)
	assert.Empty(t, result.Warnings)
	assert.EqualValues(t, rows+1, result.Tables[0].RowCount)
	assert.Len(t, result.Tables[0].Preview, ingest.PreviewRows)
	f := stored(t, dir, "t")
	assert.Equal(t, []string{"12345", "2024-02-01", "00420", "2.5"}, []string{f.Text(0, 0), f.Text(0, 2), f.Text(rows, 0), f.Text(rows, 1)})
}

func TestRefusalsNameTheCause(t *testing.T) {
	small := ingest.Options{MaxBytes: 1 << 20, MaxUnpackedBytes: 2 << 20, MaxColumns: 3}
	repeatedText := strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 100)
	for name, c := range map[string]struct {
		content, cause string
		tooLarge       bool
	}{
		"empty":           {" \n,,\n", "it is empty", false},
		"pdf":             {"%PDF-1.7", "a PDF", false},
		"binary":          {"\x01\x02\x03\x04\x05\x06", "neither text nor a workbook", false},
		"html":            {"<html><table>", "HTML", false},
		"other zip":       {zipped(map[string]string{"a.csv": "a"}), "ZIP archive", false},
		"cut workbook":    {rawWorkbook("", "", "")[:300], "damaged", false},
		"cut old book":    {fixture(t, "orders.xls")[:3000], "damaged", false},
		"cut parquet":     {fixture(t, "typed.parquet")[:500], "damaged", false},
		"cut gzip":        {gzipped("a,b\n1,2\n")[:20], "damaged", false},
		"bad json":        {"{\"a\":1}\n{\"a\":}\n", "line 2 is not valid JSON", false},
		"cut json":        {"{\"a\":1}\n{\"a\":2\n", "line 2 is never closed", false},
		"not an object":   {"{\"a\":1}\n5\n", "line 2 is not a JSON object", false},
		"bytes":           {strings.Repeat("1\n", 1<<20), "larger than 1 MB", true},
		"columns":         {"a,b,c,d\n", "more than 3 columns", true},
		"keys":            {`{"a":1,"b":1,"c":1,"d":1}`, "more than 3 columns", true},
		"far cell":        {rawWorkbook("", "", `<row><c r="XFD1"><v>1</v></c></row>`), "more than 3 columns", true},
		"parquet columns": {fixture(t, "typed.parquet"), "more than 3 columns", true},
		"gzip bomb":       {gzipped(strings.Repeat("1\n", 2<<20)), "more than 2 MB", true},
		"zip bomb":        {rawWorkbook("", "", strings.Repeat(" ", 3<<20)), "more than 2 MB", true},
		"string bomb":     {rawWorkbook("", "<si><t>"+strings.Repeat("x", 30_000)+"</t></si>", repeatedText), "more than 2 MB", true},
	} {
		t.Run(name, func(t *testing.T) {
			_, _, err := read(t, "t.csv", c.content, small)
			var refusal *ingest.Error
			require.ErrorAs(t, err, &refusal)
			assert.Contains(t, refusal.Message, "t.csv cannot be read: ")
			assert.Contains(t, refusal.Message, c.cause)
			assert.Equal(t, c.tooLarge, refusal.TooLarge)
		})
	}
}

func TestATableIsNeverReplaced(t *testing.T) {
	_, dir, err := read(t, "t.csv", "a\n1\n", ingest.Options{})
	require.NoError(t, err)
	_, err = ingest.Read(t.Context(), "testdata/typed.parquet", "t.parquet", dir, ingest.Options{})
	require.ErrorContains(t, err, "already gives a table named t")
	assert.Equal(t, "1", stored(t, dir, "t").Text(0, 0))
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, name := range []string{"orders.xls", "typed.parquet"} {
		_, err := ingest.Read(ctx, filepath.Join("testdata", name), name, t.TempDir(), ingest.Options{})
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestCorrections(t *testing.T) {
	types := func(column string, chosen frame.Type) ingest.Correction {
		return ingest.Correction{Types: map[string]frame.Type{column: chosen}}
	}
	for name, c := range map[string]struct {
		content        string
		correction     ingest.Correction
		want, warnings string
	}{
		"header row":        {"x,y\na,b\n1,2\n", ingest.Correction{HeaderRow: new(2)}, `a:integer b:integer [[1,2]]`, "ROW_SKIPPED@1"},
		"no header":         {"x,y\n", ingest.Correction{HeaderRow: new(0)}, `column_1:text column_2:text [["x","y"]]`, ""},
		"as text":           {"a\n1.50\n", types("a", frame.Text), `a:text [["1.50"]]`, ""},
		"as integer":        {"a\n007\nabout 3\n", types("a", frame.Integer), `a:integer [[7],[null]]`, "VALUES_REJECTED@3"},
		"as boolean":        {"a\nyes\n0\n", types("a", frame.Boolean), `a:boolean [[true],[false]]`, ""},
		"serial dates":      {"a\n45351\n20240301\n1709337600\n", types("a", frame.Date), `a:date [["2024-02-29"],["2024-03-01"],["2024-03-02"]]`, ""},
		"date order":        {"a\n01/02/2024\n", ingest.Correction{DateOrder: "day_first"}, `a:date [["2024-02-01"]]`, ""},
		"decimal mark":      {"a\n\"1,250\"\n", ingest.Correction{DecimalMark: ","}, `a:decimal [[1.25]]`, ""},
		"keep total":        {"a,b\nx,1\nTotal,1\n", ingest.Correction{KeepAllRows: true}, `a:text b:integer [["x",1],["Total",1]]`, ""},
		"encoding":          {"a\n\xe9\n", ingest.Correction{Encoding: "windows-1251"}, `a:text [["й"]]`, ""},
		"central european":  {"a\n\xa3\xf3d\x9f\n", ingest.Correction{Encoding: "windows-1250"}, `a:text [["Łódź"]]`, ""},
		"dos":               {"a\nM\x81ller\n", ingest.Correction{Encoding: "ibm850"}, `a:text [["Müller"]]`, ""},
		"labels as numbers": {"a\n1.1\n1.10\n", types("a", frame.Decimal), `a:decimal [[1.1],[1.1]]`, ""},
		"other mark":        {"a,b\n\"1,5\",2.25\n", types("a", frame.Decimal), `a:decimal b:decimal [[1.5,2.25]]`, ""},
		"as interval":       {"a\n30:15\n", types("a", frame.Interval), `a:interval [["PT30H15M"]]`, ""},
		"day as written":    {"a\n2024-03-01T00:30+01:00\n", types("a", frame.Date), `a:date [["2024-03-01"]]`, ""},
		"separator":         {"a b\n1 2\n", ingest.Correction{Separator: " "}, `a:integer b:integer [[1,2]]`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result, _, err := read(t, "t.csv", c.content, corrected(c.correction))
			require.NoError(t, err)
			assert.Equal(t, c.want, show(result.Tables[0]))
			assert.Equal(t, c.warnings, codes(result))
		})
	}
	for cause, correction := range map[string]ingest.Correction{
		"line 9 of table t is empty": {HeaderRow: new(9)}, `no column "z"`: types("z", frame.Text), `type "money"`: types("a", "money"),
		"date order": {DateOrder: "x"}, "decimal mark": {DecimalMark: "x"}, "known encoding": {Encoding: "x"}, "separator": {Separator: "ab"},
	} {
		_, _, err := read(t, "t.csv", "a\n1\n", corrected(correction))
		assert.ErrorContains(t, err, cause)
	}
	_, _, err := read(t, "other.csv", "a\n1\n", corrected(ingest.Correction{}))
	assert.ErrorContains(t, err, `no table "t"`)
}

func TestJSON(t *testing.T) {
	const want = `id:integer zip:text tags:json late:decimal [[9007199254740991,"00420",["a",{"b":"}"}],null],[2,null,null,1.25]]`
	for _, content := range []string{
		`{"id":9007199254740991,"zip":"00420","tags":["a", {"b": "}"}]}` + "\r\n\r\n" + `{"late":1.250,"id":2,"zip":null}`,
		"// export\n[\n {\"id\": 9007199254740991,\n \"zip\":\"00420\",\"tags\":[\"a\",{\"b\":\"}\"}]},\n {\"late\":125e-2,\"id\":2}\n]\n",
	} {
		result := mustRead(t, "t.jsonl", content)
		assert.Equal(t, want, show(result.Tables[0]))
		assert.Empty(t, result.Warnings)
	}
	result := mustRead(t, "t.jsonl", "{\"a\":1,\"b\":\"NaN?\"}\n{\"a\":NaN}\n{\"a\":2,\"a\":3}")
	assert.Equal(t, "MISSING_VALUES@2 REPEATED_KEY@3", codes(result))
}

func TestParquetIsCheckedAndKept(t *testing.T) {
	content := fixture(t, "typed.parquet")
	result, dir, err := read(t, "t.parquet", content, ingest.Options{})
	require.NoError(t, err)
	assert.Equal(t, `id:integer big:decimal name:text price:decimal day:date at:timestamptz tags:array size:json `+
		`[[1,"18446744073709551615","Köln",-12.5,"2024-02-29","2024-02-29T14:30:00Z",["a","b"],[1,2]],[null,0,null,null,null,null,null,null]]`,
		show(result.Tables[0]))
	kept, err := os.ReadFile(ingest.TablePath(dir, "t"))
	require.NoError(t, err)
	assert.Equal(t, content, string(kept))

	_, _, err = read(t, "t.parquet", content[:5]+strings.Repeat("\xff", 40)+content[45:], ingest.Options{})
	assert.ErrorContains(t, err, "damaged")
}

func TestDurationsFromPandasNameTheirUnit(t *testing.T) {
	var file bytes.Buffer
	metadata := parquet.KeyValueMetadata("pandas", `{"columns": [{"field_name": "Wait", "numpy_type": "timedelta64[us]"}]}`)
	require.NoError(t, parquet.Write(&file, []struct{ Wait int64 }{{86_400_000_000}}, metadata))
	assert.Equal(t, []ingest.Warning{{
		Code: "UNIT_REMOVED", Table: "t", Column: "Wait", Message: `Column "Wait" holds durations, which read as whole numbers of microseconds.`,
	}}, mustRead(t, "t.parquet", file.String()).Warnings)
}
