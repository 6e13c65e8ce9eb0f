package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

func TestAConversationRunsOneAtATimeAndKeepsItsVariables(t *testing.T) {
	s := newServer(t)
	_, in := s.Conversation()
	s.Run(plan(in, python("refused", "1", "nothing"))).Failed("CODE_ERROR")
	first := s.Start(plan(in, python("first", "import time; time.sleep(0.2); seen = []")))
	var last apitest.Run
	for n := range 5 {
		last = s.Start(plan(in, python("next", fmt.Sprintf("seen.append(%d); seen", n))))
	}
	assert.False(t, s.Await(last).HasRows(`[[0], [1], [2], [3], [4]]`).Last().Restarted)
	assert.False(t, s.Await(first).Last().Restarted, "a step that never reached a sandbox left nothing to lose")
	assert.Equal(t, []any{last.ID}, field(s.Get("/v1/runs?limit=1").Items(), "id"))
}

func TestTheLeastRecentlyUsedSandboxGoesAndTheModelIsTold(t *testing.T) {
	s := newServer(t, func(options *setup) { options.service.MaxSandboxes = 2 })
	var in [3]object
	for i := range in {
		_, in[i] = s.Conversation()
		s.Run(plan(in[i], python("base", "open('memo', 'w').write('4'); marmalade = 5; result = 3"))).Succeeded()
	}
	assert.False(t, s.Run(plan(in[1], python("a", "marmalade"))).HasRows(`[[5]]`).Last().Restarted)

	s.model.Script(object{"steps": []object{python("a", "base.value[0] * int(open('memo').read())", "base")}, "answer": "{{a.value}}"})
	run := s.Run(object{"question": "And now?", "conversation": in[0]["conversation"]}).HasRows(`[[12]]`)
	assert.True(t, run.Last().Restarted, "tables and files outlive the sandbox")
	assert.Contains(t, s.model.Prompts()[0], "restart")
	assert.Contains(t, s.model.Prompts()[0], "marmalade = 5")
	assert.False(t, s.Run(plan(in[0], python("b", "1"))).Last().Restarted, "it is said once")
}

func TestAnIdleSandboxExpires(t *testing.T) {
	s := newServer(t)
	_, brief := s.Tenant(object{"sandbox_minutes": 0.001})
	id, in := brief.Conversation()
	brief.Run(plan(in, python("a", "kept = 1"))).Succeeded()
	s.Until("it expires", func() bool { return brief.Get("/v1/conversations/" + id).Object()["sandbox_expires_at"] == nil })
	assert.True(t, brief.Run(plan(in, python("b", "kept"))).Failed("CODE_ERROR").Last().Restarted)
}

func TestConversationsAreSearchedPagedRenamedAndDeleted(t *testing.T) {
	s := newServer(t)
	s.model.Script(object{"answer": "No."})
	var ids []string
	for _, question := range []string{"Pears?", "100% apples?", "Plums?"} {
		id, _ := s.Conversation()
		s.Run(object{"question": question, "conversation": id})
		s.Run(object{"question": "Follow-up on " + question, "conversation": id})
		ids = append(ids, id)
	}
	first := s.Get("/v1/conversations?limit=2")
	assert.Equal(t, []any{"Plums?", "100% apples?"}, field(first.Items(), "title"))
	assert.Equal(t, []any{"Pears?"}, field(s.Get("/v1/conversations?cursor="+first.Text("next_cursor")).Items(), "title"))
	assert.Equal(t, []any{ids[1]}, field(s.Get("/v1/conversations?q=%25").Items(), "id"))
	assert.Equal(t, []any{ids[0]}, field(s.Get("/v1/conversations?q=UP+ON+pears").Items(), "id"))
	assert.Equal(t, "Fruit", s.Do(patch, "/v1/conversations/"+ids[0], object{"title": "Fruit"}).Text("title"))

	run := s.Start(plan(object{"conversation": ids[0]}, spin))
	s.AwaitStep(run)
	s.Do(del, "/v1/conversations/"+ids[0], nil).OK()
	s.Get("/v1/runs/"+run.ID).Refused(404, "run")
	s.Until("its run stops", func() bool { return strings.Contains(string(s.Get("/metrics").Body), "quern_runs_active 0") })
}

