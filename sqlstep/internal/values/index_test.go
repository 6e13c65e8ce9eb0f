package values

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIDsLeaveRoomForNames(t *testing.T) {
	var x index
	ids := make([]string, 200_000)
	for i := range ids {
		ids[i] = fmt.Sprintf("%064x", i)
	}
	x.add(columnName{"t", "id"}, ids)
	x.add(columnName{"t", "name"}, []string{"Quillfeather", "İstanbul"})
	assert.Less(t, len(x.entries), len(ids))
	assert.ElementsMatch(t, []Match{{"t", "name", "Quillfeather"}, {"t", "name", "İstanbul"}}, x.match("quilfeather, istanbul"))
}

func TestEveryValueThatTheQuestionSpellsOutIsMatched(t *testing.T) {
	var x index
	x.add(columnName{"t", "country"}, []string{"Germany", "France", "Spain", "Italy", "Poland", "Sweden", "Norway", "Chile"})
	assert.Len(t, x.match("compare Germany, France, Spain, Italy, Poland and Sweden"), 6)
}

func TestOrdinaryWordsSuggestNoValue(t *testing.T) {
	var x index
	x.addName("customer_invoices")
	x.add(columnName{"t", "label"}, []string{
		"tablet", "Frank", "Pears", "Salem", "Prince", "Chile", "Highest Ground", "Growth Hormone", "Customer Care", "Pie",
		"Brazil", "Canada", "Spain", "Best Seller Club", "cancelled",
	})
	for question, want := range map[string][]string{
		"Show a table of sales, and rank it by price":    nil,
		"What is the Pearson correlation for each child": nil,
		"Which customer has the highest growth?":         nil,
		"How many tablets did Frank buy?":                {"tablet", "Frank"},
		"Brazilian and Canadian invoices":                {"Brazil", "Canada"},
		"Tickets for customer care":                      {"Customer Care"},
		"Sales of pie in Spian":                          {"Pie", "Spain"},
		"Who cancels, in the best seller club?":          {"Best Seller Club", "cancelled"},
	} {
		var got []string
		for _, match := range x.match(question) {
			got = append(got, match.Value)
		}
		assert.ElementsMatch(t, want, got, question)
	}
}
