package service

import (
	"cmp"
	"context"
	"errors"
	"io"

	"quern/frame"
	"quern/internal/memory"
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
	// Write must be called once. It waits for its share of memory, and fails before its first byte if the format cannot hold the table.
	Write func(io.Writer) error
}

// StepResult opens the table of a step, given by its id or its name, of a run that the caller may read or of its history.
func (s *Service) StepResult(ctx context.Context, caller Caller, runID, step string, wanted TableRequest) (Download, error) {
	result, table, err := s.openResult(ctx, caller, runID, step)
	if err != nil {
		return Download{}, err
	}
	download, err := s.download(s.budgeted(ctx, caller), result.StepID, table, wanted)
	download.Name = result.Name
	return download, err
}

func (s *Service) openResult(ctx context.Context, caller Caller, runID, step string) (store.Result, *frame.Stored, error) {
	if err := Require(caller, Viewer); err != nil {
		return store.Result{}, nil, err
	}
	result, err := s.store.Result(ctx, caller, runID, step)
	if err != nil {
		return result, nil, err
	}
	table, err := s.store.OpenResult(ctx, result)
	return result, table, err
}

func (s *Service) download(ctx context.Context, stepID string, table *frame.Stored, wanted TableRequest) (_ Download, err error) {
	options := frame.WriteOptions{Format: cmp.Or(wanted.Format, frame.JSON), Raw: wanted.Raw, TempDir: s.scratch.Path()}
	if options.Format != frame.JSON && (wanted.Offset != 0 || wanted.Limit != 0) {
		return Download{}, invalid("Only format=json can be paged; the other formats hold the whole table.")
	}
	rows := frame.Selection{Offset: wanted.Offset, Limit: wanted.Limit, Local: wanted.Local}
	if wanted.Sort != "" {
		if rows.Order, err = s.orders.of(ctx, stepID, table, wanted.Sort, wanted.Descending); err != nil {
			return Download{}, err
		}
	}
	return Download{Format: options.Format, Truncated: table.Truncated(), Write: func(to io.Writer) error {
		err := writeRows(ctx, to, table, rows, options)
		if errors.Is(err, frame.ErrTooLargeForExcel) {
			return invalid("%v.", err)
		}
		return err
	}}, nil
}

// A page up to this size is made whole before it is sent, so that it need not queue behind downloads.
const (
	pageRows  = 1000
	pageBytes = 2 << 20
)

// writeRows holds its share of memory for as long as the reader takes, unless the rows are a short page.
func writeRows(ctx context.Context, to io.Writer, table *frame.Stored, rows frame.Selection, options frame.WriteOptions) error {
	needed := table.WriteMemory(rows, options.Format)
	if table.NumRows() <= pageRows || rows.Limit > 0 && rows.Limit <= pageRows {
		page := &limitedBuffer{room: pageBytes}
		release, err := memory.Take(ctx, needed)
		if err == nil {
			err = table.Write(page, rows, options)
		}
		release()
		if err == nil {
			_, err = to.Write(page.content)
		}
		if !page.overflowed {
			return err
		}
	}
	release, err := memory.TakePaced(ctx, needed)
	defer release()
	if err != nil {
		return err
	}
	return table.Write(to, rows, options)
}

type limitedBuffer struct {
	content    []byte
	room       int
	overflowed bool
}

func (b *limitedBuffer) Write(data []byte) (int, error) {
	if len(b.content)+len(data) > b.room {
		b.content, b.overflowed = nil, true
		return 0, io.ErrShortBuffer
	}
	b.content = append(b.content, data...)
	return len(data), nil
}
