package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/frame"
	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/internal/store"
)

// upgraded is this build, serving the store that the first release wrote.
type upgraded struct {
	*quern
	recording
	storeURL string
	model    *modeltest.Server
	as       map[string]apitest.Client
}

func restore(t *testing.T, backup string) upgraded {
	var u upgraded
	text, err := os.ReadFile(fixtureReplies)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &u.recording))
	u.quern, u.storeURL, u.model = newFixtureServer(t)
	u.mustRun("restore", backup)
	pgtest.Exec(t, u.storeURL, `UPDATE conversations SET files_expire_at = now() + interval '1 day'`) // or they would have expired by now
	u.as = u.start().callers(u.Keys)
	return u
}

func TestTheFirstReleasesStoreOpensWhole(t *testing.T) {
	u := restore(t, fixtureBackup)
	u.repliesAsBefore()
	u.wasMigrated()
	backup := u.path("backup")
	u.mustRun("backup", backup)
	u.stop(syscall.SIGTERM)

	t.Log("a backup of the upgraded store")
	u = restore(t, backup)
	u.repliesAsBefore()
	u.reconnectsItsDatabase()
	u.continuesItsConversations()
	u.changesItsUploads()

	t.Log("the runs that had not ended")
	pgtest.Exec(t, u.storeURL, `UPDATE replicas SET heard_since = heard_since - interval '1 minute'`) // spares the wait before it judges others
	u.as["busy"].Await(apitest.Run{ID: u.IDs["running"]}).Failed("INTERRUPTED")
	u.as["busy"].Await(apitest.Run{ID: u.IDs["waiting"]}).HasRows(`[[2]]`)
}

func (u upgraded) repliesAsBefore() {
	require.NotEmpty(u.t, u.Reads)
	for _, read := range u.Reads {
		assert.Equal(u.t, read.Reply, asBefore(replyTo(u.as[read.By], read.Path), read.Reply), "%s as %s", read.Path, read.By)
	}
	u.as["revoked"].Get("/v1/session").Refused(http.StatusUnauthorized, "revoked")
	events := string(u.as["viewer"].Get("/v1/runs/" + u.IDs["asked"] + "/events").OK().Body)
	assert.Equal(u.t, 4, strings.Count(events, "event: step"))
}

// asBefore takes out of a reply what may differ from the earlier one: new fields, and the zone that a time is written in.
func asBefore(now, before any) any {
	switch now := now.(type) {
	case object:
		fields, _ := before.(object)
		known := object{}
		for name, was := range fields {
			if value, present := now[name]; name == "files_expire_at" {
				known[name] = was
			} else if present {
				known[name] = asBefore(value, was)
			}
		}
		return known
	case []any:
		items, _ := before.([]any)
		for i := range min(len(now), len(items)) {
			now[i] = asBefore(now[i], items[i])
		}
	case string:
		text, _ := before.(string)
		is, errIs := time.Parse(time.RFC3339, now)
		was, errWas := time.Parse(time.RFC3339, text)
		if errIs == nil && errWas == nil && is.Equal(was) {
			return before
		}
	}
	return now
}

// wasMigrated checks what the migrations moved or filled in.
func (u upgraded) wasMigrated() {
	changes := func(by string) (actions []any) {
		for _, entry := range u.as[by].Get("/v1/audit").Items() {
			if entry["action"] != "signIn" {
				actions = append(actions, entry["action"])
			}
		}
		return actions
	}
	assert.Equal(u.t, []any{"createTenantKey", "createTenantMember", "putTenant"}, changes("cem"))
	assert.NotContains(u.t, string(u.as["ben"].Get("/v1/audit").Body), "cem@example.com")
	assert.Subset(u.t, changes("ben"), []any{"createMember", "createSource", "putKnowledge", "revokeKey"})
	assert.Equal(u.t, "ana@example.com", u.as["ben"].Get("/v1/feedback").Items()[0]["sender"])
	pgtest.Exec(u.t, u.storeURL, `DO $$ BEGIN ASSERT (
		SELECT string_agg(class || count, ' ' ORDER BY class) FROM failures JOIN tenants t ON t.id = tenant_id WHERE t.name = 'default'
	) = 'CODE_ERROR1 INTERRUPTED1 SQL_ERROR1'; END $$`)

	var long struct{ Steps []struct{ Result frame.Page } }
	u.as["busy"].Get("/v1/runs/" + u.IDs["long"]).Into(&long)
	require.Len(u.t, long.Steps[0].Result.Rows, 100)
	assert.Len(u.t, long.Steps[0].Result.Rows[99][1], 12000)
	assert.Positive(u.t, u.as["cem"].Get("/v1/usage").Object()["stored_bytes"])
}

