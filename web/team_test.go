package web_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
)

func TestWhoSeesWhat(t *testing.T) {
	s := newServer(t)

	s.tenant("a narrowed key sees what was saved or shared, and its own runs", nil, func(t *testing.T, admin apitest.Client) {
		id, in := admin.Conversation()
		run := admin.Run(plan(in, python("one", "1"))).Succeeded()
		admin.Do(put, "/v1/analyses/one", object{"run": run.ID}).OK()
		made := admin.Do(post, "/v1/keys", object{"role": "viewer"})
		key, path := apitest.New(t, s.BaseURL, made.Text("key")), "/v1/runs/"+run.ID
		browser := s.signIn(object{"key": made.Text("key")})
		key.Get(path).OK()

		assert.Equal(t, "saved", admin.Do(patch, "/v1/keys/"+made.Text("id"), object{"scope": "saved"}).Text("scope"))
		admin.Do(patch, "/v1/keys/"+made.Text("id"), object{"scope": ""}).Refused(422, "scope")
		for _, hidden := range []string{path, path + "/events", path + "/steps/one/result", "/v1/conversations/" + id} {
			assert.Equal(t, 404, key.Get(hidden).Status, hidden)
			assert.Equal(t, 404, browser.Get(hidden).Status, hidden)
		}
		own := rerun(key, "one", nil).Run().HasRows(`[[1]]`)
		assert.Equal(t, []any{own.ID}, field(key.Get("/v1/runs").Items(), "id"))
		admin.Key(object{"role": "viewer", "scope": "saved"}).Get("/v1/runs/"+own.ID).Refused(404, "run")
		admin.Do(patch, "/v1/conversations/"+id, object{"shared": true}).OK()
		key.Get(path + "/steps/one/result").OK()
	})

	s.tenant("a viewer sees none of an upload's values", nil, func(t *testing.T, admin apitest.Client) {
		upload := shopFiles + "/" + sendFiles(admin, shopFiles, "pay.csv", "Zebulon's report;\nwho;pay\nZebulon;5\nYara;6\n").Text("id")
		assert.Contains(t, string(admin.Key(object{"role": "analyst"}).Get(upload).Body), "Zebulon")
		viewer := admin.Key(object{"role": "viewer"})
		for _, path := range []string{upload, shopFiles, "/v1/sources/upload-shop/catalog"} {
			body := string(viewer.Get(path).OK().Body)
			assert.Contains(t, body, `"who"`, path)
			assert.NotContains(t, body, "Zebulon", path)
		}
	})

	s.tenant("the operator's changes are in the tenant's own log, by name", nil, func(t *testing.T, admin apitest.Client) {
		tenant := "/v1/admin/tenants/" + tenantOf(admin)
		id := s.Do(post, tenant+"/members", object{"email": "cem@example.com", "password": password, "role": "viewer"}).Text("id")
		s.Do(patch, tenant+"/members/"+id, object{"role": "analyst"}).OK()
		admin.Do(del, "/v1/members/"+id, nil).OK()
		admin.Do(del, "/v1/keys/"+admin.Do(post, "/v1/keys", object{"name": "Power BI", "role": "viewer"}).Text("id"), nil).OK()

		log := admin.Get("/v1/audit").Items()
		require.Equal(t, []any{"revokeKey", "createKey", "deleteMember", "updateTenantMember", "createTenantMember", "createTenantKey", "putTenant"},
			field(log, "action"))
		assert.Contains(t, log[0]["detail"], "Power BI")
		assert.Equal(t, "cem@example.com", log[2]["detail"])
		assert.Subset(t, log[3], object{"actor": "operator", "detail": "cem@example.com as analyst"})
		assert.NotContains(t, string(s.Get("/v1/audit").Body), "/v1/admin/tenants/")
		assert.Contains(t, string(s.Get("/v1/admin/audit").Body), "cem@example.com")
	})

	s.tenant("a deleted conversation leaves its figures, and none of its content", object{"max_rows": 1}, func(t *testing.T, admin apitest.Client) {
		id, in := admin.Conversation()
		admin.Do(put, "/v1/conversations/"+id+"/files/erased.txt", "erased").OK()
		admin.Run(plan(in, python("erased", "print('erased'); open('out.txt', 'w').write('erased'); result = 'erased'"))).Succeeded()
		admin.Run(plan(in, python("failed", "raise ValueError('erased')"))).Failed("CODE_ERROR")
		admin.Run(plan(in, python("cut", "['erased', 'erased']")))
		s.model.Script(`{"erased`, object{"answer": "It is erased."})
		admin.With("Idempotency-Key", "erased").Run(object{"question": "Is it erased?", "conversation": id}).Succeeded()
		s.model.Script(object{"answer": "Yes."})
		rated := admin.Run(object{"question": "Is it rated?", "conversation": id}).Succeeded()
		admin.Do(put, "/v1/runs/"+rated.ID+"/feedback", object{"rating": "down", "comment": "No."}).OK()

		figures := func() []any {
			pressure := s.Get("/v1/admin/plans/" + tenantOf(admin) + "/pressure").Items()
			// These two measure what is held now.
			pressure = slices.DeleteFunc(pressure, func(on object) bool { return on["limit"] == "disk_mb" || on["limit"] == "stored_mb" })
			return []any{admin.Get("/v1/usage").Object()["failures"], admin.Get("/v1/usage").Object()["tokens"], admin.Get("/v1/feedback").Items(), pressure}
		}
		before := figures()
		assert.Equal(t, object{"CODE_ERROR": 1.0}, before[0])
		admin.Do(del, "/v1/conversations/"+id, nil).OK()
		assert.Equal(t, before, figures())
		admin.Get("/v1/runs/"+rated.ID).Refused(404, "run")
		pgtest.Exec(t, s.storeURL, `DO $$ DECLARE name text; found boolean; BEGIN
			FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = 'public' LOOP
				EXECUTE format('SELECT EXISTS (SELECT FROM %I t WHERE t::text ~ %L)', name, 'erased|' || encode('erased', 'hex')) INTO found;
				ASSERT NOT found, name || ' still has content';
			END LOOP; END $$`)
	})

	s.tenant("an admin can withdraw what a removed member shared", nil, func(t *testing.T, admin apitest.Client) {
		ana, member := s.join(admin, "ana@example.com", "analyst")
		var paths [2]string
		for i := range paths {
			id, _ := ana.Conversation()
			paths[i] = "/v1/conversations/" + id
			ana.Do(patch, paths[i], object{"shared": true}).OK()
		}
		ana.Do(patch, paths[0], object{"title": " "}).Refused(422, "blank")
		admin.Do(patch, paths[0], object{"shared": false}).Refused(403, "owner")
		admin.Do(del, member, nil).OK()
		assert.Equal(t, []any{true, true}, field(admin.Get("/v1/conversations").Items(), "orphaned"))
		admin.Key(object{"role": "analyst"}).Do(del, paths[0], nil).Refused(403, "owner")
		admin.Do(patch, paths[0], object{"shared": false}).OK()
		admin.Do(del, paths[1], nil).OK()
		assert.Empty(t, admin.Get("/v1/conversations").Items())
	})
}

