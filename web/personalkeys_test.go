package web_test

import (
	"testing"

	"github.com/jmoiron/sqlx"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
)

func TestAPersonalKeyActsAsItsMemberUntilEitherEnds(t *testing.T) {
	s := newServer(t)
	ana, ben := s.member("ana@example.com", "analyst"), s.member("ben@example.com", "analyst")
	newKey := func(name string) (holder apitest.Client, id, secret string) {
		made := ana.Do(post, "/v1/session/keys", object{"name": name, "expires_in_days": 7})
		return apitest.New(t, s.BaseURL, made.Text("key")), made.Text("id"), made.Text("key")
	}
	laptop, _, secret := newKey("laptop")
	run := agentOf(laptop).call("run_plan", worded("Hello.")).StructuredContent.Run
	ana.Get("/v1/runs/" + run).OK()
	ben.Get("/v1/runs/"+run).Refused(404, "run")
	entry := s.Get("/v1/audit").Items()[0]
	assert.Equal(t, "ana@example.com", entry["actor"])
	assert.Contains(t, entry["detail"], `personal key "laptop"`)

	laptop.Do(post, "/v1/session/keys", object{}).Refused(403, "cannot make another")
	s.browser().Do(post, "/v1/session", object{"key": secret}).Refused(403, "cannot sign in")
	s.Do(post, "/v1/session/keys", object{}).Refused(422, "member")
	assert.NotContains(t, string(ana.Get("/v1/session/keys").OK().Body), secret)
	assert.Empty(t, ben.Get("/v1/session/keys").Items())
	ben.Get("/v1/session/keys?everyone=true").Refused(403, "admin")
	assert.Equal(t, []any{"ana@example.com"}, field(s.Get("/v1/session/keys?everyone=true").Items(), "member"))

	_, otherTenant := s.Tenant(nil)
	for _, revoker := range []apitest.Client{ana, s.Client} {
		holder, id, _ := newKey("revoked")
		ben.Do(del, "/v1/session/keys/"+id, nil).Refused(404, "personal key")
		otherTenant.Do(del, "/v1/session/keys/"+id, nil).Refused(404, "personal key")
		revoker.Do(del, "/v1/session/keys/"+id, nil).OK()
		holder.Do(post, "/mcp", object{}).Refused(401, "revoked")
	}

	old, id, _ := newKey("old")
	db, err := sqlx.Open("postgres", s.storeURL)
	require.NoError(t, err)
	defer func() { _ = db.Close() }()
	db.MustExec(`UPDATE personal_keys SET expires_at = expires_at - interval '169 hours' WHERE id = $1`, id)
	old.Get("/v1/session").Refused(401, "expired")

	member := "/v1/members/" + s.Get("/v1/members").Items()[0]["id"].(string)
	s.Do(patch, member, object{"role": "viewer"}).OK()
	agentOf(laptop).fails("run_plan", worded("Hello."), "yours is viewer")
	s.Do(del, member, nil).OK()
	laptop.Get("/v1/session").Refused(401, "revoked")
}
