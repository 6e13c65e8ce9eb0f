// Command bench measures Quern beside its peers, turn by turn in one run, and prints a Markdown table.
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
	"time"
)

type group struct {
	name    string
	measure func(context.Context, *rig) ([]comparison, error)
}

var groups = []group{
	{"step", measureSteps},
	{"run", measureWholeRun},
	{"question", measureQuestion},
	{"arrow", measureFetch},
	{"dataframe", measureDataFrame},
	{"clients", measureThroughput},
	{"idle", measureIdle},
	{"growth", measureGrowth},
	{"turns", measureTurns},
	{"page", measurePage},
	{"download", measureDownload},
	{"polls", measurePolls},
	{"streams", measureStreams},
	{"budget", measureBudget},
	{"report", measureReport},
}

func main() {
	var names []string
	for _, g := range groups {
		names = append(names, g.name)
	}
	only := flag.String("only", strings.Join(names, ","), "the `groups` of rows to measure")
	quick := flag.Bool("quick", false, "use tiny counts: shows that the rows run, and measures nothing")
	binary := flag.String("quern", "bin/quern", "the `program` to measure")
	flag.Parse()
	chosen := strings.Split(*only, ",")
	if flag.NArg() > 0 || slices.ContainsFunc(chosen, func(name string) bool { return !slices.Contains(names, name) }) {
		fmt.Fprintln(os.Stderr, "bench: choose rows with -only, from", strings.Join(names, ","))
		os.Exit(2)
	}
	if err := run(*binary, *quick, chosen); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// run goes on after a group fails, so that one broken peer does not cost the other figures. A missed target is no error.
func run(binary string, quick bool, chosen []string) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	heading := describeMachine(quick)
	r, err := newRig(ctx, binary, quick)
	if err != nil {
		return err
	}
	defer r.close()
	var table []comparison
	for _, g := range groups {
		if !slices.Contains(chosen, g.name) || ctx.Err() != nil {
			continue
		}
		started := time.Now()
		fmt.Fprintf(os.Stderr, "Measuring %s ... ", g.name)
		rows, failure := g.measure(ctx, r)
		r.endGroup()
		fmt.Fprintln(os.Stderr, time.Since(started).Round(time.Second))
		if table = append(table, rows...); failure != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", g.name, failure))
		}
	}
	fmt.Printf("\n%s\n\n%s", heading, markdown(table, !quick))
	return err
}
