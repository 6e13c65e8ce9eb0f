package planner_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/local"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

const shopSQL = `
CREATE TABLE customers (id int PRIMARY KEY, name text, city text);
CREATE TABLE orders (id int PRIMARY KEY, customer_id int REFERENCES customers, placed date, total numeric(10,2));
CREATE TABLE items (order_id int REFERENCES orders, sku text);
COMMENT ON COLUMN orders.total IS 'Gross of tax';
INSERT INTO customers VALUES (1, 'Zephyr Bakeries', 'Quimper'), (2, 'Wombat Tools', 'Uppsala');
INSERT INTO orders SELECT n, 1 + n % 2, DATE '2023-12-01' + n * INTERVAL '1 month', 100 + 37 * n FROM generate_series(1, 12) n;
INSERT INTO items SELECT id, 'sku-' || k FROM orders, generate_series(1, 2) k;
ANALYZE`

var (
	pools   = map[pyexec.Profile]*pyexec.Pool{}
	shopURL string
)

func TestMain(m *testing.M) {
	code := pgtest.Main(m)
	for _, pool := range pools {
		pool.Close()
	}
	os.Exit(code)
}

func poolFor(t testing.TB, profile pyexec.Profile) *pyexec.Pool {
	if pools[profile] == nil {
		runtime, err := local.Install(t.Context(), local.Env(profile), os.Stderr)
		require.NoError(t, err)
		pool, err := pyexec.Start(context.Background(), pyexec.Options{Runtime: runtime, Profile: profile, Spares: -1})
		require.NoError(t, err)
		pools[profile] = pool
	}
	return pools[profile]
}

func openSource(t testing.TB, name, url string) planner.Source {
	db, err := sqlstep.Open(url, sqlstep.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return planner.Source{Name: name, DB: db}
}

// chat is a conversation on the shop, with a scripted model. Tests change its Request freely.
type chat struct {
	planner.Request
	t      testing.TB
	model  *modeltest.Server
	files  *memoryFiles
	stored map[string][]byte
}

func newChat(t testing.TB) *chat { return newChatIn(t, pyexec.Analysis) }

func newChatIn(t testing.TB, profile pyexec.Profile) *chat {
	if shopURL == "" {
		shopURL = pgtest.Database(t, shopSQL)
	}
	c := &chat{t: t, model: modeltest.New(t), files: &memoryFiles{content: map[string][]byte{}}, stored: map[string][]byte{}}
	session := poolFor(t, profile).Session(pyexec.SessionOptions{Files: c.files})
	t.Cleanup(session.Close)
	c.Request = planner.Request{
		Source: "shop", Sources: []planner.Source{openSource(t, "shop", shopURL)},
		Sandbox: session, Profile: profile, Files: c.files, Skills: planner.BuiltinSkills(),
		LoadTable: func(_ context.Context, id string) ([]byte, error) { return c.stored[id], nil },
	}
	c.useModel(planner.ModelOptions{})
	return c
}

func (c *chat) useModel(options planner.ModelOptions) {
	options.BaseURL = c.model.URL
	c.Model = planner.NewModel(options)
}

func (c *chat) ask(question string, replies ...any) planner.Outcome {
	return c.askUntil(c.t.Context(), question, replies...)
}

func (c *chat) askUntil(ctx context.Context, question string, replies ...any) planner.Outcome {
	c.model.Script(replies...)
	request := c.Request
	request.Question = question
	return c.remember(question, planner.Run(ctx, request))
}

func (c *chat) run(plan planner.Plan) planner.Outcome {
	request := c.Request
	request.Plan, request.Model = &plan, nil
	return c.remember("", planner.Run(c.t.Context(), request))
}

// remember keeps a run as a server does: its steps as JSON, and their tables as Parquet.
func (c *chat) remember(question string, out planner.Outcome) planner.Outcome {
	exchange := planner.Exchange{Question: question, Answer: out.Answer, Clarify: out.Clarify, Status: out.Status, Error: out.Error}
	if out.Plan != nil {
		exchange.AnswerTemplate, exchange.Show = out.Plan.Answer, out.Plan.Show
	}
	steps, err := json.Marshal(out.Steps)
	require.NoError(c.t, err)
	require.NoError(c.t, json.Unmarshal(steps, &exchange.Steps))
	for _, step := range out.Steps {
		if step.Table != nil {
			var parquet bytes.Buffer
			require.NoError(c.t, step.Table.Write(&parquet, frame.WriteOptions{Format: frame.Parquet}))
			c.stored[step.ID] = parquet.Bytes()
		}
	}
	c.History = append(c.History, exchange)
	return out
}

func (c *chat) prompt(turn int) string {
	c.t.Helper()
	require.Greater(c.t, len(c.model.Prompts()), turn)
	return c.model.Prompts()[turn]
}

func (c *chat) answers(want string, out planner.Outcome) planner.Outcome {
	c.t.Helper()
	require.Equal(c.t, planner.Succeeded, out.Status, "%v", out.Error)
	require.Equal(c.t, want, out.Answer)
	return out
}

func (c *chat) fails(class fault.Class, out planner.Outcome) planner.Outcome {
	c.t.Helper()
	require.Equal(c.t, planner.Failed, out.Status, out.Answer)
	require.Equal(c.t, class, out.Error.Class, out.Error.Message)
	return out
}

func sql(name, code string) planner.PlanStep {
	return planner.PlanStep{Name: name, Kind: "sql", Code: code}
}

func python(name, code string, inputs ...string) planner.PlanStep {
	return planner.PlanStep{Name: name, Kind: "python", Code: code, Inputs: inputs}
}

func plan(answer string, steps ...planner.PlanStep) planner.Plan {
	return planner.Plan{Steps: steps, Answer: answer}
}

var seven = plan("It is {{df.n}}.", sql("df", "SELECT 7 AS n"))

func each[T, F any](items []T, field func(T) F) (fields []F) {
	for _, item := range items {
		fields = append(fields, field(item))
	}
	return fields
}

func warnings(out planner.Outcome) []string {
	return each(out.Warnings, func(w planner.Warning) string { return w.Code })
}

func statuses(out planner.Outcome) []planner.Status {
	return each(out.Steps, func(s planner.Step) planner.Status { return s.Status })
}

func working(out planner.Outcome) []string {
	return each(out.Plan.Steps, func(s planner.PlanStep) string { return s.Name })
}

type memoryFiles struct {
	sync.Mutex
	content map[string][]byte
}

func (m *memoryFiles) describe(path string) pyexec.File {
	sum := fmt.Sprintf("%x", sha256.Sum256(m.content[path]))
	return pyexec.File{ID: sum, Path: path, Size: int64(len(m.content[path])), SHA256: sum}
}

func (m *memoryFiles) List(context.Context) ([]pyexec.File, error) {
	m.Lock()
	defer m.Unlock()
	return each(slices.Sorted(maps.Keys(m.content)), m.describe), nil
}

func (m *memoryFiles) Open(_ context.Context, path string) (io.ReadCloser, error) {
	m.Lock()
	defer m.Unlock()
	if content, ok := m.content[path]; ok {
		return io.NopCloser(bytes.NewReader(content)), nil
	}
	return nil, fs.ErrNotExist
}

func (m *memoryFiles) Save(_ context.Context, path string, content io.Reader) (_ pyexec.File, err error) {
	m.Lock()
	defer m.Unlock()
	m.content[path], err = io.ReadAll(content)
	return m.describe(path), err
}

func (m *memoryFiles) Remove(_ context.Context, path string) error {
	m.Lock()
	defer m.Unlock()
	delete(m.content, path)
	return nil
}
