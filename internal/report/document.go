// Package report turns answers into documents: a page, a mail's body, a PDF, a workbook, or a chart's image.
//
// A [Document] is plain data. Its texts come from users and their databases, so each format takes them as values and never
// as its own markup. Charts and PDFs are made by a [Renderer], in a jail with no network.
package report

import (
	"slices"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
)

// FullWidth is that of a part which has a row to itself. Widths are in twelfths of the page.
const FullWidth = 12

// Document is a report, or a single answer, with its results.
type Document struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Filters are those that hold for every part with an answer. Any other is shown with its part.
	Filters []Filter  `json:"filters"`
	Parts   []Part    `json:"parts"`
	MadeAt  time.Time `json:"made_at"`
	// Link leads to the same thing in Quern.
	Link string `json:"link,omitempty"`
	// Note stands out above the parts, and Footer stands below them. Both are plain text.
	Note   string `json:"note,omitempty"`
	Footer string `json:"-"`
}

// Filter is a parameter, with its value as a reader would write it.
type Filter struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Part is one run's answer, or the cause of its failure.
type Part struct {
	Analysis   string    `json:"analysis,omitempty"`
	Title      string    `json:"title"`
	Width      int       `json:"width"`
	Filters    []Filter  `json:"filters,omitempty"`
	RunID      string    `json:"run,omitempty"`
	ComputedAt time.Time `json:"computed_at,omitzero"`
	Locale     string    `json:"locale,omitempty"`
	TimeZone   string    `json:"time_zone,omitempty"`
	Error      string    `json:"error,omitempty"`
	// Class is that of the Error, if a run gave it.
	Class fault.Class `json:"-"`

	Answer   string           `json:"answer"`
	Figures  []domain.Figure  `json:"figures,omitempty"`
	Warnings []domain.Warning `json:"warnings,omitempty"`
	Verified bool             `json:"verified"`
	// Blocks are all that follows the answer, the run's own chart and table included.
	Blocks []domain.Block `json:"blocks,omitempty"`
	// Tables are those that the part rests on, whole, for a workbook.
	Tables []Table `json:"-"`
}

// Table is a step's result.
type Table struct {
	StepID, Step string
	Rows         *frame.Stored
}

// New puts parts under a title, and finds the filters that they share.
func New(title, description string, parts ...Part) Document {
	document := Document{Title: title, Description: description, Filters: []Filter{}, Parts: append([]Part{}, parts...), MadeAt: time.Now()}
	for _, part := range parts {
		for _, filter := range part.Filters {
			lacks := func(other Part) bool { return other.Error == "" && !slices.Contains(other.Filters, filter) }
			if part.Error == "" && !slices.ContainsFunc(parts, lacks) && !slices.Contains(document.Filters, filter) {
				document.Filters = append(document.Filters, filter)
			}
		}
	}
	return document
}

// Failed lists the parts that have no answer.
func (d Document) Failed() []Part {
	return slices.DeleteFunc(slices.Clone(d.Parts), func(part Part) bool { return part.Error == "" })
}
