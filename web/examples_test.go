package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/internal/local/pgtest"
)

func TestTheAPIPagesSampleBodiesWorkAsCopied(t *testing.T) {
	s := newServer(t)
	samples := map[string]any{}
	for _, r := range routes(s.Client) {
		if r.operation.RequestBody == nil || r.operation.RequestBody.Value.Content["application/json"] == nil {
			continue
		}
		call, body := r.method+" "+r.template, r.operation.RequestBody.Value.Content["application/json"]
		if samples[call] = body.Example; body.Example == nil {
			samples[call] = body.Schema.Value.Example
		}
		if assert.NotNil(t, samples[call], "%s has no sample body", call) {
			assert.NoError(t, body.Schema.Value.VisitJSON(samples[call]), call)
		}
	}

	// Those that name another host are only held to their schema.
	s.AddSource("demo", pgtest.Database(t, "CREATE TABLE orders AS SELECT 1"))
	assert.Equal(t, "It is 1.", s.Do(post, "/v1/runs?wait=120", samples["POST /v1/runs"]).Run().Answer)
	s.Do(put, "/v1/analyses/orders", samples["PUT /v1/analyses/{name}"]).OK()
	assert.Equal(t, "There are 1 orders.", s.Do(post, "/v1/analyses/orders/runs?wait=120", samples["POST /v1/analyses/{name}/runs"]).Run().Answer)
	s.Do(put, "/v1/sources/demo/knowledge", samples["PUT /v1/sources/{name}/knowledge"]).OK()
	s.Do(put, "/v1/skills/churn", samples["PUT /v1/skills/{name}"]).OK()
	s.Do(put, "/v1/admin/plans/large", samples["PUT /v1/admin/plans/{name}"]).OK()
	s.Do(put, "/v1/admin/tenants/north", samples["PUT /v1/admin/tenants/{name}"]).OK()
	s.Do(post, "/v1/keys", samples["POST /v1/keys"]).OK()

	member := samples["POST /v1/members"].(object)
	s.Do(post, "/v1/members", member).OK()
	ana := s.signIn(object{"email": member["email"], "password": member["password"]})
	ana.Do(put, "/v1/session/password", samples["PUT /v1/session/password"]).OK()
	s.browser().Do(post, "/v1/session", samples["POST /v1/session"]).OK()
}
