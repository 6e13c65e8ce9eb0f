package service

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/memory"
	"quern/internal/report"
	"quern/internal/store"
	"quern/planner"
)

const (
	// A document lists this many rows of a table, and a workbook has them all.
	listedRows = 100
	// listedBytes bounds what is decoded for them.
	listedBytes = 32 << 20
	// rowsBesideChart is the longest table that is listed unasked when a chart shows it already.
	rowsBesideChart = 12
)

// partOf is what a document shows of one of the caller's runs. Its tables can be read after ctx has ended.
func (s *Service) partOf(ctx context.Context, caller Caller, run store.Run) (part report.Part, err error) {
	part = report.Part{
		Title: cmp.Or(run.Request.Title, run.Request.Topic(), "Answer"), Width: report.FullWidth, RunID: run.ID,
		ComputedAt: *cmp.Or(run.FinishedAt, &run.CreatedAt), Locale: run.Locale, TimeZone: run.TimeZone, Warnings: run.Warnings,
	}
	part.Filters = s.filtersShown(ctx, run)
	switch {
	case run.Error != nil:
		part.Error, part.Class = run.Error.Error(), run.Error.Class
		return part, nil
	case run.Status != domain.Succeeded:
		part.Error, part.Class = fmt.Sprintf("The run is %s, and gave no answer.", run.Status), fault.Interrupted
		return part, nil
	}
	part.Answer, part.Figures, part.Verified = run.Answer, run.Figures, run.Verified
	if part.Tables, err = s.tablesShown(context.WithoutCancel(ctx), caller, run); err != nil {
		return part, err
	}
	part.Blocks = blocksShown(run.Outcome, part.Tables)
	for i, block := range part.Blocks {
		at := slices.IndexFunc(part.Tables, func(table report.Table) bool { return table.StepID == block.StepID })
		if block.Kind != domain.BlockTable || at < 0 {
			continue
		}
		if part.Blocks[i].Excerpt, err = excerpt(s.budgeted(ctx, caller), part.Tables[at].Rows, block.Formats, run.Locale); err != nil {
			return part, fmt.Errorf("list the table of step %s: %w", part.Tables[at].Step, err)
		}
	}
	return part, nil
}

// mainStep is the step whose table an answer chiefly rests on.
func mainStep(run domain.Outcome) string {
	last := ""
	for _, step := range run.Steps {
		if step.Result != nil {
			last = step.ID
		}
	}
	return cmp.Or(run.AnswerStepID, run.ChartStepID, last)
}

// tablesShown opens the tables that a run's words, chart and blocks come from. Expired ones are left out, as the run warns.
func (s *Service) tablesShown(ctx context.Context, caller Caller, run store.Run) (tables []report.Table, err error) {
	ids, figures := []string{mainStep(run.Outcome), run.ChartStepID}, slices.Clone(run.Figures)
	for _, block := range run.Blocks {
		ids, figures = append(ids, block.StepID), append(figures, block.Figures...)
	}
	for _, figure := range figures {
		ids = append(ids, figure.StepID)
	}
	for i, id := range ids {
		if id == "" || slices.Index(ids, id) < i {
			continue
		}
		result, rows, err := s.openResult(ctx, caller, run.ID, id)
		if result.Expired {
			continue
		} else if err != nil {
			return nil, err
		}
		tables = append(tables, report.Table{StepID: id, Step: result.Name, Rows: rows})
	}
	return tables, nil
}

// blocksShown is a run's own chart and its blocks. One whose blocks are only text also shows its table, if that says more
// than the rest.
func blocksShown(run domain.Outcome, tables []report.Table) (blocks []domain.Block) {
	if run.Chart != nil && (run.Plan == nil || leadingChart(*run.Plan) < 0) {
		blocks = append(blocks, domain.Block{Kind: domain.BlockChart, StepID: run.ChartStepID, Chart: run.Chart, Note: run.ChartNote})
	}
	blocks = append(blocks, run.Blocks...)
	if len(tables) == 0 || slices.ContainsFunc(run.Blocks, func(block domain.Block) bool { return block.Kind != domain.BlockText }) {
		return blocks
	}
	main := tables[0]
	rows, columns := main.Rows.NumRows(), len(main.Rows.Columns())
	saidInWords := rows == 1 && (len(run.Figures) >= columns || columns == 1 && run.Chart != nil)
	besideChart := rows <= rowsBesideChart && (main.StepID == run.ChartStepID || run.Answer == "")
	if !saidInWords && (run.Chart == nil || besideChart) {
		blocks = append(blocks, domain.Block{Kind: domain.BlockTable, StepID: main.StepID})
	}
	return blocks
}

func excerpt(ctx context.Context, table *frame.Stored, formats map[string]string, locale string) (*domain.Excerpt, error) {
	release, err := memory.Take(ctx, min(table.FrameMemory(), listedBytes))
	defer release()
	if err != nil {
		return nil, err
	}
	leading, err := table.Take(table.Leading(listedRows, listedBytes))
	if err != nil {
		return nil, err
	}
	listed, err := planner.ExcerptOf(leading, listedRows, formats, locale)
	if err != nil {
		return nil, err
	}
	listed.RowCount = table.NumRows()
	return listed, nil
}

// filtersShown writes a run's parameters for a reader. A relative date is the day that it meant when the run began.
func (s *Service) filtersShown(ctx context.Context, run store.Run) (filters []report.Filter) {
	for _, parameter := range run.Request.Parameters() {
		text := string(parameter.Default)
		_ = json.Unmarshal(parameter.Default, &text) // Numbers and booleans read as their JSON does.
		filter := report.Filter{Name: parameter.Name, Value: text}
		switch {
		case string(parameter.Default) == "null":
			continue // It filters nothing.
		case parameter.Type == "date":
			if day, err := s.calendarOf(ctx, run).Date(text); err == nil {
				filter.Value = report.Day(day, run.Locale)
			}
		}
		filters = append(filters, filter)
	}
	return filters
}
