package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"quern/internal/apitest"
	"quern/internal/local"
	"quern/internal/local/pgtest"
)

var soakRuns = flag.Int("soak", 150, "the number of runs in the soak")

// soakKind is a sort of run, and how it ends when nothing is killed under it. Its request holds a number that only it has.
type soakKind struct {
	name    string
	weight  int
	brief   bool // it runs for a tenant with a short time limit
	ends    string
	request func(n int) object
}

// largeRows of 1 kB are more than a run holds in memory.
const largeRows = 10_000

var soakKinds = []soakKind{
	{"plan", 43, false, "succeeded", func(n int) object {
		return plan(nil, sql("df", fmt.Sprintf("SELECT %d AS n FROM generate_series(1, 1000)", n)),
			python("out", "assert 'left' not in globals(); left = 1; df.groupby('n').size().index[0]", "df"))
	}},
	{"large", 2, false, "succeeded", func(n int) object {
		return plan(nil, sql("df", fmt.Sprintf("SELECT %d AS n, repeat('x', 1000) AS padding FROM generate_series(1, %d)", n, largeRows)),
			python("out", fmt.Sprintf("assert len(df) == %d; df.n.max()", largeRows), "df"))
	}},
	{"question", 20, false, "succeeded", func(n int) object { return object{"question": fmt.Sprintf("What is soak%d?", n)} }},
	{"conversation", 10, false, "succeeded", func(n int) object { return plan(nil, python("out", fmt.Sprint(n))) }},
	{"bad SQL", 6, false, "SQL_ERROR", func(n int) object { return plan(nil, sql("df", fmt.Sprintf("SELECT %d / 0", n))) }},
	{"bad code", 6, false, "CODE_ERROR", func(int) object { return plan(nil, python("out", "import os; os._exit(3)")) }},
	{"timeout", 3, true, "TIMEOUT", func(int) object { return plan(nil, nap) }},
	{"memory", 3, false, "MEMORY_LIMIT", func(int) object { return plan(nil, python("out", "np.ones(200 * 2**20, 'u1').sum()")) }},
	{"cancel", 7, false, "cancelled", func(int) object { return plan(nil, nap) }},
}

// soak mixes runs from several tenants while their source, the model and the zygote are killed in turn.
type soak struct {
	*quern
	tenants, brief []apitest.Client
	sourceDir      string
	model          *echoModel

	mu     sync.Mutex
	counts map[string]int
	// outages says until when each class of failure is excused, because its part was killed.
	outages map[string]time.Time
}

func TestSoak(t *testing.T) {
	s := newSoak(t)
	s.drive(0, 60, nil)
	before := s.settled()
	kills := 0
	s.drive(60, *soakRuns, func(done int) {
		if every := min(*soakRuns/4, 250); done%every == 0 && done < *soakRuns {
			s.killOne(kills)
			kills++
		}
	})
	s.drive(60+*soakRuns, 20, nil)
	after := s.settled()

	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%6d  %s", s.counts[name], name)
	}
	t.Logf("%d kills; before %+v; after %+v", kills, before, after)
	assert.Contains(t, string(s.Get("/metrics").Body), "quern_table_memory_bytes 0\n")
	assert.Equal(t, before.Mounts, after.Mounts)
	assert.LessOrEqual(t, after.Processes, before.Processes+2)
	assert.LessOrEqual(t, after.Cgroups, before.Cgroups+6)
	assert.LessOrEqual(t, after.Descriptors, before.Descriptors+40, "pools of connections may have grown to their caps")
	assert.LessOrEqual(t, after.MemoryMB, before.MemoryMB*2+32)
}

func newSoak(t *testing.T) *soak {
	s := &soak{model: newEchoModel(t), counts: map[string]int{}, outages: map[string]time.Time{}}
	s.quern = newQuern(t, "QUERN_DATABASE_URL="+pgtest.Database(t, ""), "QUERN_MEMORY_MB=128", "QUERN_MODEL=echo", "OPENAI_BASE_URL=http://"+s.model.address+"/v1").launch()
	s.sourceDir = s.path("source")
	source, err := local.StartPostgres(t.Context(), local.PostgresOptions{Dir: s.sourceDir})
	require.NoError(t, err)
	t.Cleanup(func() { _ = source.Stop() })
	s.ready()
	for range 3 {
		_, tenant := s.Tenant(object{"memory_mb": 96, "timeout_seconds": 60})
		tenant.AddSource("db", source.URL("postgres"))
		_, brief := s.Tenant(object{"timeout_seconds": 0.3})
		s.tenants, s.brief = append(s.tenants, tenant), append(s.brief, brief)
	}
	return s
}

func (s *soak) drive(first, runs int, progress func(done int)) {
	var group errgroup.Group
	group.SetLimit(12)
	for n := first; n < first+runs; n++ {
		group.Go(func() error { return s.one(n) })
		if progress != nil {
			progress(n - first + 1)
		}
	}
	require.NoError(s.t, group.Wait())
}

func (s *soak) killOne(turn int) {
	excuse := func(classes ...string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		for _, class := range classes {
			s.outages[class] = time.Now().Add(10 * time.Second)
		}
	}
	switch turn % 3 {
	case 0:
		excuse("SOURCE_UNAVAILABLE")
		s.Until("the source is up", func() bool { return alive(postmaster(s.sourceDir)) })
		pid := postmaster(s.sourceDir)
		for _, backend := range childrenOf(pid) {
			_ = syscall.Kill(backend, syscall.SIGKILL)
		}
		kill(s.t, pid)
	case 1:
		excuse("MODEL_ERROR")
		s.model.restart(s.t)
	case 2:
		excuse("INTERRUPTED")
		s.Until("there is a zygote", func() bool { return s.zygote() != 0 })
		kill(s.t, s.zygote())
	}
}

