package web_test

import (
	"net"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/local/pgtest"
	"quern/internal/store"
)

func TestASourceIsTriedAndItsPasswordKept(t *testing.T) {
	s := newServer(t)
	address, err := url.Parse(pgtest.Database(t, sales))
	require.NoError(t, err)
	address.User = url.UserPassword(address.User.Username(), "hunter2")
	added := s.Do(post, "/v1/sources", object{"name": "shop", "url": address.String()})
	assert.NotEmpty(t, added.Object()["warnings"], "a superuser can write")
	assert.NotContains(t, string(added.Body)+string(s.Get("/v1/sources").Body)+string(s.Get("/v1/audit").Body), "hunter2")
	pgtest.Exec(t, s.storeURL, `DO $$ BEGIN ASSERT (SELECT position('hunter2' IN sealed_url) FROM sources) = 0; END $$`)
	s.Do(post, "/v1/sources", object{"name": "shop", "url": address.String()}).Refused(409, "already")
	s.Do(post, "/v1/sources", object{"name": "a/b", "url": address.String()}).Refused(422, "cannot name a source")

	assert.Len(t, s.Get("/v1/sources/shop/catalog").Object()["tables"], 1)
	pgtest.Exec(t, address.String(), `CREATE TABLE later (id int)`)
	assert.Len(t, s.Do(post, "/v1/sources/shop/refresh", nil).Object()["tables"], 2)

	rekeyed, err := store.Open(t.Context(), s.storeURL, "another key")
	require.NoError(t, err)
	defer func() { _ = rekeyed.Close() }()
	operator, err := rekeyed.OperatorCaller(t.Context())
	require.NoError(t, err)
	source, err := rekeyed.Source(t.Context(), operator.TenantID, "shop")
	require.NoError(t, err)
	_, err = rekeyed.SourceURL(source)
	assert.ErrorContains(t, err, "QUERN_SECRET_KEY")
}

func TestAConnectionThatFailsNamesItsCause(t *testing.T) {
	s := newServer(t)
	closed, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, closed.Close())
	for address, cause := range map[string]string{
		"postgres://u@" + closed.Addr().String() + "/db":         "refused",
		pgtest.Server(t).URL("missing"):                          "missing",
		"ftp://127.0.0.1/db":                                     "postgres",
		s.storeURL:                                               "own store",
		strings.Replace(s.storeURL, "127.0.0.1", "localhost", 1): "own store",
	} {
		s.Do(post, "/v1/sources", object{"name": "db", "url": address}).Refused(422, cause)
	}
	assert.Empty(t, s.Get("/v1/sources").Items())
}

func TestTheOperatorDecidesWhichHostsATenantReaches(t *testing.T) {
	s := newServer(t)
	tenant, admin := s.Tenant(nil)
	address, err := url.Parse(pgtest.Database(t, ""))
	require.NoError(t, err)
	allow := func(rules ...string) {
		s.Do(put, "/v1/admin/tenants/"+tenant, object{"allowed_hosts": append([]string{}, rules...)}).OK()
	}
	for rule, status := range map[string]int{
		"*": 200, "127.0.0.0/8": 200, address.Host: 200, "*:" + address.Port(): 200,
		"127.0.0.1:1": 403, "10.0.0.0/8": 403, "*.example.com": 403, "localhost": 403,
	} {
		allow(rule)
		assert.Equal(t, status, admin.Do(post, "/v1/connection-tests", object{"url": address.String()}).Status, rule)
	}
	s.Do(put, "/v1/admin/tenants/"+tenant, object{"allowed_hosts": []string{"http://db"}}).Refused(422, "allowed_hosts")

	allow("127.0.0.1")
	admin.Do(post, "/v1/sources", object{"name": "store", "url": s.storeURL}).Refused(422, "own store")
	admin.AddSource("db", address.String())
	admin.Run(plan(nil, sql("df", "SELECT 1"))).Succeeded()
	allow()
	admin.Run(plan(nil, sql("df", "SELECT 1"))).Failed("SOURCE_UNAVAILABLE")
}

