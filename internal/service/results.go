package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"

	"quern/chartspec"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/store"
)

// TableRequest says which rows of a table a caller wants, and how. Its zero value is all of them as JSON.
type TableRequest struct {
	Format frame.Format
	// Raw leaves text in a CSV file as it is, though a spreadsheet would run it as a formula.
	Raw bool
	// Local writes instants in the zone of the table's source rather than in UTC.
	Local         bool
	Offset, Limit int
	Sort          string
	Descending    bool
}

// Download is a table that is ready to be written.
type Download struct {
	// Name is a file's name without its ending.
	Name      string
	Format    frame.Format
	Truncated bool
	// Write fails before its first byte if the format cannot hold the table.
	Write func(io.Writer) error
}

// StepResult opens the table of a step, given by its id or its name, of a run that the caller may read or of its history.
func (s *Service) StepResult(ctx context.Context, caller Caller, runID, step string, wanted TableRequest) (Download, error) {
	if err := Require(caller, Viewer); err != nil {
		return Download{}, err
	}
	result, err := s.store.Result(ctx, caller, runID, step)
	if err != nil {
		return Download{}, err
	}
	return download(result, wanted)
}

func download(result store.Result, wanted TableRequest) (Download, error) {
	format := cmp.Or(wanted.Format, frame.JSON)
	if format != frame.JSON && (wanted.Offset != 0 || wanted.Limit != 0) {
		return Download{}, invalid("Only format=json can be paged; the other formats hold the whole table.")
	}
	table, err := openResult(result)
	if err != nil {
		return Download{}, err
	}
	rows := frame.Selection{Offset: wanted.Offset, Limit: wanted.Limit, Local: wanted.Local}
	if wanted.Sort != "" {
		if rows.Order, err = table.Sort(wanted.Sort, wanted.Descending); err != nil {
			return Download{}, invalid("The sort is wrong: %v.", err)
		}
	}
	return Download{Name: result.Name, Format: format, Truncated: result.Truncated, Write: func(to io.Writer) error {
		return table.Write(to, rows, frame.WriteOptions{Format: format, Raw: wanted.Raw})
	}}, nil
}

func openResult(result store.Result) (*frame.Stored, error) {
	table, err := frame.OpenParquet(bytes.NewReader(result.Parquet), int64(len(result.Parquet)))
	if err != nil {
		return nil, fmt.Errorf("open the table of step %s: %w", result.Name, err)
	}
	return table, nil
}

// Chart is a Vega-Lite spec, or null with the reason in Note.
type Chart struct {
	Spec json.RawMessage `json:"chart"`
	Note string          `json:"note"`
}

// StepChart charts a step's table. What the hint leaves out follows the run's own.
func (s *Service) StepChart(ctx context.Context, caller Caller, runID, step string, hint domain.ChartHint) (Chart, error) {
	if err := Require(caller, Viewer); err != nil {
		return Chart{}, err
	}
	run, err := s.store.Run(ctx, caller, runID)
	if err != nil {
		return Chart{}, err
	}
	result, err := s.store.Result(ctx, caller, runID, step)
	if err != nil {
		return Chart{}, err
	}
	table, err := frame.ReadParquet(result.Parquet)
	if err != nil {
		return Chart{}, fmt.Errorf("read the table of step %s: %w", result.Name, err)
	}
	var own domain.ChartHint
	if run.Plan != nil && run.Plan.Chart != nil && result.StepID == run.ChartStepID {
		own = *run.Plan.Chart
	}
	chart, err := chartspec.BuildWith(table, chartspec.Hint{
		Mark: cmp.Or(hint.Mark, own.Mark), X: cmp.Or(hint.X, own.X), Y: cmp.Or(hint.Y, own.Y), Color: cmp.Or(hint.Color, own.Color), Title: own.Title,
	}, chartspec.Options{Locale: run.Locale})
	return Chart{Spec: chart.Spec, Note: chart.Note}, err
}
