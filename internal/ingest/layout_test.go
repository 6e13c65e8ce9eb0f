package ingest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/ingest"
)

// outline spells a table as its columns' names, and then each row's first value.
func outline(table ingest.Table) string {
	var names, firsts []string
	for _, column := range table.Columns {
		names = append(names, column.Name)
	}
	for _, row := range table.Preview {
		firsts = append(firsts, fmt.Sprint(row[0]))
	}
	return strings.Join(names, ",") + " > " + strings.Join(firsts, ",")
}

type layoutCase struct{ lines, want, warnings string }

func checkLayouts(t *testing.T, cases []layoutCase) {
	t.Helper()
	for _, c := range cases {
		result := mustRead(t, "t.csv", strings.ReplaceAll(c.lines, "|", "\n")+"\n")
		assert.Equal(t, c.want, outline(result.Tables[0]), c.lines)
		assert.Equal(t, c.warnings, codes(result), c.lines)
	}
}

func TestRowsAroundTheHeader(t *testing.T) {
	const plants = "|fern,3,12|moss,4,9"
	checkLayouts(t, []layoutCase{
		{"plant,age,span|(latin),(in years),(tip to tip)" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|[-],[a],[cm]|,(at planting),(widest)" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2 ROW_SKIPPED@3"},
		{"plant,age,span|Unit,years,cm" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|common name,years,cm" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|text,int,int" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|(1),(2),(3)" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|,,-" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|-,full yrs,cm" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|What is it?,How old is it?,How wide is it?" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@2"},
		{"plant,bed|(latin),(or pot)|fern,east|moss,west", "plant,bed > fern,moss", "ROW_SKIPPED@2"},
		{"plant,age,span|(unknown),5,(2)" + plants, "plant,age,span > (unknown),fern,moss", ""},

		{"lot,sown,cut|L1,planned,open|L2,2024-05-01,3|L3,2024-05-02,4", "lot,sown,cut > L1,L2,L3", "MIXED_TYPES@2 MIXED_TYPES@2"},
		{"plant,age,span|ivy,unknown,wide" + plants, "plant,age,span > ivy,fern,moss", "HEADER_GUESSED@1 MIXED_TYPES@2 MIXED_TYPES@2"},
		{"plant,age,span|ivy,(young),(wide)" + plants, "plant,age,span > ivy,fern,moss", "HEADER_GUESSED@1 MIXED_TYPES@2 MIXED_TYPES@2"},

		{"Garden,,,|Kept by,Day shift,Final,|Seen,never,,|plant,bed,age,span|fern,A,3,12", "plant,bed,age,span > fern",
			"ROW_SKIPPED@1 ROW_SKIPPED@2 ROW_SKIPPED@3"},
		{"Kept by,Day shift,Final,|Seen,2024-05-01,,|plant,bed,age,span|fern,A,3,12", "plant,bed,age,span > fern", "ROW_SKIPPED@1 ROW_SKIPPED@2"},
		{"Kept by,Day shift,Final|Seen,never,|name,count,price" + plants, "name,count,price > fern,moss", "ROW_SKIPPED@1 ROW_SKIPPED@2"},
		{"Garden,Spring,Final|Owner,Ann,Estates|name,count,price" + plants, "name,count,price > fern,moss", "ROW_SKIPPED@1 ROW_SKIPPED@2"},
		{"Garden,Spring,Final|Plant,Age,Span" + plants, "Plant,Age,Span > fern,moss", "ROW_SKIPPED@1"},
		{"Plant,Size,Size|plant,age,span" + plants, "plant,age,span > fern,moss", "ROW_SKIPPED@1"},
	})
}

func TestRowNames(t *testing.T) {
	checkLayouts(t, []layoutCase{
		{`"age","span"|"fern",3,12|"moss",4,9`, "row_name,age,span > fern,moss", "ROW_NAMES@1"},
		{`"id","span"|"1",70,12|"2",71,9`, "row_name,id,span > 1,2", "ROW_NAMES@1"},
		{"age,span|1,3,12|2,4,9", "row_name,age,span > 1,2", "ROW_NAMES@1"},
		{"s1\ts2|fern\t3\t12|moss\t4\t9", "row_name,s1,s2 > fern,moss", "ROW_NAMES@1"},
		{"plant,age|fern,3,|moss,4,", "plant,age > fern,moss", ""},
		{"id,plant|1,fern,x|2,moss,y", "id,plant,column_3 > 1,2", "LONG_ROW@2 LONG_ROW@3"},
		{"plant,cost|fern,3,50|moss,4,20", "plant,cost,column_3 > fern,moss", "LONG_ROW@2 LONG_ROW@3"},
	})
}

func TestSubtotals(t *testing.T) {
	checkLayouts(t, []layoutCase{
		{"k,n|a,1|b,4|East Total,5|c,7|West Total,7|Grand Total,12", "k,n > a,b,c", "SUBTOTAL_SKIPPED@4 SUBTOTAL_SKIPPED@6 FOOTER_SKIPPED@7"},
		{"k;n|a;1,5|b;4|Summe Ost;5,5|c;7|d;2|Summe West;9", "k,n > a,b,c,d", "SUBTOTAL_SKIPPED@4 SUBTOTAL_SKIPPED@7"},
		{"k,n|a,1|b,4|東小計,5|c,7", "k,n > a,b,c", "SUBTOTAL_SKIPPED@4"},
		{"r,k,n,mean|E,a,1,3|E,b,4,5|E,Sub-total,5,4|W,c,7,1", "r,k,n,mean > E,E,W", "SUBTOTAL_SKIPPED@4"},
		{"k,n|Total,12|East total,5|a,1|b,4|West total,7|c,7", "k,n > a,b,c", "SUBTOTAL_SKIPPED@2 SUBTOTAL_SKIPPED@3 SUBTOTAL_SKIPPED@6"},
		{"k,n|a,1|Total Care,3|b,4|Total East,8|c,7|d,2|Total West,9", "k,n > a,Total Care,b,c,d",
			"TOTAL_KEPT@3 SUBTOTAL_SKIPPED@5 SUBTOTAL_SKIPPED@8"},
		{"r,k,n|E,a,1|E,b,4|E,,5|W,c,7|W,d,2|W,,9|,,14", "r,k,n > E,E,W,W", "SUBTOTAL_SKIPPED@4 SUBTOTAL_SKIPPED@7 FOOTER_SKIPPED@8"},

		{"r,k,n|E,a,1|E,b,4|E,,5|W,c,7|W,,2|W,d,9", "r,k,n > E,E,E,W,W,W", ""},
		{"k,n|a,1|b,2|Total Recall,3|c,9", "k,n > a,b,Total Recall,c", "TOTAL_KEPT@4"},
		{"k,n|a,5|All Saints,5|b,2|Sum Bank,2|c,9", "k,n > a,All Saints,b,Sum Bank,c", ""},
		{"k,n|a,1|b,2|East Total,8|c,9", "k,n > a,b,East Total,c", "TOTAL_KEPT@4"},
		{"k,n|a,1|b,2|Total,3|a,4|b,6|Total,30|c,1", "k,n > a,b,Total,a,b,Total,c", "TOTAL_KEPT@4 TOTAL_KEPT@7"},
	})
	result, _, err := read(t, "t.csv", "k,n\na,1\nb,4\nSubtotal,5\nc,7\n", corrected(ingest.Correction{KeepAllRows: true}))
	require.NoError(t, err)
	assert.Equal(t, "k,n > a,b,Subtotal,c", outline(result.Tables[0]))
}

func TestNestedSubtotalsLeaveOnlyTheValues(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		towns := rapid.SliceOfN(rapid.IntRange(1, 99), 2, 3)
		lands := rapid.SliceOfN(rapid.SliceOfN(towns, 1, 3), 1, 3).Draw(r, "lands")
		wording := rapid.SampledFrom([]string{"%s Total", "Total for %s", "Subtotal %s", "%s Ergebnis", "Sous-total %s"}).Draw(r, "wording")
		content, values, all := "place,amount\n", 0, 0
		for l, regions := range lands {
			inLand := 0
			for g, amounts := range regions {
				inRegion := 0
				for _, amount := range amounts {
					content += fmt.Sprintf("town,%d\n", amount)
					values, inRegion = values+1, inRegion+amount
				}
				content += fmt.Sprintf(wording+",%d\n", fmt.Sprint("region ", g), inRegion)
				inLand += inRegion
			}
			content += fmt.Sprintf(wording+",%d\n", fmt.Sprint("land ", l), inLand)
			all += inLand
		}
		result := mustRead(t, "t.csv", content+fmt.Sprintf("Grand Total,%d\n", all))
		require.EqualValues(r, values, result.Tables[0].RowCount)
	})
}
