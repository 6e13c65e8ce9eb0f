package grammar_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/domain"
	"quern/internal/grammar"
	"quern/internal/period"
)

func vocabulary() grammar.Vocabulary {
	return grammar.Vocabulary{
		Knowledge: domain.Knowledge{
			Metrics: []domain.Metric{
				{Name: "revenue", Table: "orders", SQL: "sum(total)", Synonyms: domain.WordsOf("sales")},
				{Name: "orders", Table: "orders", SQL: "count(*)"},
				{Name: "order_value", Formula: "revenue / orders"},
				{Name: "cost", Table: "orders", SQL: "sum(cost)", Hidden: true},
				{Name: "web revenue", Description: "With tax."},
			},
			Dimensions: []domain.Dimension{
				{Name: "country", Table: "customers"}, {Name: "state", Table: "customers"}, {Name: "channel", Table: "orders"},
				{Name: "plan", Table: "customers"}, {Name: "origin", Table: "airports", Via: "flights.origin"},
			},
			Verified: []domain.VerifiedPair{{Question: "Who are our best customers?", SQL: "SELECT 1"}},
		},
		Calendar: period.At(time.Date(2025, 5, 20, 0, 0, 0, 0, time.UTC), time.UTC, 0),
		Values: map[string]grammar.Values{
			"country": grammar.NewValues([]string{"Germany", "Georgia", "Côte d'Ivoire", "Trinidad and Tobago", "US", "{{x.y}}", ":country"}),
			"state":   grammar.NewValues([]string{"Georgia", "Ohio", "OHIO"}),
			"channel": grammar.NewValues([]string{"app", "web", "other"}),
			"plan":    grammar.NewValues([]string{"annual", "C++"}),
			"origin":  grammar.NewValues([]string{"Paris"}),
		},
	}
}

func TestReadsAQuestionAsAQuery(t *testing.T) {
	for question, want := range map[string]string{
		"Sales by country in 2023":              `{"metrics":["revenue"],"by":["country"],"during":"2023","order":["-revenue"]}`,
		"order-value, year to date":             `{"metrics":["order_value"],"during":"year_to_date"}`,
		"orders in côte d’ivoire yesterday":     `{"metrics":["orders"],"where":[{"field":"country","op":"=","value":"Côte d'Ivoire"}],"during":"yesterday"}`,
		"orders in Trinidad and Tobago":         `{"metrics":["orders"],"where":[{"field":"country","op":"=","value":"Trinidad and Tobago"}]}`,
		"orders in the state Georgia":           `{"metrics":["orders"],"where":[{"field":"state","op":"=","value":"Georgia"}]}`,
		"orders for the C++ plan":               `{"metrics":["orders"],"where":[{"field":"plan","op":"=","value":"C++"}]}`,
		"orders outside Germany and the US":     `{"metrics":["orders"],"where":[{"field":"country","op":"not in","value":["Germany","US"]}]}`,
		"orders last month vs a year earlier":   `{"metrics":["orders"],"during":"last_month","compare":"previous_year"}`,
		"orders from Q1 2024 to March 5, 2025":  `{"metrics":["orders"],"from":"2024-01-01","until":"2025-03-06"}`,
		"why did app sales drop last quarter?":  `{"metrics":["revenue"],"where":[{"field":"channel","op":"=","value":"app"}],"during":"last_quarter"}`,
		"orders in the last 3 complete months.": `{"metrics":["orders"],"during":"last_3_months"}`,
	} {
		reading, err := vocabulary().Read(question)
		require.NoError(t, err, question)
		got, err := json.Marshal(reading.Query())
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), question)
	}
}

func TestAWindowOrABalanceIsNotSaidToBeForAllDates(t *testing.T) {
	v := vocabulary()
	v.Knowledge.Metrics = append(v.Knowledge.Metrics,
		domain.Metric{Name: "stock", Table: "counts", SQL: "sum(units)", Time: "day", Balance: "last"},
		domain.Metric{Name: "recent", Formula: "revenue", Window: "3 months"}, domain.Metric{Name: "pace", Formula: "recent / 3"})
	for question, isOfAllDates := range map[string]bool{"order value": true, "stock": false, "recent by country": false, "pace": false} {
		reading, err := v.Read(question)
		require.NoError(t, err, question)
		assert.Equal(t, isOfAllDates, strings.Contains(reading.Plan().Answer, "for all dates"), question)
	}
}

