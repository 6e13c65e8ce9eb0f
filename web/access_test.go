package web_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/store"
)

// leastRole states the rules apart from the document's x-role, so that a slip in either shows.
func leastRole(method, path string) string {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(path, prefix) })
	}
	switch {
	case under("/healthz", "/readyz", "/openapi.json", "/v1/sign-on", "/.well-known/"), path == "/v1/session" && method == post:
		return "anyone"
	case under("/v1/admin/", "/metrics"):
		return "operator"
	case under("/v1/members", "/v1/keys", "/v1/usage", "/v1/audit", "/v1/feedback", "/v1/connection-tests", "/v1/runs/{id}/promote"):
		return "admin"
	case path == "/v1/delivery-settings" && method != get:
		return "admin"
	case under("/v1/schedules", "/v1/timetable", "/v1/delivery-settings"):
		return "analyst"
	case strings.HasSuffix(path, "/dependents"), strings.HasSuffix(path, "/completions"), path == "/v1/sources/{name}" && method != get:
		return "analyst"
	case method == get, path == "/v1/runs/{id}", under("/v1/session", "/v1/analyses/{name}/runs", "/v1/sources/{name}/metrics", "/v1/sources/{name}/explanations"):
		return "viewer"
	case under("/v1/sources") && !under("/v1/sources/{name}/refresh", "/v1/sources/{name}/files"):
		return "admin"
	}
	return "analyst"
}

type route struct {
	method, template string
	operation        *openapi3.Operation
}

func routes(client apitest.Client) (all []route) {
	paths := client.Document().Paths.Map()
	for _, template := range slices.Sorted(maps.Keys(paths)) {
		for method, operation := range paths[template].Operations() {
			all = append(all, route{method, template, operation})
		}
	}
	return all
}

func TestTheDocumentIsValidAndItsDefaultsAreTheServers(t *testing.T) {
	s := newServer(t)
	require.NoError(t, s.Document().Validate(t.Context()))
	defaults := s.Get("/v1/admin/plans/default").Object()
	for name, property := range s.Document().Components.Schemas["ServicePlan"].Value.Properties {
		if name != "name" {
			assert.Equal(t, property.Value.Default, defaults[name], name)
		}
	}
}

func TestEveryRouteAsEachRole(t *testing.T) {
	s := newServer(t)
	roles := []string{"anyone", "viewer", "analyst", "admin", "operator"}
	clients := map[string]apitest.Client{"anyone": s.browser(), "operator": s.Client}
	for _, role := range roles[1:4] {
		clients[role] = s.Key(object{"role": role})
	}
	for _, r := range routes(s.Client) {
		path := strings.NewReplacer("{name}/files", "upload-name/files", "{", "", "}", "").Replace(r.template)
		for rank, role := range roles {
			status, call := clients[role].With("X-Requested-With", "quern").Do(r.method, path, "{}").Status, fmt.Sprint(r.method, " ", path, " as ", role)
			switch {
			case rank >= slices.Index(roles, leastRole(r.method, r.template)):
				assert.NotContains(t, []int{401, 403, 405, 500}, status, call)
			case role == "anyone":
				assert.Equal(t, 401, status, call)
			default:
				assert.Equal(t, 403, status, call)
			}
		}
	}
}

