package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
)

// ExportFormat is the kind of file that a report, an analysis or a run is exported as. It is also the file's ending.
type ExportFormat = report.Format

// Export is a file that is ready to be written.
type Export struct {
	// Name is the file's, without its ending.
	Name   string
	Format ExportFormat
	// Warnings are those of all its parts.
	Warnings []domain.Warning
	// Write must be called once.
	Write func(io.Writer) error
}

// ExportReport runs a report as the caller, and makes a file of it. Parts that fail are shown with their causes.
func (s *Service) ExportReport(ctx context.Context, caller Caller, name string, params map[string]json.RawMessage, format ExportFormat) (Export, error) {
	document, err := s.reportDocument(ctx, caller, name, Viewing{Params: params})
	if err != nil {
		return Export{}, err
	}
	return s.export(ctx, caller, name, document, format)
}

// ExportAnalysis runs a saved analysis as the caller, and makes a file of its answer. A run that fails is a *fault.Error.
func (s *Service) ExportAnalysis(ctx context.Context, caller Caller, name string, params map[string]json.RawMessage, format ExportFormat) (Export, error) {
	document, err := s.analysisDocument(ctx, caller, name, Viewing{Params: params})
	if err != nil {
		return Export{}, err
	}
	if failed := document.Failed(); len(failed) > 0 {
		run, err := s.store.Run(ctx, caller, failed[0].RunID)
		return Export{}, cmp.Or(err, checkPolled(run, Poll{}))
	}
	return s.export(ctx, caller, name, document, format)
}

// ExportRun makes a file of the answer of a run that the caller may read. An image is of the chart block at the index
// block, or else of the run's own chart.
func (s *Service) ExportRun(ctx context.Context, caller Caller, id string, format ExportFormat, block *int) (Export, error) {
	if err := Require(caller, Viewer); err != nil {
		return Export{}, err
	}
	run, err := s.store.Run(ctx, caller, id)
	if err := cmp.Or(err, checkExportable(run, block)); err != nil {
		return Export{}, err
	}
	part, err := s.partOf(ctx, caller, run)
	if err != nil {
		return Export{}, err
	}
	if block != nil && format.IsImage() {
		part.Blocks = run.Blocks[*block : *block+1]
	}
	return s.export(ctx, caller, report.FileName(part.Title), report.New(part.Title, "", part), format)
}

func checkExportable(run store.Run, block *int) error {
	if run.Status != domain.Succeeded {
		return refusal.New(refusal.Conflict, "Only a run that succeeded can be exported, and this one is %s.", run.Status)
	}
	if block != nil && (*block < 0 || *block >= len(run.Blocks) || run.Blocks[*block].Kind != domain.BlockChart) {
		return invalid("Block %d of this run is not a chart. Blocks count from 0.", *block)
	}
	return nil
}

func (s *Service) export(ctx context.Context, caller Caller, name string, document report.Document, format ExportFormat) (Export, error) {
	export := Export{Name: name, Format: format}
	for _, part := range document.Parts {
		export.Warnings = append(export.Warnings, part.Warnings...)
		if part.Error != "" {
			export.Warnings = append(export.Warnings, domain.Warning{Code: "PART_FAILED", Message: part.Error})
		}
	}
	if format == report.XLSX {
		export.Write = func(to io.Writer) error {
			err := report.WriteWorkbook(s.budgeted(context.WithoutCancel(ctx), caller), to, document, s.scratch.Path())
			if errors.Is(err, frame.ErrTooLargeForExcel) {
				return invalid("%v.", err)
			}
			return err
		}
		return export, nil
	}
	content, err := s.render(s.budgeted(ctx, caller), document, format)
	export.Write = func(to io.Writer) error {
		_, err := to.Write(content)
		return err
	}
	return export, err
}

func (s *Service) render(ctx context.Context, document report.Document, format ExportFormat) ([]byte, error) {
	switch {
	case format == report.HTML:
		return s.renderer.Page(ctx, document)
	case format == report.PDF:
		return s.renderer.PDF(ctx, document)
	case format == report.JSON:
		return json.Marshal(document)
	case !format.IsImage() || len(document.Parts) != 1:
		return nil, invalid("This cannot be exported as %q.", format)
	}
	blocks := document.Parts[0].Blocks
	first := slices.IndexFunc(blocks, func(block domain.Block) bool { return block.Chart != nil })
	if first < 0 {
		return nil, invalid("This answer has no chart.")
	}
	return s.renderer.Chart(ctx, blocks[first].Chart, format)
}

// RendererStatus says whether exports can be made at once, or wait for the renderer's programs.
type RendererStatus = report.Status

// Renderer reports on what draws charts and sets PDFs, without installing it.
func (s *Service) Renderer(_ context.Context, caller Caller) (RendererStatus, error) {
	if err := Require(caller, Viewer); err != nil {
		return RendererStatus{}, err
	}
	return s.renderer.Status(), nil
}
