package planner

import (
	"fmt"

	"quern/frame"
	"quern/internal/locale"
	"quern/planner/internal/figure"
)

// ExcerptOf writes a table's first rows as an answer would write their cells. formats are a table Block's, and may be nil.
func ExcerptOf(table *frame.Frame, rows int, formats map[string]string, localeTag string) (*Excerpt, error) {
	reader, err := locale.Parse(localeTag)
	if err != nil {
		return nil, fmt.Errorf("choose the table's locale: %w", err)
	}
	return figure.Excerpt(table, rows, formats, reader), nil
}
