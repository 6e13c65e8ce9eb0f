// Package ingest turns an uploaded file into Parquet tables.
//
// Rows go from a reader in package grid to a spool on disk, which is read twice: once to decide each column's
// type from all its values, and once to write the table. So memory does not grow with the file.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"quern/frame"
	"quern/internal/ingest/grid"
)

// PreviewRows is the length of a Table's preview.
const PreviewRows = 20

// Options bound the work and overrule guesses. Zero limits mean 200 MB, 4,096 MB unpacked and 4,096 columns.
type Options struct {
	MaxBytes         int64
	MaxUnpackedBytes int64
	MaxColumns       int
	// Corrections are by table name.
	Corrections map[string]Correction
	// Earlier are the tables from the last reading of a file of this name. Their sheets keep their tables' names.
	Earlier []Table
	// Inherited says that the Corrections were made for the file that this one replaces. A part that no longer
	// fits is then dropped with a warning, where it would otherwise be refused.
	Inherited bool
}

// Result is what a file held. Its slices and its map are never nil.
type Result struct {
	Tables   []Table   `json:"tables"`
	Warnings []Warning `json:"warnings"`
	// Corrections are those that were applied, to be kept for the next reading.
	Corrections map[string]Correction `json:"corrections"`
}

// Table describes one Parquet file that Read wrote.
type Table struct {
	Name string `json:"name"`
	// Sheet is the name of the workbook's sheet that the table came from.
	Sheet    string         `json:"sheet,omitempty"`
	Columns  []frame.Column `json:"columns"`
	RowCount int64          `json:"row_count"`
	// HeaderRow is the line or sheet row with the column names, from 1. It is 0 where there is none.
	HeaderRow int `json:"header_row"`
	// Preview is the first rows, as frame.Frame.Value gives them.
	Preview [][]any `json:"preview"`
}

// Error says why a file cannot be read. Any other error from Read is the machine's or the context's.
type Error = grid.Error

// TablePath is where a table lies in a folder of tables.
func TablePath(dir, table string) string { return filepath.Join(dir, table+".parquet") }

// Read writes each table of the file at path into outDir, which must exist. The tables are named after filename.
// On failure it leaves nothing in outDir, and it never replaces a table that is there.
func Read(ctx context.Context, path, filename, outDir string, options Options) (Result, error) {
	options.MaxBytes = cmp.Or(options.MaxBytes, 200<<20)
	options.MaxUnpackedBytes = cmp.Or(options.MaxUnpackedBytes, 4096<<20)
	options.MaxColumns = cmp.Or(options.MaxColumns, 4096)
	u := &upload{ctx: ctx, stem: stemOf(filename), outDir: outDir, options: options}
	u.result.Warnings, u.result.Corrections = []Warning{}, map[string]Correction{}
	err := u.read(path)
	if err == nil {
		err = u.dropOrphans()
	}
	if err == nil {
		return u.result, nil
	}
	for _, written := range u.written {
		_ = os.Remove(written)
	}
	if cause, ok := errors.AsType[*Error](err); ok {
		cause.Message = fmt.Sprintf("%.200s cannot be read: %s", filename, cause.Message)
		err = cause
	}
	return Result{}, cmp.Or(ctx.Err(), err)
}

// upload is one call of Read.
type upload struct {
	ctx     context.Context
	stem    string
	outDir  string
	options Options
	result  Result
	written []string
}

func (u *upload) read(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("open the upload: %w", err)
	}
	defer file.Close() //nolint:errcheck // only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return grid.Unreadable("it is not a regular file")
	case info.Size() > u.options.MaxBytes:
		return grid.BeyondLimit("upload_mb", "it is larger than %d MB", u.options.MaxBytes>>20)
	}
	if isParquet(file) {
		return u.copyParquet(file)
	}
	return u.readGrid(io.NewSectionReader(file, 0, info.Size()))
}

func (u *upload) limits() grid.Options {
	return grid.Options{MaxUnpackedBytes: u.options.MaxUnpackedBytes, MaxColumns: u.options.MaxColumns, ScratchDir: u.outDir}
}

func (u *upload) readGrid(content *io.SectionReader) error {
	options := u.limits()
	options.Inherited = u.options.Inherited
	if err := u.options.Corrections[u.stem].applyToText(&options); err != nil {
		return err
	}
	spool, err := newSpool(u.ctx, options)
	if err != nil {
		return err
	}
	defer spool.close()
	if err := grid.Read(content, options, spool); err != nil {
		return err
	}
	if len(spool.sheets) == 0 {
		return grid.Unreadable("it is empty")
	}
	names, err := u.nameTables(spool.sheets)
	if err != nil {
		return err
	}
	for i, name := range names {
		if err := u.writeTable(name, spool.sheets[i]); err != nil {
			return err
		}
	}
	return nil
}

// create makes a table's file and has fill write it.
func (u *upload) create(table string, fill func(io.Writer) error) error {
	path := TablePath(u.outDir, table)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, os.ErrExist) {
		return grid.Unreadable("another file already gives a table named %s; rename one of the two", table)
	} else if err != nil {
		return fmt.Errorf("create table %s: %w", table, err)
	}
	u.written = append(u.written, path)
	return errors.Join(fill(file), file.Close())
}
