package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"quern/internal/demo"
	"quern/internal/mcp"
	"quern/internal/runtimes"
	"quern/internal/scratch"
	"quern/internal/service"
	"quern/internal/store"
	"quern/planner"
	"quern/sqlstep"
	"quern/web"
)

// Standard output belongs to the protocol, so nothing here may print to it.
func runMCP(ctx context.Context, args []string) error {
	flags := newFlags("mcp [FLAGS]", "Serves one source to an agent, by the Model Context Protocol over standard input and output.")
	from := addSourceFlags(flags)
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	if from.isFile() {
		if err := checkSourceFile(*from.location); err != nil {
			return err
		}
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	server, err := mcp.New(mcp.Options{Logger: log, Version: version, ChartScript: web.ChartScript()})
	if err != nil {
		return err
	}
	var bench workbench
	defer bench.close()
	var visit mcp.Visit
	opened := make(chan struct{})
	// The first of the two to end with an error ends the other.
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		if visit, err = bench.openVisit(ctx, from, log); err == nil {
			close(opened)
		}
		return err
	})
	group.Go(func() error {
		return cmp.Or(server.ServeStdio(ctx, func(call context.Context) (mcp.Visit, error) {
			select {
			case <-opened:
				return visit, nil
			case <-call.Done():
				return mcp.Visit{}, call.Err()
			}
		}), errClientLeft)
	})
	if err := group.Wait(); !errors.Is(err, errClientLeft) {
		return err
	}
	return nil
}

var errClientLeft = errors.New("the client has left")

// openVisit starts a whole service with the one source, for its operator.
func (w *workbench) openVisit(ctx context.Context, from sourceFlags, log *slog.Logger) (visit mcp.Visit, err error) {
	data, err := w.passingData(ctx)
	if err != nil {
		return visit, err
	}
	if visit.Caller, err = data.store.OperatorCaller(ctx); err != nil {
		return visit, err
	}
	if visit.Service, err = w.service(ctx, data, log); err != nil {
		return visit, err
	}
	return visit, w.addSource(ctx, visit.Service, data, visit.Caller, from)
}

// passingData is a store that ends with the command, so that a server's own is never touched.
func (w *workbench) passingData(ctx context.Context) (*serverData, error) {
	folder, err := scratch.Open("") // Clients often kill a server, and the next start then removes what it left.
	if err != nil {
		return nil, err
	}
	w.atClose(folder.Remove)
	dir := folder.Path()
	if err := os.Chmod(dir, 0o711); err != nil { // Under root, PostgreSQL runs as another user.
		return nil, err
	}
	data := &serverData{dir: dir, scratch: filepath.Join(dir, "scratch")}
	w.atClose(data.close)
	if err := data.startPostgres(ctx); err != nil {
		return nil, err
	}
	if err := data.postgres.EnsureDatabase(ctx, storeDatabase); err != nil {
		return nil, err
	}
	if data.store, err = store.Open(ctx, data.postgres.URL(storeDatabase), rand.Text()+rand.Text()); err != nil {
		return nil, err
	}
	_, err = data.store.EnsureOperatorKey(ctx, "")
	return data, err
}

func (w *workbench) service(ctx context.Context, data *serverData, log *slog.Logger) (*service.Service, error) {
	memoryBytes, err := tableMemory()
	if err != nil {
		return nil, err
	}
	parts := runtimes.New(runtimes.Options{OpenPool: openOnePool, OpenModel: openNamedModel, Logger: quiet})
	w.atClose(parts.Close)
	quern, err := service.Start(ctx, service.Options{
		Store: data.store, Runtimes: parts, SourceOptions: sourceOptions(), Logger: log, ScratchDir: data.scratch, MemoryBytes: memoryBytes, Workers: 8,
	})
	if err == nil {
		w.atClose(func() { quern.Drain(0) })
	}
	return quern, err
}

// openNamedModel never downloads the local model, as the agent brings a better one.
func openNamedModel(ctx context.Context) (*planner.Model, func(), error) {
	if settings, err := readModelSettings(); err == nil && !settings.remote() && settings.file == "" {
		return nil, func() {}, errors.New("there is no model here, so use query_metrics or run_plan")
	}
	return openModel(ctx, os.Stderr)
}

// addSource gives the store the source that the flags name, as its operator would.
func (w *workbench) addSource(ctx context.Context, quern *service.Service, data *serverData, operator service.Caller, from sourceFlags) (err error) {
	name := "data"
	switch {
	case from.isDemo():
		name, err = demo.Name, w.addDemo(ctx, data, operator, *from.dataDir)
	case from.isFile():
		err = uploadFile(ctx, quern, operator, name, *from.location)
	default:
		_, err = quern.CreateSource(ctx, operator, service.NewSource{Name: name, URL: *from.location})
	}
	if err != nil || *from.knowledge == "" {
		return err
	}
	knowledge, err := parseFile(*from.knowledge, planner.ParseKnowledge)
	if err == nil {
		_, err = quern.PutKnowledge(ctx, operator, name, knowledge, service.Replacing{})
	}
	return err
}

func (w *workbench) addDemo(ctx context.Context, data *serverData, operator service.Caller, dataDir string) error {
	url, err := w.loadDemo(ctx, dataDir)
	if err != nil {
		return err
	}
	return data.seedDemo(ctx, operator, store.Connection{URL: url, ShownURL: sqlstep.Redact(url), Engine: "postgres", Trusted: true})
}

func uploadFile(ctx context.Context, quern *service.Service, operator service.Caller, source, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = quern.AddUpload(ctx, operator, source, filepath.Base(path), service.Content{Reader: file})
	return err
}
