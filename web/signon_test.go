package web_test

import (
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/oauth2-proxy/mockoidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/signon"
)

const quernURL = "https://quern.example.com"

// person is a user of the mock provider. forged overrides what their ID token says.
type person struct {
	*mockoidc.MockUser
	forged func(*mockoidc.IDTokenClaims)
}

func (p person) Claims(scopes []string, claims *mockoidc.IDTokenClaims) (jwt.Claims, error) {
	if p.forged != nil {
		p.forged(claims)
	}
	return p.MockUser.Claims(scopes, claims)
}

func employee(name string, groups ...string) person {
	return person{MockUser: &mockoidc.MockUser{Subject: "id-" + name, Email: name + "@example.com", EmailVerified: true, Groups: groups}}
}

// company is a server with a provider, which answers 503 while it is down.
type company struct {
	*server
	provider *mockoidc.MockOIDC
	down     atomic.Bool
}

func newCompany(t *testing.T) *company {
	provider, err := mockoidc.NewServer(nil)
	require.NoError(t, err)
	c := &company{provider: provider}
	require.NoError(t, provider.AddMiddleware(func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if c.down.Load() {
				http.Error(w, "closed for repairs", http.StatusServiceUnavailable)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}))
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, provider.Start(listener, nil))
	t.Cleanup(func() { _ = provider.Server.Close() })
	c.server = newServer(t, c.register)
	return c
}

func (c *company) register(options *setup) {
	options.service.Provider = signon.New(signon.Settings{
		Issuer: c.provider.Issuer(), ClientID: c.provider.ClientID, ClientSecret: c.provider.ClientSecret, PublicURL: quernURL,
	})
}

func rule(group, tenant, role string) object {
	return object{"group": group, "tenant": tenant, "role": role}
}

func (c *company) setRules(rules ...object) apitest.Reply {
	return c.Do(put, "/v1/admin/sign-on", object{"passwords": true, "rules": append([]object{}, rules...)})
}

func (c *company) withCookieOf(reply apitest.Reply) apitest.Client {
	c.T.Helper()
	cookie, err := http.ParseSetCookie(reply.OK().Header.Get("Set-Cookie"))
	require.NoError(c.T, err)
	return c.browser().With("Cookie", cookie.Name+"="+cookie.Value)
}

// visit takes a new browser to the provider, and returns it with what it brings back.
func (c *company) visit(who person) (browser apitest.Client, brought object) {
	c.T.Helper()
	begun := c.browser().Do(post, "/v1/sign-on", nil).OK()
	require.Contains(c.T, begun.Text("url"), "code_challenge_method=S256")
	c.provider.QueueUser(who)
	request, err := http.NewRequest(get, begun.Text("url"), nil)
	require.NoError(c.T, err)
	response, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(c.T, err)
	require.NoError(c.T, response.Body.Close())
	back, err := url.Parse(response.Header.Get("Location"))
	require.NoError(c.T, err)
	require.Equal(c.T, "/login/callback", back.Path)
	return c.withCookieOf(begun), object{"code": back.Query().Get("code"), "state": back.Query().Get("state")}
}

func (c *company) trySignOn(who person) apitest.Reply {
	c.T.Helper()
	browser, brought := c.visit(who)
	return browser.Do(post, "/v1/sign-on/session", brought)
}

func (c *company) signOn(who person) apitest.Client {
	c.T.Helper()
	return c.withCookieOf(c.trySignOn(who))
}

func placeOf(client apitest.Client) string {
	session := client.Get("/v1/session").OK()
	return fmt.Sprint(session.Text("name"), " ", session.Text("role"), " ", session.Text("tenant"))
}

