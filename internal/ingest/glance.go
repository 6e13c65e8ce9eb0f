package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"

	"quern/internal/ingest/grid"
)

const (
	glanceRows, glanceColumns, glanceSheets = 50, 30, 20
	glanceCellRunes                         = 500
	// GlanceBytes is the most that Glance reads of a text file, and unpacks of a workbook.
	GlanceBytes = 128 << 20
)

// Corner is the top left of a sheet, as it stands in the file: no header is chosen and no type decided.
type Corner struct {
	Name string     `json:"name"`
	Rows [][]string `json:"rows"`
}

// Glance gives the corner of a text file, or of each sheet of a workbook. A file that cannot be read is an *Error.
func Glance(ctx context.Context, file *io.SectionReader) ([]Corner, error) {
	magic := make([]byte, 2)
	_, _ = file.ReadAt(magic, 0) // A shorter file is text.
	sink := &glance{ctx: ctx, manySheets: string(magic) == "PK" || string(magic) == "\xd0\xcf", rows: [][]string{}, corners: []Corner{}}
	err := grid.Read(file, grid.Options{MaxUnpackedBytes: GlanceBytes, MaxColumns: 16384, ShowFormulas: true}, sink)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case sink.enough:
		return sink.corners, nil
	}
	return sink.corners, err
}

var errSeenEnough = errors.New("seen enough")

type glance struct {
	ctx                context.Context
	manySheets, enough bool
	rows               [][]string
	corners            []Corner
}

func (g *glance) Add(row grid.Row) error {
	if len(row.Cells) == 0 {
		return g.ctx.Err()
	}
	// A sheet's empty rows keep their places, so that row numbers match those in its formulas.
	for g.manySheets && len(g.rows) < min(row.Line-1, glanceRows) {
		g.rows = append(g.rows, []string{})
	}
	if len(g.rows) < glanceRows {
		texts := make([]string, min(len(row.Cells), glanceColumns))
		for i := range texts {
			texts[i] = fmt.Sprintf("%.*s", glanceCellRunes, row.Cells[i].Text)
		}
		g.rows = append(g.rows, texts)
	} else if !g.manySheets {
		return g.EndSheet(grid.Sheet{})
	}
	return g.ctx.Err()
}

func (g *glance) Warn(string, int, string) {}

func (g *glance) EndSheet(sheet grid.Sheet) error {
	g.corners, g.rows = append(g.corners, Corner{Name: sheet.Name, Rows: g.rows}), [][]string{}
	if g.enough = !g.manySheets || len(g.corners) == glanceSheets; g.enough {
		return errSeenEnough
	}
	return nil
}
