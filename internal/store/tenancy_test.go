package store_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
	"quern/internal/store"
)

// canary is in every row that the test's first tenant has.
const canary = "canary"

// belongings are the ids of one tenant's rows, which a stranger is assumed to know.
type belongings struct {
	conversation, step, poll string
	run                      store.Run
	file                     domain.File
	source                   store.Source
	upload                   store.Upload
	schedule                 store.Schedule
	delivery                 string
}

func fill(q queue) (own belongings) {
	t, ctx, caller := q.t, q.t.Context(), q.caller
	followUp := q.NewConversation(caller)
	followUp.Request.Question, own.conversation = canary, *followUp.ConversationID
	must(q.UpdateConversation(ctx, caller, own.conversation, new(canary), new(true)))
	own.file = must(q.Files(caller.TenantID, caller.Owner(), own.conversation, caller.Limits).Put(ctx, canary, strings.NewReader(canary)))
	claim := q.start(followUp)
	own.step = must(q.storeTable(claim, bytes.Repeat([]byte(canary), 1<<18)))
	require.NoError(t, q.RecordNotice(ctx, claim, canary))
	q.finish(claim)
	require.NoError(t, q.Rate(ctx, caller, claim.ID, "up", canary))
	own.run = q.start(followUp).Run
	own.poll, _ = q.submit(store.Submission{
		Request: store.Request{Title: canary}, Poll: &store.Poll{Analysis: canary, ShareKey: canary, MaxAgeSeconds: 60},
	})

	path := filepath.Join(t.TempDir(), canary)
	require.NoError(t, os.WriteFile(path, []byte(canary), 0o600))
	target := store.UploadTarget{Caller: caller, Source: canary, Admit: func(store.Source) error { return nil }}
	for _, table := range []string{canary + "_removed", canary} {
		own.upload = must(q.AddUpload(ctx, target, canary, path, store.Reading{Parquet: map[string]string{table: path}}))
	}
	own.source = must(q.Source(ctx, caller.TenantID, canary))

	must(q.PutAnalysis(ctx, caller, canary, func(*store.Analysis) (store.Definition, error) { return store.Definition{}, nil }))
	must(q.PutReport(ctx, caller, canary, store.Layout{}, func(*store.Report) error { return nil }))
	own.schedule = must(q.PutSchedule(ctx, caller, canary, func(*store.Schedule) (store.ScheduleChange, error) { return store.ScheduleChange{}, nil }))
	own.delivery = must(q.AddDelivery(ctx, own.schedule, store.ByHand)).ID
	q.Exec(`UPDATE deliveries SET detail = '` + canary + `'`)
	must(q.PutSkill(ctx, caller, canary, func(*store.Skill) (store.Skill, error) { return store.Skill{}, nil }))
	must(q.CreateMember(ctx, caller.TenantID, store.Member{Email: canary, Role: store.Viewer}, "password"))
	must(q.CreateKey(ctx, caller.TenantID, store.Key{Name: canary, Role: store.Viewer}))
	require.NoError(t, q.Audit(ctx, store.AuditEntry{Tenant: caller.Tenant, Detail: canary}))
	return own
}

