package planner_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/planner"
	"quern/pyexec"
)

func TestModelWorksWithFiles(t *testing.T) {
	c := newChatIn(t, pyexec.Workspace)
	c.files.content["words.txt"] = []byte("pear\napple\npear\nfig\n")
	c.Attachments = []string{"words.txt"}
	out := c.answers("Done.", c.ask("Count the words.",
		`{"file_ops": [{"op": "read", "path": "words.txt", "offset": 1, "limit": 2}, {"op": "read", "path": "../secret"}]}`,
		`{"file_ops": [{"op": "write", "path": "bin/u.sh", "text": "sort -u words.txt > 'ü.txt' # \"\\ \n"}, {"op": "list"}],
		  "steps": [{"name": "sh", "kind": "shell", "code": "sh bin/u.sh"}, {"name": "js", "kind": "javascript", "code": "console.log(6 * 111)"}]}`,
		plan("Done.")))
	assert.Contains(t, c.prompt(0), `Attached to this question: ["words.txt"]`)
	assert.Contains(t, c.prompt(1), "<data>\n2: apple\n3: pear\n(more follows at offset 3)")
	assert.Contains(t, c.prompt(1), "not a path inside the working directory")
	assert.Contains(t, c.prompt(2), `"ü.txt" (15 bytes)`)
	assert.Contains(t, c.prompt(2), "666")
	assert.Equal(t, []string{"write_bin_u_sh", "sh", "js"}, working(out))
}

const makePDF = `
from reportlab.platypus import SimpleDocTemplate, Table
SimpleDocTemplate("report.pdf").build([Table([["Fruit", "Crates"], ["Que" + "tsch", "4711"]], style=[("GRID", (0, 0), (-1, -1), 0.2, "lightgrey")], colWidths=150, rowHeights=40)])`

func TestModelLooksAtAPage(t *testing.T) {
	c := newChatIn(t, pyexec.Workspace)
	c.answers("", c.run(plan("", python("make", makePDF+"\nNone"))))
	look := `{"file_ops": [{"op": "look", "path": "report.pdf"}, {"op": "look", "path": "report.pdf", "page": 2}]}`

	out := c.answers("Seen.", c.ask("What does it say?", look, plan("Seen.")))
	assert.Contains(t, c.prompt(1), "Quetsch")
	assert.Contains(t, c.prompt(1), "the document ends at page 1")
	assert.Empty(t, out.Plan.Steps)

	c.History = nil
	c.useModel(planner.ModelOptions{Vision: true})
	c.answers("Seen.", c.ask("What does it say?", look, plan("Seen.")))
	assert.Contains(t, c.prompt(1), "data:image/jpeg;base64,/9j/")
	assert.NotContains(t, c.prompt(1), "Quetsch")
}

// TestBuiltinSkills runs the very code that each manual shows.
func TestBuiltinSkills(t *testing.T) {
	trials := map[string]struct{ before, after, want string }{
		"xlsx": {
			"import openpyxl\nb = openpyxl.Workbook(); s = b.active; s.append(['Item', 'Qty', 'Price']); s.append(['a', '=1+1', 3])\n" +
				"s['C1'].font = openpyxl.styles.Font(bold=True); s['C2'].number_format = '0.00'; b.save('sales.xlsx')",
			"s = openpyxl.load_workbook('sales.xlsx').active\nf\"{s['B2'].value} {s['D2'].value} {s['D2'].number_format} {s['D1'].font.bold}\"",
			"=1+1 =B2*C2 0.00 True",
		},
		"docx": {
			"import docx\nd = docx.Document(); p = d.add_paragraph(style='Title'); p.add_run('Dear [NA').bold = True; p.add_run('ME], [NAME]!'); d.save('letter.docx')",
			"p = docx.Document('letter.docx').paragraphs[0]\nf'{p.text} {p.style.name} {p.runs[0].bold}'",
			"Dear Ada, Ada! Title True",
		},
		"pptx": {"", "Presentation('results.pptx').slides[0].shapes.title.text", "Quimper leads on revenue"},
		"pdf":  {makePDF, "result = result.Crates[0]", "4711"},
	}
	c := newChatIn(t, pyexec.Workspace)
	totals := sql("totals", "SELECT city AS region, sum(total) AS revenue FROM orders JOIN customers c ON c.id = customer_id GROUP BY 1")
	for _, skill := range planner.BuiltinSkills() {
		manual, err := fs.ReadFile(skill.Files, "SKILL.md")
		require.NoError(t, err)
		trial := trials[skill.Name]
		code := strings.TrimPrefix(strings.Split(string(manual), "```")[1], "python")
		c.History = nil
		c.answers(trial.want, c.ask("Do it.", map[string]any{"skills": []string{skill.Name}},
			plan("{{out.value}}", totals, python("out", trial.before+code+trial.after, "totals"))))
		assert.Contains(t, c.prompt(0), skill.Description)
		assert.NotContains(t, c.prompt(0), code)
		assert.Contains(t, c.prompt(1), code)
	}
}

func TestSkillSavedInOneConversationWorksInAnother(t *testing.T) {
	first := newChatIn(t, pyexec.Workspace)
	out := first.answers("Done.", first.ask("Stamp it.", plan("Done.", planner.PlanStep{Name: "stamp", Kind: "shell", Code: "echo paid > stamp.txt"})))
	made, err := planner.SkillFromPlan("stamp", "Stamps: a\n---\nbill", *out.Plan)
	require.NoError(t, err)
	folder := fstest.MapFS{}
	for path, content := range made {
		folder[path] = &fstest.MapFile{Data: content}
	}
	skill, err := planner.LoadSkill(folder)
	require.NoError(t, err)
	assert.Equal(t, "Stamps: a --- bill", skill.Description)

	second := newChatIn(t, pyexec.Workspace)
	second.Skills = slices.Concat(second.Skills, []planner.Skill{skill})
	const script = "/skills/stamp/scripts/01_stamp.sh"
	second.answers("Done.", second.ask("Stamp this too.", `{"skills": ["stamp"], "file_ops": [{"op": "read", "path": "`+script+`"}]}`,
		plan("Done.", planner.PlanStep{Kind: "shell", Code: "sh " + script + " && test $(ls /skills) = stamp"})))
	assert.Contains(t, second.prompt(1), "1: echo paid")
	assert.Equal(t, "paid\n", string(second.files.content["stamp.txt"]))

	_, err = planner.SkillFromPlan("../up", "d", *out.Plan)
	assert.ErrorContains(t, err, "skill name")
}

func TestMacrosGetAWarning(t *testing.T) {
	c := newChat(t)
	for name, part := range map[string]string{"plain.xlsm": "xl/workbook.xml", "renamed.xlsx": "xl/vbaProject.bin"} {
		var book bytes.Buffer
		archive := zip.NewWriter(&book)
		_, err := archive.Create(part)
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		c.files.content[name] = book.Bytes()
	}
	assert.Empty(t, warnings(c.run(plan("", python("out", "len(open('plain.xlsm', 'rb').read())")))))
	assert.Equal(t, []string{"FILE_HAS_MACROS"}, warnings(c.run(plan("", python("out", "len(open('renamed.xlsx', 'rb').read())")))))
	c.Attachments = []string{"plain.xlsm", "renamed.xlsx"}
	assert.Equal(t, []string{"FILE_HAS_MACROS"}, warnings(c.ask("What is this?", plan("A workbook."))))
}
