package eval

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
	"quern/sqlstep"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

const petQuestions = `{"id": "count", "category": "easy", "question": "How many pets are there?", "gold": "SELECT count(*) FROM pets"}
{"id": "born", "category": "dates", "question": "When was Rex born?", "gold": ["SELECT 0", "SELECT born FROM pets WHERE name = 'Rex'"]}
{"id": "moon", "category": "none", "question": "How far is the moon?"}`

func sqlPlan(sql string) planner.Plan {
	return planner.Plan{Steps: []planner.PlanStep{{Name: "found", Kind: "sql", Code: sql}}, Answer: "See the table."}
}

func petShop(t *testing.T) (*modeltest.Server, []Question, Options) {
	folder, name := t.TempDir(), strings.ToLower(t.Name())
	for extension, text := range map[string]string{
		".sql":  "CREATE TABLE pets (name text, born date); INSERT INTO pets VALUES ('Rex', '2020-02-29'), ('Tom', NULL) -- the end",
		".json": `{"glossary": "Pets are animals.", "table_metadata": {"pets": [{"column_name": "born", "column_description": "Day of birth"}]}}`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name+extension), []byte(text), 0o644))
	}
	url, knowledge, err := LoadDatabase(t.Context(), pgtest.Server(t), folder, name)
	require.NoError(t, err)
	knowledge.Verified = []planner.VerifiedPair{
		{Question: "how many pets are there", SQL: "SELECT count(*) AS giveaway FROM pets"},
		{Question: "How many pets are there with a name?", SQL: "SELECT count(name) AS fair_example FROM pets"},
	}
	db, err := sqlstep.Open(url, sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	questions, err := ParseQuestions([]byte(petQuestions))
	require.NoError(t, err)

	model := modeltest.New(t)
	return model, questions, Options{
		Model: planner.NewModel(planner.ModelOptions{BaseURL: model.URL, Name: modeltest.Name}),
		Modes: []Mode{Planner}, Progress: io.Discard, Journal: filepath.Join(folder, "results.jsonl"),
		Equip: func(context.Context, *planner.Request) func() { return func() {} },
		Source: func(context.Context, string) (planner.Source, error) {
			return planner.Source{Name: "pets", DB: db, Knowledge: knowledge}, nil
		},
	}
}

func verdicts(results []Result) (correct []bool) {
	for _, result := range results {
		correct = append(correct, result.Correct)
	}
	return correct
}

func TestBothModesAreScoredAndReported(t *testing.T) {
	model, questions, options := petShop(t)
	options.Modes = []Mode{Planner, Baseline}
	model.Script(
		sqlPlan("SELECT nothing FROM pets"), sqlPlan("SELECT count(*) AS pets, 'all' AS which FROM pets"),
		sqlPlan("SELECT born::timestamp FROM pets WHERE name = 'Rex'"),
		planner.Plan{Answer: "The data does not say."},
		"Here you are:\n```sql\nSELECT count(born) FROM pets;\n```", "SELECT max(born) FROM pets", "DELETE FROM pets",
	)
	results, err := Run(t.Context(), questions, options)
	require.NoError(t, err)
	require.Equal(t, []bool{true, true, true, false, true, false}, verdicts(results))
	require.Equal(t, 1, results[0].Repairs)
	require.Equal(t, 200, results[0].PromptTokens)

	prompts := model.Prompts()
	require.NotContains(t, strings.Join(prompts, ""), "giveaway")
	require.Contains(t, prompts[0], "fair_example")
	for _, shared := range []string{"Pets are animals.", "Day of birth"} {
		require.Contains(t, prompts[0], shared)
		require.Contains(t, prompts[4], shared, "the baseline is told the same definitions")
	}

	report := strings.Join(strings.Fields(Report(results)), " ")
	require.Contains(t, report, "MISS baseline count (easy) question How many pets are there? gold SELECT count(*) FROM pets "+
		"gold rows 1 in all: [[2]] code SELECT count(born) FROM pets rows 1 in all: [[1]]")
	require.Contains(t, report, "easy 1/1 (100%) 0/1 (0%)")
	require.Contains(t, report, "all 3/3 (100%) 1/3 (33%)")
	require.Contains(t, report, "Only Quern was right on 2, and only the baseline on 0")
}

func TestAnOutageIsNoMissAndTheRunResumes(t *testing.T) {
	model, questions, options := petShop(t)
	model.Script(sqlPlan("SELECT 2"), http.StatusUnauthorized)
	results, err := Run(t.Context(), questions, options)
	require.ErrorContains(t, err, "question born")
	require.Equal(t, []bool{true}, verdicts(results))

	kept, err := os.ReadFile(options.Journal)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(options.Journal, append(kept, `{"key":"cut sho`...), 0o600))
	for _, calls := range []int{2, 0} {
		model.Script(sqlPlan("SELECT 'no idea'"))
		results, err = Run(t.Context(), questions, options)
		require.NoError(t, err)
		require.Equal(t, []bool{true, false, false}, verdicts(results))
		require.Len(t, model.Prompts(), calls)
	}

	options.Setup = "another model"
	results, err = Run(t.Context(), questions[:1], options)
	require.NoError(t, err)
	require.Equal(t, []bool{false}, verdicts(results))
}

func TestTheBaselinesQueryIsFoundAmongProse(t *testing.T) {
	const query = "WITH a AS (SELECT '; ' AS b)\n\nSELECT b FROM a"
	for _, reply := range []string{
		query, "```sql\n" + query + "\n```\nSELECT picks columns.", "Start with this: " + query + "; it works.",
		"<think>SELECT what?</think>" + query + "\n\nThis will give you b.",
	} {
		require.Equal(t, query, extractSQL(reply))
	}
}

func TestAnotherFileIsNotTakenForResults(t *testing.T) {
	path := filepath.Join(t.TempDir(), "questions.jsonl")
	require.NoError(t, os.WriteFile(path, []byte(petQuestions), 0o644))
	_, err := Run(t.Context(), nil, Options{Journal: path})
	require.ErrorContains(t, err, "line 1 is not a result")
}

func TestAnInventedFigureSpoilsARightTable(t *testing.T) {
	model, questions, options := petShop(t)
	reply := sqlPlan("SELECT count(*) FROM pets")
	reply.Answer = "There are 977 pets."
	model.Script(reply)
	results, err := Run(t.Context(), questions[:1], options)
	require.NoError(t, err)
	require.False(t, results[0].Correct)
	require.Contains(t, Report(results), "a figure that is in no result")
}
