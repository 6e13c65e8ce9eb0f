package apitest

import (
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Run is the part of a run that tests look at.
type Run struct {
	t                                    testing.TB
	ID, Status, Answer, Question, Source string
	Error                                *Failure
	Steps                                []Step
	Warnings                             []struct{ Code string }
	Chart, Plan                          json.RawMessage
	Verified                             bool
	WithoutModel                         string `json:"without_model"`
}

// Step is the part of a step that tests look at.
type Step struct {
	ID, Name, Status, Stdout string
	Restarted                bool `json:"sandbox_restarted"`
	Error                    *Failure
	Result                   *struct{ Rows json.RawMessage }
	Files                    []struct{ ID, Path string }
}

// Failure is a run's or a step's error.
type Failure struct{ Class, Message string }

// SQL is a plan's step.
func SQL(name, code string) Object { return Object{"name": name, "kind": "sql", "code": code} }

// Python is a plan's step.
func Python(name, code string, inputs ...string) Object {
	return Object{"name": name, "kind": "python", "code": code, "inputs": inputs}
}

// Plan is the body of a request to run steps, with any other fields.
func Plan(fields Object, steps ...Object) Object {
	body := Object{"plan": Object{"steps": steps}}
	maps.Copy(body, fields)
	return body
}

// Run requires success, and decodes a run.
func (r Reply) Run() Run {
	r.t.Helper()
	run := Run{t: r.t}
	r.Into(&run)
	return run
}

// Run posts a run and waits for its end.
func (c Client) Run(body Object) Run {
	c.T.Helper()
	return c.Do(http.MethodPost, "/v1/runs?wait=120", body).Run()
}

// Start posts a run and does not wait.
func (c Client) Start(body Object) Run {
	c.T.Helper()
	return c.Do(http.MethodPost, "/v1/runs", body).Run()
}

// Await waits for a run's end.
func (c Client) Await(run Run) Run {
	c.T.Helper()
	return c.Get("/v1/runs/" + run.ID + "?wait=120").Run()
}

// AwaitStep waits until a run has begun a step.
func (c Client) AwaitStep(run Run) {
	c.T.Helper()
	c.Until("a step begins", func() bool { return len(c.Get("/v1/runs/"+run.ID).Run().Steps) > 0 })
}

// Until polls on the test's own goroutine. Its deadline only keeps a broken test from hanging.
func (c Client) Until(what string, holds func() bool) {
	c.T.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(25 * time.Millisecond) {
		require.True(c.T, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

// Conversation starts one, and returns the field that puts a run in it.
func (c Client) Conversation() (id string, in Object) {
	c.T.Helper()
	id = c.Do(http.MethodPost, "/v1/conversations", nil).Text("id")
	return id, Object{"conversation": id}
}

// Tenant has the operator make a tenant with a service plan of the same name, and returns its admin.
func (c Client) Tenant(limits Object) (name string, admin Client) {
	c.T.Helper()
	name = strings.ToLower(rand.Text()[:10])
	c.Do(http.MethodPut, "/v1/admin/plans/"+name, maps.Collect(maps.All(limits))).OK()
	c.Do(http.MethodPut, "/v1/admin/tenants/"+name, Object{"plan": name, "allowed_hosts": []string{"127.0.0.1"}}).OK()
	return name, New(c.T, c.BaseURL, c.Do(http.MethodPost, "/v1/admin/tenants/"+name+"/keys", Object{"role": "admin"}).Text("key"))
}

// Key has an admin make a key, and returns its holder.
func (c Client) Key(key Object) Client {
	c.T.Helper()
	return New(c.T, c.BaseURL, c.Do(http.MethodPost, "/v1/keys", key).Text("key"))
}

// AddSource adds a database.
func (c Client) AddSource(name, url string) {
	c.T.Helper()
	c.Do(http.MethodPost, "/v1/sources", Object{"name": name, "url": url}).OK()
}

// Last is the run's last step.
func (r Run) Last() Step {
	r.t.Helper()
	require.NotEmpty(r.t, r.Steps, "the run is %s: %+v", r.Status, r.Error)
	return r.Steps[len(r.Steps)-1]
}

// Succeeded requires that the run did.
func (r Run) Succeeded() Run {
	r.t.Helper()
	require.Equal(r.t, "succeeded", r.Status, "%+v", r.Error)
	return r
}

// HasRows requires success, and that the last step's rows are this JSON.
func (r Run) HasRows(rows string) Run {
	r.t.Helper()
	require.JSONEq(r.t, rows, string(r.Succeeded().Last().Result.Rows))
	return r
}

// Failed requires that the run failed with that class.
func (r Run) Failed(class string) Run {
	r.t.Helper()
	require.Equal(r.t, "failed", r.Status)
	require.Equal(r.t, class, r.Error.Class, r.Error.Message)
	return r
}