func TestEveryRouteAsASecondTenant(t *testing.T) {
	s := newServer(t)
	s.AddSource("canary", pgtest.Database(t, ""))
	conversation, in := s.Conversation()
	in["title"] = "canary"
	run := s.Run(plan(in, sql("canary", "SELECT 'canary'"))).Succeeded()
	s.Do(patch, "/v1/conversations/"+conversation, object{"shared": true}).OK()
	s.Do(put, "/v1/runs/"+run.ID+"/feedback", object{"rating": "up"}).OK()
	s.Do(put, "/v1/analyses/canary", object{"run": run.ID}).OK()
	s.Do(put, "/v1/reports/canary", object{"items": []object{{"analysis": "canary"}}}).OK()
	putSchedule(s.Client, "canary", apitest.NewHook(t).To()).OK()
	s.Do(patch, "/v1/delivery-settings", object{"mail_domains": []string{"canary"}}).OK()
	s.Do(put, "/v1/skills/canary", object{"description": "canary", "files": object{"SKILL.md": "canary"}}).OK()
	ids := map[string]string{
		"conversations": conversation, "runs": run.ID, "feedback": run.ID,
		"files":   s.Do(put, "/v1/conversations/"+conversation+"/files/canary", "canary").Text("id"),
		"members": s.Do(post, "/v1/members", object{"email": "canary@example.com", "password": password, "role": "admin"}).Text("id"),
		"keys":    s.Do(post, "/v1/keys", object{"name": "canary", "role": "admin"}).Text("id"),
	}
	_, other := s.Tenant(nil)
	body := object{"run": run.ID, "rating": "down", "description": "mine", "title": "mine", "private": true, "corrections": object{},
		"code": "1", "handled": true, "scope": "saved", "paused": true}
	for _, r := range routes(s.Client) {
		if role := leastRole(r.method, r.template); role == "anyone" || role == "operator" {
			continue
		}
		path := strings.Replace(r.template, "{id}", cmp.Or(ids[strings.Split(r.template, "/")[2]], "canary"), 1)
		for strings.Contains(path, "{") {
			path = path[:strings.Index(path, "{")] + "canary" + path[strings.Index(path, "}")+1:]
		}
		takesUpload := r.operation.RequestBody != nil && r.operation.RequestBody.Value.Content["multipart/form-data"] != nil
		var sent any = body
		if strings.HasSuffix(path, "/knowledge") || strings.HasSuffix(path, "/definition-previews") {
			sent = object{}
		}
		if strings.HasSuffix(path, "/metrics") {
			sent = object{"metrics": []string{"canary"}}
		}
		if strings.HasSuffix(path, "/explanations") {
			sent = object{"query": object{"metrics": []string{"canary"}, "during": "2024"}}
		}
		switch {
		case r.method == put && r.template == "/v1/reports/{name}": // It makes one of the caller's own.
			other.Do(put, path, object{"items": []object{{"analysis": "canary"}}}).Refused(422, "no saved analysis")
		case r.method == put && r.template == "/v1/schedules/{name}":
			putSchedule(other, "canary", mailTo("canary@example.com")).Refused(422, "no saved analysis")
		case path != r.template && !takesUpload: // An upload makes a source of the caller's own.
			assert.Equal(t, 404, other.Do(r.method, path, sent).Status, "%s %s", r.method, r.template)
		case r.method == get:
			assert.NotContains(t, string(other.Get(path).OK().Body), "canary", path)
		}
	}
	other.Do(post, "/v1/runs", plan(in, python("a", "1"))).Refused(404, "conversation")
	other.Do(post, "/v1/runs", plan(nil, object{"kind": "sql", "code": "SELECT 1", "source": "canary"})).Refused(404, "source")
	s.Get("/v1/analyses/canary/result").OK()
}

func TestAMembersConversationIsPrivateUntilShared(t *testing.T) {
	s := newServer(t)
	ana, ben := s.member("Ana@example.com", "analyst"), s.member("ben@example.com", "admin")
	id, in := ana.Conversation()
	conversation, run := "/v1/conversations/"+id, "/v1/runs/"+ana.Run(plan(in, python("a", "1"))).ID
	reads := []string{conversation, conversation + "/runs", conversation + "/files", run, run + "/events", run + "/steps/a/result"}
	for _, path := range reads {
		assert.Equal(t, 404, ben.Get(path).Status, path)
		assert.Equal(t, 404, s.Get(path).Status, path)
	}
	assert.Empty(t, ben.Get("/v1/conversations").Items())

	ana.Do(patch, conversation, object{"shared": true}).OK()
	for _, path := range reads {
		ben.Get(path).OK()
	}
	ben.Do(post, "/v1/runs", plan(in, python("b", "1"))).Refused(403, "owner")
	ben.Do(post, run+"/cancel", nil).Refused(403, "owner")
	ben.Do(del, conversation, nil).Refused(403, "owner")
}