func TestADatabaseRoleBindsThePromptAndTheQuery(t *testing.T) {
	s := newServer(t)
	owner := pgtest.Database(t, `
		CREATE ROLE web_north; CREATE ROLE web_gateway LOGIN IN ROLE web_north;
		CREATE TABLE deals AS SELECT * FROM (VALUES ('north', 3), ('southwark', 5)) t (region, amount);
		CREATE TABLE salaries AS SELECT 1 AS pay;
		GRANT SELECT ON deals TO web_north; GRANT SELECT ON deals, salaries TO web_gateway;
		ALTER TABLE deals ENABLE ROW LEVEL SECURITY;
		CREATE POLICY by_region ON deals USING (current_user = 'web_gateway' OR region = 'north')`)
	s.AddSource("db", pgtest.As(owner, "web_gateway"))
	north := s.Key(object{"role": "analyst", "database_role": "web_north"})
	s.model.Script(object{"steps": []object{sql("df", "SELECT sum(amount) AS total FROM deals")}, "answer": "{{df.total}}"})

	whole := s.Run(object{"question": "Total?"}).HasRows(`[[8]]`)
	north.Run(object{"question": "Total?"}).HasRows(`[[3]]`)
	for _, hidden := range []string{"salaries", "southwark"} {
		assert.Contains(t, s.model.Prompts()[0], hidden)
		assert.NotContains(t, s.model.Prompts()[1], hidden)
	}
	north.Get("/v1/runs/"+whole.ID).Refused(404, "run")
	s.Do(put, "/v1/analyses/total", object{"run": whole.ID}).OK()
	assert.Equal(t, []any{[]any{3.0}}, north.Get("/v1/analyses/total/result").Object()["rows"])
}

func TestKnowledgeFeedbackAndPrivacy(t *testing.T) {
	s := newServer(t)
	database(t, s.Client, `CREATE TABLE clients AS SELECT 'Zephyr Bakeries' AS label`)
	const knowledge = "/v1/sources/db/knowledge"
	asYAML := s.With("Content-Type", "application/yaml")
	asYAML.Do(put, knowledge, "glosary: []").Refused(422, "glosary")
	asYAML.Do(put, knowledge, "glossary: [{term: patron, meaning: a client who came back}]").OK()
	assert.Contains(t, string(s.Get(knowledge+"?format=yaml").Body), "term: patron")

	ana := s.member("ana@example.com", "analyst")
	assert.NotContains(t, string(s.Key(object{"role": "viewer"}).Get("/v1/sources/db/catalog").OK().Body), "Zephyr")
	assert.Contains(t, string(ana.Get("/v1/sources/db/catalog").Body), "Zephyr")
	s.model.Script(object{"steps": []object{sql("df", "SELECT label FROM clients")}}, object{"answer": "It is {{df.label}}."})
	run := ana.Run(object{"question": "Who is the best patron?"}).Succeeded()
	assert.False(t, run.Verified)
	assert.Contains(t, s.model.Prompts()[0], "a client who came back")
	s.Do(post, "/v1/runs/"+run.ID+"/promote", nil).Refused(404, "run")
	ana.Do(put, "/v1/runs/"+run.ID+"/feedback", object{"rating": "up"}).OK()
	assert.Equal(t, []any{run.ID}, field(s.Get("/v1/feedback").Items(), "run"))
	assert.Len(t, s.Do(post, "/v1/runs/"+run.ID+"/promote", nil).Object()["verified"], 1)

	s.Do(patch, "/v1/sources/db", object{"private": true}).OK()
	s.model.Script(object{"steps": []object{sql("df", "SELECT label FROM clients")}}, object{"answer": "It is {{df.label}}."})
	again := ana.Run(object{"question": "Who is the best patron?", "use_model": true})
	assert.True(t, again.Verified)
	assert.Equal(t, "It is Zephyr Bakeries.", again.Answer)
	assert.NotContains(t, strings.Join(s.model.Prompts(), ""), "Zephyr")
}
