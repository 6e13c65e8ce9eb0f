package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// invoke runs a subcommand and returns what it printed.
func invoke(t *testing.T, command func(context.Context, []string) error, args ...string) (stdout, stderr string, err error) {
	capture := func(stream **os.File, into *string) (restore func()) {
		file, err := os.CreateTemp(t.TempDir(), "")
		require.NoError(t, err)
		original := *stream
		*stream = file
		return func() {
			*stream = original
			text, err := os.ReadFile(file.Name())
			require.NoError(t, err)
			*into = string(text)
		}
	}
	defer capture(&os.Stdout, &stdout)()
	defer capture(&os.Stderr, &stderr)()
	return "", "", command(t.Context(), args)
}

func scriptedModel(t *testing.T, replies ...any) *modeltest.Server {
	model := modeltest.New(t)
	model.Script(replies...)
	setModelEnv(t, "OPENAI_BASE_URL="+model.URL)
	return model
}

func writeFile(t *testing.T, dir, name, text string) string {
	path := filepath.Join(dir, name)
	require.NoError(t, os.MkdirAll(dir, 0o755))
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func oneQuery(sql, answer string) planner.Plan {
	return planner.Plan{Steps: []planner.PlanStep{{Name: "found", Kind: "sql", Code: sql}}, Answer: answer}
}

func TestAskShowsStepsTableAnswerAndChart(t *testing.T) {
	source := pgtest.Database(t, `CREATE TABLE sales (city text, amount int); INSERT INTO sales VALUES ('東京', 1200), (E'\x1b[2J', 34)`)
	plan := oneQuery("SELECT city, amount FROM sales", "They add up to {{total.amount}}.")
	plan.Steps = append(plan.Steps, planner.PlanStep{Name: "total", Kind: "python", Inputs: []string{"found"}, Code: "{'amount': found.amount.sum()}"})
	plan.Answer += " {{found.city}} leads."
	plan.Chart = &planner.ChartHint{Step: "found", Mark: "bar"}
	scriptedModel(t, oneQuery("SELECT town FROM sales", "?"), plan)
	chart := filepath.Join(t.TempDir(), "chart.json")

	stdout, stderr, err := invoke(t, runAsk, "What do sales add up to?", "--source", source, "--chart", chart)
	require.NoError(t, err, stderr)
	require.Equal(t, "\ncity  amount\n----  ------\n東京    1200\n\ufffd[2J      34\n\namount\n------\n  1234\n\nThey add up to 1,234. 東京 leads.\n", stdout)
	require.Contains(t, stderr, "✗ SQL_ERROR")
	require.Contains(t, stderr, "▸ total (python)")
	spec, err := os.ReadFile(chart)
	require.NoError(t, err)
	require.Contains(t, string(spec), "vega-lite")
}

func TestAskAboutAFileAsJSON(t *testing.T) {
	scriptedModel(t, oneQuery("SELECT sum(price) AS total FROM menu", "{{found.total}} in all."))
	stdout, stderr, err := invoke(t, runAsk, "--json", "--source", writeFile(t, t.TempDir(), "menu.csv", "dish,price\ntea,3\ncake,4\n"), "Total?")
	require.NoError(t, err, stderr)
	var run struct{ Status, Question, Answer string }
	require.NoError(t, json.Unmarshal([]byte(stdout), &run))
	require.Equal(t, []string{"succeeded", "Total?", "7 in all."}, []string{run.Status, run.Question, run.Answer})
}

func TestAskRefusesBadInput(t *testing.T) {
	setModelEnv(t, "QUERN_LOCAL_MODEL=off")
	for cause, args := range map[string][]string{
		"give one of a question":     {" "},
		"choose from revenue":        {"--ready", "horoscope"},
		"neither a file that exists": {"Why?", "--source", "absent.csv"},
		"must start with postgres":   {"Why?", "--source", "oracle://127.0.0.1/db"},
		"plan.json":                  {"--plan", writeFile(t, t.TempDir(), "plan.json", `{"steps": [{"kind": "cobol"}]}`)},
	} {
		_, _, err := invoke(t, runAsk, args...)
		require.ErrorContains(t, err, cause)
	}
	_, stderr, err := invoke(t, runAsk, "Why?", "--source", pgtest.Database(t, ""))
	require.ErrorIs(t, err, errReported)
	require.Contains(t, stderr, "MODEL_ERROR: there is no model")
}

func TestEvalLoadsTheDatabasesBesideTheQuestions(t *testing.T) {
	scriptedModel(t, oneQuery("SELECT count(*) FROM pets", "Counted."), "SELECT 7")
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "databases"), "zoo.sql", "CREATE TABLE pets AS SELECT generate_series(1, 3) AS id")
	questions := writeFile(t, dir, "questions.jsonl", `{"db": "zoo", "question": "How many pets?", "gold": "SELECT 3"}`)
	stdout, stderr, err := invoke(t, runEval, questions, "--baseline")
	require.NoError(t, err, stderr)
	require.Contains(t, stderr, "[1/2] quern line-1: right")
	require.Regexp(t, `all +1/1 \(100%\) +0/1 \(0%\)`, stdout)
}

