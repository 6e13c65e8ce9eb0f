package direct_test

import (
	"database/sql"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"quern/fault"
	"quern/frame"
	"quern/internal/demo"
	"quern/internal/direct"
	"quern/internal/local"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func openSource(t testing.TB, url string, knowledge planner.Knowledge) planner.Source {
	db, err := sqlstep.Open(url, sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return planner.Source{Name: demo.Name, DB: db, Knowledge: knowledge}
}

// aboutTheShop is a request with no model and no question.
func aboutTheShop(t testing.TB) planner.Request {
	url, err := demo.Load(t.Context(), pgtest.Server(t), nil)
	require.NoError(t, err)
	return planner.Request{Sources: []planner.Source{openSource(t, url, demo.Knowledge())}, TryWithoutModel: true}
}

func ask(t testing.TB, request planner.Request, question string) planner.Outcome {
	request.Question = question
	return planner.Run(t.Context(), request)
}

const goldTables = `
CREATE TEMPORARY TABLE sold AS
SELECT o.*, extract(year FROM ordered_at)::int AS year, date_trunc('month', ordered_at)::date AS month, c.country, c.segment
FROM orders o JOIN customers c ON c.id = o.customer_id WHERE status = 'completed';
CREATE TEMPORARY TABLE lines AS
SELECT year, month, p.name AS product, category, quantity, quantity * unit_price AS amount, quantity * unit_cost AS cost
FROM sold JOIN order_items i ON i.order_id = sold.id JOIN products p ON p.id = i.product_id`

// rounded makes equal numbers read alike, whatever their type.
func rounded(cell string) string {
	if number, err := strconv.ParseFloat(cell, 64); err == nil {
		return fmt.Sprintf("%.10g", number)
	}
	return strings.TrimSuffix(cell, "T00:00:00Z")
}

func goldRows(t *testing.T, gold *sql.Conn, query string) (all [][]string) {
	rows, err := gold.QueryContext(t.Context(), query)
	require.NoError(t, err, query)
	defer rows.Close() //nolint:errcheck // Err is checked.
	columns, err := rows.Columns()
	require.NoError(t, err)
	for rows.Next() {
		cells, targets := make([]string, len(columns)), make([]any, len(columns))
		for i := range cells {
			targets[i] = &cells[i]
		}
		require.NoError(t, rows.Scan(targets...))
		for i := range cells {
			cells[i] = rounded(cells[i])
		}
		all = append(all, cells)
	}
	require.NoError(t, rows.Err())
	require.NotEmpty(t, all, query)
	return all
}

func rowsOf(table *frame.Frame) (all [][]string) {
	for row := range table.NumRows() {
		var cells []string
		for column := range table.Columns() {
			cells = append(cells, rounded(table.Text(row, column)))
		}
		all = append(all, cells)
	}
	return all
}

func TestNoneOfAHundredQuestionsIsAnsweredWrongly(t *testing.T) {
	var labelled struct {
		Plain  []struct{ Question, SQL string }
		Beyond []string
	}
	text, err := os.ReadFile("testdata/questions.yaml")
	require.NoError(t, err)
	require.NoError(t, yaml.Unmarshal(text, &labelled))
	require.Len(t, labelled.Plain, 50)
	require.Len(t, labelled.Beyond, 50)

	request, model := aboutTheShop(t), modeltest.New(t)
	request.Model = planner.NewModel(planner.ModelOptions{BaseURL: model.URL, Name: modeltest.Name})
	reachesModel := func(question string) (planner.Outcome, bool) {
		model.Script(401)
		outcome := ask(t, request, question)
		return outcome, len(model.Prompts()) > 0
	}
	owner, err := sql.Open("postgres", pgtest.Server(t).URL(demo.Name))
	require.NoError(t, err)
	defer owner.Close() //nolint:errcheck // Nothing lasting was written.
	gold, err := owner.Conn(t.Context())
	require.NoError(t, err)
	defer gold.Close() //nolint:errcheck // Likewise.
	_, err = gold.ExecContext(t.Context(), goldTables)
	require.NoError(t, err)

	answered := 0
	for _, plain := range labelled.Plain {
		outcome, passedOn := reachesModel(plain.Question)
		if passedOn {
			assert.Empty(t, outcome.Steps, "%s was read, but its plan failed", plain.Question)
			t.Logf("%s → the model", plain.Question)
			continue
		}
		answered++
		t.Logf("%s → %s", plain.Question, outcome.Answer)
		require.Nil(t, outcome.Error, plain.Question)
		assert.NotEmpty(t, outcome.WithoutModel)
		assert.Empty(t, outcome.Warnings, plain.Question)
		assert.Equal(t, goldRows(t, gold, plain.SQL), rowsOf(outcome.Steps[0].Table), plain.Question)
	}
	for _, question := range labelled.Beyond {
		outcome, passedOn := reachesModel(question)
		assert.True(t, passedOn && len(outcome.Steps) == 0, "%s → %s", question, outcome.Answer)
	}
	t.Logf("%d of 100 were answered without a model", answered)
	assert.GreaterOrEqual(t, answered, 46)
}

func TestTheDemoAnswersItsExamplesWithNoModel(t *testing.T) {
	runtime, err := local.Install(t.Context(), local.Analysis, os.Stderr)
	require.NoError(t, err)
	pool, err := pyexec.Start(t.Context(), pyexec.Options{Runtime: runtime, Profile: pyexec.Analysis, Spares: -1})
	require.NoError(t, err)
	defer pool.Close()
	session := pool.Session(pyexec.SessionOptions{})
	defer session.Close()
	request := aboutTheShop(t)
	request.Sandbox = session

	// The examples must also be answered by the demo of an earlier release, once its knowledge has been upgraded.
	shipped := demo.Knowledge()
	upgraded := demo.WithMetrics(planner.Knowledge{Description: shipped.Description, Suggestions: shipped.Suggestions})
	for _, pair := range shipped.Verified {
		assert.Equal(t, slices.Contains(shipped.Suggestions, pair.Question), slices.ContainsFunc(upgraded.Verified, func(other planner.VerifiedPair) bool {
			return other.Question == pair.Question
		}), pair.Question)
	}
	for _, question := range shipped.Suggestions {
		outcome := ask(t, request, question)
		t.Logf("%s → %s", question, outcome.Answer)
		require.Nil(t, outcome.Error, question)
		assert.NotEmpty(t, outcome.Figures, question)
		assert.NotEmpty(t, outcome.Chart, question)
		assert.Empty(t, outcome.Warnings, question)
	}

	for _, ready := range demo.Plans() {
		request.ReadyPlans = append(request.ReadyPlans, planner.VerifiedPair{Question: ready.Question, Plan: &ready.Plan})
	}
	for _, ready := range request.ReadyPlans {
		_, found := direct.FindReady(request.ReadyPlans, ready.Question) // The demo's own tests run them all.
		assert.True(t, found, ready.Question)
	}
	assert.Equal(t, "ready", ask(t, request, "how are order values distributed").WithoutModel)
}

func TestWhyGivesAReportOnTheLatestSuchMonth(t *testing.T) {
	outcome := ask(t, aboutTheShop(t), "Why did revenue fall in March?")
	require.Nil(t, outcome.Error)
	assert.Equal(t, "metrics", outcome.WithoutModel)
	assert.Equal(t, "2025-03", outcome.Plan.Steps[0].Query.During)
	assert.Contains(t, outcome.Answer, "country: United States, channel: web")
	assert.True(t, slices.ContainsFunc(outcome.Plan.Show, func(block planner.PlanBlock) bool { return block.Mark == "waterfall" }))
}

func TestWithNoModelARefusalSaysWhatCanBeAsked(t *testing.T) {
	request := aboutTheShop(t)
	request.ModelUnavailable = "there is no model."
	failure := ask(t, request, "Revenue in Germany and France").Error
	require.NotNil(t, failure)
	assert.Equal(t, fault.ModelError, failure.Class)
	for _, part := range []string{"together or apart", "average order value", "discount code", "there is no model."} {
		assert.Contains(t, failure.Message, part)
	}
	examples := regexp.MustCompile(`“(.*?)”`).FindAllStringSubmatch(failure.Message, -1)
	require.Len(t, examples, 4)
	for _, example := range examples {
		assert.Nil(t, ask(t, request, example[1]).Error, example[1])
	}
}

// BenchmarkQuestion sets a question beside its own plan, so the ratio is what reading it costs.
func BenchmarkQuestion(b *testing.B) {
	const question = "Top 5 countries by revenue in 2025"
	request := aboutTheShop(b)
	planned := request
	planned.Plan = ask(b, request, question).Plan
	require.NotNil(b, planned.Plan)
	source := direct.Source{DB: request.Sources[0].DB, Knowledge: demo.Knowledge()}
	b.Run("plan", func(b *testing.B) {
		for b.Loop() {
			require.Nil(b, planner.Run(b.Context(), planned).Error)
		}
	})
	b.Run("question", func(b *testing.B) {
		for b.Loop() {
			require.Nil(b, ask(b, request, question).Error)
		}
	})
	b.Run("completions", func(b *testing.B) {
		for b.Loop() {
			_, err := direct.Complete(b.Context(), source, "revenue by country in ", true)
			require.NoError(b, err)
		}
	})
}
