package main

import (
	"context"
	"crypto/rand"
	"embed"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/jmoiron/sqlx"
	_ "github.com/lib/pq" // the driver

	"quern/internal/local"
)

//go:embed peers/*.py sql/*.sql
var files embed.FS

// rig is what all rows share: one durable PostgreSQL for the sources and the stores, the runtimes, and a scripted model.
type rig struct {
	binary, dir     string
	quick           bool
	analysis, peers string // the folders of the two environments
	postgres        *local.PostgresServer
	model           *model
	password        string // of the role that reads the sources
	shop            string // the URL of the main source
	stores          int
	cleanups        []func()
}

func newRig(ctx context.Context, binary string, quick bool) (r *rig, err error) {
	r = &rig{binary: binary, quick: quick, password: rand.Text(), model: startModel()}
	if err := r.start(ctx); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *rig) start(ctx context.Context) (err error) {
	if r.analysis, err = local.Install(ctx, local.Analysis, os.Stderr); err != nil {
		return err
	}
	if r.peers, err = local.Install(ctx, "peers", os.Stderr); err != nil {
		return err
	}
	// Not the temporary directory, which may be in memory, where a commit costs nothing.
	cache, err := local.CacheDir()
	if err != nil {
		return err
	}
	if r.dir, err = os.MkdirTemp(cache, "bench-"); err != nil {
		return err
	}
	if err := os.Chmod(r.dir, 0o755); err != nil { // root's PostgreSQL runs as another user
		return err
	}
	if err := os.CopyFS(r.dir, files); err != nil {
		return err
	}
	if r.postgres, err = local.StartPostgres(ctx, local.PostgresOptions{Dir: filepath.Join(r.dir, "postgres"), Progress: os.Stderr}); err != nil {
		return err
	}
	if err := r.execute(ctx, "postgres", "CREATE ROLE reader LOGIN IN ROLE pg_read_all_data PASSWORD '"+r.password+"'"); err != nil {
		return err
	}
	r.shop, err = r.newSource(ctx, "shop", "orders.sql", r.bulkRows())
	return err
}

// count is full, or in a quick run tiny.
func (r *rig) count(full, tiny int) int {
	if r.quick {
		return tiny
	}
	return full
}

func (r *rig) bulkRows() int { return r.count(1_000_000, 20_000) }

// newSource makes a database from a script that takes its size, and returns the reader's URL of it.
func (r *rig) newSource(ctx context.Context, name, script string, size int) (string, error) {
	setup, err := fs.ReadFile(files, "sql/"+script)
	if err != nil {
		return "", err
	}
	if err := r.postgres.EnsureDatabase(ctx, name); err != nil {
		return "", err
	}
	sized := fmt.Sprintf("SET bench.size = %d; %s", size, setup)
	if err := r.execute(ctx, name, sized, "GRANT CONNECT ON DATABASE "+name+" TO reader", "VACUUM ANALYZE", "CHECKPOINT"); err != nil {
		return "", err
	}
	address, err := url.Parse(r.postgres.URL(name))
	if err != nil {
		return "", err
	}
	address.Scheme, address.User = "postgresql", url.UserPassword("reader", r.password)
	return address.String(), nil
}

func (r *rig) execute(ctx context.Context, database string, statements ...string) error {
	db, err := sqlx.Open("postgres", r.postgres.URL(database))
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("prepare database %s: %w", database, err)
		}
	}
	return nil
}

// atEnd registers what to stop when the group ends, so that no group's processes disturb the next.
func (r *rig) atEnd(cleanup func()) { r.cleanups = append(r.cleanups, cleanup) }

func (r *rig) endGroup() {
	for _, cleanup := range slices.Backward(r.cleanups) {
		cleanup()
	}
	r.cleanups = nil
}

func (r *rig) close() {
	r.endGroup()
	r.model.Close()
	if r.postgres != nil {
		_ = r.postgres.Stop()
	}
	_ = os.RemoveAll(r.dir)
}
