package ingest

import (
	"fmt"
	"slices"
)

// Warning tells of a guess, or of something in the file that is not in the table as it was written.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Table   string `json:"table"`
	Sheet   string `json:"sheet,omitempty"`
	Column  string `json:"column,omitempty"`
	Line    int    `json:"line,omitempty"`
}

// warnings collects one table's warnings. Those about lines are cut to a few of each code, and the rest counted.
type warnings struct {
	list  []Warning
	count map[string]int
}

const lineWarningsPerCode = 5

// counted notes one more warning about a line, and reports whether to spell it out.
func (w *warnings) counted(code string) bool {
	if w.count == nil {
		w.count = map[string]int{}
	}
	w.count[code]++
	return w.count[code] <= lineWarningsPerCode
}

func (w *warnings) aboutLine(code string, line int, format string, args ...any) {
	if last := len(w.list) - 1; last >= 0 && w.list[last].Code == code && w.list[last].Line == line {
		return
	}
	if w.counted(code) {
		w.aboutColumn(code, "", line, format, args...)
	}
}

func (w *warnings) aboutColumn(code, column string, line int, format string, args ...any) {
	w.list = append(w.list, Warning{Code: code, Column: column, Line: line, Message: fmt.Sprintf(format, args...)})
}

func (w *warnings) forTable(table, sheet string) []Warning {
	list, told := slices.Clone(w.list), map[string]int{}
	for i := range list {
		warning := &list[i]
		warning.Table, warning.Sheet = table, sheet
		if sheet != "" {
			warning.Message = fmt.Sprintf("Sheet %.60q: %s", sheet, warning.Message)
		}
		told[warning.Code]++
		if more := w.count[warning.Code] - lineWarningsPerCode; more > 0 && told[warning.Code] == lineWarningsPerCode {
			warning.Message += fmt.Sprintf(" There are %d more like it.", more)
		}
	}
	return list
}
