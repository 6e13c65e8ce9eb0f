package planner_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
	"quern/pyexec"
)

func fillerSQL(from, to int) string {
	return fmt.Sprintf(`DO $$ BEGIN FOR i IN %d..%d LOOP EXECUTE format('CREATE TABLE filler_%%s (%%s)', i,
	(SELECT string_agg('measure_' || j || ' int', ', ') FROM generate_series(1, 25) j)); END LOOP; END $$;`, from, to)
}

const refundsSQL = `CREATE TABLE zz_tills (id int PRIMARY KEY, till_colour text);
CREATE TABLE zz_refunds (at_id int REFERENCES zz_tills, repaid_cents int); CREATE TABLE zz_vault (gold_bars int);`

func (c *chat) longestPrompt() int {
	longest := 0
	for _, body := range c.model.Bodies() {
		var request struct{ Messages json.RawMessage }
		require.NoError(c.t, json.Unmarshal(body, &request))
		longest = max(longest, len(strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(request.Messages))))
	}
	return longest
}

func TestLargeSchemaFitsAnyContext(t *testing.T) {
	c := newChat(t)
	c.Sources[0] = openSource(t, "shop", pgtest.Database(t, fillerSQL(1, 200)+refundsSQL))
	wide := plan("", sql("wide", "SELECT repeat('é\"', 300) AS a, repeat('x', 900) AS b FROM generate_series(1, 200)"), python("loud", "print('y\\n' * 50000)"))
	for _, size := range []int{100_000, 18_000, 7_000} {
		c.useModel(planner.ModelOptions{ContextChars: size})
		c.answers("It is 7.", c.ask("What is the total of all refunds?", `{"describe": ["zz_vault"]}`, wide, wide, wide, seven))
		assert.Contains(t, c.prompt(0), "repaid_cents")
		assert.Contains(t, c.prompt(0), "till_colour", "the join partner")
		assert.NotContains(t, c.prompt(0), "gold_bars")
		assert.Contains(t, c.prompt(1), "gold_bars")
		assert.Contains(t, c.prompt(4), "What is the total of all refunds?")
		assert.Less(t, c.longestPrompt(), size)
	}

	c.useModel(planner.ModelOptions{})
	full := modeltest.Failure{Status: 400, Body: `{"error": {"message": "the request exceeds the available context size"}}`}
	c.answers("It is 7.", c.ask("Refunds?", full, seven))
	assert.Less(t, len(c.prompt(1)), len(c.prompt(0))*2/3)
	assert.Contains(t, c.fails(fault.ModelError, c.ask(strings.Repeat("why ", 30_000), seven)).Error.Message, "shorten the question")
}

func TestPromptsShareTheirStart(t *testing.T) {
	c := newChat(t)
	c.ask("Who is in Quimper?", plan("", monthly), seven)
	first := c.prompt(0)
	assert.True(t, strings.HasPrefix(c.prompt(1), first), "a later turn changed the opening")
	c.History = nil
	c.ask("Something else?", seven)
	stable, _, _ := strings.Cut(first, "Stored values that")
	assert.Contains(t, stable, "CREATE TABLE orders")
	assert.True(t, strings.HasPrefix(c.prompt(0), stable))
}

func TestSeveralSources(t *testing.T) {
	c := newChat(t)
	c.Sources = append(c.Sources, openSource(t, "crm", pgtest.Database(t, "CREATE TABLE leads AS SELECT 'Quimper' AS town, 9 AS warmth")))
	leads := planner.PlanStep{Name: "warm", Kind: "sql", Source: "crm", Code: "SELECT * FROM leads"}
	out := c.answers("Zephyr Bakeries", c.ask("Who is warm?", `{"describe": "crm"}`,
		plan("{{both.name}}", sql("people", "SELECT * FROM customers"), leads,
			python("both", "people.merge(warm, left_on='city', right_on='town')", "people", "warm"))))
	assert.NotContains(t, c.prompt(0), "warmth")
	assert.Contains(t, c.prompt(1), "warmth")
	assert.Equal(t, []string{"shop", "crm", ""}, each(out.Plan.Steps, func(s planner.PlanStep) string { return s.Source }))

	c.History, c.Source = nil, ""
	c.answers("9", c.ask("Warmth?", seven, plan("{{warm.warmth}}", leads)))
	assert.Contains(t, c.prompt(0), "warmth")
	assert.Contains(t, c.prompt(1), "one of: shop, crm")
}

// BenchmarkPromptBesideCatalog times a whole question, model call included, beside an uncached read of its catalog.
func BenchmarkPromptBesideCatalog(b *testing.B) {
	url := pgtest.Database(b, refundsSQL)
	for from := 1; from < 2000; from += 500 {
		pgtest.Exec(b, url, fillerSQL(from, from+499))
	}
	model := modeltest.New(b)
	model.Script(`{"answer": "Done."}`)
	source := openSource(b, "wide", url)
	request := planner.Request{
		Question: "What is the total of all refunds by measure?", Sources: []planner.Source{source},
		Model: planner.NewModel(planner.ModelOptions{BaseURL: model.URL, Name: modeltest.Name}),
	}
	var reading, prompting time.Duration
	for b.Loop() {
		source.DB.Refresh()
		began := time.Now()
		_, err := source.DB.Catalog(b.Context(), "")
		require.NoError(b, err)
		read := time.Now()
		require.Equal(b, planner.Succeeded, planner.Run(b.Context(), request).Status)
		reading, prompting = reading+read.Sub(began), prompting+time.Since(read)
	}
	b.ReportMetric(prompting.Seconds()*1000/float64(b.N), "prompt-ms")
	b.ReportMetric(float64(prompting)/float64(reading), "prompt/catalog")
}

func TestPromptNamesWhatIsInstalledAndWhenToLook(t *testing.T) {
	c := newChat(t)
	c.ask("Seven?", seven)
	assert.Regexp(t, `installed: pandas, [^.]*statsmodels[^.]*; not sklearn`, c.prompt(0))
	assert.NotContains(t, c.prompt(0), "openpyxl")
	assert.Contains(t, c.prompt(0), "only to say why")

	c.Profile, c.Sources[0].Private = pyexec.Workspace, true
	c.ask("Seven?", seven)
	assert.Regexp(t, `installed: pandas, [^.;]*sklearn, [^.]*openpyxl`, c.prompt(0))
	assert.Contains(t, c.prompt(0), "Node has exceljs")
	assert.NotContains(t, c.prompt(0), "only to say why", "a look would show nothing")
}