func pickKind(random *rand.Rand) soakKind {
	roll := random.IntN(100)
	for _, kind := range soakKinds {
		if roll -= kind.weight; roll < 0 {
			return kind
		}
	}
	panic("the weights must add up to 100")
}

func (s *soak) one(n int) error {
	random, began := rand.New(rand.NewPCG(1, uint64(n))), time.Now()
	kind, client := pickKind(random), s.tenants[n%len(s.tenants)]
	if kind.brief {
		client = s.brief[n%len(s.brief)]
	}
	request := kind.request(n)
	var run apitest.Run
	if kind.name == "conversation" {
		if err := call(client, post, "/v1/conversations", nil, &run); err != nil {
			return err
		}
		request["conversation"] = run.ID
		defer func(id string) { _, _ = client.Try(http.MethodDelete, "/v1/conversations/"+id, nil) }(run.ID)
	}
	if err := call(client, post, "/v1/runs", request, &run); err != nil {
		return err
	}
	if kind.name == "cancel" {
		time.Sleep(time.Duration(random.IntN(100)) * time.Millisecond)
		if err := call(client, post, "/v1/runs/"+run.ID+"/cancel", nil, &run); err != nil {
			return err
		}
	}
	if err := call(client, http.MethodGet, "/v1/runs/"+run.ID+"?wait=120", nil, &run); err != nil {
		return err
	}
	if err := s.judge(n, kind, run, began); err != nil || kind.name != "large" || run.Status != "succeeded" {
		return err
	}
	return readSlowly(client, run, n, random.IntN(2) == 0)
}

// readSlowly downloads a large table with pauses, and checks each row. A reader that gives up leaves in the middle.
func readSlowly(client apitest.Client, run apitest.Run, n int, givesUp bool) error {
	response, err := client.Open(http.MethodGet, "/v1/runs/"+run.ID+"/steps/df/result?format=csv", nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	lines, rows, own := bufio.NewScanner(response.Body), 0, fmt.Appendf(nil, "%d,x", n)
	for lines.Scan(); lines.Scan(); rows++ { // The first is the header.
		if !bytes.HasPrefix(lines.Bytes(), own) {
			return fmt.Errorf("the download of run %d has the row %.40q", n, lines.Bytes())
		}
		if rows%(largeRows/4) == 0 {
			time.Sleep(100 * time.Millisecond)
		}
		if givesUp && rows == largeRows/4 {
			return nil
		}
	}
	if rows != largeRows {
		return errors.Join(fmt.Errorf("the download of run %d ended after %d rows", n, rows), lines.Err())
	}
	return nil
}

func (s *soak) judge(n int, kind soakKind, run apitest.Run, began time.Time) error {
	ended := run.Status
	if run.Error != nil {
		ended = run.Error.Class
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[kind.name+": "+ended]++
	if ended != kind.ends && began.After(s.outages[ended]) {
		return fmt.Errorf("run %d (%s) ended as %s: %+v", n, kind.name, ended, run.Error)
	}
	if ended == "succeeded" {
		if rows := string(run.Steps[len(run.Steps)-1].Result.Rows); rows != fmt.Sprintf("[[%d]]", n) {
			return fmt.Errorf("run %d (%s) got the rows %s", n, kind.name, rows)
		}
	}
	return nil
}

func call(client apitest.Client, method, path string, body, into any) error {
	reply, err := client.Try(method, path, body)
	if err != nil {
		return err
	}
	if reply.Status >= http.StatusBadRequest {
		return fmt.Errorf("%s %s: %s", method, path, reply.Body)
	}
	return json.Unmarshal(reply.Body, into)
}

// settled waits until the spares are back and nothing else changes.
func (s *soak) settled() (last footprint) {
	http.DefaultClient.CloseIdleConnections()
	s.Until("the server is at rest", func() bool {
		time.Sleep(time.Second)
		earlier := last
		last = s.footprint()
		earlier.MemoryMB = last.MemoryMB
		return last == earlier
	})
	return last
}

// echoModel replies with a plan that selects the number in the question.
type echoModel struct {
	address string
	server  *http.Server
}

func newEchoModel(t *testing.T) *echoModel {
	m := &echoModel{address: "127.0.0.1:0"}
	m.listen(t)
	t.Cleanup(func() { _ = m.server.Close() })
	return m
}

func (m *echoModel) listen(t *testing.T) {
	listener, err := net.Listen("tcp", m.address)
	require.NoError(t, err)
	server := &http.Server{Handler: m}
	m.address = listener.Addr().String()
	m.server = server
	go func() { _ = server.Serve(listener) }()
}

func (m *echoModel) restart(t *testing.T) {
	_ = m.server.Close()
	time.Sleep(200 * time.Millisecond)
	m.listen(t)
}

var soakNumber = regexp.MustCompile(`soak(\d+)`)

func (*echoModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	prompt, _ := io.ReadAll(r.Body)
	number := soakNumber.FindSubmatch(prompt)
	if number == nil {
		http.Error(w, "the prompt has no number", http.StatusBadRequest)
		return
	}
	content, _ := json.Marshal(object{"steps": []object{sql("df", "SELECT "+string(number[1])+" AS n")}, "answer": "{{df.n}}"})
	_ = json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"content": string(content)}, "finish_reason": "stop"}}})
}
