package executor

import (
	"encoding/json"
	"strings"
	"time"

	"quern/frame"
	"quern/planner/internal/clip"
	"quern/planner/internal/prompt"
)

const maxCellBytes = 200

// RowTexts writes the top left corner of a table as a model reads it, a line for each row. Instants are in the table's
// zone, so that they name the day that the query meant.
func RowTexts(page *frame.Page, rows, columns int) []string {
	zone := ZoneOfPage(page)
	lines := make([]string, min(rows, len(page.Rows)))
	for i := range lines {
		cells := make([]string, min(columns, len(page.Columns)))
		for j := range cells {
			cells[j] = prompt.JSON(shownCell(page.Rows[i][j], page.Columns[j].Type, zone))
		}
		lines[i] = strings.Join(cells, ", ")
	}
	return lines
}

func shownCell(value any, kind frame.Type, zone *time.Location) any {
	switch value := value.(type) {
	case string:
		if kind != frame.TimestampTZ {
			return clip.Line(value, maxCellBytes)
		}
		if instant, err := time.Parse(time.RFC3339Nano, value); err == nil {
			return instant.In(zone).Format(time.RFC3339Nano)
		}
	case json.RawMessage:
		if len(value) > maxCellBytes {
			return clip.Line(string(value), maxCellBytes)
		}
	}
	return value
}