func TestARewordedQuestionTakesTheFailedOnesPlace(t *testing.T) {
	s := newServer(t)
	id, _ := s.Conversation()
	s.model.Script(401, object{"answer": "Yes."})
	failed := s.Run(object{"question": "Eh?", "conversation": id}).Failed("MODEL_ERROR")
	better := s.Run(object{"question": "Is it so?", "conversation": id, "replaces": failed.ID}).Succeeded()
	assert.Equal(t, []any{better.ID}, field(s.Get("/v1/conversations/"+id+"/runs").Items(), "id"))
	s.Do(post, "/v1/runs", object{"question": "Again?", "conversation": id, "replaces": better.ID}).Refused(422, "without an answer")
}

func TestFilesReachStepsAndCardsOutliveTheWorkspace(t *testing.T) {
	s := newServer(t)
	_, client := s.Tenant(object{"disk_mb": 4})
	id, in := client.Conversation()
	files := "/v1/conversations/" + id + "/files"
	large := strings.Repeat("0123456789abcde\n", 3<<16)
	client.Do(put, files+"/in/größe%20a+b.txt", "one\ntwo\nthree\n").OK()
	client.Do(put, files+"/large.txt", large).OK()
	assert.Equal(t, large, string(client.Get(files+"/large.txt").Body))
	assert.Equal(t, "two\n", string(client.Get(files+"/in/größe%20a+b.txt?offset=1&limit=1").Body))

	client.Do(put, files+"/more.txt", large).Refused(413, "disk_mb")
	client.Do(put, files+"/in", "x").Refused(409, "either a file or a folder")
	client.Do(put, files+"/..%2Fout.txt", "x").Refused(422, "not a file's path")
	client.Do(del, files+"/large.txt", nil).OK()

	run := client.Run(plan(in, python("a", `open('page.html', 'w').write('<script>' + open('in/größe a+b.txt').read())`))).Succeeded()
	assert.Equal(t, []any{"in/größe a+b.txt", "page.html"}, field(client.Get(files).Items(), "path"))
	client.Do(put, files+"/page.html", "newer").OK()

	pgtest.Exec(t, s.storeURL, `UPDATE conversations SET files_expire_at = now()`)
	require.NoError(t, s.store.Expire(t.Context()))
	assert.Empty(t, client.Get(files).Items())
	card := "/v1/files/" + run.Last().Files[0].ID
	download := client.Get(card).OK()
	assert.Equal(t, "<script>one\ntwo\nthree\n", string(download.Body))
	assert.Equal(t, "attachment; filename=page.html", download.Header.Get("Content-Disposition"))
	assert.Contains(t, download.Header.Get("Content-Security-Policy"), "sandbox")

	client.Do(del, "/v1/conversations/"+id, nil).OK()
	client.Get(card).Refused(404, "file")
	pgtest.Exec(t, s.storeURL, `DO $$ BEGIN ASSERT NOT EXISTS (TABLE blob_chunks); END $$`)
}

func TestASkillSavedInOneConversationIsUsedInAnother(t *testing.T) {
	s := newServer(t)
	_, client := s.Tenant(object{"sandbox": "workspace"})
	_, first := client.Conversation()
	worked := client.Run(plan(first, object{"name": "shout", "kind": "shell", "code": "echo quiet | tr a-z A-Z > loud.txt"})).Succeeded()
	var script string
	for path := range client.Do(put, "/v1/skills/shout", object{"run": worked.ID, "description": "Makes text loud"}).Object()["files"].(object) {
		if strings.HasSuffix(path, ".sh") {
			script = path
		}
	}
	assert.Equal(t, []any{"docx", "pdf", "pptx", "shout", "xlsx"}, field(client.Get("/v1/skills").Items(), "name"))
	assert.NotContains(t, field(s.Get("/v1/skills").Items(), "name"), "shout")

	second, _ := client.Conversation()
	s.model.Script(object{"skills": []string{"shout"}},
		object{"steps": []object{{"name": "again", "kind": "shell", "code": "bash /skills/shout/" + script}}, "answer": "Done."})
	client.Run(object{"question": "Make it loud.", "conversation": second}).Succeeded()
	assert.Contains(t, s.model.Prompts()[0], "Makes text loud")
	assert.Equal(t, "QUIET\n", string(client.Get("/v1/conversations/"+second+"/files/loud.txt").Body))
}
