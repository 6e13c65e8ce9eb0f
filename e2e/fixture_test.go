package e2e

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
)

// The store that the first release wrote. record_test.go made it, and storeddata_test.go opens it.
const (
	fixtureBackup  = "testdata/b189804/store.backup"
	fixtureReplies = "testdata/b189804/replies.json"
	fixtureSecret  = "the secret key of the fixture"
	password       = "correct horse battery"
	southTenant    = "/v1/admin/tenants/S%C3%BCd%20Team"
	shopFiles      = "/v1/sources/upload-shop/files"
	shopTables     = `CREATE TABLE orders AS SELECT * FROM (VALUES
		('north', DATE '2024-01-15', 120.50, TIMESTAMPTZ '2024-01-15 23:30Z', 'Köln'),
		('north', DATE '2024-03-02', 9000.00, TIMESTAMPTZ '2024-03-02 08:00Z', NULL),
		('south', DATE '2024-03-30', 551.25, TIMESTAMPTZ '2024-03-30 12:00Z', '=1+1')) o (region, day, total, paid_at, note)`
)

// recording is what the first release said about its store.
type recording struct {
	// Keys has the API keys' secrets, and IDs what the tests come back to, each by a name.
	Keys, IDs map[string]string
	ShopURL   string
	Reads     []read
}

// read is a GET by a member or by the holder of a key. Its reply is JSON, or else text.
type read struct {
	By, Path string
	Reply    any
}

// newFixtureServer is a replica on an empty database, with the fixture's secret key and a scripted model.
func newFixtureServer(t *testing.T) (q *quern, storeURL string, model *modeltest.Server) {
	storeURL, model = pgtest.Database(t, ""), modeltest.New(t)
	return newQuern(t, "QUERN_DATABASE_URL="+storeURL, "QUERN_SECRET_KEY="+fixtureSecret,
		"OPENAI_BASE_URL="+model.URL, "QUERN_MODEL="+modeltest.Name), storeURL, model
}

func (q *quern) mustRun(args ...string) {
	output, err := q.command(args...).CombinedOutput()
	require.NoError(q.t, err, string(output))
}

// callers signs the fixture's members in, and gives them with the holders of its keys.
func (q *quern) callers(keys map[string]string) map[string]apitest.Client {
	callers := map[string]apitest.Client{"operator": q.Client}
	for name, key := range keys {
		callers[name] = apitest.New(q.t, q.BaseURL, key)
	}
	browser := q.With("Authorization", "").With("X-Requested-With", "quern")
	for name, tenant := range map[string]string{"ana": "default", "ben": "default", "cem": "Süd Team"} {
		reply := browser.Do(post, "/v1/session", object{"tenant": tenant, "email": name + "@example.com", "password": password}).OK()
		cookie, err := http.ParseSetCookie(reply.Header.Get("Set-Cookie"))
		require.NoError(q.t, err)
		callers[name] = browser.With("Cookie", cookie.Name+"="+cookie.Value)
	}
	return callers
}

func upload(client apitest.Client, path, filename, content string) apitest.Reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	file, _ := form.CreateFormFile("file", filename)
	_, _ = file.Write([]byte(content))
	_ = form.Close()
	return client.With("Content-Type", form.FormDataContentType()).Do(post, path, body.Bytes()).OK()
}

func replyTo(client apitest.Client, path string) (reply any) {
	got := client.Get(path).OK()
	if got.Header.Get("Content-Type") != "application/json" {
		return string(got.Body)
	}
	got.Into(&reply)
	return reply
}