func TestDoctorSaysWhatFails(t *testing.T) {
	scriptedModel(t, 401)
	t.Setenv("QUERN_DATABASE_URL", pgtest.Database(t, ""))
	stdout, _, err := invoke(t, runDoctor)
	require.ErrorIs(t, err, errReported)
	require.Regexp(t, `(?m)^ok +analysis jail `, stdout)
	require.Regexp(t, `(?m)^ok +store +PostgreSQL 18`, stdout)
	require.Regexp(t, `(?m)^FAIL +model .*OPENAI_API_KEY`, stdout)
}

func TestAskShowsBlocks(t *testing.T) {
	plan := oneQuery("SELECT * FROM (VALUES ('Graz', 1200, 1000), ('Linz', 30, 40)) t (town, sales, was)", "A review.")
	plan.Show = []planner.PlanBlock{
		{Kind: "tiles", Tiles: []planner.PlanTile{{Label: "Best", Value: "sales", Before: "was"}, {Label: "Next town", Value: "town[1]"}}},
		{Kind: "text", Text: "## Towns\n- {{found.town[:]}}"},
		{Kind: "chart", ChartHint: planner.ChartHint{Mark: "pie", Y: "sales", Title: "Sales"}},
		{Kind: "table", Formats: map[string]string{"sales": "$,.0f"}},
	}
	scriptedModel(t, plan)
	stdout, stderr, err := invoke(t, runAsk, "Review it.", "--source", pgtest.Database(t, ""))
	require.NoError(t, err, stderr)
	require.Equal(t, `
A review.

Best       1,200  +20.0%  from 1,000
Next town   Linz

## Towns
- Graz and Linz

Sales [pie chart; --json has its spec]

town   sales    was
----  ------  -----
Graz  $1,200  1,000
Linz     $30     40
`, stdout)
}

func TestAskAndEvalSpareTheModel(t *testing.T) {
	source, dir := pgtest.Database(t, "CREATE TABLE pets AS SELECT generate_series(1, 3) AS id"), t.TempDir()
	knowledge := writeFile(t, dir, "zoo.yaml", "metrics: [{name: pets, table: pets, sql: count(*)}]")
	model := scriptedModel(t, oneQuery("SELECT 4", "The model counted."), oneQuery("SELECT 4", "The model counted."))
	from := []string{"--source", source, "--knowledge", knowledge}

	stdout, stderr, err := invoke(t, runAsk, append(from, "How many pets?")...)
	require.NoError(t, err, stderr)
	require.Contains(t, stdout, "came to 3.\nAnswered without a model.")
	require.Empty(t, model.Prompts())
	stdout, stderr, err = invoke(t, runAsk, append(from, "How many pets?", "--use-model")...)
	require.NoError(t, err, stderr)
	require.Contains(t, stdout, "The model counted.")

	questions := writeFile(t, dir, "questions.jsonl", `{"question": "How many pets?", "gold": "SELECT 3"}
{"question": "How many pets bark?", "gold": "SELECT 1"}`)
	stdout, stderr, err = invoke(t, runEval, append(from, questions)...)
	require.NoError(t, err, stderr)
	require.Regexp(t, `answered without a model +1/1 \(100%\)\nleft to the model +0/1`, stdout)
}
