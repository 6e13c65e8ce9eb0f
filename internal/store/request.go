package store

import (
	"cmp"
	"database/sql/driver"
	"encoding/json"
	"slices"
	"strings"

	"quern/internal/domain"
)

// Request is what a run was asked to do.
type Request struct {
	Question    string                     `json:"question,omitempty"`
	Title       string                     `json:"title,omitempty"`
	Plan        *domain.Plan               `json:"plan,omitempty"`
	Params      map[string]json.RawMessage `json:"params,omitempty"`
	ParamTypes  []Parameter                `json:"param_types,omitempty"`
	Source      string                     `json:"source,omitempty"`
	Chart       *bool                      `json:"chart,omitempty"`
	Effort      string                     `json:"effort,omitempty"`
	Attachments []domain.File              `json:"attachments,omitempty"`
	Continues   *string                    `json:"continues,omitempty"`
	// Replaces is a run of the same conversation that this one rewords, and hides.
	Replaces *string `json:"replaces,omitempty"`
	// DatabaseRole is the caller's when they asked.
	DatabaseRole string `json:"database_role,omitempty"`

	// SourceIDs says which source each name meant when the run was accepted.
	SourceIDs map[string]string `json:"source_ids,omitempty"`
	// SourceState differs once one of those sources has other files, another connection or other knowledge. It is not stored.
	SourceState string `json:"-"`
	// Asked is the question that Plan answers: a saved analysis's, or that of the run which was edited.
	Asked string `json:"asked,omitempty"`
	// EditedStep is the name of the step of Plan that the caller changed.
	EditedStep string `json:"edited_step,omitempty"`
	// SavedFiles are a saved analysis's, for a run that has no conversation to hold them.
	SavedFiles []domain.File `json:"saved_files,omitempty"`
	// Transient says that the run's tables, output and chart go straight to a caller who waits on the same replica, and are not stored.
	Transient bool `json:"transient,omitempty"`
	// WrittenFor is that of the saved analysis whose Plan this is.
	WrittenFor domain.WrittenFor `json:"written_for,omitempty"`
	// Reword has the model write Plan's words anew.
	Reword bool `json:"reword,omitempty"`
	// UseModel sends a question to the model even if it could be answered without.
	UseModel bool `json:"use_model,omitempty"`
	// TokensSpent says that the question was accepted only because it seems to need no model, so it gets none.
	TokensSpent bool `json:"tokens_spent,omitempty"`
	// ForAgent says that the caller is a model, and ByAgent that it also wrote Plan.
	ForAgent bool `json:"for_agent,omitempty"`
	ByAgent  bool `json:"by_agent,omitempty"`
	// Warnings are doubts that were known before the run began.
	Warnings []domain.Warning `json:"warnings,omitempty"`
}

// Scan reads JSON.
func (r *Request) Scan(column any) error { return scanJSON(column, r) }

// Value writes JSON.
func (r Request) Value() (driver.Value, error) { return jsonText(r) }

// NeedsModel reports whether the run may call the model.
func (r Request) NeedsModel() bool { return r.Plan == nil && !r.TokensSpent || r.Reword }

// Topic is what the run is about, in the words of whoever asked.
func (r Request) Topic() string { return cmp.Or(r.Question, r.Asked, r.Title) }

// SourceNames lists the sources that the request names.
func (r Request) SourceNames() []string {
	names := []string{r.Source}
	if r.Plan != nil {
		for _, step := range r.Plan.Steps {
			names = append(names, step.Source)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func (r Request) searchText() string {
	return strings.TrimSpace(strings.Join([]string{r.Question, r.Asked, r.Title}, "\n"))
}
