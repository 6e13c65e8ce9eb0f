package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"quern/internal/demo"
	"quern/internal/store"
)

// offeredPlansFile names the ready plans that the demo has been given, so that one which was deleted stays away.
const offeredPlansFile = "demo-ready-plans"

// upgradeReadyPlans brings the ready plans of an existing demo up to date.
func (d *serverData) upgradeReadyPlans(ctx context.Context, operator store.Caller) error {
	recorded, err := os.ReadFile(filepath.Join(d.dir, offeredPlansFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("read which ready plans the demo has had: %w", err)
	}
	return d.offerReadyPlans(ctx, operator, append(strings.Fields(string(recorded)), demo.FirstPlans...))
}

var errLeftAlone = errors.New("the analysis stays as it is")

// offerReadyPlans adds the ready plans that were not offered before, and replaces those that nobody has edited.
func (d *serverData) offerReadyPlans(ctx context.Context, operator store.Caller, offered []string) error {
	var names []string
	for _, ready := range demo.Plans() {
		shipped := store.Definition{Title: ready.Title, Question: ready.Question, Source: demo.Name, Plan: ready.Plan, Ready: true}
		_, err := d.store.PutAnalysis(ctx, operator, ready.Name, func(current *store.Analysis) (store.Definition, error) {
			wasDeleted := current == nil && slices.Contains(offered, ready.Name)
			if wasDeleted || current != nil && (!current.Definition.Ready || sameDefinition(current.Definition, shipped)) {
				return shipped, errLeftAlone
			}
			return shipped, nil
		})
		if err != nil && !errors.Is(err, errLeftAlone) {
			return fmt.Errorf("save the ready plan %s: %w", ready.Name, err)
		}
		names = append(names, ready.Name)
	}
	return os.WriteFile(filepath.Join(d.dir, offeredPlansFile), []byte(strings.Join(names, "\n")+"\n"), 0o600)
}

// sameDefinition compares what would be stored.
func sameDefinition(a, b store.Definition) bool {
	first, errFirst := a.Value()
	second, errSecond := b.Value()
	return errFirst == nil && errSecond == nil && first == second
}
