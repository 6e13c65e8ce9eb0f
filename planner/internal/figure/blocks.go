package figure

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/locale"
)

// The width of a table's excerpt.
const (
	excerptColumns = 50
	excerptRunes   = 200
)

// Tile reads a tile's figure, and its change if the plan names an earlier one.
func Tile(wanted domain.PlanTile, table Table, l locale.Locale) (domain.Tile, error) {
	now, err := tileTarget(table, wanted.Value, wanted.Format)
	if err != nil {
		return domain.Tile{}, err
	}
	figure, held, err := now.one("", l)
	tile := domain.Tile{Label: cmp.Or(wanted.Label, wanted.Value), Text: figure.Text, Figure: figure}
	if wanted.Better == "higher" || wanted.Better == "lower" {
		tile.Better = wanted.Better
	}
	if err != nil || domain.Optional(wanted.Before) == "" {
		return tile, err
	}
	then, err := tileTarget(table, wanted.Before, now.format)
	if err != nil {
		return tile, err
	}
	before, was, err := then.one("", l)
	tile.Before, tile.Change = &before, change(was, held, now.format, l)
	return tile, err
}

// tileTarget also takes a column as a placeholder would name it, with braces or its step.
func tileTarget(table Table, column, format string) (target, error) {
	only := func(string) (Table, error) { return table, nil }
	t, err := reference{rest: "." + column}.resolve(only)
	if rest, named := strings.CutPrefix(insideOf(column), table.Step+"."); err != nil && named {
		t, err = reference{rest: "." + rest}.resolve(only)
	}
	if err != nil {
		return t, fmt.Errorf("tile of %.80q: %w", column, err)
	}
	t.format = cmp.Or(format, t.format)
	return t, nil
}

var (
	relativeChange, _ = locale.ParseFormat("+,.1%")
	pointsChange, _   = locale.ParseFormat("+,.1f")
)

// change is in per cent of the earlier figure. Between percentages it is in points, and from zero or below, where a
// percentage would mislead, it is the difference.
func change(before, after value, format string, l locale.Locale) *domain.Change {
	if before.kind != number || after.kind != number || before.infinity != 0 || after.infinity != 0 {
		return nil
	}
	difference := new(big.Rat).Sub(after.number, before.number)
	c := &domain.Change{Direction: []string{"down", "flat", "up"}[difference.Sign()+1]}
	written, malformed := locale.ParseFormat(format)
	sign := []string{"-", "", "+"}[difference.Sign()+1]
	switch {
	case malformed == nil && written.Percent():
		c.Text = l.Number(difference.Mul(difference, big.NewRat(100, 1)), pointsChange) + " pp"
	case before.number.Sign() > 0:
		c.Text = l.Number(difference.Quo(difference, before.number), relativeChange)
	case malformed == nil && format != "":
		c.Text = sign + strings.TrimPrefix(l.Number(difference.Abs(difference), written), "+")
	default:
		c.Text = sign + l.Readable(difference.Abs(difference))
	}
	return c
}

// Formats gives the formats of a table's columns by their own names. One for a column that is not there is passed over,
// as a pivot's columns come and go.
func Formats(wanted map[string]string, table Table) (map[string]string, error) {
	formats, columns := map[string]string{}, table.Frame.Columns()
	for _, column := range columns {
		if format := table.Format(column.Name); format != "" {
			formats[column.Name] = format
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		if err := checkFormat(wanted[name]); err != nil {
			return nil, fmt.Errorf("the format of %.80q: %w", name, err)
		}
		if index := columnIndex(table.Frame, name); index >= 0 {
			formats[columns[index].Name] = strings.Trim(wanted[name], `"'`)
		}
	}
	return formats, nil
}

// Excerpt writes a table's first rows. A null is left empty.
func Excerpt(first *frame.Frame, rows int, formats map[string]string, l locale.Locale) *domain.Excerpt {
	excerpt := &domain.Excerpt{Columns: []string{}, Numeric: []bool{}, Rows: make([][]string, min(first.NumRows(), rows)), RowCount: first.NumRows()}
	columns := first.Columns()
	for index, about := range columns[:min(len(columns), excerptColumns)] {
		excerpt.Columns, excerpt.Numeric = append(excerpt.Columns, about.Name), append(excerpt.Numeric, about.Type.Numeric())
		for row := range excerpt.Rows {
			text := ""
			if !first.IsNull(row, index) {
				text, _ = cell{frame: first, row: row, column: index, about: about, locale: l}.display(formats[about.Name], "") // Formats checked it.
			}
			excerpt.Rows[row] = append(excerpt.Rows[row], shortened(text, excerptRunes))
		}
	}
	return excerpt
}
