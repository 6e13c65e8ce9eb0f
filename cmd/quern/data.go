package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"quern/internal/demo"
	"quern/internal/local"
	"quern/internal/refusal"
	"quern/internal/store"
	"quern/planner"
	"quern/sqlstep"
)

const storeDatabase = "quern"

// serverData is what a server keeps: its store, and the parts of its data directory.
type serverData struct {
	dir      string
	postgres *local.PostgresServer
	store    *store.Store
	scratch  string
}

func openData(ctx context.Context, dir string, withDemo bool) (*serverData, error) {
	data := &serverData{dir: dir}
	err := data.open(ctx)
	if err == nil && withDemo {
		err = data.addDemo(ctx)
	}
	if err == nil && withDemo {
		err = data.addDemoReport(ctx)
	}
	if err != nil {
		data.close()
		return nil, err
	}
	return data, nil
}

func (d *serverData) open(ctx context.Context) error {
	url, err := d.storeURL(ctx)
	if err != nil {
		return err
	}
	secret, err := secretKey(d.dir)
	if err != nil {
		return err
	}
	if d.store, err = store.Open(ctx, url, secret); err != nil {
		return err
	}
	generated, err := d.store.EnsureOperatorKey(ctx, strings.TrimSpace(os.Getenv("QUERN_ADMIN_KEY")))
	if generated != "" {
		fmt.Printf("\nThe operator's API key is shown this once. Set QUERN_ADMIN_KEY to replace it.\n\n    %s\n\n", generated)
	}
	d.scratch = filepath.Join(d.dir, "scratch")
	return err
}

// storeURL is QUERN_DATABASE_URL, or else that of the private server, which it starts.
func (d *serverData) storeURL(ctx context.Context) (string, error) {
	if url := os.Getenv("QUERN_DATABASE_URL"); url != "" {
		return url, nil
	}
	if err := d.startPostgres(ctx); err != nil {
		return "", err
	}
	return d.postgres.URL(storeDatabase), d.postgres.EnsureDatabase(ctx, storeDatabase)
}

func (d *serverData) startPostgres(ctx context.Context) (err error) {
	if d.postgres == nil {
		d.postgres, err = startPrivatePostgres(ctx, d.dir, os.Stderr)
	}
	return err
}

func (d *serverData) close() {
	if d.store != nil {
		_ = d.store.Close()
	}
	if d.postgres != nil {
		if err := d.postgres.Stop(); err != nil {
			fmt.Fprintln(os.Stderr, "quern: stop the private database:", err)
		}
	}
}

// secretKey is QUERN_SECRET_KEY, or else the data directory's own, which is made at first use.
func secretKey(dataDir string) (string, error) {
	if key := strings.TrimSpace(os.Getenv("QUERN_SECRET_KEY")); key != "" {
		return key, nil
	}
	path := filepath.Join(dataDir, "secret-key")
	key, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createOnce(path, rand.Text()+rand.Text()+"\n"); err == nil {
			key, err = os.ReadFile(path)
		}
	}
	return strings.TrimSpace(string(key)), err
}

// createOnce makes a private file appear whole or not at all, and leaves one that another process made first.
func createOnce(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }()
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

// addDemo gives the default tenant the demo shop. Edits to its knowledge and ready plans last.
func (d *serverData) addDemo(ctx context.Context) error {
	if err := d.startPostgres(ctx); err != nil {
		return err
	}
	url, err := demo.Load(ctx, d.postgres, os.Stderr)
	if err != nil {
		return err
	}
	operator, err := d.store.OperatorCaller(ctx)
	if err != nil {
		return err
	}
	connection := store.Connection{URL: url, ShownURL: sqlstep.Redact(url), Engine: "postgres", Trusted: true}
	source, err := d.store.Source(ctx, operator.TenantID, demo.Name)
	if refusal.Is(err, refusal.NotFound) {
		return d.seedDemo(ctx, operator, connection)
	} else if err != nil {
		return err
	}
	// The private server's port may differ from one start to the next.
	if err := d.store.SetSourceConnection(ctx, source, connection); err != nil {
		return err
	}
	if err := d.upgradeReadyPlans(ctx, operator); err != nil {
		return err
	}
	return d.addDemoMetrics(ctx, source)
}

// addDemoMetrics gives compiled metrics to a demo that was added without them. A file records that it was done, so that
// those which an admin removes stay away.
func (d *serverData) addDemoMetrics(ctx context.Context, source store.Source) error {
	done := filepath.Join(d.dir, "demo-has-metrics")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	_, err := d.store.EditKnowledge(ctx, source, func(knowledge *planner.Knowledge) error {
		*knowledge = demo.WithMetrics(*knowledge)
		return nil
	})
	if err != nil {
		return err
	}
	return os.WriteFile(done, nil, 0o600)
}

// seedDemo adds the source after its ready plans, so that a start that is cut short is repeated whole.
func (d *serverData) seedDemo(ctx context.Context, operator store.Caller, connection store.Connection) error {
	if err := d.offerReadyPlans(ctx, operator, nil); err != nil {
		return err
	}
	if err := d.store.CreateSource(ctx, operator, demo.Name, connection, false); err != nil {
		return err
	}
	source, err := d.store.Source(ctx, operator.TenantID, demo.Name)
	if err != nil {
		return err
	}
	_, err = d.store.EditKnowledge(ctx, source, func(knowledge *planner.Knowledge) error {
		*knowledge = demo.Knowledge()
		return nil
	})
	if err != nil {
		return err
	}
	return d.addDemoMetrics(ctx, source)
}
