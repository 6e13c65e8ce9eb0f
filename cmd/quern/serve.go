package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"quern/internal/local"
	"quern/internal/runtimes"
	"quern/internal/service"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
	"quern/web"
)

const linkLifetime = 12 * time.Hour

type serveFlags struct {
	addr, dataDir                    string
	demo                             bool
	workers, sandboxes, sandboxMemMB int
	drain                            time.Duration
}

func parseServeFlags(args []string) (f serveFlags, err error) {
	flags := newFlags("serve [FLAGS]", "Runs the web UI and the REST API until it gets SIGTERM or Ctrl-C.")
	dataDir := dataDirFlag(flags)
	flags.StringVar(&f.addr, "addr", "127.0.0.1:8080", "the `host:port` to listen on")
	flags.BoolVar(&f.demo, "demo", false, "load the demo shop, and print a sign-in link")
	flags.IntVar(&f.workers, "workers", 32, "runs that this replica takes from the queue at a time")
	flags.IntVar(&f.sandboxes, "idle-sandboxes", 256, "sandboxes that idle conversations may keep")
	flags.IntVar(&f.sandboxMemMB, "idle-sandbox-mb", 8192, "memory that those sandboxes may use together")
	flags.DurationVar(&f.drain, "drain", 20*time.Second, "how long runs may go on after a signal to stop")
	if err := parseOnlyFlags(flags, args); err != nil {
		return f, err
	}
	if f.workers < 1 || f.workers > 10_000 || f.sandboxes < 0 || f.sandboxMemMB < 0 || f.drain < 0 {
		return f, errors.New("--workers must be from 1 to 10,000, and no other limit can be negative")
	}
	f.dataDir = *dataDir
	return f, nil
}

func runServe(ctx context.Context, args []string) error {
	flags, err := parseServeFlags(args)
	if err != nil {
		return err
	}
	if _, err := readModelSettings(); err != nil {
		return err
	}
	mail, publicURL, err := readDeliverySettings()
	if err != nil {
		return err
	}
	memoryBytes, err := tableMemory()
	if err != nil {
		return err
	}
	limitHeap(memoryBytes)
	// The address is taken first, so that a clash shows before anything is installed.
	listener, err := net.Listen("tcp", flags.addr)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --addr", err)
	}
	defer func() { _ = listener.Close() }()
	provider, err := readProvider(publicURL, listener.Addr())
	if err != nil {
		return err
	}
	data, err := openData(ctx, flags.dataDir, flags.demo)
	if err != nil {
		return err
	}
	defer data.close()

	log := newLogger()
	gauge := &local.Gauge{Writer: os.Stderr}
	parts := runtimes.New(runtimes.Options{
		OpenPool:   runtimes.InstallPool(pyexec.Options{Logger: log}, os.Stderr),
		OpenModel:  func(ctx context.Context) (*planner.Model, func(), error) { return openModel(ctx, gauge) },
		ModelGauge: gauge,
		Logger:     log,
	})
	defer parts.Close()
	quern, err := service.Start(ctx, service.Options{
		Store: data.store, Runtimes: parts, SourceOptions: sourceOptions(), Logger: log, ScratchDir: data.scratch, MemoryBytes: memoryBytes,
		Workers: flags.workers, MaxSandboxes: flags.sandboxes, MaxSandboxBytes: int64(flags.sandboxMemMB) << 20,
		Provider: provider, Mail: mail, PublicURL: publicURL,
	})
	if err != nil {
		return err
	}
	return serve(ctx, flags, listener, data.store, web.Options{
		Service: quern, Logger: log, Version: version, CORSOrigins: envList("QUERN_CORS_ORIGINS"), TrustedProxies: envList("QUERN_TRUSTED_PROXIES"),
	})
}

// serve keeps answering while the service drains, so that callers who wait for a run get it.
func serve(ctx context.Context, flags serveFlags, listener net.Listener, data *store.Store, options web.Options) error {
	server, err := web.New(options)
	if err == nil {
		err = announce(ctx, data, listener.Addr(), flags.demo)
	}
	if err != nil {
		options.Service.Drain(0)
		return err
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	options.Logger.Info("stopping")
	options.Service.Drain(flags.drain)
	_ = server.Shutdown(2 * time.Second) // What is still open then is a slow download or an idle connection.
	return err
}

// announce prints a link only for a person, since a log must hold no secret.
func announce(ctx context.Context, s *store.Store, address net.Addr, demo bool) error {
	host, port, _ := net.SplitHostPort(address.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	base := "http://" + net.JoinHostPort(host, port)
	if !demo && !term.IsTerminal(int(os.Stdout.Fd())) {
		fmt.Println("Quern is serving at", base)
		return nil
	}
	operator, err := s.OperatorCaller(ctx)
	if err != nil {
		return err
	}
	token, err := s.StartSession(ctx, operator, store.Link, linkLifetime)
	if err == nil {
		fmt.Printf("\nQuern is serving. This link signs you in as its operator, for the next 12 hours:\n\n    %s/login#token=%s\n\n", base, token)
	}
	return err
}

func newLogger() *slog.Logger {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		return slog.New(slog.NewTextHandler(os.Stderr, nil))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, nil))
}

func envList(name string) []string {
	return strings.FieldsFunc(os.Getenv(name), func(r rune) bool { return r == ',' || r == ' ' })
}
