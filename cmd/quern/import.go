package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"quern/fault"
	"quern/internal/domain"
	"quern/internal/importer"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/planner"
	"quern/sqlstep"
)

func runImport(ctx context.Context, args []string) error {
	flags := newFlags("import FILE [FLAGS]", "Turns a dbt manifest.json or an Ossie model into a source's knowledge, as YAML on standard output.\n"+
		"What is skipped, and why, goes to standard error. FILE may be - for standard input.")
	into := flags.String("knowledge", "", "lay the import over the knowledge in this YAML `file`")
	out := flags.String("out", "", "write to this `file`, which may be that of --knowledge")
	location := flags.String("source", "", "try the definitions on this database's `URL` or data file, and skip those that do not run")
	engine := flags.String("engine", "", "the source's `engine`: postgres, duckdb, mysql or trino (default: that of --source, or the manifest's)")
	schemas := flags.String("schemas", "", "rename schemas: a `list` such as dev:analytics,dev_marts:marts")
	asJSON := flags.Bool("json", false, "write the knowledge and what was skipped as JSON, as the API does")
	dataDir := dataDirFlag(flags)
	files, err := parseFlags(flags, args)
	if err != nil {
		return err
	}
	if len(files) != 1 {
		return fmt.Errorf("name one file; usage: quern %s", flags.Name())
	}
	if !slices.Contains([]string{"", "postgres", "duckdb", "mysql", "trino"}, *engine) {
		return errors.New("--engine must be postgres, duckdb, mysql or trino")
	}
	options := importer.Options{Engine: *engine}
	if options.Schemas, err = importer.ParseSchemas(*schemas); err != nil {
		return fmt.Errorf("--schemas: %w", err)
	}
	var stored domain.Knowledge
	if *into != "" {
		if stored, err = parseFile(*into, domain.ParseKnowledge); err != nil {
			return err
		}
	}
	var bench workbench
	defer bench.close()
	var source planner.Source
	if *location != "" {
		if source, err = bench.source(ctx, sourceFlags{location: location, knowledge: into, dataDir: dataDir}); err != nil {
			return err
		}
		options.Engine = source.DB.Engine()
	}
	result, err := importFile(files[0], options)
	if err == nil && source.DB != nil {
		result, err = tryImport(ctx, source.DB, result, stored)
	}
	if err != nil {
		return err
	}
	imported := result.Knowledge
	if *into != "" {
		result = result.Merge(stored)
	}
	if !*asJSON {
		showImport(result, imported)
	}
	return writeImport(result, *out, *asJSON)
}

func importFile(path string, options importer.Options) (result importer.Result, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil {
			return result, err
		}
		defer func() { _ = file.Close() }()
	}
	if result, err = importer.Read(file, options); err != nil {
		return result, fmt.Errorf("%s cannot be imported: %w", path, err)
	}
	return result, nil
}

func tryImport(ctx context.Context, db *sqlstep.Source, result importer.Result, stored domain.Knowledge) (importer.Result, error) {
	catalog, err := db.Catalog(ctx, "")
	if err != nil {
		return result, fmt.Errorf("read the source's tables: %w", err)
	}
	try := func(trial metrics.Trial) (string, error) {
		rows, err := db.Query(ctx, sqlstep.Query{SQL: trial.SQL, MaxRows: 10, Timeout: time.Minute})
		if failure, isKnown := errors.AsType[*fault.Error](err); isKnown && failure.Class.Repairable() {
			return trial.What + " does not run: " + failure.Message, nil
		}
		if err == nil && rows.NumRows() != trial.Rows {
			return trial.What + ": " + trial.Otherwise, nil
		}
		return "", err
	}
	return result.Check(importer.Source{
		Model:    metrics.NewModel(result.Merge(stored).Knowledge, catalog, db.Engine()),
		Calendar: period.At(time.Now(), time.UTC, stored.FiscalYearStart), // A trial reads no rows, so any zone will do.
		Try:      try,
	})
}

// showImport counts what was imported, and not what that was merged with.
func showImport(result importer.Result, k domain.Knowledge) {
	for _, replaced := range result.Replaced {
		show(os.Stderr, "Replaced %s %s\n", replaced.Kind, replaced.Name)
	}
	for _, skipped := range result.Skipped {
		show(os.Stderr, "Skipped %s %s: %s\n", skipped.Kind, skipped.Name, skipped.Reason)
	}
	for _, note := range result.Notes {
		show(os.Stderr, "Note on %s %s: %s\n", note.Kind, note.Name, note.Reason)
	}
	offered := slices.DeleteFunc(slices.Clone(k.Metrics), func(metric domain.Metric) bool { return metric.Hidden })
	show(os.Stderr, "Metrics: %d. Dimensions: %d. Joins: %d. Tables: %d. Skipped: %d.\n",
		len(offered), len(k.Dimensions), len(k.Joins), len(k.Tables), len(result.Skipped))
}

func writeImport(result importer.Result, path string, asJSON bool) (err error) {
	var text []byte
	if asJSON {
		text, err = json.MarshalIndent(result, "", "  ")
		text = append(text, '\n')
	} else {
		text, err = result.Knowledge.YAML()
	}
	switch {
	case err != nil:
		return fmt.Errorf("write the knowledge: %w", err)
	case path != "":
		return os.WriteFile(path, text, 0o644)
	}
	_, err = os.Stdout.Write(text)
	return err
}