func TestCookiesNeedQuernsOwnPage(t *testing.T) {
	s := newServer(t, func(options *setup) {
		options.web.CORSOrigins = []string{"https://bi.example.com"}
	})
	ana := s.member("ana@example.com", "analyst")
	cookie := s.browser().Do(post, "/v1/session", object{"key": operatorKey}).Header.Get("Set-Cookie")
	assert.Contains(t, cookie, "HttpOnly")
	assert.Contains(t, cookie, "SameSite=Strict")
	ana.With("X-Requested-With", "").Do(post, "/v1/conversations", nil).Refused(403, "X-Requested-With")
	ana.With("Sec-Fetch-Site", "same-site").Get("/v1/sources").Refused(403, "own page")
	s.browser().With("X-Requested-With", "").Do(post, "/v1/session", object{"key": operatorKey}).Refused(403, "own page")

	preflight := s.browser().With("Access-Control-Request-Method", post)
	allowed := preflight.With("Origin", "https://bi.example.com").Do("OPTIONS", "/v1/runs", nil).Header
	assert.Equal(t, "https://bi.example.com", allowed.Get("Access-Control-Allow-Origin"))
	assert.Empty(t, allowed.Get("Access-Control-Allow-Credentials"))
	assert.Empty(t, preflight.With("Origin", "https://other.example.com").Do("OPTIONS", "/v1/runs", nil).Header.Get("Access-Control-Allow-Origin"))
}

func TestSignInEndsWithItsGrounds(t *testing.T) {
	s := newServer(t)
	made := s.Do(post, "/v1/keys", object{"role": "viewer"})
	byKey, inBrowser := apitest.New(t, s.BaseURL, made.Text("key")), s.signIn(object{"key": made.Text("key")})
	assert.NotContains(t, string(s.Get("/v1/keys").Body), made.Text("key"))
	s.Do(del, "/v1/keys/"+made.Text("id"), nil).OK()
	byKey.Get("/v1/session").Refused(401, "revoked")
	inBrowser.Get("/v1/session").Refused(401, "Sign in again")

	laptop := s.member("ana@example.com", "viewer")
	phone := s.signIn(object{"email": "ANA@example.com", "password": password})
	laptop.Do(put, "/v1/session/password", object{"current": "guess", "password": "a newer password"}).Refused(422, "current password")
	laptop.Do(put, "/v1/session/password", object{"current": password, "password": "a newer password"}).OK()
	phone.Get("/v1/session").Refused(401, "Sign in again")

	operator, err := s.store.OperatorCaller(t.Context())
	require.NoError(t, err)
	link, err := s.store.StartSession(t.Context(), operator, store.Link, time.Hour)
	require.NoError(t, err)
	s.browser().With("Cookie", "quern_session="+link).Get("/v1/session").Refused(401, "")
	linked := s.signIn(object{"token": link})
	assert.Equal(t, true, linked.Get("/v1/session").Object()["operator"])
	linked.Do(del, "/v1/session", nil).OK()
	linked.Get("/v1/session").Refused(401, "")
}

func TestGuessingAPasswordIsRateLimitedAndAudited(t *testing.T) {
	s := newServer(t)
	s.member("ana@example.com", "viewer")
	for range 10 {
		s.browser().Do(post, "/v1/session", object{"email": "ana@example.com", "password": "guess"}).Refused(401, "wrong")
	}
	refused := s.browser().Do(post, "/v1/session", object{"email": "ana@example.com", "password": password})
	refused.Refused(429, "resets in 5 minutes")
	assert.NotEmpty(t, refused.Header.Get("Retry-After"))
	log := s.Get("/v1/audit")
	assert.Equal(t, []any{"signInRefused", "signIn", "createMember"}, field(log.Items(), "action")[9:])
	assert.NotContains(t, string(log.Body), password)
}
