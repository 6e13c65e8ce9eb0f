package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"quern/internal/demo"
	"quern/internal/store"
)

var errNameTaken = errors.New("the name is taken")

// addDemoReport gives the demo its report, and replaces nothing that has one of its names. A file records that it was done,
// so that a report which an admin removes stays away.
func (d *serverData) addDemoReport(ctx context.Context) error {
	done := filepath.Join(d.dir, "demo-has-report")
	if _, err := os.Stat(done); err == nil {
		return nil
	}
	operator, err := d.store.OperatorCaller(ctx)
	if err != nil {
		return err
	}
	ready := demo.Report()
	for name, definition := range ready.Analyses {
		_, err := d.store.PutAnalysis(ctx, operator, name, func(current *store.Analysis) (store.Definition, error) {
			return definition, unlessTaken(current)
		})
		if err != nil && !errors.Is(err, errNameTaken) {
			return err
		}
	}
	if _, err := d.store.PutReport(ctx, operator, ready.Name, ready.Layout, unlessTaken); err != nil && !errors.Is(err, errNameTaken) {
		return err
	}
	return os.WriteFile(done, nil, 0o600)
}

func unlessTaken[T any](current *T) error {
	if current != nil {
		return errNameTaken
	}
	return nil
}
