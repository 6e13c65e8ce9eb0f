package ingest_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/frame"
	"quern/internal/ingest/literal"
)

func oneColumn(name, values string) string {
	return name + ",n\n\"" + strings.ReplaceAll(values, "|", "\",1\n\"") + "\",1\n"
}

func TestLabelsStayAsWritten(t *testing.T) {
	for _, c := range []struct{ name, values, warning string }{
		{"x", "2.1|2.2|2.10", "LABELS_KEPT"},
		{"python", "3.8|3.10|3.12", "LABELS_KEPT"},
		{"x", "7.3|7.30|8", "LABELS_KEPT"},
		{"period", "2024.1|2024.10", "LABELS_KEPT"},
		{"item no", "1.50|2.5", "LABELS_KEPT"},
		{"appVersion", "22.04|22.10", "LABELS_KEPT"},
		{"Section No.", "1.0|2.0", "LABELS_KEPT"},
		{"chapter", "1.|2.", "LABELS_KEPT"},
		{"icd_code", "250.00|401.9", "LABELS_KEPT"},
		{"dial code", "+44|+1", "LABELS_KEPT"},
		{"phone number", "612.345.678|699.100.200", "LABELS_KEPT"},
		{"Tel", "612 345 678|699 100 200", "LABELS_KEPT"},
		{"x", "172.217.160.110|151.101.129.140", "LABELS_KEPT"},
		{"x", "1,2|3|2,4", "MIXED_MARKS"},
		{"tags", "12,7|3", "MIXED_MARKS"},
		{"x", "00420|-1|12345", ""},
		{"x", "005.133|004.6", ""},
		{"x", "+0049301234|+0033123456", ""},
	} {
		result := mustRead(t, "t.csv", oneColumn(c.name, c.values))
		var got []string
		for _, row := range result.Tables[0].Preview {
			got = append(got, fmt.Sprintf("%#v", row[0]))
		}
		assert.Equal(t, `"`+strings.ReplaceAll(c.values, "|", `"|"`)+`"`, strings.Join(got, "|"))
		code, _, _ := strings.Cut(codes(result), "@")
		assert.Equal(t, c.warning, code, c.values)
	}
}

func TestAmountsStayNumbers(t *testing.T) {
	for _, c := range []struct{ name, values, want string }{
		{"x", "9.5|9.50|12.25", "[9.5 9.5 12.25]"},
		{"x", "1.10|1.20|2.00", "[1.1 1.2 2]"},
		{"x", "2.1|2.10|3.05", "[2.1 2.1 3.05]"},
		{"price", "2.1|2.10", "[2.1 2.1]"},
		{"section_length", "1.50|2.10", "[1.5 2.1]"},
		{"phone", "120.50|80.00", "[120.5 80]"},
		{"mobile", "1,200,000|5", "[1200000 5]"},
		{"No", "45.10|3.00", "[45.1 3]"},
		{"response", "0.250|1.10", "[0.25 1.1]"},
		{"version", "1.1|1.2", "[1.1 1.2]"},
		{"customer_id", "7.0|8.0", "[7 8]"},
		{"x", "1,5|2|2,5", "[1.5 2 2.5]"},
		{"weight", "1,2|3,4", "[1.2 3.4]"},
		{"x", "1.200.100.000|3.500.000", "[1200100000 3500000]"},
		{"x", "14.|-3.|2.5|1.E+03", "[14 -3 2.5 1000]"},
		{"x", "-007.25|012.50", "[-7.25 12.5]"},
		{"x", "+005|-012", "[5 -12]"},
		{"price", "007.50|012.00", "[7.5 12]"},
	} {
		result := mustRead(t, "t.csv", oneColumn(c.name, c.values))
		var got []any
		for _, row := range result.Tables[0].Preview {
			got = append(got, row[0])
		}
		assert.True(t, result.Tables[0].Columns[0].Type.Numeric(), c.values)
		assert.Equal(t, c.want, fmt.Sprint(got))
		assert.Empty(t, result.Warnings, c.values)
	}
}

func TestATableHasOneDecimalMark(t *testing.T) {
	for content, want := range map[string]string{
		"a,b,c\n\"3,1\",\"4,2\",7.5\n":   `a:text b:text c:decimal [["3,1","4,2",7.5]]`,
		"a;b\n1,3;7.5\n2,4;6.5\n":        `a:text b:decimal [["1,3",7.5],["2,4",6.5]]`,
		"a;b\n1,3;x\n2,4;y\n":            `a:decimal b:text [[1.3,"x"],[2.4,"y"]]`,
		"a;b\n1.2;3,5\n":                 `a:text b:decimal [["1.2",3.5]]`,
		"a,b\n1.2,\"1.250,50\"\n":        `a:text b:decimal [["1.2",1250.5]]`,
		"a\tb\n10.200.100.101\t1,250\n":  `a:text b:integer [["10.200.100.101",1250]]`,
		"version;b\n1.2;1.250\n1.3;7\n":  `version:text b:integer [["1.2",1250],["1.3",7]]`,
		"Platz;b\n1.;3,5\n2.;4,25\n":     `Platz:text b:decimal [["1.",3.5],["2.",4.25]]`,
		"a;b\n-0.25;1.250\n3.75;2.500\n": `a:decimal b:decimal [[-0.25,1.25],[3.75,2.5]]`,
	} {
		assert.Equal(t, want, show(mustRead(t, "t.csv", content).Tables[0]))
	}
}

func TestPricesAreNumbersHoweverTheyAreWritten(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		prices := rapid.SliceOfN(rapid.StringMatching(`[1-9][0-9]?(\.[0-9]0?)?`), 1, 12).Draw(r, "prices")
		mark := rapid.SampledFrom([]string{".", ","}).Draw(r, "mark")
		result := mustRead(t, "t.csv", oneColumn("unit price", strings.ReplaceAll(strings.Join(prices, "|"), ".", mark)))
		require.True(r, result.Tables[0].Columns[0].Type.Numeric())
	})
}

func TestAFloatIsTheNearestDouble(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringMatching(`-?[0-9]{1,9}\.[0-9]{1,9}(e-?[12]?[0-9])?`).Draw(r, "text")
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(r, err)
		number, ok := literal.ParseNumber(text, literal.Point)
		require.True(r, ok)
		require.Equal(r, math.Float64bits(want), math.Float64bits(number.Float()))
	})
}

func TestSerialDatesAreTold(t *testing.T) {
	for _, c := range []struct {
		name, values string
		told         bool
	}{
		{"placed", "45351|45360.5", true}, {"OrderDate", "36526|45351", true}, {"due", "45351", true}, {"dob", "19000|31000", true},
		{"payment date", "45351", true}, {"Eingang", "45351|45360", true},
		{"salary", "45351|45360", false}, {"zip", "45351|45360", false}, {"placed", "1|2", false}, {"x", "30000|45351", false},
	} {
		assert.Equal(t, c.told, codes(mustRead(t, "t.csv", oneColumn(c.name, c.values))) == "SERIAL_DATES@0", c)
	}
}

func TestOffsetsGiveTheSameInstant(t *testing.T) {
	table := mustRead(t, "t.csv", oneColumn("at", "2024-03-31T03:30:00+02:00|2024-03-31 07:00 +0530|2024-03-31 7:00 +5:30|"+
		"3/30/2024 8:30 PM -05|31 Mar 2024 02:30:00 GMT+1|2024-03-31T01:30Z")).Tables[0]
	require.Equal(t, frame.TimestampTZ, table.Columns[0].Type)
	for _, row := range table.Preview {
		assert.Equal(t, "2024-03-31T01:30:00Z", row[0])
	}
}