func TestSignOnFinishesOnceInItsOwnBrowserOnAnyReplica(t *testing.T) {
	c := newCompany(t)
	c.setRules(rule("staff", "default", "analyst")).OK()
	replica := newServer(t, c.register, func(options *setup) { options.service.Store = c.store })
	ana := employee("ana", "staff")

	browser, brought := c.visit(ana)
	other, othersOwn := c.visit(ana)
	other.Do(post, "/v1/sign-on/session", brought).Refused(401, "another browser")
	c.browser().Do(post, "/v1/sign-on/session", brought).Refused(401, "another browser")
	browser.With("X-Requested-With", "").Do(post, "/v1/sign-on/session", brought).Refused(403, "own page")
	finished := replica.browser().With("Cookie", browser.Header.Get("Cookie")).Do(post, "/v1/sign-on/session", brought)
	assert.Equal(t, "ana@example.com analyst default", placeOf(c.withCookieOf(finished)))

	browser.Do(post, "/v1/sign-on/session", brought).Refused(401, "has been used")
	other.Do(post, "/v1/sign-on/session", object{"code": brought["code"], "state": othersOwn["state"]}).Refused(401, "refused this sign-in's code")
	_, unspent := c.visit(ana)
	thief, thiefsOwn := c.visit(ana)
	thief.Do(post, "/v1/sign-on/session", object{"code": unspent["code"], "state": thiefsOwn["state"]}).Refused(401, "refused this sign-in's code")

	for detail, forged := range map[string]func(*mockoidc.IDTokenClaims){
		"another audience": func(claims *mockoidc.IDTokenClaims) { claims.Audience = []string{"payroll"} },
		"nonce":            func(claims *mockoidc.IDTokenClaims) { claims.Nonce = "" },
		"not a valid one":  func(claims *mockoidc.IDTokenClaims) { claims.Issuer = "https://other.example.com" },
		"expired": func(claims *mockoidc.IDTokenClaims) {
			claims.ExpiresAt = jwt.NewNumericDate(time.Now().Add(-time.Hour))
		},
	} {
		c.trySignOn(person{ana.MockUser, forged}).Refused(401, detail)
	}
}

func TestOnlyAVerifiedEmailLinksAndThenTheSubjectCounts(t *testing.T) {
	c := newCompany(t)
	c.setRules(rule("staff", "default", "viewer")).OK()
	c.Do(post, "/v1/members", object{"email": "Ana@example.com", "role": "admin"}).OK()
	c.browser().Do(post, "/v1/session", object{"email": "ana@example.com", "password": ""}).Refused(401, "wrong")
	ana, newcomer := employee("ana"), employee("ben", "staff")
	ana.EmailVerified, newcomer.EmailVerified = false, false
	c.trySignOn(ana).Refused(403, "not verified")
	c.trySignOn(newcomer).Refused(403, "not verified")
	c.trySignOn(employee("stranger", "guests")).Refused(403, "no place")

	ana.EmailVerified = true
	assert.Equal(t, "ana@example.com admin default", placeOf(c.signOn(ana)))
	namesake := employee("ana", "staff")
	namesake.Subject = "a later hire"
	c.trySignOn(namesake).Refused(403, "another account")

	ana.Email, ana.EmailVerified = "boss@example.com", false
	assert.Equal(t, "ana@example.com admin default", placeOf(c.signOn(ana)))
	ana.Email, ana.EmailVerified = "ana.lima@example.com", true
	assert.Equal(t, "ana.lima@example.com admin default", placeOf(c.signOn(ana)))
	assert.Equal(t, []any{"linked"}, field(c.Get("/v1/members").Items(), "sign_on"))
	assert.Subset(t, field(c.Get("/v1/audit").Items(), "action"), []any{"addGroupRule", "signInRefused", "linkMember", "signIn", "updateMember"})
}

