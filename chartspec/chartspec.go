// Package chartspec turns a table and an optional hint into a Vega-Lite chart, or gives the reason for none.
//
// An ordered table of rules picks the chart. A hint only chooses among the table's columns and the marks that suit
// them, and no text from a hint or a cell ever becomes an expression.
package chartspec

import (
	"encoding/json"
	"fmt"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/locale"
)

// Hint is a wish for the chart. Every part is optional, and a part that does not fit the table is ignored with a note.
type Hint struct {
	Mark  string `json:"mark,omitempty"` // line, area, bar, point, heatmap, pie, histogram or number
	X     string `json:"x,omitempty"`
	Y     string `json:"y,omitempty"` // one column, or several with commas between
	Color string `json:"color,omitempty"`
	Title string `json:"title,omitempty"`
}

// Chart is a Vega-Lite 6 spec with inline data and no theme. Its usermeta.quern is {"mark", "marks"}: the mark drawn,
// and all that suit the table.
type Chart struct {
	Spec json.RawMessage // nil when the table has no chart
	Note string          // what the chart leaves out, or why there is none
}

// Options holds what a chart takes from its reader rather than from its table.
type Options struct {
	Locale string // a tag such as de-DE, for separators and the names of months; empty for en-US
}

// Build is [BuildWith] for en-US.
func Build(f *frame.Frame, hint Hint) (Chart, error) { return BuildWith(f, hint, Options{}) }

// BuildWith charts f, with its instants in the frame's zone. A truncated table would mislead, so it fails with
// [fault.RowLimit].
func BuildWith(f *frame.Frame, hint Hint, options Options) (Chart, error) {
	reader, err := locale.Parse(options.Locale)
	if err != nil {
		return Chart{}, fmt.Errorf("choose the chart's locale: %w", err)
	}
	switch {
	case f == nil:
		return Chart{Note: "There is no table to chart."}, nil
	case f.Truncated():
		return Chart{}, fault.New(fault.RowLimit,
			"the table was cut at the limit of %s rows, so its chart would mislead; aggregate or filter in the query", count(f.NumRows()))
	case f.NumRows() == 0:
		return Chart{Note: "The table has no rows to chart."}, nil
	}
	l := newLayout(f, hint, reader)
	if len(l.measures) == 0 {
		return Chart{Note: "The table has no numbers to chart."}, nil
	}
	mark, marks := l.chooseMark(hint.Mark)
	d := l.draw(mark)
	if !d.hasValues {
		return Chart{Note: "No row has all the values that a chart needs."}, nil
	}
	whole := d.spec(hint.Title, mark, marks)
	if options.Locale != "" {
		whole["config"] = object{"locale": vegaLocale(reader, "$")}
	}
	spec, err := json.Marshal(whole)
	if err != nil {
		return Chart{}, fmt.Errorf("encoding the chart: %w", err)
	}
	return Chart{Spec: spec, Note: strings.Join(l.notes, " ")}, nil
}
