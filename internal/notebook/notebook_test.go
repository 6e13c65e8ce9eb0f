package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/local"
	"quern/planner"
	"quern/pyexec"
)

func step(name, kind, code string, inputs ...string) planner.Step {
	return planner.Step{ID: name, Name: name, Kind: kind, Code: code, Inputs: inputs, Status: planner.Succeeded, Result: &frame.Page{}}
}

func runOf(steps ...planner.Step) Run { return Run{Outcome: planner.Outcome{Steps: steps}} }

func sales(string) ([]byte, error) {
	columns := []frame.Column{{Name: "region", Type: frame.Text}, {Name: "amount", Type: frame.Decimal}}
	table, err := frame.New(columns, [][]any{{"north", "1.50"}, {"north", "2.00"}, {"south", "4.25"}})
	if err != nil {
		return nil, err
	}
	var parquet bytes.Buffer
	err = table.Write(&parquet, frame.WriteOptions{Format: frame.Parquet})
	return parquet.Bytes(), err
}

func TestNotebookRunsAndGivesTheSandboxesTables(t *testing.T) {
	failed := step("broken", "python", "raise ValueError")
	failed.Status = planner.Failed
	first := runOf(step("sales", "sql", "SELECT 1"), failed, step("stats", "python", "sales.groupby('region').amount.sum()  # a Series", "sales"))
	first.Chart = json.RawMessage(`{"title": "it's \"quoted\""}`)
	second := runOf(
		step("total", "python", "result = {'scaled': stats.amount.sum() * params['factor']}", "stats"),
		printing("print('total', total.scaled[0], round(stats.norm.cdf(0), 1), open('in/note.txt').read())", "total"),
		step("listing", "shell", "grep north stats.csv; echo '''quoted'''", "stats"),
	)
	second.Params = map[string]any{"factor": 2, "flag": true}
	second.Files = []File{{File: pyexec.File{Path: "in/note.txt"}, Read: func() ([]byte, error) { return []byte("attached"), nil }}}
	exported, err := Export(Conversation{Runs: []Run{first, second}, Table: sales})
	require.NoError(t, err)

	assert.Contains(t, execute(t, exported), "total 15.5 0.5 attached\nnorth,3.5\nquoted\n")
}

// execute runs a notebook's cells, and returns what they print.
func execute(t *testing.T, notebook []byte) string {
	runtime, err := local.Install(t.Context(), local.Analysis, io.Discard)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), filepath.Join(runtime, "bin", "python"), "testdata/execute.py")
	python.Stdin, python.Env = bytes.NewReader(notebook), append(os.Environ(), "TMPDIR="+t.TempDir())
	output, err := python.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func printing(code string, inputs ...string) planner.Step {
	printer := step("printer", "python", code, inputs...)
	printer.Result = nil
	return printer
}

func TestNotebookHasWhatTheSandboxHad(t *testing.T) {
	attempt := printing("rate = 6\nprint(missing)")
	attempt.Status, attempt.Stderr, attempt.Error = planner.Failed, "Traceback", fault.New(fault.CodeError, "NameError")
	run := runOf(step("sales", "sql", "SELECT 1"), attempt,
		printing(`name = 'my note.txt'; print(rate * 7, open("/work/my note.txt").read(), open(f'/work/{name}').read(), '/work/jobs')`),
		step("count", "shell", "cd /work && cat '/work/my note.txt' && grep -c north /inputs/sales.csv", "sales"))
	run.Files = []File{{File: pyexec.File{Path: "my note.txt"}, Read: func() ([]byte, error) { return []byte("hi"), nil }}}
	exported, err := Export(Conversation{Runs: []Run{run}, Table: sales})
	require.NoError(t, err)
	assert.Contains(t, execute(t, exported), "42 hi hi /work/jobs\nhi2\n")
}

func TestNotebookKeepsTheZone(t *testing.T) {
	kolkata, err := time.LoadLocation("Asia/Kolkata")
	require.NoError(t, err)
	table, err := frame.New([]frame.Column{{Name: "month", Type: frame.TimestampTZ}}, [][]any{{"2024-02-29T18:30:00Z"}})
	require.NoError(t, err)
	var parquet bytes.Buffer
	require.NoError(t, table.In(kolkata).Write(&parquet, frame.WriteOptions{Format: frame.Parquet}))
	copied := step("copied", "python", "df", "df")
	copied.Result.TimeZone = "Asia/Kolkata"
	run := runOf(step("df", "sql", "SELECT 1"), copied,
		printing("import datetime\nprint(df.month[0], copied.month[0], datetime.datetime.now().astimezone().strftime('%z'))", "df", "copied"))
	run.TimeZone = "Asia/Kolkata"
	exported, err := Export(Conversation{Runs: []Run{run}, Table: func(string) ([]byte, error) { return parquet.Bytes(), nil }})
	require.NoError(t, err)
	assert.Contains(t, execute(t, exported), "2024-03-01 00:00:00+05:30 2024-03-01 00:00:00+05:30 +0530")
}

func TestWithResult(t *testing.T) {
	for source, want := range map[string]string{
		"x = 1\nx + 1\n# done\n": "x = 1\nresult = x + 1\n# done\n",
		"x = 1; x":               "x = 1; result = x",
		"(df\n  .sum()  # )\n)":  "result = (df\n  .sum()  # )\n)",
		"1 + \\\n2":              "result = 1 + \\\n2",
		"s = '''\nresult = 1\n'''\ndict(result=s)":    "s = '''\nresult = 1\n'''\nresult = dict(result=s)",
		"def f():\n    result = 1\n    return 2\nf()": "def f():\n    result = 1\n    return 2\nresult = f()",
		"result == 1":                                  "result = result == 1",
		"result = 1\nprint(result)":                    "",
		"if x:\n    result: int = 1\nx":                "",
		"a, result = 1, 2\na":                          "",
		"def f():\n  global result\n  result = 1\nf()": "",
	} {
		if want == "" {
			want = source
		}
		assert.Equal(t, want, withResult(source))
	}
}

func FuzzWithResult(f *testing.F) {
	f.Add("x = '''a'''; (x,\n 1)  # c\n")
	f.Fuzz(func(t *testing.T, source string) {
		assert.Contains(t, []int{0, len("result = ")}, len(withResult(source))-len(source))
	})
}

func TestTextStaysText(t *testing.T) {
	run := runOf(step("rows", "sql", "SELECT '```'"))
	run.Question, run.Answer = "<img src=x>\nagain", "![a](b) costs $1"
	exported, err := Export(Conversation{Runs: []Run{run}, Table: sales})
	require.NoError(t, err)
	assert.Contains(t, string(exported), "## &lt;img src=x> again")
	assert.Contains(t, string(exported), `!\\[a](b) costs <span>$</span>1`)
	assert.Contains(t, string(exported), "````sql")
}

func TestContentThatCannotBeStored(t *testing.T) {
	run := runOf(step("rows", "sql", "SELECT 1"))
	run.Files = []File{{File: pyexec.File{Path: "huge.csv", Size: MaxStoredBytes + 1}}}
	export := func(failure error) ([]byte, error) {
		return Export(Conversation{Runs: []Run{run}, Table: func(string) ([]byte, error) { return nil, failure }})
	}
	exported, err := export(ErrGone)
	require.NoError(t, err)
	assert.Contains(t, string(exported), "huge.csv is left out: it is too large")
	assert.Contains(t, string(exported), "rows is left out: it is no longer kept")

	_, err = export(errors.New("the store is down"))
	assert.ErrorContains(t, err, "the store is down")
}