func TestAccessFollowsGroups(t *testing.T) {
	c := newCompany(t)
	east := object{"group": "east", "tenant": "default", "role": "analyst", "database_role": "east"}
	rules := []object{rule("staff", "default", "viewer"), east, rule("west", "default", "analyst"), rule("leads", "default", "admin")}
	c.setRules(rules...).OK()
	c.setRules(rule("staff", "nowhere", "viewer")).Refused(422, "nowhere")
	c.setRules(east, east).Refused(422, "two rules")
	c.With("If-Match", `"older"`).Do(put, "/v1/admin/sign-on", object{"passwords": true, "rules": []object{}}).Refused(412, "changed")

	byPassword := c.member("ana@example.com", "admin")
	id, _ := byPassword.Conversation()
	ana := c.signOn(employee("ana", "west", "staff", "east"))
	member := c.Get("/v1/members").Items()[0]
	assert.Subset(t, member, object{"role": "analyst", "database_role": "east", "sign_on": "groups"})
	assert.Contains(t, string(c.Get("/v1/audit").Body), "no admin is left")
	byPassword.Get("/v1/session").Refused(401, "")
	c.browser().Do(post, "/v1/session", object{"email": "ana@example.com", "password": password}).Refused(403, "single sign-on")
	c.Do(patch, fmt.Sprint("/v1/members/", member["id"]), object{"role": "admin"}).Refused(409, "follows their groups")

	laptop := c.With("Authorization", "Bearer "+ana.Do(post, "/v1/session/keys", object{}).OK().Text("key"))
	c.trySignOn(employee("ana")).Refused(403, "no longer in a group")
	laptop.Get("/v1/session").Refused(401, "")
	ana.Get("/v1/session").Refused(401, "")
	ana = c.signOn(employee("ana", "staff", "leads"))
	assert.Equal(t, "ana@example.com admin default", placeOf(ana))
	ana.Get("/v1/conversations/" + id).OK()

	assert.Contains(t, string(c.setRules(rules[0]).OK().Body), "NO_ADMIN")
	assert.Equal(t, "ana@example.com viewer default", placeOf(ana))
	c.setRules().OK()
	ana.Get("/v1/session").Refused(401, "")
	assert.Equal(t, "linked", c.Do(patch, fmt.Sprint("/v1/members/", member["id"]), object{"role": "viewer"}).Text("sign_on"))
	assert.Equal(t, "ana@example.com viewer default", placeOf(c.signOn(employee("ana"))))
}

func TestAScheduleStopsWhileItsOwnerIsInNoGroup(t *testing.T) {
	c := newCompany(t)
	database(t, c.Client, "SELECT 1")
	hook := apitest.NewHook(t)
	c.allowHosts(hook.Host)
	saveAnalysis(c.Client, "one", "SELECT 1 AS n", "It is {{df.n}}.")
	c.setRules(rule("staff", "default", "analyst")).OK()
	putSchedule(c.signOn(employee("ana", "staff")), "one", hook.To()).OK()

	c.trySignOn(employee("ana")).Refused(403, "no longer in a group")
	c.Do(post, "/v1/schedules/one/send", nil).Refused(409, "has stopped")
	assert.Empty(t, hook.Received())

	assert.Equal(t, "sent", send(c.signOn(employee("ana", "staff")), "one")["status"])
}

func TestOnlySignOnReachesAPersonsOtherTenants(t *testing.T) {
	c := newCompany(t)
	north, _ := c.Tenant(nil)
	south, _ := c.Tenant(nil)
	c.setRules(rule("north", north, "admin"), rule("south", south, "admin")).OK()
	byPassword := c.member("ana@example.com", "viewer")
	ana := c.signOn(employee("ana", "north"))
	assert.Equal(t, "ana@example.com admin "+north, placeOf(ana))
	assert.ElementsMatch(t, []any{"default", north}, ana.Get("/v1/session/tenants").Object()["items"])
	ana.Do(put, "/v1/session/tenant", object{"tenant": south}).Refused(422, "does not reach")
	ana.Do(put, "/v1/session/tenant", object{"tenant": "default"}).OK()
	assert.Equal(t, "ana@example.com viewer default", placeOf(ana))
	byPassword.Do(put, "/v1/session/tenant", object{"tenant": north}).Refused(422, "does not reach")

	browser, brought := c.visit(employee("ana", "north", "south"))
	brought["tenant"] = south
	assert.Equal(t, south, browser.Do(post, "/v1/sign-on/session", brought).Text("tenant"))
}

