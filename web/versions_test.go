package web_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWriteCanNameWhatItReplaces(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, "")
	const knowledge = "/v1/sources/db/knowledge"
	words := []string{"zero", "one", "two", "three", "four", "five", "six", "seven", "eight"}
	for path, version := range map[string]func(n int) object{
		knowledge:              func(n int) object { return object{"description": words[n]} },
		"/v1/analyses/mine":    func(n int) object { return plan(object{"title": words[n]}, sql("a", "SELECT 1")) },
		"/v1/skills/mine":      func(n int) object { return object{"description": "Mine", "files": object{"SKILL.md": words[n]}} },
		"/v1/admin/plans/mine": func(n int) object { return object{"max_rows": n + 1} },
	} {
		etag, creating := func() string { return s.Get(path).OK().Header.Get("ETag") }, s.With("If-None-Match", "*")
		if path != knowledge { // which a source always has
			s.With("If-Match", "*").Do(put, path, version(0)).Refused(412, "has been removed")
			creating.Do(put, path, version(0)).OK()
		}
		creating.Do(put, path, version(1)).Refused(412, "exists already")

		opened := etag()
		saved := s.With("If-Match", opened).Do(put, path, version(1)).OK().Header.Get("ETag")
		assert.NotEqual(t, opened, saved, path)
		s.With("If-Match", opened).Do(put, path, version(2)).Refused(412, "has been changed")
		require.Equal(t, saved, etag(), path)

		statuses := make([]int, 6)
		var writers sync.WaitGroup
		for i := range statuses {
			writers.Go(func() {
				reply, _ := s.With("If-Match", `"another", W/`+saved).Try(put, path, version(3+i))
				statuses[i] = reply.Status
			})
		}
		writers.Wait()
		assert.ElementsMatch(t, []int{200, 412, 412, 412, 412, 412}, statuses, path)
		s.Do(put, path, version(0)).OK()
	}

	t.Log("a slip erases no knowledge")
	s.Do(put, knowledge, object{"glosary": []object{}}).Refused(422, "glosary")
	s.Do(put, knowledge, "").Refused(422, "empty")
	s.With("Content-Type", "application/yaml").Do(put, knowledge, "# nothing\n").Refused(422, "empty")
	assert.Equal(t, "zero", s.Get(knowledge).Text("description"))
	assert.Equal(t, s.Get(knowledge).Header.Get("ETag"), s.Get(knowledge+"?format=yaml").Header.Get("ETag"))

	t.Log("only an admin displaces a built-in skill")
	analyst, own := s.Key(object{"role": "analyst"}), object{"description": "Ours", "files": object{"SKILL.md": "Ours."}}
	assert.Equal(t, false, analyst.Get("/v1/skills/xlsx").Object()["can_change"])
	analyst.Do(put, "/v1/skills/xlsx", own).Refused(403, "built in")
	s.With("If-None-Match", "*").Do(put, "/v1/skills/xlsx", own).Refused(412, "exists already")
	s.With("If-Match", s.Get("/v1/skills/xlsx").Header.Get("ETag")).Do(put, "/v1/skills/xlsx", own).OK()
	s.Do(del, "/v1/skills/xlsx", nil).OK()
	assert.Equal(t, true, s.Get("/v1/skills/xlsx").Object()["builtin"])
}
