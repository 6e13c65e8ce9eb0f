package planner

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/planner/internal/clip"
	"quern/planner/internal/prompt"
	"quern/pyexec"
)

const (
	viewRows      = 40
	viewColumns   = 60
	viewCellBytes = 200
	viewCost      = 6000 // for one step
)

// feedback is what the model is told after one reply.
type feedback struct {
	parts  []string
	images [][]byte
}

func (f *feedback) say(text string) { f.parts = append(f.parts, text) }

func (f *feedback) text() string { return strings.Join(f.parts, "\n") }

// report tells the model how steps ended. A failure gets the most room, as the model has to act on it.
func (d *dialogue) report(f *feedback, steps []*record) {
	room := d.brief.FeedbackRoom()
	for _, step := range steps {
		share := room / (len(steps) + 1)
		if step.Error != nil {
			share = room / 2
		}
		f.say(d.view(step, min(share, viewCost)))
		if step.SandboxRestarted {
			f.say(sandboxRestarted)
		}
	}
}

const sandboxRestarted = "The sandbox has restarted, so earlier variables are gone. Earlier tables still work as inputs; run earlier code again for anything else."

// view is all that the model ever learns of a step's outcome, so the privacy switch is applied here.
func (b *branch) view(step *record, room int) string {
	hidden := b.hidden(step)
	head, data := fmt.Sprintf("Step %s succeeded", step.Name), []string{}
	switch {
	case step.Error != nil:
		head = fmt.Sprintf("Step %s failed with %s", step.Name, step.Error.Class)
		data = append(data, clip.Middle(b.shownError(step), room*2/3))
	case step.Status != Succeeded:
		head = fmt.Sprintf("Step %s was stopped before it ended", step.Name)
	case step.Result != nil:
		head += " with " + rowCount(step.Result, hidden)
		data = append(data, b.tableView(step, hidden, room*3/4))
	}
	for _, finding := range step.findings {
		if hidden {
			finding.Message = finding.PrivateMessage
		}
		data = append(data, "warning "+finding.Code+": "+finding.Message)
	}
	if files := b.shownFiles(step.Files); len(files) > 0 {
		data = append(data, "files written: "+clip.Line(strings.Join(files, ", "), room/4))
	}
	if hidden && step.Stdout+step.Stderr != "" {
		head += "; what it printed is withheld"
	} else {
		data = append(data, printed(step, room-clip.Cost(strings.Join(data, "\n")))...)
	}
	if len(data) == 0 {
		return head + "."
	}
	return head + ":\n" + prompt.Fence(strings.Join(data, "\n"))
}

func printed(step *record, room int) []string {
	var parts []string
	if step.Stdout != "" && step.Stderr != "" {
		room /= 2
	}
	for _, stream := range [][2]string{{"stdout", step.Stdout}, {"stderr", step.Stderr}} {
		if text := clip.Middle(strings.TrimSpace(stream[1]), room); text != "" {
			parts = append(parts, stream[0]+":\n"+text)
		}
	}
	return parts
}

func rowCount(page *frame.Page, hidden bool) string {
	switch {
	case page.Truncated:
		return "more rows than the limit, so its table was cut"
	case hidden && page.RowCount > 1:
		return "several rows"
	}
	return count(page.RowCount, "row")
}

func (b *branch) tableView(step *record, hidden bool, room int) string {
	page := step.Result
	names := b.shownColumns(step, page.Columns)
	width := min(len(names), viewColumns)
	header := make([]string, width)
	for i := range header {
		header[i] = fmt.Sprintf("%s (%s)", clip.Line(names[i], 100), page.Columns[i].Type)
	}
	text := "columns: " + clip.Line(strings.Join(header, ", "), max(room/2, 200))
	if len(names) > width {
		text += fmt.Sprintf(", and %d more", len(names)-width)
	}
	if hidden {
		return text + "\nThe rows are withheld."
	}
	shown := 0
	for _, row := range page.Rows[:min(len(page.Rows), viewRows)] {
		line := fmt.Sprintf("\n%d: %s", shown, clip.Line(rowText(row[:width]), room/2))
		if clip.Cost(text)+clip.Cost(line) > room && shown > 0 {
			break
		}
		text, shown = text+line, shown+1
	}
	if shown < page.RowCount {
		text += fmt.Sprintf("\n(%s not shown)", count(page.RowCount-shown, "more row"))
	}
	return text
}

func rowText(row []any) string {
	cells := make([]string, len(row))
	for i, value := range row {
		switch long := value.(type) {
		case string:
			value = clip.Line(long, viewCellBytes)
		case json.RawMessage:
			if len(long) > viewCellBytes {
				value = clip.Line(string(long), viewCellBytes)
			}
		}
		cells[i] = prompt.JSON(value)
	}
	return strings.Join(cells, ", ")
}

// advice adds what a failure's own message does not say. It ends in a space unless it is empty.
func (d *dialogue) advice(failed *record) string {
	class := failed.Error.Class
	if failed.Kind != KindSQL && slices.Contains([]fault.Class{fault.Timeout, fault.MemoryLimit, fault.OutputLimit}, class) {
		return "Do less in code and more in SQL. The sandbox may have restarted and lost its variables; tables still work as inputs. "
	}
	if failed.Kind != KindSQL && slices.ContainsFunc(failed.Inputs, func(name string) bool { return named(d.steps, name) == nil }) {
		return "An input is an earlier step, never a table of the database: select the rows in a SQL step first. "
	}
	if failed.Kind == KindSQL && class == fault.SQLError {
		for _, name := range d.tableNames() {
			if regexp.MustCompile(`(?i)\b(from|join)\s+` + regexp.QuoteMeta(name) + `\b`).MatchString(failed.Code) {
				return "SQL reads the database only, never an earlier step's table: use WITH. "
			}
		}
		return d.homeOfColumn(failed)
	}
	return ""
}

// unknownColumn finds the column's bare name in each engine's complaint.
var unknownColumn = regexp.MustCompile(`(?i)\bcolumn (?:named )?["']?(?:\w+\.)*(\w+)["']?(?: does not exist| not found| cannot be resolved| in '|\s*$)`)

// homeOfColumn names the tables that have a column which the query sought in the wrong one.
func (d *dialogue) homeOfColumn(failed *record) string {
	complaint, _, _ := strings.Cut(d.shownError(failed), "\n")
	match := unknownColumn.FindStringSubmatch(complaint)
	at := slices.IndexFunc(d.brief.Sources, func(source prompt.Source) bool { return source.Name == failed.Source })
	if match == nil || at < 0 {
		return ""
	}
	homes := d.brief.Sources[at].View.TablesWith(match[1])
	if len(homes) == 0 {
		return ""
	}
	return fmt.Sprintf("Only these tables have a column %s: %s. ", match[1], clip.Line(strings.Join(homes, ", "), 300))
}

func (b *branch) shownFiles(files []pyexec.File) []string {
	var shown []string
	for _, file := range files {
		if b.mayName(file.Path) {
			shown = append(shown, prompt.JSON(file.Path))
		} else {
			shown = append(shown, "(name withheld)")
		}
	}
	return shown
}