func TestWithPasswordsOffAndTheProviderDownTheOperatorsKeyStillWorks(t *testing.T) {
	c := newCompany(t)
	off := object{"passwords": false, "rules": []object{}}
	byPassword := c.member("ana@example.com", "analyst")
	c.Do(put, "/v1/admin/sign-on", off).OK()
	byPassword.Get("/v1/session").Refused(401, "")
	credentials := object{"email": "ana@example.com", "password": password}
	c.browser().Do(post, "/v1/session", credentials).Refused(403, "turned off")

	c.down.Store(true)
	c.browser().Do(post, "/v1/sign-on", nil).Refused(503, "does not answer")
	assert.Contains(t, c.signIn(object{"key": operatorKey}).Get("/v1/admin/sign-on/provider").Text("problem"), "closed for repairs")
	c.down.Store(false)
	ana := c.signOn(employee("ana"))
	browser, brought := c.visit(employee("ana"))
	c.down.Store(true)
	browser.Do(post, "/v1/sign-on/session", brought).Refused(503, "does not answer")
	ana.Get("/v1/session").OK()

	without := newServer(t, func(options *setup) { options.service.Store = c.store })
	without.signIn(credentials)
	without.Do(post, "/v1/members", object{"email": "ben@example.com", "role": "viewer"}).Refused(422, "needs a password")
	without.Get("/.well-known/oauth-protected-resource").Refused(404, "not set up")
	c.setRules().OK()
	without.Do(put, "/v1/admin/sign-on", off).Refused(422, "until there is a provider")
}

// agent holds an access token of ana's, with these claims changed.
func (c *company) agent(changes object) apitest.Client {
	claims := jwt.MapClaims{
		"iss": c.provider.Issuer(), "sub": "id-ana", "aud": quernURL + "/mcp", "iat": time.Now().Unix(), "exp": time.Now().Add(time.Hour).Unix(),
		"email": "ana@example.com", "email_verified": true, "groups": []string{"staff"},
	}
	maps.Copy(claims, changes)
	token, err := c.provider.Keypair.SignJWT(claims)
	require.NoError(c.T, err)
	return c.With("Authorization", "Bearer "+token)
}

func listSourcesOverMCP(client apitest.Client, query string) apitest.Reply {
	return agentOf(client).Do(post, "/mcp"+query, toolCall("list_sources", object{}))
}

func TestMCPTakesTheProvidersAccessTokensForQuernsAudience(t *testing.T) {
	c := newCompany(t)
	north, admin := c.Tenant(nil)
	database(t, admin, "")
	c.setRules(rule("staff", "default", "analyst"), rule("north", north, "analyst")).OK()
	challenge := listSourcesOverMCP(c.browser(), "")
	assert.Equal(t, `Bearer resource_metadata="`+quernURL+`/.well-known/oauth-protected-resource/mcp"`, challenge.Header.Get("WWW-Authenticate"))
	assert.Subset(t, c.browser().Get("/.well-known/oauth-protected-resource/mcp").Object(),
		object{"resource": quernURL + "/mcp", "authorization_servers": []any{c.provider.Issuer()}})

	listSourcesOverMCP(c.agent(object{"email_verified": false}), "").Refused(403, "not verified")
	first := c.agent(nil)
	listSourcesOverMCP(first, "").OK()
	listSourcesOverMCP(c.Client, "").OK()
	listSourcesOverMCP(c.agent(object{"aud": c.provider.ClientID}), "").OK()
	first.Get("/v1/session").Refused(401, "")
	listSourcesOverMCP(c.agent(object{"aud": "payroll"}), "").Refused(401, "another audience")
	listSourcesOverMCP(c.agent(object{"aud": c.provider.ClientID, "nonce": "n"}), "").Refused(401, "not an access token")
	listSourcesOverMCP(c.agent(object{"exp": 1}), "").Refused(401, "expired")
	listSourcesOverMCP(first.With("Authorization", first.Header.Get("Authorization")+"AAAA"), "").Refused(401, "not a valid one")
	listSourcesOverMCP(c.agent(object{"groups": nil}), "").Refused(403, "names none")

	both := c.agent(object{"iat": time.Now().Unix() + 10, "groups": []string{"staff", "north"}})
	listSourcesOverMCP(both, "").Refused(403, "?tenant=")
	assert.Contains(t, string(listSourcesOverMCP(both, "?tenant="+north).OK().Body), `"db"`)
	assert.NotContains(t, string(listSourcesOverMCP(both, "?tenant=default").OK().Body), `"db"`)

	listSourcesOverMCP(c.agent(object{"iat": time.Now().Unix() + 20, "groups": []string{}}), "").Refused(403, "no longer in a group")
	listSourcesOverMCP(first, "").Refused(403, "no longer in a group")
}
