package service

import (
	"context"
	"errors"
	"fmt"
	"io"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/importer"
	"quern/internal/memory"
	"quern/internal/metrics"
	"quern/internal/refusal"
	"quern/internal/store"
)

// Importing says what to do with an imported file.
type Importing struct {
	Merge   bool   // lay it over the stored knowledge
	Check   bool   // skip what does not run on the source
	Schemas string // to rename, such as dev:analytics
}

// ImportKnowledge gives the knowledge in a dbt manifest or an Ossie model, and saves nothing. The version is that of the
// stored knowledge, for the write that follows.
func (s *Service) ImportKnowledge(
	ctx context.Context, caller Caller, sourceName string, file Content, how Importing,
) (none Versioned[importer.Result], err error) {
	source, err := s.source(ctx, caller, Admin, sourceName)
	if err != nil {
		return none, err
	}
	options := importer.Options{Engine: source.Engine}
	if source.Engine == store.FilesEngine {
		options.Engine = "duckdb"
	}
	if options.Schemas, err = importer.ParseSchemas(how.Schemas); err != nil {
		return none, invalid(`"schemas" is wrong: %v.`, err)
	}
	ctx = s.budgeted(ctx, caller)
	result, err := s.readImport(ctx, file, options)
	if err != nil {
		return none, err
	}
	stored := domain.Knowledge(source.Knowledge)
	if how.Check {
		trying := result.Knowledge
		if how.Merge {
			trying = result.Merge(stored).Knowledge
		}
		if result, err = s.checkImport(ctx, caller, source, result, trying); err != nil {
			cause := fault.From(err, fault.SourceUnavailable)
			return none, fault.New(cause.Class, "The import could not be tried on the source: %s", cause.Message)
		}
	}
	if how.Merge {
		result = result.Merge(stored)
	}
	return Versioned[importer.Result]{Value: result, Version: versionOf(stored)}, nil
}

// readImport has the file on disk before it takes any memory, so that a slow client holds none.
func (s *Service) readImport(ctx context.Context, content Content, options importer.Options) (importer.Result, error) {
	const (
		allowed = importer.MaxManifestMB << 20
		// A YAML tree takes many times its text. A larger file is a manifest, of which little is kept.
		growth, mostGrown = 16, 8 << 20
	)
	tooLarge := refusal.New(refusal.TooLarge, "The file is larger than %d MB, the limit for an import.", importer.MaxManifestMB)
	if content.AtLeast > allowed {
		return importer.Result{}, tooLarge
	}
	file, remove, err := s.scratch.NewFile()
	if err != nil {
		return importer.Result{}, err
	}
	defer remove()
	size, err := io.Copy(file, io.LimitReader(content, allowed+1))
	switch {
	case err != nil:
		return importer.Result{}, fmt.Errorf("receive a file to import: %w", err)
	case size > allowed:
		return importer.Result{}, tooLarge
	}
	release, err := memory.Take(ctx, growth*min(size, mostGrown))
	if err != nil {
		return importer.Result{}, err
	}
	defer release()
	result, err := importer.Read(io.NewSectionReader(file, 0, size), options)
	switch {
	case errors.Is(err, importer.ErrTooLarge):
		return result, refusal.New(refusal.TooLarge, "The file cannot be imported: %v.", err)
	case err != nil:
		return result, invalid("The file cannot be imported: %v.", err)
	}
	return result, nil
}

func (s *Service) checkImport(
	ctx context.Context, caller Caller, source store.Source, result importer.Result, trying domain.Knowledge,
) (importer.Result, error) {
	b, release, err := s.openBench(ctx, caller, source, trying)
	defer release()
	if err != nil {
		return result, err
	}
	return result.Check(importer.Source{Model: b.model, Calendar: b.calendar, Try: func(trial metrics.Trial) (string, error) { return b.try(ctx, trial) }})
}
