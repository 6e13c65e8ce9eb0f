package web_test

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	"quern/internal/local/pgtest"
	"quern/internal/modeltest"
	"quern/internal/runtimes"
	"quern/internal/service"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
	"quern/web"
)

type object = apitest.Object

const (
	operatorKey = "operator-key-of-the-tests"
	password    = "correct horse battery"
	get         = http.MethodGet
	post        = http.MethodPost
	put         = http.MethodPut
	patch       = http.MethodPatch
	del         = http.MethodDelete
)

var (
	sql    = apitest.SQL
	python = apitest.Python
	plan   = apitest.Plan
	spin   = python("spin", "while True: pass")
)

// pools are shared by every test's server, as each takes seconds to start.
var pools struct {
	sync.Mutex
	started map[pyexec.Profile]*pyexec.Pool
}

func TestMain(m *testing.M) {
	pools.started = map[pyexec.Profile]*pyexec.Pool{}
	code := pgtest.Main(m)
	for _, pool := range pools.started {
		pool.Close()
	}
	os.Exit(code)
}

func sharedPool(ctx context.Context, profile pyexec.Profile) (pool *pyexec.Pool, stop func(), err error) {
	pools.Lock()
	defer pools.Unlock()
	if pools.started[profile] == nil {
		if pool, _, err = runtimes.InstallPool(pyexec.Options{}, io.Discard)(ctx, profile); err != nil {
			return nil, nil, err
		}
		pools.started[profile] = pool
	}
	return pools.started[profile], nil, nil
}

// setup is what a test can change before its server starts.
type setup struct {
	runtimes runtimes.Options
	service  service.Options
	web      web.Options
}

// server is a whole Quern on a store of its own, with a scripted model. Its embedded client is the operator.
type server struct {
	apitest.Client
	model    *modeltest.Server
	store    *store.Store
	storeURL string
	service  *service.Service
}

func newServer(t *testing.T, adjust ...func(*setup)) *server {
	t.Helper()
	s := &server{model: modeltest.New(t), storeURL: pgtest.Database(t, "")}
	var err error
	s.store, err = store.Open(t.Context(), s.storeURL, "secret key")
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.store.Close() })
	_, err = s.store.EnsureOperatorKey(t.Context(), operatorKey)
	require.NoError(t, err)

	log := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	options := setup{
		runtimes: runtimes.Options{Logger: log, OpenPool: sharedPool, OpenModel: func(context.Context) (*planner.Model, func(), error) {
			return planner.NewModel(planner.ModelOptions{BaseURL: s.model.URL, Name: modeltest.Name}), nil, nil
		}},
		service: service.Options{Store: s.store, Logger: log, ScratchDir: t.TempDir(), Workers: 8, MemoryBytes: 1 << 30, MaxSandboxes: 16, MaxSandboxBytes: 1 << 32},
		web:     web.Options{Logger: log},
	}
	for _, change := range adjust {
		change(&options)
	}
	options.service.Runtimes = runtimes.New(options.runtimes)
	t.Cleanup(options.service.Runtimes.Close)
	s.service, err = service.Start(t.Context(), options.service)
	require.NoError(t, err)
	options.web.Service = s.service
	app, err := web.New(options.web)
	require.NoError(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = app.Serve(listener) }()
	t.Cleanup(func() {
		s.service.Drain(0)
		http.DefaultClient.CloseIdleConnections()
		_ = app.Shutdown(time.Second)
	})
	s.Client = apitest.New(t, "http://"+listener.Addr().String(), operatorKey)
	return s
}

// database adds a source named db to the client's tenant, and returns its superuser's URL.
func database(t *testing.T, admin apitest.Client, setup string) string {
	t.Helper()
	url := pgtest.Database(t, setup)
	admin.AddSource("db", url)
	return url
}

// member adds a member to the default tenant, and returns their browser.
func (s *server) member(email, role string) apitest.Client {
	s.T.Helper()
	s.Do(post, "/v1/members", object{"email": email, "password": password, "role": role}).OK()
	return s.signIn(object{"email": email, "password": password})
}

func (s *server) browser() apitest.Client {
	return s.With("Authorization", "").With("X-Requested-With", "quern")
}

func (s *server) signIn(credentials object) apitest.Client {
	s.T.Helper()
	cookie, err := http.ParseSetCookie(s.browser().Do(post, "/v1/session", credentials).OK().Header.Get("Set-Cookie"))
	require.NoError(s.T, err)
	return s.browser().With("Cookie", cookie.Name+"="+cookie.Value)
}

func field(items []object, name string) (values []any) {
	for _, item := range items {
		values = append(values, item[name])
	}
	return values
}
