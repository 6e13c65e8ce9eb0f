package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"quern/internal/local"
	"quern/internal/store"
)

func runBackup(ctx context.Context, args []string) error {
	const summary = "Writes a consistent copy of the store to FILE. The server may be running."
	return withStoreFile(ctx, "backup", summary, args, func(storeURL, file, dataDir string) error {
		if empty, err := store.IsEmpty(ctx, storeURL); err != nil || empty {
			return cmp.Or(err, errors.New("there is no store to back up; check --data-dir and QUERN_DATABASE_URL"))
		}
		// An earlier backup of that name is replaced only by a whole one.
		draft, err := os.CreateTemp(filepath.Dir(file), ".quern-backup-")
		if err != nil {
			return err
		}
		defer func() { _ = os.Remove(draft.Name()) }()
		err = runPostgresTool(ctx, storeURL, "pg_dump", "--format=custom", "--no-owner", "--no-privileges", "--file="+draft.Name())
		if err := errors.Join(err, draft.Close()); err != nil {
			return err
		}
		if err := os.Rename(draft.Name(), file); err != nil {
			return err
		}
		fmt.Printf("Wrote %s. Its sources also need QUERN_SECRET_KEY or, if that is unset, %s.\n", file, filepath.Join(dataDir, "secret-key"))
		return nil
	})
}

func runRestore(ctx context.Context, args []string) error {
	const summary = "Fills an empty store from a FILE that `quern backup` wrote."
	return withStoreFile(ctx, "restore", summary, args, func(storeURL, file, _ string) error {
		if empty, err := store.IsEmpty(ctx, storeURL); err != nil || !empty {
			return cmp.Or(err, errors.New("the store is not empty; restore into a new data directory or database"))
		}
		if err := runPostgresTool(ctx, storeURL, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--", file); err != nil {
			return err
		}
		fmt.Println("Restored. Start Quern with the secret key that the backup was made under.")
		return nil
	})
}

func withStoreFile(ctx context.Context, command, summary string, args []string, do func(storeURL, file, dataDir string) error) error {
	flags := newFlags(command+" FILE [FLAGS]", summary)
	dataDir := dataDirFlag(flags)
	files, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return fmt.Errorf("name one file; usage: quern %s", flags.Name())
	}
	data := serverData{dir: *dataDir}
	defer data.close()
	storeURL, err := data.storeURL(ctx)
	if err != nil {
		return err
	}
	return do(storeURL, files[0], *dataDir)
}

// runPostgresTool passes the password in the environment, as other users can read a command line.
func runPostgresTool(ctx context.Context, storeURL, tool string, args ...string) error {
	runtime, err := local.Install(ctx, local.Postgres, os.Stderr)
	if err != nil {
		return err
	}
	address, err := url.Parse(storeURL)
	if err != nil || address.Scheme == "" {
		return errors.New("QUERN_DATABASE_URL must be a URL that starts with postgres://")
	}
	environment := os.Environ()
	if password, ok := address.User.Password(); ok {
		environment, address.User = append(environment, "PGPASSWORD="+password), url.User(address.User.Username())
	}
	if query := address.Query(); query.Has("password") {
		environment = append(environment, "PGPASSWORD="+query.Get("password"))
		query.Del("password")
		address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20")
	}
	command := exec.CommandContext(ctx, filepath.Join(runtime, "bin", tool), append([]string{"--dbname=" + address.String()}, args...)...)
	command.Env, command.Stderr = environment, os.Stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return nil
}
