package web_test

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local"
)

// runLocally runs a program as an analyst would on their own machine, with a Python that has pandas.
func runLocally(t *testing.T, script string, environment ...string) string {
	t.Helper()
	runtime, err := local.Install(t.Context(), local.Analysis, io.Discard)
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "sh", "-c", script)
	command.Env = append(append(os.Environ(), environment...), "PYTHON="+filepath.Join(runtime, "bin", "python"), "no_proxy=127.0.0.1", "TMPDIR="+t.TempDir())
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func TestTheDocumentedExamplesReadAnAnalysis(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, `CREATE TABLE sales AS SELECT 'Tea' AS category, 1234.56 AS revenue`)
	s.Do(put, "/v1/analyses/revenue-by-category", object{"run": s.Run(plan(object{"source": "db"}, sql("sales", "SELECT * FROM sales"))).ID}).OK()
	settings := []string{"QUERN_URL=" + s.BaseURL, "QUERN_KEY=" + s.Do(post, "/v1/keys", object{"role": "viewer"}).Text("key")}

	page, err := os.ReadFile("../docs/integrations.md")
	require.NoError(t, err)
	example := func(language string) string {
		return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1])
	}
	assert.Regexp(t, `category,revenue\s+Tea,1234.56`, runLocally(t, example("sh"), settings...))
	assert.Regexp(t, `Tea +1234.56`, runLocally(t, `"$PYTHON" -c "$EXAMPLE"`, append(settings, "EXAMPLE="+example("python"))...))
}

func TestAnExportedNotebookRunsWithTheConversationsTablesAndFiles(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, `CREATE TABLE sales AS SELECT n AS amount FROM generate_series(1, 200) n`)
	id, in := s.Conversation()
	s.Do(put, "/v1/conversations/"+id+"/files/rate.txt", []byte("2")).OK()
	in["source"] = "db"
	s.Run(plan(in, sql("sales", "SELECT * FROM sales"), python("total", "sales.amount.sum()", "sales"))).Succeeded()
	s.Run(plan(in, python("report", "print('doubled', total.value[0] * int(open('rate.txt').read()))", "total"))).Succeeded()

	path := filepath.Join(t.TempDir(), "exported.ipynb")
	require.NoError(t, os.WriteFile(path, s.Get("/v1/conversations/"+id+"/notebook").OK().Body, 0o600))
	assert.Contains(t, runLocally(t, `"$PYTHON" ../internal/notebook/testdata/execute.py < "$NOTEBOOK"`, "NOTEBOOK="+path), "doubled 40200")
}

func TestAFileIsPreviewedAsCells(t *testing.T) {
	s := newServer(t)
	id, _ := s.Conversation()
	previewOf := func(content string) string {
		return "/v1/files/" + s.Do(put, "/v1/conversations/"+id+"/files/sheet.csv", []byte(content)).Text("id") + "/preview"
	}
	assert.JSONEq(t, `{"sheets": [{"name": "", "rows": [["code", "n"], ["00420", "1"]]}]}`, string(s.Get(previewOf("code;n\n00420;1\n")).Body))
	s.Get(previewOf("%PDF-1.7")).Refused(422, "it is a PDF")
}
