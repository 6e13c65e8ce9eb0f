package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"quern/internal/demo"
	"quern/internal/ingest"
	"quern/internal/local"
	"quern/internal/runtimes"
	"quern/internal/sources"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

// workbench holds what a command needs to run the planner without a server, and ends it all on close.
type workbench struct{ cleanups []func() }

func (w *workbench) atClose(cleanup func()) { w.cleanups = append(w.cleanups, cleanup) }

func (w *workbench) close() {
	for _, cleanup := range slices.Backward(w.cleanups) {
		cleanup()
	}
}

func (w *workbench) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "quern-")
	if err == nil {
		w.atClose(func() { _ = os.RemoveAll(dir) })
	}
	return dir, err
}

// postgres joins or starts the private server of a data directory.
func (w *workbench) postgres(ctx context.Context, dataDir string) (*local.PostgresServer, error) {
	server, err := startPrivatePostgres(ctx, dataDir, os.Stderr)
	if err == nil {
		w.atClose(func() {
			if err := server.Stop(); err != nil {
				fmt.Fprintln(os.Stderr, "quern: stop the private database:", err)
			}
		})
	}
	return server, err
}

// sourceFlags say what ask, eval and mcp look at.
type sourceFlags struct{ location, knowledge, dataDir *string }

func addSourceFlags(flags *flag.FlagSet) sourceFlags {
	return sourceFlags{
		location:  flags.String("source", "", "a database's `URL`, or a CSV, Excel, Parquet or JSON file (default: the demo shop)"),
		knowledge: flags.String("knowledge", "", "a YAML `file` of descriptions, metrics and examples for the source"),
		dataDir:   dataDirFlag(flags),
	}
}

func (f sourceFlags) isDemo() bool { return *f.location == "" || *f.location == demo.Name }

func (f sourceFlags) isFile() bool { return !f.isDemo() && !strings.Contains(*f.location, "://") }

func (w *workbench) source(ctx context.Context, flags sourceFlags) (source planner.Source, err error) {
	name, address := "data", *flags.location
	var knowledge planner.Knowledge
	if *flags.knowledge != "" {
		if knowledge, err = parseFile(*flags.knowledge, planner.ParseKnowledge); err != nil {
			return source, err
		}
	} else if flags.isDemo() {
		knowledge = demo.Knowledge()
	}
	if flags.isDemo() {
		name = demo.Name
		address, err = w.loadDemo(ctx, *flags.dataDir)
	} else if flags.isFile() {
		address, err = w.loadFile(ctx, address)
	}
	if err != nil {
		return source, err
	}
	return w.connect(ctx, name, address, knowledge)
}

func (w *workbench) connect(ctx context.Context, name, address string, knowledge planner.Knowledge) (planner.Source, error) {
	options := sourceOptions()
	options.Trusted = true
	db, err := sqlstep.Open(address, options)
	if err != nil {
		return planner.Source{}, err
	}
	w.atClose(func() { _ = db.Close() })
	warnings, err := db.Check(ctx)
	for _, warning := range sources.Warnings(warnings) {
		show(os.Stderr, "Warning: %s\n", warning.Message)
	}
	return planner.Source{Name: name, DB: db, Knowledge: knowledge}, err
}

func (w *workbench) loadDemo(ctx context.Context, dataDir string) (address string, err error) {
	server, err := w.postgres(ctx, dataDir)
	if err != nil {
		return "", err
	}
	return demo.Load(ctx, server, os.Stderr)
}

func checkSourceFile(path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		// The text is not repeated, since a mistyped URL may hold a password.
		return errors.New("--source is neither a file that exists nor a URL such as postgres://user@host/database")
	}
	return nil
}

func (w *workbench) loadFile(ctx context.Context, path string) (address string, err error) {
	if err := checkSourceFile(path); err != nil {
		return "", err
	}
	dir, err := w.tempDir()
	if err != nil {
		return "", err
	}
	result, err := sources.ReadFile(ctx, path, filepath.Base(path), dir, store.DefaultLimits(), ingest.Options{})
	if err != nil {
		return "", err
	}
	for _, table := range result.Tables {
		show(os.Stderr, "Read table %s: %d rows, %d columns\n", table.Name, table.RowCount, len(table.Columns))
	}
	for _, warning := range result.Warnings {
		show(os.Stderr, "Warning: %s\n", warning.Message)
	}
	return sources.FolderURL(dir), nil
}

// parseFile names the file in a parser's error.
func parseFile[T any](path string, parse func([]byte) (T, error)) (parsed T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return parsed, err
	}
	if parsed, err = parse(text); err != nil {
		return parsed, fmt.Errorf("%s: %w", path, err)
	}
	return parsed, nil
}

// runtimes starts the analysis jail in the background, as many questions never need it.
func (w *workbench) runtimes(openModel func(context.Context) (*planner.Model, func(), error)) *runtimes.Runtimes {
	parts := runtimes.New(runtimes.Options{OpenPool: openOnePool, OpenModel: openModel, Logger: quiet})
	w.atClose(parts.Close)
	parts.StartPool(pyexec.Analysis)
	return parts
}

var (
	quiet = slog.New(slog.DiscardHandler)
	// openOnePool keeps a single jail ready, as a command runs one step at a time.
	openOnePool = runtimes.InstallPool(pyexec.Options{Spares: 1, Logger: quiet}, os.Stderr)
)
