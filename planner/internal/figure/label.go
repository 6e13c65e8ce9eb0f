package figure

import (
	"slices"
	"strings"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/words"
)

const (
	// LabelRows is how many of a table's first rows Mislabelled searches for a name.
	LabelRows     = 1000
	minLabelBytes = 2
)

// Mislabelled finds a name that was typed beside another row's figure, as in "France has {{s.n}}" where the first row is
// Spain's. figures are all those that cite a cell of the table. It returns the figure, the typed name and the row's own.
func Mislabelled(prose string, table *frame.Frame, figures []domain.Figure) (figure domain.Figure, typed, own string, found bool) {
	for column, about := range table.Columns() {
		if about.Type != frame.Text || slices.ContainsFunc(figures, func(f domain.Figure) bool { return f.Column == about.Name }) {
			continue
		}
		named := namedRows(prose, table, column)
		for _, f := range figures {
			own, cited := table.Text(f.Row, column), table.Index(f.Column)
			// A figure that a named row has too, such as a grand total, is not out of place.
			shared := slices.ContainsFunc(named, func(row int) bool { return table.Text(row, cited) == table.Text(f.Row, cited) })
			if shared || words.Mentions(strings.ToLower(prose), strings.ToLower(own)) {
				continue
			}
			for _, row := range named {
				name := table.Text(row, column)
				if !slices.ContainsFunc(figures, func(other domain.Figure) bool { return table.Text(other.Row, column) == name }) {
					return f, name, own, true
				}
			}
		}
	}
	return domain.Figure{}, "", "", false
}

func namedRows(prose string, table *frame.Frame, column int) (rows []int) {
	for row := range min(table.NumRows(), LabelRows) {
		if name := table.Text(row, column); len(name) >= minLabelBytes && words.Mentions(prose, name) {
			rows = append(rows, row)
		}
	}
	return rows
}