// readAll gives what each reader returns for those rows, as text, or nothing where it refuses.
func readAll(q queue, caller store.Caller, of belongings) map[string]string {
	ctx, tenant, page := q.t.Context(), caller.TenantID, store.Paging{}
	of.run.TenantID, of.source.TenantID = tenant, tenant
	of.schedule.TenantID = tenant
	files := q.Files(tenant, caller.Owner(), of.conversation, caller.Limits)
	earlier := must(q.History(ctx, q.run(of.run.ID)))[0].ID
	table := must(q.StepResult(ctx, q.caller.TenantID, of.step))
	table.TenantID = tenant
	text := func(value any, err error) string {
		if err != nil {
			return ""
		}
		return fmt.Sprintf("%s %s", value, must(json.Marshal(value)))
	}
	return map[string]string{
		"Analysis":           text(q.Analysis(ctx, tenant, canary)),
		"Analyses":           text(q.Analyses(ctx, tenant, page)),
		"AllAnalyses":        text(q.AllAnalyses(ctx, tenant)),
		"AnalysesNamed":      text(q.AnalysesNamed(ctx, tenant, []string{canary})),
		"Report":             text(q.Report(ctx, tenant, canary)),
		"Reports":            text(q.Reports(ctx, tenant, page)),
		"AllReports":         text(q.AllReports(ctx, tenant)),
		"AuditLog":           text(q.AuditLog(ctx, tenant, page)),
		"ReadBlob":           text(io.ReadAll(q.ReadBlob(ctx, tenant, of.file.ID, of.file.Size))),
		"Conversation":       text(q.Conversation(ctx, caller, of.conversation)),
		"Conversations":      text(q.Conversations(ctx, caller, "", page)),
		"ConversationsUsing": text(q.ConversationsUsing(ctx, caller, nil, nil)),
		"WholeConversation":  text(q.WholeConversation(ctx, tenant, of.conversation)),
		"Events":             text(q.Events(ctx, tenant, earlier, 0)),
		"Feedback":           text(q.Feedback(ctx, tenant, page)),
		"ReviewableRun":      text(q.ReviewableRun(ctx, caller, earlier)),
		"Run":                text(q.Run(ctx, caller, earlier)),
		"ReadRuns":           text(q.ReadRuns(ctx, caller, []string{earlier})),
		"PolledRun":          text(q.PolledRun(ctx, tenant, of.poll)),
		"SharedRun":          text(q.SharedRun(ctx, tenant, canary)),
		"Result":             text(q.Result(ctx, caller, earlier, of.step)),
		"StepResult":         text(q.StepResult(ctx, tenant, of.step)),
		"ReadResult":         text(io.ReadAll(io.LimitReader(q.ReadResult(ctx, table), 100))),
		"History":            text(q.History(ctx, of.run)),
		"Files.List":         text(files.List(ctx)),
		"Files.Page":         text(files.Page(ctx, page)),
		"Files.Stat":         text(files.Stat(ctx, canary)),
		"FileVersion":        text(q.FileVersion(ctx, caller, of.file.ID)),
		"Keys":               text(q.Keys(ctx, tenant, page)),
		"Members":            text(q.Members(ctx, tenant, page)),
		"Schedule":           text(q.Schedule(ctx, tenant, canary)),
		"Schedules":          text(q.Schedules(ctx, tenant, page)),
		"Delivery":           text(q.Delivery(ctx, tenant, of.delivery)),
		"Deliveries":         text(q.Deliveries(ctx, of.schedule, page)),
		"LastDeliveries":     text(q.LastDeliveries(ctx, tenant, []string{of.schedule.ID})),
		"Audience":           text(q.Audience(ctx, tenant)),
		"Skills":             text(q.Skills(ctx, tenant)),
		"Source":             text(q.Source(ctx, tenant, canary)),
		"Sources":            text(q.Sources(ctx, tenant, page)),
		"SourcesNamed":       text(q.SourcesNamed(ctx, tenant, nil)),
		"Upload":             text(q.Upload(ctx, of.source, of.upload.ID)),
		"UploadNamed":        text(q.UploadNamed(ctx, of.source, canary)),
		"Uploads":            text(q.Uploads(ctx, of.source, page)),
		"StoredTables":       text(q.StoredTables(ctx, of.source)),
		"RemovedTables":      text(q.RemovedTables(ctx, tenant, of.source.ID)),
	}
}

// The keys of all tenants have the same owner, "keys:", and the conversation is shared. So only the tenant keeps them apart.
func TestNoReaderGivesAnotherTenantsRows(t *testing.T) {
	q := newQueue(t, 8)
	own, stranger, ctx := fill(q), q.NewTenant(8), t.Context()
	for reader, text := range readAll(q, q.caller, own) {
		assert.Contains(t, text, canary, "%s, as the owner", reader)
	}
	for reader, text := range readAll(q, stranger, own) {
		assert.NotContains(t, text, canary, reader)
	}

	assert.Empty(t, must(q.WholeAuditLog(ctx, stranger, store.Paging{})).Items)
	assert.Equal(t, store.Usage{Tenant: stranger.Tenant, ServicePlan: stranger.ServicePlan, Failures: store.Failures{}}, must(q.Usage(ctx, stranger.TenantID)))
	_, err := q.RunProgress(ctx, stranger, own.run.ID)
	assert.ErrorContains(t, err, "There is no run")
	assert.Empty(t, must(q.Runs(ctx, stranger, store.Paging{})).Items)
	assert.Empty(t, must(q.ConversationRuns(ctx, stranger.TenantID, own.conversation, store.Paging{})).Items)
}
