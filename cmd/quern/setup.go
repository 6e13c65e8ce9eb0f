package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sync/errgroup"

	"quern/internal/local"
)

func runSetup(ctx context.Context, args []string) error {
	flags := newFlags("setup [--model]", "Installs now what Quern would otherwise download when it first needs it.")
	withModel := flags.Bool("model", false, "also get the local model (2.5 GB) and its server")
	if err := parseOnlyFlags(flags, args); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	envs := []local.Env{local.Postgres, local.Analysis, local.Workspace, local.Render}
	if *withModel {
		envs = append(envs, local.Ollama, local.Llama)
	}
	for _, env := range envs {
		group.Go(func() error {
			_, err := local.Install(ctx, env, os.Stderr)
			return err
		})
	}
	if *withModel {
		// Outside the group, so that a model that cannot be had does not cancel the runtimes.
		if _, err := local.DownloadModel(ctx, os.Stderr); err != nil {
			return errors.Join(group.Wait(), err)
		}
	}
	return group.Wait()
}
