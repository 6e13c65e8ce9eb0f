package main

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/lib/pq"

	"quern/internal/local"
	"quern/internal/report"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

// errNotYet marks a part that Quern gets by itself when it needs it. That is no failure.
var errNotYet = errors.New("not installed yet")

func runDoctor(ctx context.Context, args []string) error {
	flags := newFlags("doctor [FLAGS]", "Checks the runtimes, the jails, the renderer, the store and the model, and says how to mend each failure.")
	dataDir := dataDirFlag(flags)
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	checks := []struct {
		name string
		run  func() (string, error)
	}{
		{"runtime", func() (string, error) { return checkRuntime(ctx) }},
		{"analysis jail", func() (string, error) { return checkJail(ctx, local.Analysis, pyexec.Analysis) }},
		{"workspace jail", func() (string, error) { return checkJail(ctx, local.Workspace, pyexec.Workspace) }},
		{"renderer", func() (string, error) { return checkRenderer(ctx) }},
		{"store", func() (string, error) { return checkStore(ctx, *dataDir) }},
		{"model", func() (string, error) { return checkModel(ctx) }},
	}
	var verdict error
	for _, check := range checks {
		detail, err := check.run()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		state := "ok"
		if errors.Is(err, errNotYet) {
			state, detail = "later", err.Error()
		} else if err != nil {
			state, detail, verdict = "FAIL", err.Error(), errReported
		}
		show(os.Stdout, "%-5s  %-14s  %s\n", state, check.name, strings.ReplaceAll(detail, "\n", "\n"+strings.Repeat(" ", 23)))
	}
	return verdict
}

// checkRuntime installs Python if it must, since only a real jail shows whether jails work here.
func checkRuntime(ctx context.Context) (string, error) {
	dir, err := local.Install(ctx, local.Analysis, os.Stderr)
	if err != nil {
		return "", fmt.Errorf("%w\nQuern needs to reach conda-forge, and about 3 GB in its cache (QUERN_CACHE_DIR)", err)
	}
	return dir, nil
}

func checkJail(ctx context.Context, env local.Env, profile pyexec.Profile) (string, error) {
	dir, ok := local.Installed(env)
	if !ok {
		return "", fmt.Errorf("its runtime is %w; `quern setup` gets it now", errNotYet)
	}
	pool, stop, err := openOnePool(ctx, profile)
	if err != nil {
		return "", err
	}
	defer stop()
	session := pool.Session(pyexec.SessionOptions{})
	defer session.Close()
	if _, err := session.Run(ctx, pyexec.Step{Kind: "python", Code: "pd.Series([1, 2]).sum()"}); err != nil {
		return "", fmt.Errorf("a trial step failed: %w\nIf the runtime is damaged, remove %s and run `quern setup`", err, dir)
	}
	return pool.Describe(), nil
}

func checkRenderer(ctx context.Context) (string, error) {
	dir, ok := local.Installed(local.Render)
	if !ok {
		return "", fmt.Errorf("its runtime is %w; `quern setup` gets it now", errNotYet)
	}
	renderer := report.NewRenderer()
	defer renderer.Close()
	if _, err := renderer.PDF(ctx, report.New("Trial", "")); err != nil {
		return "", fmt.Errorf("a trial PDF failed: %w\nIf the runtime is damaged, remove %s and run `quern setup`", err, dir)
	}
	return "sets PDFs in a jail", nil
}

func checkStore(ctx context.Context, dataDir string) (string, error) {
	address := os.Getenv("QUERN_DATABASE_URL")
	place, mend := sqlstep.Redact(address), "Correct QUERN_DATABASE_URL, or unset it for a private database"
	if address == "" {
		place, mend = "private, in "+dataDir, "Check that this user owns the directory and its disk has room, or choose another with --data-dir"
		var bench workbench
		defer bench.close()
		server, err := bench.postgres(ctx, dataDir)
		if err != nil {
			return "", fmt.Errorf("%w\n%s", err, mend)
		}
		address = server.URL("postgres")
	}
	version, err := storeVersion(ctx, address)
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", place, err, mend)
	}
	return fmt.Sprintf("PostgreSQL %s, %s", version, place), nil
}

func storeVersion(ctx context.Context, address string) (version string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	connector, err := pq.NewConnector(address)
	if err != nil {
		return "", errors.New("the URL is malformed") // The parser's message may quote the password.
	}
	db := sql.OpenDB(connector)
	defer db.Close() //nolint:errcheck // Read only.
	var writable bool
	err = db.QueryRowContext(ctx, `SELECT current_setting('server_version'),
		NOT pg_is_in_recovery() AND coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&version, &writable)
	if err == nil && !writable {
		err = errors.New("this role cannot create tables there; make it the database's owner")
	}
	return version, err
}

func checkModel(ctx context.Context) (string, error) {
	settings, err := readModelSettings()
	if err != nil {
		return "", err
	}
	if !settings.remote() && settings.file == "" && settings.localAllowed {
		var downloaded bool
		if settings.file, downloaded = local.DownloadedModel(); !downloaded {
			return "", fmt.Errorf("the local model is %w; `quern setup --model` gets it now.\n%s", errNotYet, howToConnectModel)
		}
	}
	options, stop, err := settings.connect(ctx, os.Stderr)
	defer stop()
	if err != nil {
		return "", err
	}
	place := "on this machine"
	if settings.remote() {
		place = "at " + cmp.Or(sqlstep.Redact(options.BaseURL), "OpenAI")
		options.Timeout = cmp.Or(options.Timeout, 3*time.Minute)
	}
	turn, err := planner.NewModel(options).Try(ctx)
	return fmt.Sprintf("%s answers %s, in %.1f s", cmp.Or(options.Name, turn.Model), place, turn.DurationMS/1000), err
}