// reconnectsItsDatabase points the source at a new copy, since its own server is long gone, and reruns the analysis.
func (u upgraded) reconnectsItsDatabase() {
	ctx := u.t.Context()
	opened, err := store.Open(ctx, u.storeURL, fixtureSecret)
	require.NoError(u.t, err)
	defer func() { _ = opened.Close() }()
	operator, err := opened.OperatorCaller(ctx)
	require.NoError(u.t, err)
	shop, err := opened.Source(ctx, operator.TenantID, "shop")
	require.NoError(u.t, err)
	decrypted, err := opened.SourceURL(shop)
	require.NoError(u.t, err)
	assert.Equal(u.t, u.ShopURL, decrypted)

	u.Do(http.MethodPatch, "/v1/sources/shop", object{"url": pgtest.Database(u.t, shopTables)}).OK()
	rerun := u.as["viewer"].Do(post, "/v1/analyses/revenue/runs?wait=120", object{"params": object{"region": "north"}}).Run()
	assert.Empty(u.t, rerun.HasRows(`[[9000]]`).Warnings)
	assert.Equal(u.t, []any{[]any{9120.5}}, u.as["viewer"].Get("/v1/analyses/revenue/result?region=north&since=2024-01-01").Object()["rows"])
}

func (u upgraded) continuesItsConversations() {
	ana := u.as["ana"]
	u.model.Script(object{
		"steps":  []object{python("gain", "float(doubled.revenue.sum() - regions.revenue.sum()) * int(open('rate.txt').read())", "doubled", "regions")},
		"answer": "{{gain.value|,.2f}}",
	})
	followUp := ana.Run(object{"question": "Twice the gain?", "conversation": u.IDs["shared"]}).Succeeded()
	assert.Equal(u.t, "19,343.50", followUp.Answer)
	assert.Equal(u.t, "shop", followUp.Source)
	assert.Empty(u.t, followUp.Warnings)
	assert.Contains(u.t, u.model.Prompts()[0], "Which region leads?")
	assert.Contains(u.t, u.model.Prompts()[0], "9120.5", "the rows of a source that is still there")

	u.model.Script(object{"answer": "No."})
	replaced := ana.Run(object{"question": "Anyone else?", "conversation": u.IDs["private"]}).Succeeded()
	require.Len(u.t, replaced.Warnings, 1)
	assert.Equal(u.t, "SOURCE_REPLACED", replaced.Warnings[0].Code)
	assert.NotContains(u.t, u.model.Prompts()[0], "Zebulon", "the rows of a private source that is gone")

	asked := ana.Get("/v1/runs/" + u.IDs["asked"]).Run()
	ana.Do(post, "/v1/runs/"+asked.ID+"/steps/"+asked.Last().ID+"/edit?wait=120", object{"code": "SELECT 'all' AS region, sum(total) AS revenue FROM orders"}).
		Run().HasRows(`[["all", 9671.75]]`)
}

func (u upgraded) changesItsUploads() {
	ana := u.as["ana"]
	query := func(code string) apitest.Run {
		return ana.Run(plan(object{"source": "upload-shop"}, sql("rows", code)))
	}
	const both = "SELECT zip, sent, target FROM parcels, targets"
	query(both).HasRows(`[["10115", "2024-02-01", 9500]]`)

	ana.Do(http.MethodPatch, shopFiles+"/"+u.IDs["targets"], object{"corrections": object{"targets": object{"types": object{"target": "text"}}}}).OK()
	upload(ana, shopFiles, "parcels.csv", "zip,sent\n20095,03/04/2024\n")
	query(both).HasRows(`[["20095", "2024-04-03", "9500"]]`)
}
