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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
	printing := step("report", "python", "print('total', total.scaled[0], round(stats.norm.cdf(0), 1), open('in/note.txt').read())", "total")
	printing.Result = nil
	first := runOf(step("sales", "sql", "SELECT 1"), failed, step("stats", "python", "sales.groupby('region').amount.sum()  # a Series", "sales"))
	first.Chart = json.RawMessage(`{"title": "it's \"quoted\""}`)
	second := runOf(
		step("total", "python", "result = {'scaled': stats.amount.sum() * params['factor']}", "stats"),
		printing,
		step("listing", "shell", "grep north stats.csv; echo '''quoted'''", "stats"),
	)
	second.Params = map[string]any{"factor": 2, "flag": true}
	second.Files = []File{{File: pyexec.File{Path: "in/note.txt"}, Read: func() ([]byte, error) { return []byte("attached"), nil }}}
	exported, err := Export(Conversation{Runs: []Run{first, second}, Table: sales})
	require.NoError(t, err)

	runtime, err := local.Install(t.Context(), local.Analysis, io.Discard)
	require.NoError(t, err)
	python := exec.CommandContext(t.Context(), filepath.Join(runtime, "bin", "python"), "testdata/execute.py")
	python.Stdin, python.Env = bytes.NewReader(exported), append(os.Environ(), "TMPDIR="+t.TempDir())
	output, err := python.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Contains(t, string(output), "total 15.5 0.5 attached\nnorth,3.5\nquoted\n")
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