func TestManagingATeam(t *testing.T) {
	s := newServer(t, func(options *setup) { options.web.TrustedProxies = []string{"127.0.0.1", "10.0.0.0/8"} })

	s.tenant("its last admin stays, and the operator can make another", nil, func(t *testing.T, admin apitest.Client) {
		ana, self := s.join(admin, "ana@example.com", "admin")
		ana.Do(patch, self, object{"role": "analyst"}).Refused(409, "last admin")
		ana.Do(del, self, nil).Refused(409, "last admin")
		admin.Do(patch, self, object{"role": "viewer"}).OK()
		members := "/v1/admin/tenants/" + tenantOf(admin) + "/members"
		s.Do(patch, fmt.Sprint(members, "/", s.Get(members).Items()[0]["id"]), object{"role": "admin"}).OK()
		s.join(ana, "ben@example.com", "admin")
		ana.Do(patch, self, object{"role": "analyst"}).OK()
	})

	s.tenant("a tenant's name is typed in any case, and a new password lifts a lockout", nil, func(t *testing.T, admin apitest.Client) {
		_, member := s.join(admin, "ana@example.com", "viewer")
		tenant := tenantOf(admin)
		signIn := func(tenant, password string) apitest.Reply {
			return s.browser().Do(post, "/v1/session", object{"tenant": tenant, "email": "ana@example.com", "password": password})
		}
		assert.Equal(t, tenant, signIn(" "+strings.ToUpper(tenant), password).Text("tenant"))
		for range 10 {
			signIn(strings.ToUpper(tenant), "forgotten").Refused(401, "wrong")
		}
		signIn(tenant, password).Refused(429, "5 minutes")
		admin.Do(patch, member, object{"password": "a newer password"}).OK()
		signIn(tenant, "a newer password").OK()
	})

	s.tenant("the sign-in limit counts the address that the proxies saw", nil, func(t *testing.T, _ apitest.Client) {
		signIn := func(forwardedFor string) int {
			return s.browser().With("X-Forwarded-For", forwardedFor).Do(post, "/v1/session", object{"key": "wrong"}).Status
		}
		for i := range 60 {
			require.Equal(t, 401, signIn(fmt.Sprintf("198.51.100.%d, 203.0.113.7, 10.0.0.%d", i, i)))
		}
		assert.Equal(t, 429, signIn("198.51.100.200, 203.0.113.7:4711"))
		assert.Equal(t, 401, signIn("203.0.113.7, 203.0.113.8"))
	})

	s.tenant("hosts and database roles are checked when saved", nil, func(t *testing.T, admin apitest.Client) {
		tenant := "/v1/admin/tenants/" + tenantOf(admin)
		for _, host := range []string{"https://db.example.com", "db.example.com/shop", "10.0.0.256", "10.0.0.0/33", "db:port", "a b"} {
			refused := s.Do(put, tenant, object{"allowed_hosts": []string{host}})
			refused.Refused(422, host)
			assert.Contains(t, string(refused.Body), `"field":"allowed_hosts"`)
		}
		database(t, admin, "CREATE ROLE team_north")
		assert.Empty(t, warningCodes(admin.Do(post, "/v1/keys", object{"role": "viewer", "database_role": "team_north"})))
		assert.Equal(t, []string{"DATABASE_ROLE"}, warningCodes(admin.Do(post, "/v1/keys", object{"role": "viewer", "database_role": "team_nroth"})))
		_, member := s.join(admin, "ana@example.com", "viewer")
		assert.Equal(t, []string{"DATABASE_ROLE"}, warningCodes(admin.Do(patch, member, object{"database_role": "team_nroth"})))

		assert.Equal(t, true, admin.Get("/v1/session").Object()["can_connect"])
		s.Do(put, tenant, object{"allowed_hosts": []string{}}).OK()
		assert.Equal(t, false, admin.Get("/v1/session").Object()["can_connect"])
	})

	s.tenant("a changed connection keeps its password only for the same account", nil, func(t *testing.T, admin apitest.Client) {
		address, err := url.Parse(pgtest.Database(t, "CREATE ROLE keeper LOGIN"))
		require.NoError(t, err)
		address.User = url.UserPassword("keeper", "p@ss/word")
		admin.AddSource("db", address.String())
		shown := admin.Get("/v1/sources/db").Text("url")
		require.NotContains(t, shown, "word")

		admin.Do(post, "/v1/connection-tests", object{"url": shown, "source": "db"}).OK()
		admin.Do(patch, "/v1/sources/db", object{"url": strings.Replace(shown, "keeper", "postgres", 1), "keep_password": true}).Refused(422, "password again")
		admin.Do(patch, "/v1/sources/db", object{"url": shown + "&connect_timeout=9", "keep_password": true}).OK()
		tenant, err := s.store.Tenant(t.Context(), tenantOf(admin))
		require.NoError(t, err)
		source, err := s.store.Source(t.Context(), tenant.ID, "db")
		require.NoError(t, err)
		stored, err := s.store.SourceURL(source)
		require.NoError(t, err)
		assert.Equal(t, address.String()+"&connect_timeout=9", stored)
	})

	s.tenant("an uploader can hide and remove their source", nil, func(t *testing.T, admin apitest.Client) {
		ana, _ := s.join(admin, "ana@example.com", "analyst")
		other := admin.Key(object{"role": "analyst"})
		sendFiles(ana, shopFiles, "t.csv", "a\n1\n").OK()
		const source = "/v1/sources/upload-shop"
		assert.Equal(t, false, other.Get(source).Object()["can_change"])
		other.Do(del, source, nil).Refused(403, "your own uploads")
		assert.Subset(t, ana.Do(patch, source, object{"private": true}).Object(), object{"private": true, "can_change": true})
		ana.Do(patch, source, object{"private": false}).Refused(403, "admin")
		ana.Do(del, source, nil).OK()
	})

	s.tenant("usage files a limit's hit under that limit", object{"memory_mb": 256, "repair_budget": 0}, func(t *testing.T, admin apitest.Client) {
		s.model.Script(object{"steps": []object{python("large", "len(b'x' * 2**30)")}, "answer": "Done."})
		admin.Run(object{"question": "How large?"}).Failed("PLAN_FAILURE")
		assert.Equal(t, object{"MEMORY_LIMIT": 1.0}, admin.Get("/v1/usage").Object()["failures"])
	})
}
