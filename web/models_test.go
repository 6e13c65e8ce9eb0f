package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/modeltest"
)

const modelPath = "/v1/admin/models/second"

func TestAServicePlanNamesItsModel(t *testing.T) {
	s, second := newServer(t), modeltest.New(t)
	s.model.Script(object{"answer": "First."})
	second.Script(object{"answer": "Second."})
	s.Do(put, "/v1/admin/plans/other", object{"model": "second"}).Refused(422, `no model "second"`)
	s.Do(put, modelPath, object{"base_url": second.URL, "model": "large", "input_price": 2, "output_price": 10}).OK()
	plan, tenant := s.Tenant(object{"model": "second"})

	assert.Equal(t, "Second.", tenant.Run(object{"question": "Who?"}).Succeeded().Answer)
	assert.Equal(t, "First.", s.Run(object{"question": "Who?"}).Succeeded().Answer)
	assert.InDelta(t, (100*2+20*10)/1e6, tenant.Get("/v1/usage").Object()["cost"], 1e-12)
	assert.Zero(t, s.Get("/v1/usage").Object()["cost"])

	s.Do(put, modelPath, object{"base_url": second.URL, "model": "tiny", "small": true, "reply_tokens": 700}).OK()
	tenant.Run(object{"question": "Who?"}).Succeeded()
	assert.Contains(t, string(second.Bodies()[1]), `"model":"tiny"`)
	assert.Contains(t, string(second.Bodies()[1]), `"max_tokens":700`)
	assert.Less(t, len(second.Bodies()[1]), len(second.Bodies()[0]), "a small model is offered less")
	assert.InDelta(t, 0.0004, tenant.Get("/v1/usage").Object()["cost"], 1e-12, "a new price does not change the past")

	second.Script(modeltest.Failure{Status: 200, Body: `{"choices": [{"message": {"refusal": "No."}}], "usage": {"prompt_tokens": 60}}`})
	tenant.Run(object{"question": "Who?"}).Failed("MODEL_ERROR")
	assert.EqualValues(t, 300, tenant.Get("/v1/usage").Object()["tokens"], "a refusal is paid for")

	s.Do("DELETE", modelPath, nil).Refused(409, plan)
	s.Do(put, "/v1/admin/plans/"+plan, object{}).OK()
	s.Do("DELETE", modelPath, nil).OK()
	assert.Equal(t, "First.", tenant.Run(object{"question": "Who?"}).Succeeded().Answer)
}

func TestAModelsKeyIsKeptAndNeverShown(t *testing.T) {
	s, second, elsewhere := newServer(t), modeltest.New(t), modeltest.New(t)
	storedKey := func() string {
		model, err := s.store.Model(t.Context(), "second")
		require.NoError(t, err)
		key, err := s.store.ModelKey(model)
		require.NoError(t, err)
		return key
	}
	first := s.Do(put, modelPath, object{"base_url": second.URL, "model": "m", "api_key": " the-canary\n"}).OK()
	s.Do(put, modelPath, s.Get(modelPath).Object()).OK()
	assert.Equal(t, "the-canary", storedKey())
	s.With("If-Match", first.Header.Get("ETag")).Do(put, modelPath, first.Object()).Refused(412, "has been changed")

	moved := object{"name": "second", "base_url": elsewhere.URL, "model": "m"}
	s.Do(put, modelPath, moved).Refused(422, "Enter the key")
	s.Do(post, "/v1/admin/model-tests", moved).Refused(422, "Enter the key")
	s.Do(post, "/v1/admin/model-lists", moved).Refused(422, "Enter the key")
	assert.Empty(t, elsewhere.Bodies())

	second.Script(modeltest.Failure{Status: 403, Body: "the-canary may not"})
	echoed := s.Do(post, "/v1/admin/model-tests", s.Get(modelPath).Object())
	echoed.Refused(422, "[hidden] may not")
	for _, shown := range [][]byte{first.Body, echoed.Body, s.Get("/v1/admin/models").Body, s.Get("/v1/admin/audit").Body} {
		assert.NotContains(t, string(shown), "canary")
	}

	moved["api_key"] = ""
	assert.Equal(t, false, s.Do(put, modelPath, moved).Object()["has_key"])
	assert.Empty(t, storedKey())

	for cause, bad := range map[string]object{
		"must be a URL":    {"base_url": "localhost:11434", "model": "m"},
		"no password":      {"base_url": "http://me:canary@127.0.0.1/v1", "model": "m"},
		"no parameter":     {"base_url": second.URL + "?key=canary", "model": "m"},
		"model's name":     {"base_url": second.URL},
		"Copy it again":    {"base_url": second.URL, "model": "m", "api_key": "a\ncanary"},
		"half the context": {"base_url": second.URL, "model": "m", "context_tokens": 8192, "reply_tokens": 8000},
	} {
		reply := s.Do(put, modelPath, bad)
		reply.Refused(422, cause)
		assert.NotContains(t, string(reply.Body), "canary")
	}
}

func TestAModelIsTestedWithARealQuestionsRequest(t *testing.T) {
	s := newServer(t)
	draft := object{"base_url": s.model.URL, "model": "m"}
	assert.Equal(t, []any{modeltest.Name}, field(s.Do(post, "/v1/admin/model-lists", draft).Items(), "name"))

	s.model.Script(object{"answer": "Much."})
	s.Do(post, "/v1/admin/model-tests", draft).OK()
	s.Do(post, "/v1/admin/default-model/tests", nil).OK()
	s.Run(object{"question": "Who?"}).Succeeded()
	require.Len(t, s.model.Bodies(), 3)
	for _, body := range s.model.Bodies() {
		for _, part := range []string{`"max_tokens":8192`, `"json_schema"`, `"stream":true`, `"role":"system"`} {
			assert.Contains(t, string(body), part)
		}
	}

	s.model.Script("OK")
	s.Do(post, "/v1/admin/model-tests", draft).Refused(422, "not with a plan")
	s.model.Script(401)
	s.Do(post, "/v1/admin/model-tests", draft).Refused(422, `the key of model "m"`)
	assert.Empty(t, s.Get("/v1/admin/models").Items())
}
