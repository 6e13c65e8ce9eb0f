package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"quern/internal/demo"
	"quern/internal/eval"
	"quern/internal/local"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
	"quern/sqlstep"
)

func runEval(ctx context.Context, args []string) error {
	flags := newFlags("eval QUESTIONS.jsonl [FLAGS]", "Scores the model's answers against gold results. `quern eval demo` takes the demo shop's questions.")
	from := addSourceFlags(flags)
	databases := flags.String("databases", "", "a `folder` with a PostgreSQL dump DB.sql for each \"db\" (default: databases, if it lies beside the questions)")
	baseline := flags.Bool("baseline", false, "also score a plain prompt with the DDL and one attempt")
	sample := flags.Uint("sample", 0, "take only this `many` questions, picked by --seed")
	seed := flags.Uint64("seed", 1, "the sample's seed")
	journal := flags.String("results", "", "append each result to this `file`, and resume from what it has")
	effort, useModel := effortFlag(flags), useModelFlag(flags)
	files, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return errors.New("give one file of questions, or demo for the built-in ones")
	}
	questions, err := readQuestions(files[0])
	if err != nil {
		return err
	}
	beside := filepath.Join(filepath.Dir(files[0]), "databases")
	if info, err := os.Stat(beside); err == nil && info.IsDir() && *databases == "" && *from.location == "" && files[0] != demo.Name {
		*databases = beside
	}

	var bench workbench
	defer bench.close()
	options := eval.Options{Effort: *effort, UseModel: *useModel, Journal: *journal, Progress: os.Stderr, Modes: []eval.Mode{eval.Planner}}
	if *baseline {
		options.Modes = append(options.Modes, eval.Baseline)
	}
	if options.Source, err = bench.evalSources(ctx, from, *databases); err != nil {
		return err
	}
	model, err := bench.model(ctx)
	if err != nil {
		return err
	}
	parts := bench.runtimes(func(context.Context) (*planner.Model, func(), error) { return options.Model, nil, nil })
	options.Model = planner.NewModel(model)
	options.Equip = func(_ context.Context, request *planner.Request) (end func()) {
		sandbox := parts.Sandbox(pyexec.Analysis)
		parts.Equip(request, store.DefaultLimits(), sandbox)
		return sandbox.Close
	}
	options.Setup = fmt.Sprint(model.Name, model.ContextChars, *effort, sqlstep.Redact(*from.location), *from.knowledge)
	if model.Small {
		options.Setup += " small"
	}
	if !*useModel { // So a journal that only a model filled is resumed with --use-model.
		options.Setup += " sparing the model"
	}

	results, err := eval.Run(ctx, eval.Sample(questions, int(*sample), *seed), options)
	if len(results) > 0 {
		show(os.Stdout, "%s", eval.Report(results))
	}
	if err != nil && *journal != "" && len(results) > 0 {
		return fmt.Errorf("%w; the same command resumes from here", err)
	}
	return err
}

func readQuestions(path string) ([]eval.Question, error) {
	if path == demo.Name {
		return eval.ParseQuestions(demo.Questions)
	}
	return parseFile(path, eval.ParseQuestions)
}

// model connects the configured model, or starts the local one.
func (w *workbench) model(ctx context.Context) (planner.ModelOptions, error) {
	settings, err := readModelSettings()
	if err != nil {
		return planner.ModelOptions{}, err
	}
	options, stop, err := settings.connect(ctx, os.Stderr)
	w.atClose(stop)
	return options, err
}

type sourceByName = func(ctx context.Context, db string) (planner.Source, error)

// evalSources gives every question the one source, or else its own dump on a throw-away server.
func (w *workbench) evalSources(ctx context.Context, from sourceFlags, databases string) (sourceByName, error) {
	if databases == "" {
		source, err := w.source(ctx, from)
		return func(_ context.Context, db string) (planner.Source, error) {
			if *from.location == "" && db != "" && db != demo.Name {
				return source, fmt.Errorf("it is about the database %q; say where that is with --source or --databases", db)
			}
			return source, nil
		}, err
	}
	if *from.location != "" || *from.knowledge != "" {
		return nil, errors.New("--databases goes with neither --source nor --knowledge")
	}
	scratch := sync.OnceValues(func() (*local.PostgresServer, error) {
		dir, err := w.tempDir()
		if err != nil {
			return nil, err
		}
		return w.postgres(ctx, dir)
	})
	loaded := map[string]planner.Source{}
	return func(ctx context.Context, db string) (planner.Source, error) {
		if source, ok := loaded[db]; ok {
			return source, nil
		}
		server, err := scratch()
		if err != nil {
			return planner.Source{}, err
		}
		address, knowledge, err := eval.LoadDatabase(ctx, server, databases, db)
		if err == nil {
			loaded[db], err = w.connect(ctx, db, address, knowledge)
		}
		return loaded[db], err
	}, nil
}