func TestAnyDoubtIsARefusal(t *testing.T) {
	for question, doubt := range map[string]string{
		"cost":                               "not every word",
		"orders in {{x.y}}":                  "not every word",
		"orders in :country":                 "not every word",
		"orders for the C plan":              "not every word",
		"top 1.5 countries by orders":        "not every word",
		"orders on 2023-02-30":               "not every word",
		"orders in Georgia":                  "more than one way",
		"annual revenue":                     "more than one way",
		"orders in Ohio":                     "several spellings",
		"orders for us":                      "exactly as it is stored",
		"other revenue":                      "needs its dimension's name",
		"orders from Paris":                  "needs its dimension's name",
		"web revenue":                        "a meaning of their own",
		"which country had the fewest sales": "not one",
		"app revenue and orders":             "which metrics",
		"orders this month vs last month":    "not over",
		"orders from 2024 to 2023":           "ends before it begins",
		strings.Repeat("revenue ", 41):       "too long",
	} {
		_, err := vocabulary().Read(question)
		assert.ErrorContains(t, err, doubt, question)
	}
}

func TestALikeliestMeaningSaysWhatItAssumes(t *testing.T) {
	for question, assumed := range map[string]string{
		"orders per country": "not an average", "orders in the last 3 months": "whole months", "orders in March": "the latest",
		"show me the orders in Germany": "not a list", "list orders by country": "not a list", "which country had the biggest orders": "their size",
	} {
		reading, err := vocabulary().Read(question)
		require.NoError(t, err, question)
		assert.Contains(t, reading.Caveat, assumed)
	}
}

func TestASourcesOwnConventionsHold(t *testing.T) {
	fiscal, noted, private := vocabulary(), vocabulary(), vocabulary()
	fiscal.Calendar.FiscalStart = time.February
	noted.Knowledge.Glossary = []domain.Term{{Term: "last month", Meaning: "The last one that is closed."}}
	private.Verbatim = true
	for _, c := range []struct {
		grammar.Vocabulary
		read, refused string
	}{
		{fiscal, "orders last fiscal year", "orders last year"},
		{fiscal, "orders by calendar quarter", "orders in Q1 2024"},
		{noted, "orders last week", "orders last month"},
		{private, "orders in Germany", "orders in germany"},
	} {
		_, err := c.Read(c.read)
		assert.NoError(t, err, c.read)
		_, err = c.Read(c.refused)
		assert.Error(t, err, c.refused)
	}
}

func TestAFollowUpStandsAloneOnlyIfItRestatesWhatNarrowedTheLast(t *testing.T) {
	for _, c := range []struct {
		earlier, question string
		alone             bool
	}{
		{"revenue by country", "orders by month", true},
		{"revenue in Germany in 2023", "orders in the US in 2024", true},
		{"Who are our best customers?", "who are our best customers", true},
		{"revenue in Germany", "orders by month", false},
		{"revenue by country", "orders", false},
		{"revenue in 2023", "revenue by channel", false},
		{"revenue by month in 2023", "why did revenue fall in March", false},
		{"top 3 countries by revenue", "orders by country", false},
		{"From now on leave out the test accounts", "orders by month", false},
		{"revenue by country", "Who are our best customers?", false},
	} {
		history := []domain.Exchange{{Question: c.earlier, Status: domain.Succeeded}}
		assert.Equal(t, c.alone, vocabulary().StandsAlone(c.question, history), "%s, then %s", c.earlier, c.question)
	}
}

