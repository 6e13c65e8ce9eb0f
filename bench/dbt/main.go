// Command dbt builds a dbt project on the demo shop, imports its manifest, and compares Quern's numbers and speed with
// MetricFlow's. It fails if a number differs. A missed target of speed is no error.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"quern/internal/domain"
	"quern/internal/importer"
)

// unsupported are the project's metrics that must be skipped. All others must be imported.
var unsupported = []string{"mean_value_28_days", "orders_of_big_spenders", "repeat_rate", "revenue_since_month_start"}

func main() {
	rounds := flag.Int("rounds", 7, "how many `times` each side's SQL is timed")
	showSQL := flag.Bool("sql", false, "print both sides' SQL")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, max(*rounds, 1), *showSQL)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dbt:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, rounds int, showSQL bool) error {
	queries, err := readQueries()
	if err != nil {
		return err
	}
	var w warehouse
	defer w.close()
	if err := w.build(ctx); err != nil {
		return err
	}
	theirs, err := w.askMetricFlow(ctx, queries)
	if err != nil {
		return err
	}
	var shapes []domain.Knowledge
	for _, file := range []string{"manifest.json", "flattened.json"} {
		knowledge, err := importManifest(w.target(file))
		if err != nil {
			return fmt.Errorf("import %s: %w", file, err)
		}
		shapes = append(shapes, knowledge)
	}
	var results []result
	for i, q := range queries {
		r, err := w.compare(ctx, q.Query, theirs[i], shapes, rounds)
		if err != nil {
			return fmt.Errorf("%s: %w", describe(q.Query), err)
		}
		if results = append(results, r); showSQL || r.difference != nil {
			fmt.Fprintf(os.Stderr, "\n-- %s\n-- Quern:\n%s\n-- MetricFlow:\n%s\n", r.name, r.sql, theirs[i].SQL)
		}
	}
	return report(results)
}

func importManifest(path string) (domain.Knowledge, error) {
	file, err := os.Open(path)
	if err != nil {
		return domain.Knowledge{}, err
	}
	defer func() { _ = file.Close() }()
	imported, err := importer.Read(file, importer.Options{Engine: "postgres"})
	if err != nil {
		return domain.Knowledge{}, err
	}
	var skipped, reasons []string
	for _, finding := range imported.Skipped {
		if finding.Kind == importer.Metric {
			skipped, reasons = append(skipped, finding.Name), append(reasons, finding.Name+": "+finding.Reason)
		}
	}
	if slices.Sort(skipped); !slices.Equal(skipped, unsupported) {
		err = errors.New("other metrics were skipped than those that cannot be imported:\n" + strings.Join(reasons, "\n"))
	}
	return imported.Knowledge, err
}
