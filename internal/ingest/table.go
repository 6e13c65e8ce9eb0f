package ingest

import (
	"io"
	"slices"

	"quern/frame"
	"quern/internal/ingest/grid"
)

// batchBytes bounds the rows held in memory, and so a Parquet row group.
const batchBytes = 8 << 20

// table is one sheet on its way to a Parquet file.
type table struct {
	*sheet
	name       string
	correction Correction
	inherited  bool     // whether the correction was made for an earlier file
	earlier    Table    // the last reading of this table, if there was one
	header     grid.Row // line 0 if the sheet has none
	named      int      // the position after the header's last name
	shift      int      // 1 if the header has no cell for the first column
	first, end int      // the indexes of the rows of values
	// subtotals has, by index, the rows that may be totals of others, and whether each is left out.
	subtotals map[int]bool
	columns   []*column
	observed  int // rows profiled so far
}

func (u *upload) writeTable(name string, sheet *sheet) error {
	correction, corrected := u.options.Corrections[name]
	t := &table{sheet: sheet, name: name, correction: correction, inherited: u.options.Inherited, end: sheet.rows}
	t.earlier, _ = u.earlier(name)
	t.refitText()
	for _, stage := range []func() error{t.locateHeader, t.profileColumns, t.decideColumns} {
		if err := stage(); err != nil {
			return err
		}
	}
	described := Table{Name: name, Sheet: sheet.Name, HeaderRow: t.header.Line}
	for _, column := range t.columns {
		described.Columns = append(described.Columns, column.Column)
	}
	err := u.create(name, func(file io.Writer) error {
		return writeWithIntervals(file, described.Columns, u.outDir, func(out io.Writer) error { return t.write(out, &described) })
	})
	if err != nil {
		return err
	}
	if corrected {
		u.result.Corrections[name] = t.correction
	}
	u.result.Tables = append(u.result.Tables, described)
	u.result.Warnings = append(u.result.Warnings, t.warnings.forTable(name, sheet.Name)...)
	return nil
}

// label is what the header says above a column.
func (t *table) label(c *column) string {
	if c.position < t.shift {
		return "row_name"
	}
	return cellAt(t.header, c.position-t.shift).Text
}

// keepsAllRows reports whether no row below the header may be left out. JSON has only rows of values.
func (t *table) keepsAllRows() bool { return t.correction.KeepAllRows || t.Keys != nil }

// decideColumns drops the columns with neither a name nor a value, and names and types the others.
func (t *table) decideColumns() error {
	t.columns = slices.DeleteFunc(t.columns, func(c *column) bool {
		return t.label(c) == "" && c.profile.values+c.profile.missing.count == 0
	})
	if len(t.columns) == 0 {
		return grid.Unreadable("table %s has no values", t.name)
	}
	labels := make([]string, len(t.columns))
	for i, column := range t.columns {
		labels[i] = t.label(column)
	}
	names := columnNames(labels, &t.warnings)
	t.refitTypes(names)
	if err := t.correction.check(t.name, names); err != nil {
		return err
	}
	for i, column := range t.columns {
		column.Name, column.Type, column.topic = names[i], t.correction.Types[names[i]], topicOf(labels[i])
	}
	evidence := evidenceOf(t.columns)
	if t.inherited {
		t.refitConventions(evidence)
	}
	usual := conventionsOf(evidence, t.Separator, t.correction)
	for _, column := range t.columns {
		column.decide(usual, &t.warnings)
	}
	return nil
}

func (t *table) write(file io.Writer, described *Table) error {
	decimals := frame.ParquetOptions{Scales: map[string]int{}, Digits: map[string]int{}}
	for _, column := range t.columns {
		if column.Type == frame.Decimal {
			decimals.Scales[column.Name], decimals.Digits[column.Name] = column.scale, column.precision()
		}
	}
	out := &batches{
		builder: frame.NewBuilder(described.Columns), described: described,
		parquet: frame.NewParquetWriter(file, decimals),
	}
	err := t.scan(t.first, t.end, func(index int, row grid.Row) error {
		if t.subtotals[index] || t.repeatsHeader(row) {
			return nil
		}
		for i, column := range t.columns {
			column.appendCell(out.builder.Column(i), cellAt(row, column.position), row.Line)
		}
		if out.builder.Bytes() < batchBytes {
			return nil
		}
		return out.flush()
	})
	if err != nil {
		return err
	}
	t.warnOfRejected()
	return out.close()
}

func (t *table) warnOfRejected() {
	for _, c := range t.columns {
		if c.rejected.count > 0 {
			t.warnings.aboutColumn("VALUES_REJECTED", c.Name, c.rejected.line,
				"Column %q: %s such as %q on line %d left empty, as the type %s cannot hold that.",
				c.Name, cells(c.rejected.count), c.rejected.text, c.rejected.line, c.Type)
		}
	}
}

// batches writes a builder's rows as row groups, and counts and previews them.
type batches struct {
	builder   *frame.Builder
	parquet   *frame.ParquetWriter
	described *Table
}

func (b *batches) flush() error {
	batch, err := b.builder.Frame(false)
	if err != nil {
		return err
	}
	if b.described.Preview == nil {
		b.described.Preview = preview(batch)
	} else if batch.NumRows() == 0 {
		return nil
	}
	b.described.RowCount += int64(batch.NumRows())
	return b.parquet.Write(batch)
}

func (b *batches) close() error {
	if err := b.flush(); err != nil {
		return err
	}
	return b.parquet.Close()
}

// preview is the first rows, with long values cut.
func preview(f *frame.Frame) [][]any {
	const longest = 200
	rows := append([][]any{}, f.Head(PreviewRows).Rows...)
	for i, row := range rows {
		for j := range row {
			if text := f.Text(i, j); len(text) > longest {
				row[j] = shorten(text, longest) + "…"
			} else if text, ok := row[j].(string); ok {
				row[j] = shorten(text, longest)
			}
		}
	}
	return rows
}