func TestAVerifiedQuestionMayDifferOnlyInCaseSpacingAndPunctuation(t *testing.T) {
	pairs := []domain.VerifiedPair{
		{Question: "Orders with a margin > 1.5?", SQL: "SELECT 1"},
		{Question: "Twice", SQL: "SELECT 1"}, {Question: "twice?", SQL: "SELECT 2"},
		{Question: "Orders last month", SQL: "SELECT 1 WHERE day >= '2024-02-01'"},
		{Question: "Orders last week", SQL: "SELECT 1 WHERE day >= current_date - 7"},
	}
	for question, want := range map[string]bool{
		" orders  with a margin >1.5": true, "Orders with a margin < 1.5?": false, "Orders with a margin > 15?": false,
		"Orders with a margin > -1.5?": false, "Twice": false, "Orders last month": false, "Orders last week": true, "?": false,
	} {
		_, found := grammar.Verified(pairs, question)
		assert.Equal(t, want, found, question)
	}
}

func always(grammar.Reading) bool { return true }

func completions(v grammar.Vocabulary, typed string) (texts []string) {
	for _, c := range v.Complete(typed, always) {
		texts = append(texts, c.Text)
	}
	return texts
}

func TestCompletesTheLastWordsOrBeginsTheNextPhrase(t *testing.T) {
	for typed, want := range map[string]string{
		"": "revenue", "orders in ": "orders in Germany", "rev": "revenue", "best cus": "Who are our best customers?", "Revenue ": "Revenue by month",
		"revenue by cou": "revenue by country", "orders in ger": "orders in Germany", "top 3 cou": "top 3 countries by revenue",
		"why": "why did revenue change last month", "forecast the churn in Trin": "forecast the churn in Trinidad and Tobago",
	} {
		assert.Contains(t, completions(vocabulary(), typed), want, typed)
	}
	private := vocabulary()
	private.Verbatim = true
	assert.Empty(t, completions(private, "orders in Ger"))
}

// question draws one of the grammar, with the query that it must give.
func question(t *rapid.T) (words []string, want domain.Query) {
	pick := func(label string, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, label) }
	metric := pick("metric", "revenue", "orders", "order_value")
	want.Metrics = []string{metric}
	var phrases []string
	if by := pick("by", "", "country", "state", "month"); by != "" {
		want.By, phrases = []string{by}, append(phrases, pick("grouping", "by ", "for each ", "split by ")+by)
		if by != "month" {
			want.Order = []string{"-" + metric}
		}
	}
	if value := pick("value", "", "Germany", "Trinidad and Tobago"); value != "" {
		want.Where, phrases = []domain.Condition{{Field: "country", Op: "=", Value: value}}, append(phrases, pick("filter", "in ", "where country is ")+value)
	}
	periods := map[string]string{"": "", "in 2023": "2023", "last quarter": "last_quarter", "during Q3 2024": "2024-Q3", "in May 2024": "2024-05"}
	when := pick("period", slices.Sorted(maps.Keys(periods))...)
	want.During, phrases = periods[when], append(phrases, when)
	text := pick("lead", "", "show me the ", "what was ") + metric + " " + strings.Join(rapid.Permutation(phrases).Draw(t, "order"), " ")
	return strings.Fields(text), want
}

func TestPhrasesComeInAnyOrderAndNoWordIsPassedOver(t *testing.T) {
	v := vocabulary()
	rapid.Check(t, func(t *rapid.T) {
		words, want := question(t)
		reading, err := v.Read(strings.ToUpper(strings.Join(words, "  ")) + "?")
		require.NoError(t, err)
		require.Equal(t, want, reading.Query())

		stray := rapid.SampledFrom(strings.Fields("not net average per no only growth % - 7 > but refunds 東京 🙂")).Draw(t, "stray")
		at := rapid.IntRange(0, len(words)).Draw(t, "at")
		other, err := v.Read(strings.Join(slices.Insert(words, at, stray), " "))
		if err == nil { // "not in Germany" and "7 May 2024" are of the grammar.
			require.NotEqual(t, want, other.Query())
		}
	})
}

func TestAnyTextCanBeReadAndCompleted(t *testing.T) {
	v := vocabulary()
	pieces := rapid.OneOf(rapid.SampledFrom(strings.Fields("top 0 revenue by in last Georgia and vs Q1 2024 why did , \xff")), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		typed := strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, "pieces"), " ")
		if reading, err := v.Read(typed); err == nil {
			require.NotEmpty(t, reading.Plan().Answer)
		}
		require.LessOrEqual(t, len(v.Complete(typed, always)), 8)
	})
}
