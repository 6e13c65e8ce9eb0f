package planner_test

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/planner"
	"quern/pyexec"
)

func skillOf(name string, files map[string]string) planner.Skill {
	folder := fstest.MapFS{}
	for path, text := range files {
		folder[path] = &fstest.MapFile{Data: []byte(text)}
	}
	return planner.Skill{Name: name, Description: "About " + name, Files: folder}
}

func skillFrom(t *testing.T, name string, from planner.Plan) map[string]string {
	made, err := planner.SkillFromPlan(name, "About "+name, from)
	require.NoError(t, err)
	files := map[string]string{}
	for path, content := range made {
		files[path] = string(content)
	}
	return files
}

func TestEditedScriptIsWhatTheModelGets(t *testing.T) {
	made := skillFrom(t, "lucky", seven)
	assert.NotContains(t, made["SKILL.md"], "SELECT 7")
	holdsACopy := map[string]string{"SKILL.md": "---\nname: lucky\ndescription: d\n---\nThis plan worked. Reply with it, changing only what the question needs:\n\n" +
		`{"steps":[{"name":"df","kind":"sql","code":"SELECT 7 AS n"}]}` + "\n\nEach step's code is also a file:\n- /skills/lucky/scripts/01_df.sql\n"}
	for _, files := range []map[string]string{made, holdsACopy} {
		files["scripts/01_df.sql"] = "SELECT 8\nAS n"
		c := newChat(t)
		c.Skills = []planner.Skill{skillOf("lucky", files)}
		c.ask("Lucky number?", `{"skills": ["lucky"]}`, plan("Done."))
		assert.Contains(t, c.prompt(1), `"code":"SELECT 8\nAS n"`)
		assert.NotContains(t, c.prompt(1), "SELECT 7")
	}
}

func TestAnalysisIsOfferedTheSkillsThatItCanUse(t *testing.T) {
	usable := []planner.Skill{
		skillOf("churn", map[string]string{"SKILL.md": "Count ninety quiet days.", "days.txt": "90"}),
		skillOf("doubling", skillFrom(t, "doubling", plan("", seven.Steps[0], python("out", "df * 2", "df")))),
	}
	unusable := append(planner.BuiltinSkills(),
		skillOf("invoices", map[string]string{"SKILL.md": "Run make.py.", "scripts/make.py": "1"}),
		skillOf("stamping", skillFrom(t, "stamping", plan("", planner.PlanStep{Kind: "shell", Code: "true"}))))
	c := newChat(t)
	c.Skills = append(usable, unusable...)
	c.answers("90", c.ask("Who left?", `{"skills": ["churn", "invoices"]}`, plan("{{out.value}}", python("out", "open('/skills/churn/days.txt').read()"))))
	assert.Contains(t, c.prompt(1), "ninety quiet days")
	assert.Contains(t, c.prompt(1), `There is no skill "invoices"`)
	assert.Contains(t, string(c.model.Bodies()[0]), `"skills":{"type":"array"`)
	for _, skill := range usable {
		assert.Contains(t, c.prompt(0), skill.Description)
	}
	for _, skill := range unusable {
		assert.NotContains(t, c.prompt(0), skill.Description)
		assert.True(t, planner.SkillOffered(skill, pyexec.Workspace))
	}
}
