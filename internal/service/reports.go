package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"quern/internal/report"
	"quern/internal/store"
)

// NewReport is a report as its author writes it.
type NewReport = store.Layout

// Report is a page of saved analyses with shared filters.
type Report struct {
	Name        string                     `json:"name"`
	Title       string                     `json:"title"`
	Description string                     `json:"description"`
	Params      map[string]json.RawMessage `json:"params,omitempty"`
	Items       []ReportItem               `json:"items"`
	// Parameters are its filters: those that an item has and does not fix.
	Parameters []ReportParameter `json:"parameters"`
	CanChange  bool              `json:"can_change"`
	UpdatedAt  time.Time         `json:"updated_at"`
}

// ReportItem is a part of a report, with what its analysis says of it now.
type ReportItem struct {
	store.ReportItem
	// Heading is the item's title, or else its analysis's.
	Heading string `json:"heading"`
	// Follows names the report's filters that the part follows.
	Follows []string `json:"follows"`
	// Removed says that its analysis is gone.
	Removed bool `json:"removed"`
}

// library is a tenant's saved analyses by name.
type library map[string]store.Analysis

func (s *Service) libraryFor(ctx context.Context, caller Caller, layouts ...store.Layout) (library, error) {
	var names []string
	for _, layout := range layouts {
		for _, item := range layout.Items {
			names = append(names, item.Analysis)
		}
	}
	analyses, err := s.store.AnalysesNamed(ctx, caller.TenantID, names)
	byName := library{}
	for _, analysis := range analyses {
		byName[analysis.Name] = analysis
	}
	return byName, err
}

func viewReport(caller Caller, saved store.Report, analyses library) Versioned[Report] {
	layout := saved.Layout
	view := Report{
		Name: saved.Name, Title: layout.Title, Description: layout.Description, Params: layout.Params, Items: []ReportItem{},
		Parameters: filtersOf(layout, analyses), CanChange: mayChange(caller, saved.Owner), UpdatedAt: saved.UpdatedAt,
	}
	for _, item := range layout.Items {
		analysis, exists := analyses[item.Analysis]
		part := ReportItem{ReportItem: item, Heading: cmp.Or(item.Title, analysis.Definition.Title, item.Analysis), Follows: []string{}, Removed: !exists}
		for _, parameter := range unfixed(item, analysis) {
			part.Follows = append(part.Follows, parameter.Name)
		}
		view.Items = append(view.Items, part)
	}
	return Versioned[Report]{Value: view, Version: versionOf(layout)}
}

// Reports lists the tenant's reports by name.
func (s *Service) Reports(ctx context.Context, caller Caller, paging Paging) (List[Report], error) {
	if err := Require(caller, Viewer); err != nil {
		return List[Report]{}, err
	}
	page, err := s.store.Reports(ctx, caller.TenantID, paging)
	if err != nil {
		return List[Report]{}, err
	}
	analyses, err := s.libraryFor(ctx, caller, store.MapList(page, func(saved store.Report) store.Layout { return saved.Layout }).Items...)
	return store.MapList(page, func(saved store.Report) Report { return viewReport(caller, saved, analyses).Value }), err
}

// Report reads one report.
func (s *Service) Report(ctx context.Context, caller Caller, name string) (Versioned[Report], error) {
	view, _, err := s.openReport(ctx, caller, name)
	return view, err
}

func (s *Service) openReport(ctx context.Context, caller Caller, name string) (Versioned[Report], library, error) {
	if err := Require(caller, Viewer); err != nil {
		return Versioned[Report]{}, nil, err
	}
	saved, err := s.store.Report(ctx, caller.TenantID, name)
	if err != nil {
		return Versioned[Report]{}, nil, err
	}
	analyses, err := s.libraryFor(ctx, caller, saved.Layout)
	return viewReport(caller, saved, analyses), analyses, err
}

// PutReport saves a report. Only its owner or an admin may replace one.
func (s *Service) PutReport(ctx context.Context, caller Caller, name string, layout NewReport, replacing Replacing) (Versioned[Report], error) {
	if err := cmp.Or(Require(caller, Analyst), checkName("report", name)); err != nil {
		return Versioned[Report]{}, err
	}
	layout.Title, layout.Items = cmp.Or(strings.TrimSpace(layout.Title), name), orEmpty(slices.Clone(layout.Items))
	for i, item := range layout.Items {
		layout.Items[i].Width = cmp.Or(item.Width, report.FullWidth)
	}
	analyses, err := s.libraryFor(ctx, caller, layout)
	if err != nil {
		return Versioned[Report]{}, err
	}
	saved, err := s.store.PutReport(ctx, caller, name, layout, func(current *store.Report) error {
		what := fmt.Sprintf("Report %q", name)
		if current == nil {
			return cmp.Or(replacing.check("", what), checkLayout(layout, store.Layout{}, analyses))
		}
		return cmp.Or(
			requireOwner(caller, current.Owner, "Report", name), replacing.check(versionOf(current.Layout), what),
			checkLayout(layout, current.Layout, analyses))
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "putReport", target: address("reports", name)})
	}
	return viewReport(caller, saved, analyses), err
}

// checkLayout passes what the report had before, so that a change to one of its analyses does not block all edits.
func checkLayout(layout, before store.Layout, analyses library) error {
	for i, item := range layout.Items {
		unchanged := func(had store.ReportItem) bool {
			return had.Analysis == item.Analysis && versionOf(had.Params) == versionOf(item.Params)
		}
		if slices.ContainsFunc(before.Items, unchanged) {
			continue
		}
		analysis, exists := analyses[item.Analysis]
		if !exists {
			return invalid("Item %d names %q, and there is no saved analysis of that name.", i+1, item.Analysis)
		}
		if err := checkValues(fmt.Sprintf("Saved analysis %q", item.Analysis), analysis.Definition.Parameters, item.Params); err != nil {
			return err
		}
	}
	changed := map[string]json.RawMessage{}
	for name, value := range layout.Params {
		if versionOf(value) != versionOf(before.Params[name]) || before.Params[name] == nil {
			changed[name] = value
		}
	}
	return checkFilters(filtersOf(layout, analyses), changed)
}

// DeleteReport removes a report, for its owner or an admin. Its analyses stay.
func (s *Service) DeleteReport(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Analyst); err != nil {
		return err
	}
	err := s.store.DeleteReport(ctx, caller.TenantID, name, func(saved store.Report) error {
		return requireOwner(caller, saved.Owner, "Report", name)
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "deleteReport", target: address("reports", name)})
	}
	return err
}
