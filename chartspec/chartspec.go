// Package chartspec turns a table and an optional hint into a Vega-Lite chart, or gives the reason for none.
//
// A hint names a mark and columns, and is followed if it can be drawn at all. An ordered table of rules decides what
// it leaves open. No text from a hint or a cell ever becomes an expression.
package chartspec

import (
	"encoding/json"
	"fmt"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/locale"
)

// Chart is a Vega-Lite 6 spec with inline data and no theme. Its usermeta.quern holds what an editor needs: the mark
// drawn, the others on offer, the hint as it was resolved, and the table's columns.
type Chart struct {
	Spec json.RawMessage // nil when the table has no chart
	Note string          // for the reader: what the chart leaves out, or why there is none

	// Objection tells the hint's author why it was not drawn as asked. It is empty if it was.
	Objection string
	// PrivateObjection says the same and quotes only the hint. Even a column's name can be a stored value, after a pivot.
	PrivateObjection string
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
	switch {
	case err != nil:
		return Chart{}, fmt.Errorf("choose the chart's locale: %w", err)
	case f == nil:
		return Chart{Note: "There is no table to chart."}, nil
	case f.Truncated():
		return Chart{}, fault.New(fault.RowLimit,
			"the table was cut at the limit of %s rows, so its chart would mislead; aggregate or filter in the query", count(f.NumRows()))
	case f.NumRows() == 0:
		return Chart{Note: "The table has no rows to chart."}, nil
	}
	s := newSource(f, reader)
	l, choices := s.choose(hint.tidied(f))
	if l.mark == nil {
		return l.noChart("The table has no numbers to chart."), nil
	}
	d := l.mark.draw(l)
	if len(d.layers) == 0 {
		return l.noChart("No row has all the values that a chart needs."), nil
	}
	spec, err := json.Marshal(l.spec(d, choices))
	if err != nil {
		return Chart{}, fmt.Errorf("encode the chart: %w", err)
	}
	return l.withObjections(Chart{Spec: spec, Note: strings.Join(l.notes, " ")}), nil
}

func (l *layout) noChart(reason string) Chart {
	if l.hint.Mark+l.hint.X+l.hint.Y != "" {
		l.objections = append(l.objections, reason)
	}
	return l.withObjections(Chart{Note: reason})
}

func (l *layout) withObjections(chart Chart) Chart {
	if len(l.objections) == 0 {
		return chart
	}
	const maxListed = 30
	var columns []string
	for _, f := range l.fields[:min(len(l.fields), maxListed)] {
		columns = append(columns, fmt.Sprintf("%s (%s)", clip(f.Name, maxLabel), f.Type))
	}
	if len(l.fields) > maxListed {
		columns = append(columns, "…")
	}
	chart.PrivateObjection = strings.Join(l.objections, " ")
	chart.Objection = chart.PrivateObjection + " The columns are " + strings.Join(columns, ", ") + "."
	return chart
}
