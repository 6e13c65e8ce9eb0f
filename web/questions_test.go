package web_test

import (
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/planner"
)

const takingsSQL = `
CREATE TABLE sale (id int PRIMARY KEY, day date, town text, amount int);
INSERT INTO sale VALUES (1, '2024-01-05', 'Quimper', 10), (2, '2024-02-05', 'Quito', 30);
CREATE TABLE wage (amount int);`

func defineTakings(t *testing.T, admin apitest.Client, more string) (url string) {
	url = database(t, admin, takingsSQL+more)
	admin.Do(put, "/v1/sources/db/knowledge", object{
		"metrics": []object{
			{"name": "takings", "table": "sale", "sql": "sum(sale.amount)", "time": "sale.day"},
			{"name": "wages", "table": "wage", "sql": "sum(wage.amount)"},
		},
		"dimensions": []object{{"name": "town", "table": "sale", "sql": "sale.town"}},
	}).OK()
	return url
}

func completed(c apitest.Client, typed string) []any {
	return field(c.Get("/v1/sources/db/completions?text="+url.QueryEscape(typed)).Items(), "text")
}

func TestQuestionsThatNeedNoModel(t *testing.T) {
	s := newServer(t)
	modelsAnswer := object{"steps": []object{sql("s", "SELECT 7 AS n")}, "answer": "The model says {{s.n}}."}
	reachesModel := func(c apitest.Client, body object) bool {
		s.model.Script(modelsAnswer)
		run := c.Run(body).Succeeded()
		require.Equal(c.T, len(s.model.Prompts()) > 0, run.WithoutModel == "")
		return run.WithoutModel == ""
	}

	s.tenant("are labelled, and the model can be asked anyway", nil, func(t *testing.T, admin apitest.Client) {
		defineTakings(t, admin, "")
		run := admin.Run(object{"question": "takings in quito"}).HasRows(`[[30]]`)
		assert.Equal(t, "metrics", admin.Await(run).WithoutModel)
		assert.True(t, reachesModel(admin, object{"question": "takings in quito", "use_model": true}))
		assert.True(t, reachesModel(admin, object{"question": "takings in quito after tax"}))
		admin.Do(put, "/v1/analyses/quito", object{"run": run.ID}).OK()
		assert.Equal(t, run.Answer, admin.Do(post, "/v1/analyses/quito/runs?wait=120", nil).Run().Answer)
	})

	s.tenant("leave a follow-up that may lean to the model, which sees the earlier query", nil, func(t *testing.T, admin apitest.Client) {
		defineTakings(t, admin, "")
		id, _ := admin.Conversation()
		assert.False(t, reachesModel(admin, object{"conversation": id, "question": "Takings in Quito"}))
		assert.False(t, reachesModel(admin, object{"conversation": id, "question": "Takings in Quimper"}))
		assert.True(t, reachesModel(admin, object{"conversation": id, "question": "Takings by month"}))
		assert.Contains(t, s.model.Prompts()[0], `"value":"Quimper"`)
	})

	s.tenant("include a verified one, until its words may be out of date", nil, func(t *testing.T, admin apitest.Client) {
		address := defineTakings(t, admin, "")
		s.model.Script(object{"steps": []object{sql("s", "SELECT max(amount) AS n FROM sale")}}, object{"answer": "A modest {{s.n}}."})
		first := admin.Run(object{"question": "What is the largest sale?"}).Succeeded()
		admin.Do(post, "/v1/runs/"+first.ID+"/promote", nil).OK()
		again := admin.Run(object{"question": "what is the largest sale"})
		assert.Equal(t, []any{"A modest 30.", "verified", true}, []any{again.Answer, again.WithoutModel, again.Verified})
		pgtest.Exec(t, address, "UPDATE sale SET amount = 1000000")
		assert.True(t, reachesModel(admin, object{"question": "What is the largest sale?"}))
	})

	s.tenant("keep a private source's values from the model", nil, func(t *testing.T, admin apitest.Client) {
		defineTakings(t, admin, "")
		assert.Equal(t, []any{"takings in Quimper", "takings in Quito"}, completed(admin, "takings in qui"))
		admin.Do(patch, "/v1/sources/db", object{"private": true}).OK()
		assert.Empty(t, completed(admin, "takings in Qui"))
		id, _ := admin.Conversation()
		assert.Contains(t, admin.Run(object{"conversation": id, "question": "takings by town"}).Answer, "Quito")
		assert.True(t, reachesModel(admin, object{"conversation": id, "question": "takings in quito"}))
		assert.NotRegexp(t, "Quito|Quimper", s.model.Prompts()[0])
		assert.False(t, reachesModel(admin, object{"question": "takings in Quito"}))
	})

	s.tenant("are answered when the tokens are spent", object{"tokens_per_month": 1}, func(t *testing.T, admin apitest.Client) {
		defineTakings(t, admin, "")
		assert.True(t, reachesModel(admin, object{"question": "Anything new?"}))
		admin.Do(post, "/v1/runs", object{"question": "Anything new?"}).Refused(429, "tokens")
		assert.False(t, reachesModel(admin, object{"question": "takings in Quito"}))
		// Only the data shows that this one needs the model: some months have no sale.
		assert.Contains(t, admin.Run(object{"question": "bottom 2 months by takings in 2024"}).Failed("MODEL_ERROR").Error.Message, "tokens_per_month")
		assert.Empty(t, s.model.Prompts())
	})
}

func TestWithNoModelValuesFollowRoles(t *testing.T) {
	s := newServer(t, func(options *setup) {
		options.runtimes.OpenModel = func(context.Context) (*planner.Model, func(), error) {
			return nil, nil, errors.New("there is no model")
		}
	})
	role := "quito_" + strings.ToLower(rand.Text()[:8])
	defineTakings(t, s.Client, strings.ReplaceAll(`CREATE ROLE NAME; GRANT SELECT ON sale TO NAME; ALTER TABLE sale ENABLE ROW LEVEL SECURITY;
		CREATE POLICY own ON sale USING (current_user <> 'NAME' OR town = 'Quito')`, "NAME", role))
	assert.Len(t, completed(s.Client, "takings in qui"), 2)
	assert.Equal(t, []any{"wages"}, completed(s.Client, "wag"))

	local := s.Key(object{"role": "analyst", "database_role": role})
	assert.Equal(t, []any{"takings in Quito"}, completed(local, "takings in qui"))
	assert.Empty(t, completed(local, "wag"))
	local.Run(object{"question": "takings"}).HasRows(`[[30]]`)
	refusal := local.Run(object{"question": "takings in quimper"}).Failed("MODEL_ERROR").Error.Message
	assert.Equal(t, local.Run(object{"question": "takings in atlantis"}).Error.Message, refusal)
	assert.Contains(t, refusal, "“Top 5 towns by takings”")
	assert.NotContains(t, refusal, "wages")

	s.Key(object{"role": "viewer"}).Get("/v1/sources/db/completions?text=t").Refused(403, "analyst")
	s.Get("/v1/sources/db/completions?text="+strings.Repeat("x", 501)).Refused(422, "text")
}
